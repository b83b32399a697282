"""Fill an empty workspace from a backup, and verify it. This also moves a workspace to PostgreSQL."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from eddss_core.commands import verify
from eddss_core.commands._workspace import declare_workspace


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what `eddss backup` wrote")
    declare_workspace(parser)


def run(args: Namespace) -> int:
    from eddss_core.store.backup import restore
    from eddss_core.store.workspace import Workspace

    with closing(Workspace(args.workspace)) as workspace:
        restore(args.file, workspace)
    print(f"Restored {args.file} to {workspace.name}")
    return verify.run(Namespace(workspace=args.workspace, expect=[]))
