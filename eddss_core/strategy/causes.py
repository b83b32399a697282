"""Why a claim takes its route."""

from enum import IntEnum

from eddss_core.strategy.routing import Routing


class Cause(IntEnum):
    """Where several causes send a claim to review, the first of them is given."""

    AUTOMATIC = 0
    GUARDRAIL = 1
    UNCHECKED = 2
    IRREGULAR = 3
    NOVEL = 4
    UNCERTIFIED = 5
    DOUBT = 6
    EMPTY_SET = 7
    TIER_RISK = 8
    PARTIAL_RISK = 9

    @property
    def title(self) -> str:
        """A few words for a chart or a filter."""
        return _WORDS[self][0]

    def reason(self, routing: Routing) -> str:
        """One sentence for the person who gets the claim."""
        return _WORDS[self][1] or _BY_RULE[routing.rule][self is Cause.DOUBT]


_WORDS = {
    Cause.AUTOMATIC: ("Automatic", ""),
    Cause.GUARDRAIL: ("Guardrail", "A guardrail asks for a review."),
    Cause.UNCHECKED: ("Guardrail lacks a value", "A value that a guardrail needs is missing."),
    Cause.IRREGULAR: (
        "Odd request or amount",
        "The request or the amount is missing, negative or beyond nearly all past ones.",
    ),
    Cause.NOVEL: ("Novel claim", "The claim is unlike those that the model learned from."),
    Cause.UNCERTIFIED: (
        "Nothing certified",
        "Past claims do not show that errors would stay within the limit, so every claim goes to a person.",
    ),
    Cause.DOUBT: ("Too uncertain", ""),
    Cause.EMPTY_SET: ("No likely level", "No level is likely enough to stand on its own."),
    Cause.TIER_RISK: (
        "First layer unsure",
        "It is open whether the decision is the lowest level, the highest or one in between.",
    ),
    Cause.PARTIAL_RISK: ("Second layer unsure", "The range of plausible levels is too wide."),
}

# Why the rule automates a claim, and why it does not.
_BY_RULE = {
    "certified": (
        "The model is sure enough to keep within the certified error limit.",
        "The model is not sure enough to keep within the certified error limit.",
    ),
    "threshold": ("The uncertainty is within the threshold.", "The uncertainty is above the threshold."),
    "capacity": (
        "The claim is among the surest, which are automated first.",
        "The claim is not among the surest, which are automated first.",
    ),
    "review_cost": (
        "A review would cost more than it is expected to save.",
        "A review is expected to save more than it costs.",
    ),
    "set_size": (
        "The prescription is the only plausible level.",
        "The prescription is not the only plausible level.",
    ),
    "layered": ("Both layers' risks are within their limits.", "A layer's risk is above its limit."),
    "defer": (
        "People's time is better spent on other claims.",
        "People do better than the model on claims like this.",
    ),
}
