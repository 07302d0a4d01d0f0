"""Smoke runs, repeated and interrupted. Each must end with the same tables."""

import os
import signal
import subprocess
import time

import pytest
from checkouts import SMOKE

TABLES = ("table_4_2", "table_4_3")
OFTEN = (*TABLES, *SMOKE, "compute={checkpoint_seconds: 0.05}")


def heed_ctrl_c():
    """A shell's background job ignores SIGINT, and so would every process that its tests start."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def interrupt(checkout, how, environment):
    """Start the workflow, and signal all its processes once an exploration has a checkpoint."""
    process = checkout.start(
        *OFTEN, start_new_session=True, stdout=subprocess.DEVNULL, preexec_fn=heed_ctrl_c
    )
    pattern = f"results/smoke/checkpoints/{environment}/*-*/*/exploration.running.npz"
    while not any(checkout.path.glob(pattern)):
        assert process.poll() is None, "the run ended before it could be interrupted"
        time.sleep(0.01)
    os.killpg(process.pid, how)
    assert process.wait() != 0


@pytest.mark.slow
def test_a_run_that_is_stopped_and_then_killed_resumes_to_the_same_tables(smoke, fresh):
    interrupt(fresh, signal.SIGINT, "mountain_car")
    interrupt(fresh, signal.SIGKILL, "ant_maze")
    assert any((fresh.path / ".snakemake/locks").iterdir())
    assert "Resuming from a checkpoint" in fresh.snakemake(*OFTEN)
    for table in TABLES:
        path = f"results/smoke/tables/{table}.csv"
        assert (fresh.path / path).read_text() == (smoke.path / path).read_text()


def test_a_killed_calls_locks_stay_on_a_cluster_and_go_elsewhere(fresh):
    lock = fresh.path / ".snakemake/locks/0.output.lock"
    lock.parent.mkdir(parents=True)
    lock.write_text("results/smoke/tables/table_3_1.csv\n")
    fresh.planned("table_3_1", "--profile", "profiles/slurm", *SMOKE)
    assert lock.exists()
    fresh.planned("table_3_1", *SMOKE)
    assert not lock.exists()


@pytest.mark.repeat
def test_a_second_run_gives_the_same_tables(smoke, fresh):
    fresh.snakemake(*SMOKE)
    assert fresh.tables() == smoke.tables()


@pytest.mark.slurm
def test_the_smoke_dag_finishes_on_slurm(smoke, fresh):
    output = fresh.on_slurm(*SMOKE)
    assert output.count("has been submitted with SLURM jobid") > 40
    assert fresh.tables() == smoke.tables()
