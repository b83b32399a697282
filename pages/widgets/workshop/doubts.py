"""Scenes on uncertainty: how it is measured, where it comes from, and what a set promises."""

import numpy as np

from eddss_core.charts.workshop import doubts_chart, measures_chart, promise_chart, simplex_chart
from eddss_core.evaluation.lessons import MOST_SWAPS, all_measures, estranged
from eddss_core.model.model import Model
from eddss_core.strategy.strategy import Strategy
from eddss_core.uncertainty.measures import DEFAULT, MEASURES
from eddss_core.uncertainty.set_quality import coverage_by_level, crossed_sets, set_figures
from eddss_core.wording import count, number, percent
from pages.widgets.workshop.stage import COLUMN, IN_LINK, desk_and_screen, project, show_figures

_CAMPS = ("0 %", "50 %", "100 %")
_RIVALS = {measure.title: name for name, measure in MEASURES.items() if name != "entropy"}
_SHOWN_CLAIMS = 36
_ENOUGH_CLAIMS = 20


def all_or_nothing(_model: Model) -> str:
    desk, screen = desk_and_screen()
    cuts = desk.slider("Split 100 experts in three", 0, 100, (45, 55), key="experts", **IN_LINK)
    start = list(_RIVALS.values()).index(DEFAULT)
    title = desk.selectbox("Compare entropy with", list(_RIVALS), start, key="measure", **IN_LINK)
    experts, pair = np.diff([0, *sorted(cuts), 100]), ("entropy", _RIVALS[title])
    now, swapped = all_measures(experts / 100), all_measures(experts[[0, 2, 1]] / 100)
    with desk:
        show_figures(
            {f"Grant {camp}": count(size, "expert") for camp, size in zip(_CAMPS, experts, strict=True)}
        )
    maps, bars = screen.columns([6, 5])
    with maps:
        project(simplex_chart(experts / 100, pair, _CAMPS), "map chart", left=0)
    with bars:
        project(measures_chart(now, swapped, pair), "measures chart", left=180)
    entropy, before, after = (number(value, 2) for value in (now["entropy"], now[pair[1]], swapped[pair[1]]))
    rival = f"stays at **{before}** too" if before == after else f"goes from **{before}** to **{after}**"
    return (
        f"Swap the {experts[1]} who grant half with the {experts[2]} who grant everything. Entropy stays at "
        f"**{entropy}**: it counts the camps, and cannot see how far apart they are. {title} {rival}."
    )


def disagreed_or_unseen(model: Model) -> str:
    desk, screen = desk_and_screen()
    swaps = desk.slider("Facts made unfamiliar", 0, MOST_SWAPS, 0, key="unfamiliar", **IN_LINK)
    gate, claims = Strategy().novelty_gate, estranged(model, COLUMN).query(f"swaps == {swaps}")
    groups = claims.assign(novel=claims["novelty"] >= 1 - gate).groupby("contested").mean()
    clear, contested = (number(value, 2) for value in groups["aleatoric"])
    novel = percent(groups["novel"].mean())
    with desk:
        show_figures(
            {"Disagreement, clear-cut": clear, "Disagreement, contested": contested, "Never seen": novel}
        )
    with screen:
        project(doubts_chart(claims, gate), "doubts chart", left=120)
    if not swaps:
        return (
            f"Experts disagree on the contested claims (**{contested}**, against {clear}), and only **{novel}** of "
            "all these claims are new to the model. More data will not settle them: they need a policy ruling."
        )
    return (
        f"With {count(swaps, 'unfamiliar fact')} of {len(model.layout.features)}, **{novel}** of the claims count as "
        f"never seen. The clear-cut ones show a disagreement of **{clear}**, a guess where the model has no "
        "examples. Such claims need a person's decision to learn from."
    )


def what_a_set_promises(model: Model) -> str:
    (desk, screen), target = desk_and_screen(), model.tuning[COLUMN]
    promised = desk.slider("Coverage promised", 50, 99, 90, 1, "%d %%", key="coverage", **IN_LINK)
    by_level = desk.toggle("For each level", key="each_level", **IN_LINK)
    sets = crossed_sets(target, promised / 100, "least_ambiguous", by_level)
    found, levels = set_figures(target, sets), coverage_by_level(target, sets)
    common = levels["coverage"][levels["claims"] >= _ENOUGH_CLAIMS]
    kept, size, worst = percent(found["coverage"], 1), number(found["size"], 1), percent(common.min())
    with desk:
        show_figures(
            {"Coverage found": kept, "Levels in a set": size, f"Where experts grant {common.idxmin()}": worst}
        )
    with screen:
        shown = slice(_SHOWN_CLAIMS)
        project(promise_chart(sets[shown], target.actual[shown], target.scale.labels), "promise chart")
    return (
        f"Promised {promised} %, the sets hold the expert's decision on **{kept}** of new claims, with **{size}** "
        f"levels each. The promise is {'for each level' if by_level else 'about all claims together'}, not about one "
        f"claim: where experts grant {common.idxmin()}, the sets hold it on **{worst}**."
    )
