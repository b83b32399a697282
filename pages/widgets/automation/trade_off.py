"""What the draft's rule automates, what that saves, and what it leaves to people."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from eddss_core.charts.automation import AGREEMENT, abstention_chart, trade_off_chart
from eddss_core.data.schema import Schema
from eddss_core.model.forecast import Forecast
from eddss_core.strategy.causes import Cause
from eddss_core.strategy.certificate import Certificate
from eddss_core.strategy.curve import abstentions, automation_curve
from eddss_core.strategy.deciding import certificate_for, decide
from eddss_core.strategy.outcomes import Outcome
from eddss_core.strategy.routing import Certified, Ranked, ReviewCost
from eddss_core.strategy.savings import PER_CLAIMS, Review, point_at, with_savings
from eddss_core.strategy.strategy import Strategy
from eddss_core.wording import count, money, number, percent
from pages.widgets import session, show
from pages.widgets.strategy.frame import choice, target_choice
from pages.widgets.text import literal

_VIEWS = {"Agreement": "agreement", "Mean error": "mae", "Money saved": "saved", "Sent to people": None}


def headline(drafted: Outcome, _active: Outcome) -> str:
    if drawn := _drawn():
        if not drawn.holds:
            return "The active strategy sends every claim to a person: nothing could be certified"
        share, least = percent(drawn.automation), percent(1 - drawn.max_error, 1)
        return f"The active strategy is certified to automate about {share} of claims, at {least} agreement"
    subject = "The draft" if session.has_draft() else "The active strategy"
    if not drafted.automation.value:
        return f"{subject} sends every claim to a person"
    agreement = percent(drafted.automatic_agreement.value, 1)
    return f"{subject} could automate about {percent(drafted.automation.value)} of claims, with {agreement} agreement"


def show_trade_off(held_out: Forecast, draft: Strategy, drafted: Outcome) -> None:
    schema = held_out.schema
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        column = _VIEWS[choice("View", list(_VIEWS), key="automation view")]
        if column is None:
            counts = abstentions(held_out, drafted.decisions, target_choice(schema))
        else:
            review = _review(draft, schema)
    if column is None:
        show.chart(abstention_chart(counts.drop(columns=Cause.AUTOMATIC.title)), "abstentions")
        return
    curve = with_savings(automation_curve(held_out, draft), review)
    chosen = point_at(curve, drafted.decisions.threshold)
    least = percent(1 - _certified_rule(draft).max_error, 1)
    if drawn := _drawn():
        certified = None if drawn.threshold is None else point_at(curve, drawn.threshold)
        marks, chosen = {"Estimate": chosen, f"Certified at {least}": certified}, certified
    else:
        certified = chosen if isinstance(draft.routing, Certified) else _certified(held_out, draft, review)
        marks = {"Chosen": chosen, f"Certified at {least} (estimate)": certified}
    show.chart(trade_off_chart(curve, column, _axis_title(column, schema), marks), "trade-off")
    st.markdown(literal(_savings(chosen, schema, drafted.has_money)))


def show_certificate(draft: Strategy) -> None:
    if session.has_draft():
        tuning = session.draft_model().tuning
        estimate = certificate_for(tuning, tuning, draft).sentence
        st.info(
            f"**Estimate, until activation draws the certificate from other claims.** {literal(estimate)}"
        )
    else:
        st.info(f"**Certificate.** {literal(session.state().promise.sentence)}")


def _drawn() -> Certificate | None:
    """The certificate that routes claims now, unless there is a draft. It may differ from the estimate."""
    strategy = session.state().strategy
    if session.has_draft() or not isinstance(strategy.routing, Certified):
        return None
    model = session.model()
    return certificate_for(model.tuning, model.calibration, strategy)


def _review(draft: Strategy, schema: Schema) -> Review:
    """Asks what a review takes. Under the review-cost rule, the prices are the rule's."""
    rule, unit = draft.routing, f" ({literal(schema.currency)})" if schema.currency else ""

    def ask(name: str, label: str) -> float:
        usual: float = getattr(Review(), name)
        return st.number_input(
            label, 0.0, 1e6, usual, 5.0, "%g", key=f"review {name}", persist_state="session"
        )

    with st.popover("Time and prices", type="tertiary"):
        minutes = ask("minutes", "Minutes for a review")
        if isinstance(rule, ReviewCost):
            return Review(minutes, rule.price, rule.error_cost)
        price = ask("price", f"Price of a review{unit}")
        return Review(minutes, price, ask("error_cost", f"Cost of an error, beyond any payout{unit}"))


def _certified_rule(draft: Strategy) -> Certified:
    """The draft's own limit, or else the active one, or else the default."""
    rules = draft.routing, session.state().strategy.routing, Certified()
    rule = next(rule for rule in rules if isinstance(rule, Certified))
    return replace(rule, measure=draft.routing.measure) if isinstance(draft.routing, Ranked) else rule


def _certified(held_out: Forecast, draft: Strategy, review: Review) -> pd.Series | None:
    strategy = replace(draft, routing=_certified_rule(draft))
    curve = with_savings(automation_curve(held_out, strategy), review)
    return point_at(curve, decide(held_out, strategy).threshold)


def _axis_title(column: str, schema: Schema) -> str:
    units = {target.scale.unit for target in schema.targets}
    return {
        "agreement": AGREEMENT,
        "mae": f"Mean error ({units.pop() if len(units) == 1 else 'each in its unit'})",
        "saved": f"Saved per {count(PER_CLAIMS)}" + (f" ({schema.currency})" if schema.currency else ""),
    }[column]


def _savings(point: pd.Series | None, schema: Schema, has_money: bool) -> str:
    if point is None:
        return "Nothing is automatic, so no review is saved."
    spared, lost, saved = (money(point[name], schema.currency) for name in ("spared", "lost", "saved"))
    text = f"Per {count(PER_CLAIMS)}, this saves {number(point['hours'])} review hours, worth {spared}"
    if has_money or point["lost"]:
        alike = ", counting too much and too little alike" if has_money else ""
        return f"{text}. Errors cost {lost}{alike}, which leaves {saved}."
    return f"{text}, and makes {count(round(point['errors']), 'error')}, which have no price yet."
