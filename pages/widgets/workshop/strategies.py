"""Scenes on what a business chooses: its costs, its smoothing and how much it automates."""

from dataclasses import replace

from eddss_core.charts.automation import AGREEMENT, trade_off_chart
from eddss_core.charts.strategy import spread_chart
from eddss_core.charts.workshop import lean_chart, shift_chart
from eddss_core.evaluation.lessons import LEAN_STEP, lean_sweep, leaning
from eddss_core.model.model import Model
from eddss_core.strategy.changes import represcribed
from eddss_core.strategy.costs import MAX_LEAN
from eddss_core.strategy.curve import automation_curve
from eddss_core.strategy.deciding import decide
from eddss_core.strategy.outcomes import outcome
from eddss_core.strategy.routing import Capacity, Threshold
from eddss_core.strategy.savings import PER_CLAIMS, Review, point_at, with_savings
from eddss_core.strategy.smoothing import ShapeName
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import count, money, number, percent
from pages.widgets.workshop.stage import COLUMN, IN_LINK, desk_and_screen, project, show_figures

_ROUND_RANKS = [0, 5, 10]
_DIRECTIONS: dict[str, ShapeName] = {"Up": "generous", "Down": "cautious", "Both ways": "basic"}
_UNSMOOTHED = Strategy(costs="exact", routing=Threshold())


def customer_or_cost(model: Model) -> str:
    (desk, screen), held_out, currency = desk_and_screen(), model.tuning, model.schema.currency
    lean = desk.slider("Cost ↔ customer", -MAX_LEAN, MAX_LEAN, 1.0, LEAN_STEP, "%g", key="lean", **IN_LINK)
    # A link may hold a value between the slider's stops.
    sweep, lean = lean_sweep(held_out), round(lean / LEAN_STEP) * LEAN_STEP
    now, change = sweep.loc[lean], sweep.loc[lean] - sweep.loc[0]
    under, over = money(now["underpayment"], currency), money(now["overpayment"], currency)
    with desk:
        show_figures({"Underpaid": under, "Overpaid": over, "Agreement": percent(now["agreement"], 1)})
    with screen:
        project(lean_chart(sweep, lean, currency), "lean chart")
    if not lean:
        return f"With neutral costs, some claims get **{under}** too little and others **{over}** too much."
    moved = represcribed(decide(held_out, leaning(lean)), decide(held_out, leaning(0))).mean()
    return (
        f"Against neutral costs, this pays **{_more(change['payout'], currency)}**: "
        f"{_more(change['underpayment'], currency)} is underpaid, and {_more(change['overpayment'], currency)} "
        f"is overpaid. It tips **{percent(moved)}** of the claims, and leaves the rest alone."
    )


def rounding_habits(model: Model) -> str:
    (desk, screen), held_out, currency = desk_and_screen(), model.tuning, model.schema.currency
    strength = desk.slider("Smoothing", 0.0, 2.0, 1.0, 0.1, "%.1f", key="smoothing", **IN_LINK)
    way = desk.radio("Direction", list(_DIRECTIONS), key="direction", **IN_LINK)
    before = outcome(held_out, _UNSMOOTHED)
    after = outcome(held_out, replace(_UNSMOOTHED, smoothing=_DIRECTIONS[way], smoothing_strength=strength))
    scale, experts = held_out[COLUMN].scale, before.confusion[COLUMN].sum(axis=1)
    plain, smoothed = (found.confusion[COLUMN].sum(axis=0) for found in (before, after))
    paid, on_round = (
        (after.payout - before.payout).value,
        [counts[_ROUND_RANKS].sum() / counts.sum() for counts in (experts, plain, smoothed)],
    )
    with desk:
        show_figures(
            {"On 0, 50 or 100 %": percent(on_round[2], 1), "Payout": money(paid, currency, signed=True)}
        )
    habit, shift = screen.columns(2)
    ticks = {"tickvals": [scale.labels[rank] for rank in _ROUND_RANKS]}
    with habit:
        project(
            spread_chart(experts, {"Model, unsmoothed": plain}, scale).update_xaxes(ticks),
            "habit chart",
            left=80,
        )
    with shift:
        project(shift_chart(smoothed - plain, scale.labels).update_xaxes(ticks), "shift chart", left=80)
    moved = int(represcribed(after.decisions, before.decisions).sum())
    effect = f"moves **{count(moved)}**, and pays **{_more(paid, currency)}**" if moved else "moves no claim"
    return (
        f"Experts put {percent(on_round[0])} of their decisions on parts at 0, 50 or 100 %, and a model that learns "
        f"from them {percent(on_round[1])}. This smoothing {effect}."
    )


def automation_or_risk(model: Model) -> str:
    desk, screen = desk_and_screen()
    share = desk.slider("Claims to automate", 5, 100, 60, 5, "%d %%", key="automate", **IN_LINK)
    strategy = Strategy(routing=Capacity(share / 100))
    curve = with_savings(automation_curve(model.tuning, strategy), Review())
    point, last = point_at(curve, decide(model.tuning, strategy).threshold), curve.iloc[-1]
    with screen:
        project(trade_off_chart(curve, "agreement", AGREEMENT, {"Your choice": point}), "risk chart")
    if point is None:
        return "So many claims are equally sure that this share automates none."
    errors, agreement = round(point["errors"]), percent(point["agreement"], 1)
    with desk:
        per = f"per {number(PER_CLAIMS)}"
        show_figures(
            {
                "Agreement": agreement,
                f"Errors {per}": number(errors),
                f"Hours saved {per}": number(point["hours"]),
            }
        )
    surest = percent(point["automation"])
    found = f"Automating the surest **{surest}** makes **{count(errors, 'error')}** in {count(PER_CLAIMS)}."
    if point["automatic"] == last["automatic"]:
        return f"{found} The rest are novel, odd or too unclear, and go to a person under any rule."
    more, rest = round(last["errors"]) - errors, percent(last["automation"] - point["automation"])
    return f"{found} Automating the next {rest} as well would add **{count(more, 'error')}**."


def _more(change: float, currency: str) -> str:
    return f"{money(abs(change), currency)} {'less' if change < 0 else 'more'}"
