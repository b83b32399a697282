import pytest

from eddss_core.commands import main


@pytest.fixture
def score(model, tmp_path, monkeypatch):
    """Runs `eddss score` in a folder of the test's own, and gives the exit status."""
    monkeypatch.chdir(tmp_path)
    model.save("model.eddss")
    return lambda file, *options, out="out.csv": main(["score", "model.eddss", file, "--out", out, *options])
