"""How good the model's decisions and probabilities are."""

from functools import partial

import numpy as np
import pandas as pd

from eddss_core import wording
from eddss_core.card.section import Section, listed, once, with_interval
from eddss_core.charts.evidence import calibration_chart, trend_chart
from eddss_core.charts.strategy import confusion_chart
from eddss_core.evaluation import metrics, peers
from eddss_core.evaluation.cohorts import NOT_GIVEN, cohorts, groups, payouts
from eddss_core.evaluation.intervals import RISK, mean_interval, share_interval
from eddss_core.evaluation.scorecard import METRICS, scorecard
from eddss_core.evaluation.trial import Trial
from eddss_core.model.remembering import remembered
from eddss_core.progress import Progress, silent
from eddss_core.strategy.doubt import pays, wrong
from eddss_core.strategy.outcomes import outcome
from eddss_core.wording import count, number, percent

OURS, MOST_COMMON = "This model", "Always the most common decision"


def headline(trial: Trial) -> str:
    """The one sentence that sums the model up."""
    agreement = 1 - wrong(trial.held_out, trial.decisions.ranks, trial.strategy.tolerance).mean()
    within = f", within {count(trial.strategy.tolerance, 'step')}," if trial.strategy.tolerance else ""
    unseen = count(len(trial.held_out))
    return f"The model agrees with the experts{within} on {percent(agreement)} of {unseen} it has not learned from"


_refitted = once(peers.refit)


@once
def comparison(
    trial: Trial, column: str, rivals: tuple[str, ...] = (), *, progress: Progress = silent
) -> Section:
    """Every metric, beside the commonest decision's and those of `rivals`, which are among `peers.rivals`."""
    target = trial.held_out[column]
    answers = {
        OURS: peers.Answers(trial.decisions.ranks[column], target.proba),
        MOST_COMMON: peers.most_common(trial, column),
    }
    for done, name in enumerate(rivals):
        progress(done / len(rivals), f"Fitting for comparison: {name}")
        answers[name] = _refitted(trial, column, name)
    table = pd.DataFrame({name: scorecard(target.actual, a.ranks, a.proba) for name, a in answers.items()})
    shown = table.apply(lambda row: row.map(METRICS[row.name].show), axis=1)
    shown.insert(0, "Measure", [f"{metric.title} ({metric.help})" for metric in METRICS.values()])
    if pays(target):
        missed = pd.DataFrame({name: _money_missed(trial, column, a.ranks) for name, a in answers.items()})
        amounts = missed.map(partial(wording.money, currency=trial.model.schema.currency))
        amounts["Measure"] = ["Paid too little (underpayment)", "Paid too much (overpayment)"]
        table, shown = pd.concat([table, missed]), pd.concat([shown, amounts])

    hits = {name: (each.ranks == target.actual).astype(float) for name, each in answers.items()}
    sides: dict[str, list[str]] = {"clearly ahead of": [], "about level with": [], "clearly behind": []}
    for name in list(answers)[1:]:
        lead = pd.Series(hits[OURS] - hits[name])
        low, high = mean_interval(lead.mean(), lead.sem(), len(lead))
        side = "clearly ahead of" if low > 0 else "clearly behind" if high < 0 else "about level with"
        sides[side].append(f"“{name}” ({percent(hits[name].mean(), 1)})")
    standing = ", and ".join(f"{side} {listed(names)}" for side, names in sides.items() if names)
    return Section(
        "Against other ways to decide",
        f"On {trial.model.schema.name(column)}, the prescription is exactly the expert's decision in "
        f"{percent(hits[OURS].mean(), 1)} of claims. That is {standing}.",
        "Every model learns from the same claims, and decides under the same strategy. Less is better, except "
        "where ↑ stands. “Clearly” means that the 95 % interval of the claim-by-claim difference "
        "leaves out zero.",
        table.reset_index(names="metric"),
        shown,
    )


def _money_missed(trial: Trial, column: str, ranks: np.ndarray) -> dict[str, float]:
    """The sums that `ranks` would pay below and above the experts' decisions."""
    gaps = payouts(trial.held_out, column, ranks) - payouts(
        trial.held_out, column, trial.held_out[column].actual
    )
    return {"underpayment": (-gaps).clip(0).sum(), "overpayment": gaps.clip(0).sum()}


@remembered
def confusion(trial: Trial, column: str) -> Section:
    scale, counts = trial.held_out[column].scale, outcome(trial.held_out, trial.strategy).confusion[column]
    misses = counts - np.diag(counts.diagonal())
    verdict = "No prescription differs from the expert's decision."
    if misses.any():
        expert, model = np.unravel_index(misses.argmax(), misses.shape)
        low, high = (percent(half(misses).sum() / counts.sum(), 1) for half in (np.tril, np.triu))
        below, above = "are too low", "too high"
        if scale.is_text:
            below, above = f"err towards {scale.labels[0]}", f"towards {scale.labels[-1]}"
        verdict = (
            f"{low} of prescriptions {below}, and {high} {above}. The commonest miss is "
            f"{scale.labels[model]} where the expert chose {scale.labels[expert]} ({count(misses.max())})."
        )
    table = pd.DataFrame(counts, columns=[f"Prescribed {label}" for label in scale.labels])
    table.insert(0, "Expert's decision", scale.labels)
    method = "The confusion matrix. Claims on the diagonal got the expert's level."
    return Section("Where it differs", verdict, method, table, chart=confusion_chart(counts, scale))


@remembered
def calibration(trial: Trial, column: str) -> Section:
    target = trial.held_out[column]
    bins = metrics.reliability(target.actual, target.proba)
    bins["observed_low"], bins["observed_high"] = share_interval(bins["observed"], bins["claims"])
    low, high = share_interval(bins["observed"], bins["claims"], RISK / len(bins))
    gap = number(100 * metrics.calibration_error(target.actual, target.proba), 1)
    verdict = (
        f"Yes: its chances are off by {gap} points on average, and nowhere by more than sampling explains."
    )
    if (beyond := ~bins["stated"].between(low, high)).any():
        worst = bins.loc[((bins["stated"] - bins["observed"]).abs() * bins["claims"])[beyond].idxmax()]
        verdict = (
            f"Not everywhere: its chances are off by {gap} points on average. It is too "
            f"{'sure' if worst['stated'] > worst['observed'] else 'modest'} where it says about "
            f"{percent(worst['stated'], 1)}: there it is right on {percent(worst['observed'], 1)}."
        )
    shown = {
        "Stated chance": [percent(chance, 1) for chance in bins["stated"]],
        "Right on": with_interval(bins, "observed"),
        "Claims": bins["claims"].map(number),
    }
    method = "Calibration of the likeliest level, in ten bins of equal width, with 95 % Wilson intervals."
    return Section(
        "Are its chances honest?", verdict, method, bins, pd.DataFrame(shown), calibration_chart(bins)
    )


@remembered
def over_time(trial: Trial, column: str) -> Section:
    from scipy.stats import fisher_exact

    title, date = "Over time", trial.model.schema.date
    if trial.source is None:
        return Section(title, "A model holds no dates, so this needs the file that it was fitted on.")
    if date is None or trial.source.held_out[date].nunique() < 2:
        return Section(title, "The held-out claims have no dates that tell older from newer ones.")
    dates, agrees = trial.source.held_out[date], trial.agrees(column)
    periods = cohorts(pd.DataFrame({"agreement": agrees}), groups(dates)).drop(
        index=NOT_GIVEN, errors="ignore"
    )
    place = dates.rank()
    older, newer = agrees[place < place.mean()], agrees[place >= place.mean()]
    changed = fisher_exact([[half.sum(), (~half).sum()] for half in (older, newer)]).pvalue < RISK
    trend = (
        ("is falling" if newer.mean() < older.mean() else "is rising") if changed else "shows no clear trend"
    )
    shown = {
        "Period": periods.index,
        "Claims": [number(claims) for claims in periods["claims"]],
        "Agreement": with_interval(periods, "agreement"),
    }
    return Section(
        title,
        f"Agreement {trend}: {percent(older.mean(), 1)} on the older half of the held-out claims, and "
        f"{percent(newer.mean(), 1)} on the newer half.",
        "Bars are 95 % Wilson intervals. The halves are compared by Fisher's exact test.",
        periods.reset_index(names="period"),
        pd.DataFrame(shown),
        trend_chart(periods),
    )
