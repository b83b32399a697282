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
from eddss_core.model.remembering import remembered
from eddss_core.progress import Progress, silent
from eddss_core.strategy.routing import DOUBTS
from eddss_core.uncertainty.decomposition import FORMS, decompose
from eddss_core.uncertainty.measures import DEFAULT, MEASURES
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


@remembered
def ratios(trial: Trial, goal: str) -> Section:
    """The rejection ratios for all goals, in the order of one of them."""
    found = contests(trial)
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
        "its most doubtful target, as in routing. The dotted line is the active strategy’s measure.",
        table.reset_index(names="measure"),
        pd.DataFrame({"Measure": table.index, **shown}),
        interval_chart(table, panels, {name: each.in_use for name, each in found.items()}),
    )


def extremes(found: Contest) -> list[str]:
    """The best and the worst measure, unless one is as good as the ranking in use, which is always drawn."""
    ends = found.ratios["ratio"].iloc[[0, -1]]
    return list(ends.index[ends != found.in_use])


@remembered
def curves(found: Contest, goal: str, *measures: str) -> Section:
    removed = 1 - found.curves.asof(_REVIEWED + 1e-9) / found.curves.iloc[0]
    verdict = (
        f"Reviewing the most doubtful {percent(_REVIEWED)} of claims removes {percent(removed[IN_USE])} of "
        f"the {GOALS[goal].lower()}."
    )
    if percent(removed[found.best]) != percent(removed[IN_USE]):
        verdict += f" Ranked by “{_TITLES[found.best]}”, it would be {percent(removed[found.best])}."
    lines = found.curves[[IN_USE, *measures, "oracle", "random"]].rename(columns=_TITLES)
    axes = {"xaxis": {"tickformat": ".0%"}, "yaxis": {"tickformat": ".1~%" if goal == "errors" else ".3~g"}}
    return Section(
        "What review gains",
        verdict,
        "Rejection curves: a reviewed claim counts as decided correctly. Lower is better.",
        found.curves.rename(columns=_TITLES).reset_index(names="Share reviewed"),
        chart=curve_chart(lines, "Share of claims sent to review", _LOSSES[goal], guides=2, **axes),
    )


@remembered
def rank_test(found: Contest, goal: str) -> Section:
    title, test = "Are the differences real?", found.test
    if test is None:
        needed = contest.FEWEST_FOLDS * contest.ERRORS_A_FOLD
        return Section(
            title, f"A rank test needs {needed} held-out claims that are missed, and as many that are not."
        )
    best, behind = test.ranks.index[0], ~test.ranks.index.isin(test.leaders)
    verdict = f"For {GOALS[goal].lower()}, “{_TITLES[best]}” has the best mean rank, " + (
        f"clearly ahead of the {count(behind.sum(), 'measure')} in grey."
        if behind.any()
        else "but no measure is clearly behind it."
    )
    table = test.ranks.to_frame("mean_rank").assign(p_against_best=test.pairs[best], clearly_behind=behind)
    table = table.rename(index=_TITLES)
    return Section(
        title,
        verdict,
        "Rejection ratios on disjoint folds of the held-out claims, compared by Friedman's test (p = "
        f"{test.p_value:.2g}), and then by Wilcoxon tests with Holm's adjustment for all pairs.",
        table.reset_index(names="measure"),
        chart=bar_chart(table["mean_rank"], "Mean rank (lower is better)", muted=behind),
    )


def recommendation(found: Contest, goal: str) -> Section:
    best, ratio, aim = f"“{_TITLES[found.best]}”", found.ratios["ratio"].iloc[0], GOALS[goal].lower()
    scores = f"{ratio:.2f} against {found.in_use:.2f}"
    if found.clearly_better:
        verdict = (
            f"To catch {aim}, rank claims by {best}: it scores {scores} for the active strategy’s measure."
        )
    elif ratio > found.in_use:
        verdict = f"To catch {aim}, keep the active strategy’s measure. {best} leads by no more than chance ({scores})."
    else:
        verdict = f"To catch {aim}, keep the active strategy’s measure: no other does better on these claims."
    method = "A change is advised where the paired bootstrap lead holds at 95 %, allowing for the choice among all."
    if found.best in MEASURES:
        method += f" {_TITLES[found.best]}: {MEASURES[found.best].help}"
    return Section("Recommendation", verdict, method)


@remembered
def parts(trial: Trial, column: str, form: str = DEFAULT) -> Section:
    """The table has a row for each tuning claim, in their order."""
    claims = pd.DataFrame(decompose(trial.held_out[column].members, form)._asdict())
    claims["agrees"] = trial.agrees(column)
    share = claims["epistemic"].sum() / (claims["total"].sum() or 1)
    verdict = (
        f"The model puts {percent(1 - share)} of its uncertainty on {trial.model.schema.name(column)} down to "
        f"experts disagreeing on such cases, and {percent(share)} to having seen few like them."
    )
    method = (
        f"{FORMS[form].title}: {FORMS[form].help} It is split into its aleatoric part (the mean over the "
        "ensemble's members) and its epistemic part (their disagreement). What all members miss alike, such as "
        "a reason that the claims do not record, counts as experts disagreeing."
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
