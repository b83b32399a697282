"""Open the dashboard. This is the default command."""

import os
from argparse import ArgumentParser, Namespace


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")
    parser.add_argument("--workspace", metavar="DIR", help="a folder or a database URL")


def run(args: Namespace) -> None:
    from streamlit.web.cli import main

    from eddss_core.locations import DASHBOARD

    if args.workspace:
        os.environ["EDDSS_WORKSPACE"] = args.workspace
    port = [f"--server.port={args.port}"] if args.port else []
    main(["run", str(DASHBOARD / "app.py"), *port], prog_name="streamlit")
