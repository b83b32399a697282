"""Short rules that describe the prescriptions.

They are found on the calibration claims and measured on the tuning claims, so the search cannot flatter them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eddss_core.data.schema import Schema
from eddss_core.model.forecast import Forecast
from eddss_core.model.model import Model
from eddss_core.model.remembering import remembered
from eddss_core.strategy.choosing import prescribed_ranks
from eddss_core.strategy.guardrails import Condition
from eddss_core.strategy.strategy import Strategy

MOST_CONDITIONS = 4
_BEAM = 8
_WORTHWHILE = 0.01
"""The least gain in assured precision for which a rule gets longer."""


@dataclass(frozen=True)
class Rule:
    """When all conditions hold, `rank` is prescribed. The counts are of held-out claims."""

    when: tuple[Condition, ...]
    rank: int
    covered: int
    prescribed: int
    """How many of the covered claims get this prescription."""
    decided: int
    """How many of them got this decision from an expert."""

    @property
    def precision(self) -> float:
        return self.prescribed / self.covered if self.covered else np.nan

    def conditions(self, schema: Schema) -> list[str]:
        return [condition.describe(schema) for condition in self.when]


@dataclass(frozen=True)
class RuleSet:
    rules: tuple[Rule, ...]
    coverage: float
    """The share of held-out claims that some rule covers."""
    fidelity: float
    """The share of those for which the first rule that covers them gives the prescription."""


def local_rule(model: Model, claim: Forecast, target: str, strategy: Strategy) -> Rule:
    """The most assured short rule that covers one claim and gives its prescription."""
    rank = int(prescribed_ranks(claim[target], claim.fields, strategy)[0])
    tests, passes = conditions(model.calibration)
    own = [place for place, test in enumerate(tests) if test.holds(claim.fields)[0]]
    alike = _ranks(model.calibration, target, strategy) == rank
    _, chosen = _search(passes[own], alike, caution=3)
    return _measured(model, [tests[own[place]] for place in chosen], rank, target, strategy)


def global_rules(model: Model, target: str, strategy: Strategy, most: int = 6) -> RuleSet:
    """A few broad rules. Each earns credit only for claims that those before it leave over (sequential covering)."""
    tests, passes = conditions(model.calibration)
    ranks, rules = _ranks(model.calibration, target, strategy), list[Rule]()
    left, caution = np.ones(len(ranks), bool), max(2, len(ranks) ** 0.5 / 6)
    while len(rules) < most and left.any():
        found = {}
        for rank in np.unique(ranks[left]).tolist():
            counted = left | (ranks != rank)
            found[rank] = _search(passes[:, counted], ranks[counted] == rank, caution)
        rank, (score, chosen) = max(found.items(), key=lambda item: item[1])
        if rules and score < 0.5:
            break
        rules.append(_measured(model, [tests[place] for place in chosen], rank, target, strategy))
        left &= ~passes[list(chosen)].all(axis=0)
    covers = np.array([_covers(rule.when, model.tuning.fields) for rule in rules])
    said = np.array([rule.rank for rule in rules])[covers.argmax(axis=0)]
    covered, right = covers.any(axis=0), said == _ranks(model.tuning, target, strategy)
    return RuleSet(tuple(rules), covered.mean(), right[covered].mean() if covered.any() else np.nan)


def _search(passes: np.ndarray, alike: np.ndarray, caution: float) -> tuple[float, tuple[int, ...]]:
    """The best rule's score and rows of `passes`, (tests, claims), by beam search.

    The score is Wilson's lower bound on precision, `caution` standard errors down: it asks for coverage too.
    """

    def assured(hits: np.ndarray, covered: np.ndarray) -> np.ndarray:
        spread = caution * np.sqrt(hits * (covered - hits) / np.maximum(covered, 1) + caution**2 / 4)
        return (hits + caution**2 / 2 - spread) / (covered + caution**2)

    packed, wanted = np.packbits(passes, axis=1), np.packbits(alike)
    best: tuple[float, tuple[int, ...]] = float(assured(alike.sum(), np.array(len(alike)))), ()
    beam: list[tuple[int, ...]] = [()]
    for length in range(1, MOST_CONDITIONS + 1):
        scored = {}
        for rule in beam:
            covers = packed & np.bitwise_and.reduce(packed[list(rule)])
            scores = assured(
                *(np.bitwise_count(bits).sum(axis=1, dtype=float) for bits in (covers & wanted, covers))
            )
            for test in np.argsort(-scores, kind="stable")[:_BEAM].tolist():
                if test not in rule:
                    scored[tuple(sorted([*rule, test]))] = float(scores[test])
        beam = sorted(scored, key=lambda rule: -scored[rule])[:_BEAM]
        if beam and scored[beam[0]] > best[0] + _WORTHWHILE * (length - len(best[1])):
            best = scored[beam[0]], beam[0]
    return best


@remembered
def conditions(claims: Forecast) -> tuple[list[Condition], np.ndarray]:
    """The conditions that rules are made of, and which of `claims` pass each."""
    tests = []
    for column, values in claims.fields.items():
        name, known = str(column), values.dropna()
        if 0 < len(known) < len(values):
            tests += [Condition(name, missing=True), Condition(name, missing=False)]
        if not pd.api.types.is_numeric_dtype(values):
            tests += [Condition(name, one_of=(value,)) for value in known.value_counts().index[:20]]
        elif len(known):
            cuts = np.quantile(known, np.linspace(0, 1, 21), method="nearest")
            # Round limits are easier to read. Years and the like would be lost by rounding.
            digits = 1 - int(np.floor(np.log10((cuts[15] - cuts[5]) or np.ptp(cuts) or 1)))
            for cut in np.unique(cuts.round(digits)).tolist():
                tests += [Condition(name, above=cut), Condition(name, below=cut)]
    return tests, np.array([test.holds(claims.fields) for test in tests]).reshape(len(tests), len(claims))


def _ranks(claims: Forecast, target: str, strategy: Strategy) -> np.ndarray:
    return prescribed_ranks(claims[target], claims.fields, strategy)


def _covers(when: Sequence[Condition], fields: pd.DataFrame) -> np.ndarray:
    return np.logical_and.reduce([np.ones(len(fields), bool), *(test.holds(fields) for test in when)])


def _measured(model: Model, when: Sequence[Condition], rank: int, target: str, strategy: Strategy) -> Rule:
    covered = _covers(when, model.tuning.fields)
    prescribed, decided = (
        _ranks(model.tuning, target, strategy)[covered],
        model.tuning[target].actual[covered],
    )
    counts = (int(claims.sum()) for claims in (covered, prescribed == rank, decided == rank))
    return Rule(merged(when), rank, *counts)


def merged(when: Sequence[Condition]) -> tuple[Condition, ...]:
    """The same conditions, with all limits on one number as one."""
    limits = []
    for column in dict.fromkeys(test.column for test in when if test.compares):
        own = [test for test in when if test.column == column]
        above = max((test.above for test in own if test.above is not None), default=None)
        below = min((test.below for test in own if test.below is not None), default=None)
        limits.append(Condition(column, above, below))
    return (*limits, *(test for test in when if not test.compares))
