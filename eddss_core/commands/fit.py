"""Learn a model from a file of decided claims."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from eddss_core.commands._reading import declare_file, file_options
from eddss_core.errors import EddssError, about_file

if TYPE_CHECKING:
    import pandas as pd

    from eddss_core.data.schema import Schema


def declare(parser: ArgumentParser) -> None:
    declare_file(parser, for_model=False)
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the model file to write")
    parser.add_argument("--schema", type=Path, metavar="S.toml", help="the columns' roles; default: inferred")
    parser.add_argument("--target", action="append", default=[], metavar="COLUMN", help="a decision to learn")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="COLUMN", help="put a left-out column back"
    )
    parser.add_argument(
        "--training", type=Path, metavar="T.toml", help="what to leave out, weigh or constrain"
    )


def run(args: Namespace) -> None:
    from eddss_core.data.reading import read_table
    from eddss_core.data.schema import Schema
    from eddss_core.model.fitting import fit
    from eddss_core.model.training import Training
    from eddss_core.plain import read_toml
    from eddss_core.wording import count

    if args.out.resolve() in [path.resolve() for path in (args.file, args.schema, args.training) if path]:
        raise EddssError("this is an input: give --out another name", file=str(args.out))
    if args.out.is_dir() or not args.out.parent.is_dir():
        raise EddssError("--out must name a file in a folder that exists", file=str(args.out))
    given = read_toml(Schema, args.schema) if args.schema else None
    training = read_toml(Training, args.training) if args.training else Training()
    # Ids and worded levels are text, even if nearly all of them look like numbers.
    text = {name: kind for name, kind in given.role_kinds.items() if kind == "category"} if given else {}
    claims = read_table(args.file, kinds={**given.kinds, **text} if given else {}, **file_options(args))
    with about_file(args.file):
        schema = _narrowed(given, args.target) if given else _inferred(claims, args.target)
        model = fit(claims, replace(schema, keep=[*schema.keep, *args.keep]), training=training)
    model.save(args.out)

    for finding in model.layout.findings:
        print(finding)
    if model.layout.left_out:
        print("To put a column back, add --keep COLUMN.")
    held_out = len(model.tuning) + len(model.calibration)
    print(f"Features: {', '.join(model.layout.features)}")
    print(
        f"Learned {' and '.join(model.targets)} from {count(model.trained_on)}, "
        f"with {held_out:,} more held out, and wrote {args.out}"
    )


def _narrowed(schema: "Schema", columns: list[str]) -> "Schema":
    """The schema with only the chosen targets. The others' decisions still never become features."""
    if not columns:
        return schema
    narrow = replace(schema, targets=[schema.target(column) for column in columns])
    derived = [target.column for target in schema.targets if target.paid]
    others = [name for name in schema.outcomes if name not in (*narrow.outcomes, *derived)]
    return replace(narrow, ignore=[*schema.ignore, *others])


def _inferred(claims: "pd.DataFrame", columns: list[str]) -> "Schema":
    """The proposed schema, or an error that holds it, with the levels that need an order as comments."""
    import json

    from eddss_core.data.levels import seen_levels
    from eddss_core.data.limits import MAX_LEVELS
    from eddss_core.data.schema import Schema
    from eddss_core.plain import to_plain

    schema = Schema.infer(claims, columns)
    unordered = [
        target.column
        for target in schema.targets
        if target.levels is None and 2 <= len(seen_levels(claims[target.column])) <= MAX_LEVELS
    ]
    if not unordered:
        return schema

    def settings(value: object) -> list[str]:
        chosen = {
            key: each for key, each in to_plain(value).items() if each and key not in ("targets", "off_scale")
        }
        return [f"{key} = {json.dumps(each, ensure_ascii=False)}" for key, each in chosen.items()]

    lines = settings(schema)
    for target in schema.targets:
        lines += ["", "[[targets]]", *settings(target)]
        if target.levels is None:
            lines.append(f"# levels = {json.dumps(seen_levels(claims[target.column]), ensure_ascii=False)}")
    raise EddssError(
        "the order of its levels is not known. Save the schema below as schema.toml, remove the # before `levels`, "
        "list them from lowest to highest, and add --schema schema.toml\n\n" + "\n".join(lines).lstrip(),
        column=unordered[0],
    )
