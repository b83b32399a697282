"""Write a whole workspace to one file, while it stays in use."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from eddss_core.commands._workspace import declare_workspace


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a new file, as confidential as the claims")
    declare_workspace(parser)


def run(args: Namespace) -> None:
    from eddss_core.store.backup import back_up
    from eddss_core.store.workspace import Workspace

    with closing(Workspace(args.workspace, create=False)) as workspace:
        back_up(workspace, args.file)
    print(f"Backed up {workspace.name} to {args.file}")
