"""The command line. Each module here is one command, named after it.

A command's docstring is its help. It has `declare(parser)` and `run(args)`, and imports its libraries inside
`run`, so that help and usage errors are instant.
"""

import argparse
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module

from eddss_core.errors import EddssError


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return the exit status: 2 for bad input."""
    parser = argparse.ArgumentParser(
        prog="eddss", description="Explained prescriptions, learned from experts' past decisions."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            command = import_module(f"{__name__}.{module.name}")
            options = commands.add_parser(module.name, help=command.__doc__, description=command.__doc__)
            command.declare(options)
            options.set_defaults(run=command.run)

    words = list(sys.argv[1:] if argv is None else argv)
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words.insert(0, "app")
    args = parser.parse_args(words)
    try:
        return args.run(args) or 0
    except EddssError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}" if error.filename else error, file=sys.stderr)
    return 2
