"""Judge a model and a strategy on a file of decided claims."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eddss_core.commands._reading import declare_file, declare_strategy, file_options, read_strategy
from eddss_core.errors import about_file


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `eddss fit` wrote")
    declare_file(parser)
    declare_strategy(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: Namespace) -> None:
    from eddss_core import wording
    from eddss_core.data.checks import check_later
    from eddss_core.data.reading import read_table
    from eddss_core.evaluation.summary import summarise, summary_text
    from eddss_core.model.saving import load_model

    model, strategy = load_model(args.model), read_strategy(args)
    claims = read_table(args.file, layout=model.layout, **file_options(args))
    with about_file(args.file):
        for finding in check_later(claims, model.layout):
            print(finding, file=sys.stderr)
        if (seen := model.has_seen(claims)).any():
            print(f"Left out: {wording.count(seen.sum())} that the model was fitted on.", file=sys.stderr)
        forecast = model.predict(claims[~seen])
    summary = summarise(forecast, strategy)
    print(json.dumps(summary, indent=2) if args.json else summary_text(summary, model.schema))
