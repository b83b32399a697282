"""Write a model card: one HTML file with the evidence about a model, its strategy and its certificate."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eddss_core.commands._reading import declare_file, declare_strategy, file_options, read_strategy
from eddss_core.errors import EddssError, about_file


def declare(parser: ArgumentParser) -> None:
    parser.epilog = (
        "FILE is the one that the model was fitted on. It adds dates, baselines and other columns."
    )
    parser.add_argument("model", type=Path, metavar="MODEL", help="a file that `eddss fit` wrote")
    declare_file(parser, optional=True)
    parser.add_argument("--out", type=Path, required=True, metavar="CARD.html")
    declare_strategy(parser)
    parser.add_argument(
        "--group", action="append", default=[], metavar="COLUMN", help="compare this column's groups"
    )
    parser.add_argument("--full", action="store_true", help="also compare with other methods and Kernel SHAP")


def run(args: Namespace) -> None:
    from eddss_core.card.document import model_card
    from eddss_core.data.reading import read_table
    from eddss_core.evaluation.trial import Trial, source_of
    from eddss_core.files import replacing
    from eddss_core.model.saving import load_model

    if args.out.suffix.lower() not in (".html", ".htm"):
        raise EddssError("the name must end in .html", file=str(args.out))
    model, strategy, source = load_model(args.model), read_strategy(args), None
    if args.file:
        claims = read_table(args.file, layout=model.layout, others=True, **file_options(args))
        with about_file(args.file):
            if (source := source_of(model, claims)) is None:
                raise EddssError(
                    "the model was fitted on other claims than these. Give that file, or none; "
                    "`eddss evaluate` judges a model on new claims"
                )
    with replacing(args.out) as draft:
        card = model_card(
            Trial(model, strategy, source),
            args.model.name,
            tuple(args.group),
            args.full,
            progress=lambda share, _: (
                sys.stderr.isatty() and print(f"{share:.0%}", end="\r", file=sys.stderr)
            ),
        )
        draft.write_text(card, encoding="utf-8")
    print(f"Wrote the model card to {args.out}")
