"""Issue or revoke a system's token for the HTTP service. Without a name, list who has one."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from eddss_core.commands._workspace import declare_workspace, owner
from eddss_core.errors import EddssError


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="what the log calls the system")
    parser.add_argument(
        "--market", metavar="NAME", help="default: the only one; in a new workspace, the sample"
    )
    parser.add_argument("--revoke", action="store_true", help="shut the system out")
    declare_workspace(parser)


def run(args: Namespace) -> None:
    from eddss_core.store.founding import SAMPLE, sample_market
    from eddss_core.store.market import Market, list_markets
    from eddss_core.store.tokens import issue_token, list_tokens, revoke_token
    from eddss_core.store.workspace import Workspace

    if args.revoke and not args.name:
        raise EddssError("name the system whose token is revoked")
    with closing(Workspace(args.workspace, create=bool(args.name) and not args.revoke)) as workspace:
        if not args.name:
            holders = list_tokens(workspace, owner())
            print(holders.to_string(index=False) if len(holders) else "No system has a token.")
            return
        own = [name for name in list_markets(workspace, owner()) if name != SAMPLE] or [SAMPLE]
        if not args.market and len(own) > 1:
            raise EddssError(f"choose a --market: {', '.join(own)}")
        market = Market(workspace, args.market or own[0], owner())
        if args.revoke:
            revoke_token(market, args.name)
            return
        if market.name == SAMPLE:
            sample_market(workspace, owner())
        print(issue_token(market, args.name))
        print(f'This token opens the market "{market.name}". It is not shown again.', file=sys.stderr)
