from pathlib import Path

import dask
import pytest

from benchmarks.browser import free_port
from benchmarks.cluster import dask_cluster
from eddss_core import Strategy
from eddss_core.batch import scoring


def test_a_scheduler_that_is_not_there_is_reported(score, claims, capsys):
    claims.tail(5).to_csv("claims.csv", index=False)
    with dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        assert score("claims.csv", "--scheduler", f"127.0.0.1:{free_port()}") == 2
    assert "no Dask scheduler" in capsys.readouterr().err
    assert not Path("out.csv").exists()


@pytest.mark.long
def test_two_workers_give_the_local_result_even_if_one_is_killed(score, model, claims, monkeypatch):
    monkeypatch.setattr(scoring, "ROWS", 500)
    monkeypatch.setattr(scoring, "EXPLAINED_ROWS", 2)
    claims.to_parquet("many", partition_cols=["region"])
    claims.tail(24).to_parquet("few", partition_cols=["region"])
    assert score("many", out="many.csv") == score("few", "--explain", out="few.csv") == 0

    with dask_cluster() as (address, workers):
        assert score("many", "--scheduler", address) == 0
        assert Path("out.csv").read_bytes() == Path("many.csv").read_bytes()

        killed_at = []

        def kill_one(share, doing):
            if share >= 0.25 and not killed_at:
                workers[0].kill()
                killed_at.append(share)

        scoring.score_file(
            model,
            Path("few"),
            Path("out.csv"),
            Strategy(),
            explain=True,
            scheduler=address,
            progress=kill_one,
        )
        assert killed_at[0] < 0.5
        assert Path("out.csv").read_bytes() == Path("few.csv").read_bytes()
