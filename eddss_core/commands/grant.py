"""Give a person who signs in roles in a market, or take them away. Without a person, list all roles."""

from argparse import ArgumentParser, Namespace
from contextlib import closing

from eddss_core.commands._workspace import declare_workspace, owner
from eddss_core.errors import EddssError


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "person", nargs="?", metavar="PERSON", help="the e-mail address that they sign in with"
    )
    parser.add_argument("roles", nargs="*", metavar="ROLE", help="assessor, specialist or auditor")
    parser.add_argument("--market", metavar="NAME", help="a market's name, or '*' for all, later ones too")
    parser.add_argument("--revoke", action="store_true", help="take the roles away")
    declare_workspace(parser)


def run(args: Namespace) -> None:
    from eddss_core.store.access import grant, list_grants
    from eddss_core.store.market import EVERY_MARKET, ROLES, SAMPLE, SPECIALIST, list_markets
    from eddss_core.store.workspace import Workspace

    if args.person and not (args.market and args.roles and set(args.roles) <= set(ROLES)):
        raise EddssError(f"give the person, one or more of {', '.join(ROLES)}, and --market")
    with closing(Workspace(args.workspace, create=bool(args.person) and not args.revoke)) as workspace:
        for role in dict.fromkeys(args.roles):
            if (
                not grant(workspace, owner(), args.person, role, args.market, revoke=args.revoke)
                and args.revoke
            ):
                raise EddssError(f'{args.person} was not granted the role {role} in "{args.market}"')
        if args.person and args.market not in (EVERY_MARKET, *list_markets(workspace, owner())):
            print(f'There is no market "{args.market}" yet. Its specialists can create it on the Data page.')
            if SPECIALIST in args.roles and not args.revoke:
                # The Data page, like every page, opens within a market.
                grant(workspace, owner(), args.person, SPECIALIST, SAMPLE)
                print("Until then they work on the sample.")
        grants = list_grants(workspace, owner())
    print(grants.to_string(index=False) if len(grants) else "Nobody has a role.")
