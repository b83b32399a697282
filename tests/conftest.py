import os

# Tests run side by side, and spinning OpenMP threads would starve each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import settings

import eddss_core
from eddss_core.data.sample import SAMPLE_SCHEMA, sample_claims

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def claims():
    """3,000 decided synthetic claims, then 60 open ones. Shared: copy before changing."""
    return sample_claims(3000, 60, seed=1)


@pytest.fixture(scope="session")
def schema():
    return SAMPLE_SCHEMA


@pytest.fixture(scope="session")
def model(claims, schema):
    return eddss_core.fit(claims, schema)


@pytest.fixture(scope="session")
def forecast(model, claims):
    """The forecast for the open claims."""
    return model.predict(claims.iloc[3000:])
