"""Open the dashboard. This is the default command."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eddss_core.commands._listening import port
from eddss_core.commands._workspace import declare_workspace
from eddss_core.errors import EddssError, about_file


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=port, metavar="N", help="default: 8501, or the next free one")
    parser.add_argument("--host", default="127.0.0.1", help="any other address needs --sign-in or --demo")
    declare_workspace(parser)
    way_in = parser.add_mutually_exclusive_group()
    way_in.add_argument("--sign-in", type=Path, metavar="FILE", help="a TOML file with an [auth] section")
    way_in.add_argument("--demo", action="store_true", help="show only the sample, and store nothing")


def run(args: Namespace) -> None:
    from streamlit.web.cli import main

    from eddss_core.guarding import REFUSAL, check_sign_in, is_loopback
    from eddss_core.locations import DASHBOARD
    from eddss_core.plain import read_toml
    from eddss_core.store.workspace import DEMO, Workspace

    flags = [f"--server.address={args.host}", *([f"--server.port={args.port}"] if args.port else [])]
    if args.sign_in:
        with about_file(args.sign_in):
            check_sign_in(read_toml(dict, args.sign_in))
            if args.sign_in.suffix != ".toml":
                raise EddssError("the name must end in .toml")
        flags += [f"--secrets.files={args.sign_in.resolve()}", "--server.headless=true"]
    elif not (args.demo or is_loopback(args.host)):
        raise EddssError(REFUSAL)
    if args.demo or args.workspace:
        os.environ["EDDSS_WORKSPACE"] = DEMO if args.demo else args.workspace
    Workspace().close()  # A wrong location is reported here, not to the first visitor.
    main(["run", str(DASHBOARD / "app.py"), *flags], prog_name="streamlit")
