"""What the commands that work on a workspace share."""

import getpass
from argparse import ArgumentParser
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eddss_core.store.market import User


def declare_workspace(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workspace",
        metavar="DIR",
        help="a folder or a postgresql:// URL (default: $EDDSS_WORKSPACE, or else your data folder)",
    )


def owner() -> "User":
    """Whoever runs a command can open the database, so they act as a local user, under their login name."""
    from eddss_core.store.market import User

    return User(getpass.getuser())
