"""The options of every command that reads a file of claims."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eddss_core.strategy.strategy import Strategy


def declare_file(parser: ArgumentParser, *, for_model: bool = True, optional: bool = False) -> None:
    parser.add_argument(
        "file",
        type=Path,
        nargs="?" if optional else None,
        metavar="FILE",
        help="claims, as CSV, Excel or Parquet",
    )
    group = parser.add_argument_group("if the file is ambiguous")
    group.add_argument("--sheet", metavar="NAME", help="the workbook's sheet")
    group.add_argument("--header-row", type=int, metavar="N", help="the row with the column names")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help='the decimal mark, "." or ","')
    order = group.add_mutually_exclusive_group()
    order.add_argument("--day-first", action="store_const", const=True, help="01/02 is 1 February")
    order.add_argument(
        "--month-first", dest="day_first", action="store_const", const=False, help="01/02 is 2 January"
    )
    parser.set_defaults(column=[])
    if for_model:
        group.add_argument(
            "--column", action="append", metavar="OLD=NEW", help="a renamed column; OLD= reads it as blank"
        )


def file_options(args: Namespace) -> dict[str, Any]:
    """The keywords for `read_table` and `read_chunks`."""
    renamed = {old: new or None for old, _, new in (pair.partition("=") for pair in args.column)}
    settled = {"sheet": args.sheet, "header": args.header_row, "decimal": args.decimal}
    return settled | {"day_first": args.day_first, "columns": renamed}


def declare_strategy(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--strategy", type=Path, metavar="T.toml", help="default: neutral costs, certified routing"
    )


def read_strategy(args: Namespace) -> "Strategy":
    from eddss_core.plain import read_toml
    from eddss_core.strategy.strategy import Strategy

    return read_toml(Strategy, args.strategy) if args.strategy else Strategy()
