"""Prescribe for each claim in a file of any length."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eddss_core.commands._reading import declare_file, declare_strategy, file_options, read_strategy


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `eddss fit` wrote")
    declare_file(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="OUT.csv", help="a .csv, .xlsx or .parquet file"
    )
    declare_strategy(parser)
    parser.add_argument("--explain", action="store_true", help="add reasons and each feature's effect (slow)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="let the workers of this Dask scheduler do it")


def run(args: Namespace) -> None:
    from eddss_core import wording
    from eddss_core.batch.scoring import score_file
    from eddss_core.model.saving import load_model

    tally = score_file(
        load_model(args.model),
        args.file,
        args.out,
        read_strategy(args),
        explain=args.explain,
        scheduler=args.scheduler,
        progress=lambda _, doing: sys.stderr.isatty() and print(doing, end="\r", file=sys.stderr),
        **file_options(args),
    )
    for remark in tally.remarks.values():
        print(f"Note: {remark}", file=sys.stderr)
    share = wording.percent(tally.automatic / tally.claims)
    print(f"Wrote prescriptions for {wording.count(tally.claims)} to {args.out}; {share} could be automated.")
