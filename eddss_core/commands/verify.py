"""Check that the audit log, and all that it seals, has not been altered. Exits 1 if it has."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from eddss_core.commands._workspace import declare_workspace, owner


def declare(parser: ArgumentParser) -> None:
    declare_workspace(parser)
    parser.add_argument(
        "--expect",
        action="append",
        default=[],
        metavar="DIGEST",
        help="a digest that an earlier check printed; it proves that the log up to then was not rewritten",
    )


def run(args: Namespace) -> int:
    from eddss_core.store.market import Market, list_markets
    from eddss_core.store.verifying import has_digest, verify
    from eddss_core.store.workspace import Workspace

    sound = True
    with closing(Workspace(args.workspace, create=False)) as workspace:
        markets = [Market(workspace, name, owner()) for name in list_markets(workspace, owner())]
        for market in markets:
            verdict = verify(market)
            sound &= not verdict.problems
            intact = f"{verdict.entries:,} entries are intact. Newest digest: {verdict.head}"
            for line in verdict.problems or [intact]:
                print(f"{market.name}: {line}")
        for digest in args.expect:
            if not any(has_digest(market, digest) for market in markets):
                sound = False
                print(f"No log holds the digest {digest}: entries have been rewritten or removed.")
    if not markets:
        print("The workspace has no market.")
    return 0 if sound else 1
