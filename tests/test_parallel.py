"""Work on several processes, and on a real Dask cluster on loopback, equals the serial work."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rlstm
from rlstm import InputError, parallel
from rlstm.data.parser import Parser
from tests import samples


def weights(folder):
    files = sorted(Path(folder).rglob("weights.safetensors"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def doubled(shared, item):
    return shared * item, os.getpid()


def dies_once(marker, item):
    if item == 5 and not Path(marker).exists():
        Path(marker).touch()
        os._exit(1)
    time.sleep(0.05)
    return item


@pytest.fixture
def cluster(tmp_path):
    """A scheduler, and two workers that each have a folder and a cache of their own."""
    distributed = pytest.importorskip("distributed")
    options = {"processes": False, "protocol": "tcp://", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", **options) as local:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address]
        command += ["--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--no-dashboard"]
        processes = []
        for home in tmp_path / "worker1", tmp_path / "worker2":
            home.mkdir()
            own = {"RLSTM_CACHE": str(home), "PYTHONPATH": str(samples.CHECKOUT)}
            processes.append(subprocess.Popen(command, cwd=home, env=os.environ | own))
        try:
            local.wait_for_workers(2, timeout=60)
            yield local.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_pieces_run_elsewhere_and_come_back_in_order_but_small_work_stays_here():
    with rlstm.workers(jobs=2):
        values, processes = zip(*parallel.map(doubled, 2, range(50), together=3), strict=True)
        assert list(parallel.map(doubled, 2, [1, 2], together=3))[1] == (4, os.getpid())
    assert values == tuple(range(0, 100, 2)) and os.getpid() not in processes


def test_a_dead_process_is_an_error_and_no_hang(tmp_path):
    with rlstm.workers(jobs=2), pytest.raises(InputError, match="worker process died"):
        list(parallel.map(dies_once, tmp_path / "died", range(9)))


def test_a_sweep_with_jobs_equals_the_serial_one(cli, tiny_sick):
    args = "sweep", *tiny_sick[1:], "--lr", 0.05, 1e30, "--seeds", 2
    serial, shared = cli(*args, "--out", "a"), cli(*args, "--jobs", 2, "--out", "b")
    assert serial.out.replace("in a", "in b") == shared.out and "turned NaN" in shared.out
    assert weights("a") == weights("b") != {}


def test_parsing_and_encoding_with_jobs_equal_the_serial_ones(tiny_pipeline, monkeypatch):
    monkeypatch.setattr("rlstm.data.parser._BATCH", 40)
    monkeypatch.setattr("rlstm.model.model._CHUNK", 50)
    texts, _, scores = zip(*samples.pairs("train"), strict=True)
    model, parser = (
        rlstm.fit(texts, scores, parser=tiny_pipeline, dim=4),
        Parser(str(tiny_pipeline)),
    )
    trees, vectors = parser.parse_now(texts), model.encode(texts)
    with rlstm.workers(jobs=2):
        assert parser.parse_now(texts) == trees
        assert model.encode(texts) == pytest.approx(vectors, abs=1e-6)


def test_a_cluster_loses_nothing_when_a_worker_is_killed(cluster, cli, tiny_sick, monkeypatch):
    address, processes = cluster
    args = *tiny_sick, "--recipe", "best", "--ensemble", 5
    assert cli(*args, "--out", "serial").status == 0
    put = rlstm.experiment.several._put

    def put_and_kill(files, folder):
        put(files, folder)
        processes[0].kill()

    monkeypatch.setattr("rlstm.experiment.several._put", put_and_kill)
    assert cli(*args, "--scheduler", address, "--out", "cluster").status == 0
    assert processes[0].poll() is not None
    assert weights("cluster") == weights("serial") and len(weights("cluster")) == 6


def test_a_piece_that_killed_its_worker_is_done_by_another_and_counted_once(cluster, tmp_path):
    with rlstm.workers(scheduler=cluster[0]):
        assert list(parallel.map(dies_once, tmp_path / "died", range(20))) == list(range(20))
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("options", [["--jobs", 0], ["--jobs", 2, "--scheduler", "x"]], ids=str)
def test_wrong_options_are_refused(cli, options):
    result = cli("train", *options)
    assert result.status == 2 and "--jobs" in result.err
