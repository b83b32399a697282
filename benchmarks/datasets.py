"""The data that models are compared on, split the same way for all of them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

from eddss_core.data.sample import SAMPLE_SCHEMA, sample_market

Fold = tuple[np.ndarray, np.ndarray]

_LOAN_LEAKS = "sub_grade|interest_rate|installment|loan_status|balance|paid_.*"


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    features: pd.DataFrame
    ranks: np.ndarray
    folds: list[Fold]
    """The positions of the training rows and of the test rows."""
    truth: np.ndarray | None = None
    """The true probabilities of the test rows, where they are known."""
    step: int = 1
    """The ranks times this are the levels as the data gives them."""

    @property
    def levels(self) -> int:
        return int(self.ranks.max()) + 1

    @property
    def tested(self) -> list[np.ndarray]:
        """The ranks of each fold's test rows."""
        return [self.ranks[test] for _, test in self.folds]

    @property
    def digest(self) -> str:
        rows = pd.util.hash_pandas_object(self.features, index=False).to_numpy()
        parts = [rows, self.ranks, *(part for fold in self.folds for part in fold)]
        return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


def ordinal_sets(data: Path) -> Iterator[Dataset]:
    """The 23 public sets of the thesis's benchmark, in ten folds each."""
    for path in sorted((data / "ordinal").glob("*.csv")):
        table = pd.read_csv(path)
        ranks = np.unique(table.pop("rating"), return_inverse=True)[1]
        yield Dataset(path.stem, table, ranks, _folds(len(table), 10))


def synthetic_claims(seed: int = 0, policy_change: bool = True) -> Dataset:
    """15,000 synthetic claims to train on, and 20,000 fresh ones under today's policy to test on."""
    claims, target = 15_000, SAMPLE_SCHEMA.targets[0].column
    past = sample_market(claims, 0, seed, policy_change=policy_change)
    fresh = sample_market(20_000, 0, seed + 1000, policy_change=False)
    table = pd.concat([past.claims, fresh.claims], ignore_index=True)
    roles = [SAMPLE_SCHEMA.id, SAMPLE_SCHEMA.date, SAMPLE_SCHEMA.assessor]
    roles += [column for each in SAMPLE_SCHEMA.targets for column in (each.column, each.final)]
    ranks = (table[target] // 10).to_numpy(int)
    folds = [(np.arange(claims), np.arange(claims, len(table)))]
    return Dataset("Synthetic claims", table.drop(columns=roles), ranks, folds, fresh.proba[target], step=10)


def tsa_claims(data: Path) -> Dataset:
    """The share of each claim of 2007 to 2009 that the TSA paid, in tenths, tested on the newest fifth."""
    table = pd.read_excel(data / "real" / "tsa_claims-2007-2009.xls", engine="calamine")
    table = table[(table["Claim Amount"] > 0) & table[["Close Amount", "Disposition"]].notna().all(axis=1)]
    table = table.sort_values("Date Received", kind="stable", na_position="first")
    ranks = (10 * table["Close Amount"] / table["Claim Amount"]).round().clip(0, 10).to_numpy(int)
    happened = pd.to_datetime(table["Incident Date"], errors="coerce", format="mixed")
    features = table[["Airport Code", "Airline Name", "Claim Type", "Claim Site", "Item"]].astype("str")
    features["Claim Amount"] = table["Claim Amount"]
    features["Days since the incident"] = (table["Date Received"] - happened).dt.days
    older, newest = np.split(np.arange(len(table)), [len(table) * 4 // 5])
    return Dataset("TSA claims", features, ranks, [(older, newest)])


def loans(data: Path) -> Dataset:
    """Lending Club's grades, without the columns that follow from them, tested on a random fifth."""
    table = pd.read_csv(data / "real" / "loans_full_schema.csv")
    ranks = _ranks(table.pop("grade"), list("GFEDCBA"))
    features = table.loc[:, ~table.columns.str.fullmatch(_LOAN_LEAKS)]
    return Dataset("Loans", features, ranks, _folds(len(table), 5)[:1])


def corporate_ratings(data: Path) -> Dataset:
    """Agencies' ratings of companies, in five folds."""
    table = pd.read_csv(data / "real" / "corporate_rating.csv")
    ranks = _ranks(table.pop("Rating"), ["D", "C", "CC", "CCC", "B", "BB", "BBB", "A", "AA", "AAA"])
    return Dataset("Corporate ratings", table.drop(columns=["Date", "Name"]), ranks, _folds(len(table), 5))


def _folds(rows: int, count: int) -> list[Fold]:
    return list(KFold(count, shuffle=True, random_state=0).split(np.arange(rows)))


def _ranks(decisions: pd.Series, levels: list[str]) -> np.ndarray:
    return pd.Index(levels).get_indexer(decisions)
