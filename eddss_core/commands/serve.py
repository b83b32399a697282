"""Answer other systems over HTTP."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from eddss_core.commands._listening import port
from eddss_core.commands._workspace import declare_workspace
from eddss_core.errors import EddssError, missing_extra


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=port, default=8000, metavar="N", help="default: 8000")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: loopback)")
    declare_workspace(parser)


def run(args: Namespace) -> None:
    from eddss_core.store.tokens import served_markets
    from eddss_core.store.workspace import Workspace

    try:
        import uvicorn

        from eddss_core.service.app import create_app
        from eddss_core.service.explainer import explaining
    except ImportError:
        raise missing_extra("The service", "service") from None

    with closing(Workspace(args.workspace)) as workspace:
        if not served_markets(workspace):
            raise EddssError(
                "The service needs a token. Issue one with: eddss token NAME", file=workspace.name
            )
        with explaining(args.workspace) as explain_later:
            uvicorn.run(
                create_app(workspace, explain_later), host=args.host, port=args.port, access_log=False
            )
