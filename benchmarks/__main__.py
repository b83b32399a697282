"""Run the benchmark suites and print their results as Markdown tables."""

import argparse
import os
import pkgutil
import platform
from importlib import import_module
from pathlib import Path

from benchmarks import suites


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(suites.__path__)]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ordinal/ and real/")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the suites to run")
    parser.add_argument("--threads", type=int, default=1, help="for EDDSS and each baseline alike")
    args = parser.parse_args()
    # Set before a numerical library is imported, and inherited by the servers that suites start.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(args.threads)

    print(f"{platform.machine()}, {os.cpu_count()} cores, {args.threads} used")
    for name in args.only:
        print(f"\n## {name}\n\n| Work | Measured | Target | |\n|---|---|---|---|")
        for row in import_module(f"{suites.__name__}.{name}").run(args.data):
            print(row, flush=True)


if __name__ == "__main__":
    main()
