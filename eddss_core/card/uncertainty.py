"""Which uncertainty to trust on these claims."""

import pandas as pd

from eddss_core.card.section import Section, listed, once, with_interval
from eddss_core.charts.evidence import bar_chart, curve_chart, interval_chart, parts_chart
from eddss_core.evaluation import contest
from eddss_core.evaluation.contest import IN_USE, Contest
from eddss_core.evaluation.metrics import steps
from eddss_core.evaluation.novel import NOVELTY, spotting
from eddss_core.evaluation.rejection import rejection_ratio
from eddss_core.evaluation.trial import Trial
from eddss_core.progress import Progress, silent
from eddss_core.strategy.routing import DOUBTS
from eddss_core.uncertainty.decomposition import FORMS, decompose
from eddss_core.uncertainty.measures import DEFAULT
from eddss_core.wording import count, number, percent

GOALS = {"errors": "Wrong prescriptions", "mae": "Steps off", "mse": "Large misses"}
_LOSSES = {
    "errors": "Share of claims wrong",
    "mae": "Steps off on average (MAE)",
    "mse": "Squared steps off (MSE)",
}
_TITLES = DOUBTS | {IN_USE: "In use", "oracle": "With hindsight", "random": "At random"}
_REVIEWED = 0.2

NOTHING_TO_FIND = Section(
    "Recommendation",
    "No held-out claim is missed by more than another, so no measure can be told from the rest.",
)

contests = once(contest.contests)


def ratios(found: dict[str, Contest], goal: str) -> Section:
    """The rejection ratios for all goals, in the order of one of them."""
    title, order = "How well each measure finds the misses", found[goal].ratios.index
    table = pd.DataFrame(index=order)
    for name, each in found.items():
        table[[name, f"{name}_low", f"{name}_high"]] = each.ratios
    table = table.rename(index=_TITLES)
    panels = {name: GOALS[name] for name in found}
    shown = {words: with_interval(table, name, _two_digits) for name, words in panels.items()}
    bests = [
        f"“{_TITLES[each.best]}” for {GOALS[name].lower()} ({each.ratios['ratio'].iloc[0]:.2f})"
        for name, each in found.items()
    ]
    return Section(
        title,
        f"From 0 for guessing to 1 for hindsight, the best is {listed(bests)}.",
        "Prediction-rejection ratios for errors, MAE and MSE, with 95 % bootstrap intervals. A claim counts by "
        "its most doubtful target, as in routing. The dotted line is the ranking in use.",
        table.reset_index(names="measure"),
        pd.DataFrame({"Measure": table.index, **shown}),
        interval_chart(table, panels, {name: each.in_use for name, each in found.items()}),
    )


def curves(found: Contest, goal: str, measures: list[str]) -> Section:
    left = found.curves.loc[found.curves.index.asof(_REVIEWED + 1e-9)] / found.curves.iloc[0]
    lines = found.curves[[*measures, IN_USE, "oracle", "random"]].rename(columns=_TITLES)
    axes = {"xaxis": {"tickformat": ".0%"}, "yaxis": {"tickformat": ".1%" if goal == "errors" else ".2f"}}
    return Section(
        "What reviewing the most doubtful claims gains",
        f"Reviewing the most doubtful {percent(_REVIEWED)} of claims removes {percent(1 - left[IN_USE])} of the "
        f"{GOALS[goal].lower()} as claims are ranked now, and {percent(1 - left[found.best])} if they are ranked "
        f"by “{_TITLES[found.best]}”.",
        "Rejection curves: a reviewed claim counts as decided correctly. Lower is better.",
        found.curves.rename(columns=_TITLES).reset_index(names="Share reviewed"),
        chart=curve_chart(lines, "Share of claims sent to review", _LOSSES[goal], guides=2, **axes),
    )


def rank_test(found: Contest, goal: str) -> Section:
    title, test = "Are the differences real?", found.test
    if test is None:
        needed = contest.FEWEST_FOLDS * contest.ERRORS_A_FOLD
        return Section(
            title, f"A rank test needs {needed} held-out claims that are missed, and as many that are not."
        )
    best = test.ranks.index[0]
    behind = [name for name in test.ranks.index if name not in test.leaders]
    verdict = f"For {GOALS[goal].lower()}, “{_TITLES[best]}” has the best mean rank. " + (
        f"It is clearly ahead of {count(len(behind), 'other')}, and too close to call with {len(test.leaders) - 1}."
        if behind
        else "But no other measure is clearly worse."
    )
    table = pd.DataFrame({"mean_rank": test.ranks, "p_against_best": test.pairs[best]}).loc[test.ranks.index]
    table = (
        table.assign(clearly_behind=table.index.isin(behind))
        .rename(index=_TITLES)
        .reset_index(names="measure")
    )
    shown = {
        "Measure": table["measure"],
        "Mean rank": [number(rank, 1) for rank in table["mean_rank"]],
        "Clearly behind the best": table["clearly_behind"].map({True: "Yes", False: "No"}),
    }
    method = (
        f"Rejection ratios on disjoint folds of the held-out claims, compared by Friedman's test (p = "
        f"{test.p_value:.2g}), and then by Wilcoxon tests with Holm's adjustment for all pairs."
    )
    ranks = table.set_index("measure")["mean_rank"]
    return Section(
        title, verdict, method, table, pd.DataFrame(shown), bar_chart(ranks, "Mean rank (lower is better)")
    )


def recommendation(found: Contest, goal: str) -> Section:
    best, ratio, aim = f"“{_TITLES[found.best]}”", found.ratios["ratio"].iloc[0], GOALS[goal].lower()
    scores = f"{ratio:.2f} against {found.in_use:.2f}"
    if found.clearly_better:
        verdict = f"To catch {aim}, rank claims by {best}: it scores {scores} for the ranking in use."
    elif ratio > found.in_use:
        verdict = f"To catch {aim}, keep the ranking in use. {best} leads by no more than chance ({scores})."
    else:
        verdict = f"To catch {aim}, keep the ranking in use: no measure does better on these claims."
    method = "A change is advised where the paired bootstrap lead holds at 95 %, allowing for the choice among all."
    return Section("Recommendation", verdict, method)


def parts(trial: Trial, column: str, form: str = DEFAULT) -> Section:
    """The table has a row for each tuning claim, in their order."""
    claims = pd.DataFrame(decompose(trial.held_out[column].members, form)._asdict())
    claims["agrees"] = trial.agrees(column)
    share = claims["epistemic"].sum() / (claims["total"].sum() or 1)
    verdict = (
        f"{percent(1 - share)} of the uncertainty on {trial.model.schema.name(column)} is because experts "
        f"disagree on such cases, and {percent(share)} because the model has seen few like them."
    )
    method = (
        f"{FORMS[form].title}, split into its aleatoric part (the mean over the ensemble's members) and its "
        "epistemic part (their disagreement). Reasons that the claims do not record count as experts disagreeing."
    )
    return Section("Why it is unsure", verdict, method, claims, chart=parts_chart(claims))


@once
def forms(trial: Trial, column: str, *, progress: Progress = silent) -> Section:
    progress(0, "Trying made-up claims")
    target, areas = trial.held_out[column], spotting(trial.model, column)
    missed = steps(target.actual, trial.decisions.ranks[column])
    table = pd.DataFrame(
        {
            form: {
                name: rejection_ratio(part, missed)
                for name, part in decompose(target.members, form)._asdict().items()
            }
            for form in FORMS
        }
        | {NOVELTY: {"total": rejection_ratio(trial.held_out.novelty, missed)}}
    ).T.add_prefix("ratio_")
    titles = {form: measure.title for form, measure in FORMS.items()} | {NOVELTY: "Novelty score"}
    table = table.assign(novel_auc=areas).rename(index=titles)
    best = areas.drop(NOVELTY).idxmax()
    headers = ["Finds misses: total", "Experts disagree", "Seen few like it", "Spots made-up claims"]
    return Section(
        "Spotting novel claims",
        f"The novelty score, which sends claims to review, rates a made-up claim stranger than a real one "
        f"{percent(areas[NOVELTY])} of the time. The best of the six forms of uncertainty, {titles[best].lower()}, "
        f"does so {percent(areas[best])} of the time.",
        "Made-up claims have normally drawn numbers and random categories; the figure is the AUC of each form's "
        "epistemic part. The table adds each part's rejection ratio for MAE.",
        table.reset_index(names="form"),
        table.map(_two_digits).set_axis(headers, axis=1).reset_index(names="Form"),
        bar_chart(table["novel_auc"], "Spots made-up claims (0.5 is guessing)", base=0.5),
    )


def _two_digits(value: float) -> str:
    return number(value, 2)
