import errno
import logging
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from lapex import records
from lapex.pipeline import progress
from lapex.pipeline.checkpoint import Checkpoint
from lapex.pipeline.hardware import claim_device, claim_slot
from lapex.support.errors import Diverged
from lapex.support.loops import Loops


class Sum:
    """Adds 0 … 9, and can be made to stop at one of them."""

    saved = ("total",)

    def __init__(self, stop_at=None, error=KeyboardInterrupt):
        self.total, self.seen, self.stop_at, self.error = 0, [], stop_at, error

    def run(self, loops):
        for number in loops.range("adding", 10):
            if number == self.stop_at:
                raise self.error
            self.total += number
            self.seen.append(number)


def run(folder, work, fingerprint="a"):
    Checkpoint(folder / "job", fingerprint).run(work, torch.device("cpu"), 0, 1)
    return work


@pytest.fixture
def stopped(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, Sum(stop_at=6))
    return tmp_path


def test_an_interrupted_job_carries_on(stopped):
    work = run(stopped, Sum())
    assert (work.seen, work.total) == ([6, 7, 8, 9], 45)


def test_a_checkpoint_from_other_settings_is_set_aside_with_a_notice(stopped, caplog):
    assert len(run(stopped, Sum(), fingerprint="b").seen) == 10
    assert "other settings" in caplog.text
    assert records.read(stopped / "job.running.rejected").header["positions"] == {"adding": 6}


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-40], lambda data: data.replace(b"1\0\0\x005", b"1\0\0\x006")]
)
def test_a_torn_or_altered_checkpoint_is_not_used(stopped, caplog, damage):
    path = stopped / "job.running.npz"
    path.write_bytes(damage(path.read_bytes()))
    assert run(stopped, Sum()).total == 45
    assert "damaged" in caplog.text


def test_a_full_disk_names_the_file_and_keeps_the_last_checkpoint(stopped, monkeypatch):
    def fill_up(file, **_):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fill_up)
        with pytest.raises(OSError, match=r"No space left.*job\.running\.npz"):
            run(stopped, Sum())
    assert [path.name for path in stopped.iterdir()] == ["job.running.npz"]
    assert run(stopped, Sum()).seen == [6, 7, 8, 9]


def test_a_successor_waits_for_an_orphan_and_takes_its_results(tmp_path, caplog):
    found = []

    def successor():
        checkpoint = Checkpoint(tmp_path / "job", "a")
        with checkpoint.locked():
            found.extend(checkpoint.results())

    orphan, thread = Checkpoint(tmp_path / "job", "a"), threading.Thread(target=successor)
    with orphan.locked():
        thread.start()
        while "still running" not in caplog.text:
            assert thread.is_alive()
        orphan.finish([records.Record("run", {"answer": 45}, {"values": np.arange(3)})])
    thread.join()
    assert (found[0].header, found[0]["values"].tolist()) == ({"answer": 45}, [0, 1, 2])


def test_a_divergence_is_reported_and_not_raised(tmp_path):
    work = Sum(stop_at=3, error=Diverged("It blew up."))
    assert Checkpoint(tmp_path / "job", "a").run(work, torch.device("cpu"), 0, 1) == "It blew up."


def test_progress_gives_the_place_and_the_time_left(tmp_path, caplog, monkeypatch):
    clock = iter(range(0, 10_000, 60))
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    with caplog.at_level(logging.INFO, "lapex"):
        run(tmp_path, Sum())
    assert "adding 4/10; about 6 minutes left" in caplog.text


def test_quick_first_steps_do_not_shorten_the_time_left(caplog, monkeypatch):
    """The first 100 steps take no time, and each of the other 400 takes 15 seconds."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    reporter = progress.Progress(expected_seconds=7200)
    loops = Loops(lambda: reporter.report(loops))
    with caplog.at_level(logging.INFO, "lapex"):
        for step in loops.range("exploring", 500):
            clock.now += 15 * (step >= 100)
    assert "exploring 108/500; about 118 minutes left" in caplog.text  # the plan's estimate
    assert "exploring 200/500; about 75 minutes left" in caplog.text  # the pace


def test_gpu_jobs_are_dealt_round_the_devices(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in {"is_available": True, "device_count": 2, "set_device": None}.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, value=value: value)
    with (
        claim_device(True, False) as a,
        claim_device(True, False) as b,
        claim_device(True, False) as c,
    ):
        assert [a.index, b.index, c.index] == [0, 1, 0]
    with claim_slot() as slot:
        assert slot == 0


def test_the_next_save_removes_what_a_killed_save_left_and_spares_a_running_one(tmp_path):
    killed = "from lapex import records; import os, sys\n"
    killed += (
        "with records.atomically(sys.argv[1]) as p: p.write_text('half'); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "a.txt"])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["half"]
    with records.atomically(tmp_path / "a.txt") as running:
        running.write_text("last")
        other = threading.Thread(target=records.write_text, args=(tmp_path / "a.txt", "first"))
        other.start()
        other.join()
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.txt": "last"}
