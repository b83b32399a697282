"""Write synthetic goodwill claims to a file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from eddss_core.errors import EddssError
from eddss_core.files import replacing

MOST = 2_000_000


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--claims", type=int, default=15_300, metavar="N", help="one in 51 is open")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a .csv or .parquet file")
    parser.add_argument("--schema", type=Path, metavar="S.toml", help="also write their schema here")
    parser.add_argument("--seed", type=int, default=0)


def run(args: Namespace) -> None:
    from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims
    from eddss_core.plain import to_toml

    if not 1 <= args.claims <= MOST or args.seed < 0:
        raise EddssError(f"--claims must be 1 to {MOST:,}, and --seed must not be negative")
    if args.out.suffix not in (".csv", ".parquet"):
        raise EddssError("the name must end in .csv or .parquet", file=str(args.out))
    open_claims = args.claims // 51
    claims = sample_claims(args.claims - open_claims, open_claims, args.seed)
    with replacing(args.out) as draft:
        if args.out.suffix == ".csv":
            claims.to_csv(draft, index=False, float_format="%.10g", lineterminator="\n")
        else:
            claims.to_parquet(draft, index=False, row_group_size=50_000)
        if args.schema:
            with replacing(args.schema) as roles:
                roles.write_text(to_toml(SAMPLE_SCHEMA), encoding="utf-8")
    print(f"Wrote {args.claims:,} synthetic claims, {open_claims:,} of them open, to {args.out}")
