"""What the commands that work on a workspace share."""

from argparse import ArgumentParser


def declare_workspace(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--workspace",
        metavar="DIR",
        help="a folder or a postgresql:// URL (default: $EDDSS_WORKSPACE, or else your data folder)",
    )
