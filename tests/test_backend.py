import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import load_file
from threadpoolctl import threadpool_info, threadpool_limits

from rlstm import Tree
from rlstm.backend import NUMPY
from rlstm.data.examples import Examples, Splits
from rlstm.network.optimisers import SGD
from rlstm.training.loop import Trainer
from rlstm.training.recipes import RECIPES
from rlstm.training.tasks import roles_task
from tests import strict_cupy
from tests.samples import read_json


@pytest.mark.parametrize("model", ["typed", "untyped"])
def test_a_whole_run_on_cupy_agrees_with_numpy(model, device, cli, tiny_sick):
    for backend in "numpy", "cupy":
        assert cli(*tiny_sick, "--model", model, "--backend", backend, "--out", backend).status == 0
    on_host, on_device = (load_file(f"{name}/weights.safetensors") for name in ("numpy", "cupy"))
    for name, weights in on_host.items():
        assert_allclose(on_device[name], weights, atol=2e-3, err_msg=name)
    metrics = read_json("cupy/metrics.json")
    assert metrics["backend"] == "cupy"
    assert metrics["test"] == pytest.approx(read_json("numpy/metrics.json")["test"], abs=5e-3)


def test_roles_is_learned_on_cupy(device, cli):
    assert cli("train", "roles", "--epochs", 2, "--backend", "cupy", "--out", "run").status == 0
    assert read_json("run/metrics.json")["test"]["accuracy"] >= 0.97


def test_a_step_never_waits_for_the_device_and_stays_in_float32(stand_in):
    trainer = Trainer(roles_task(), RECIPES["roles"], stand_in)
    launches = []
    for size in 50, 1000:
        strict_cupy.counts.clear()
        assert trainer.step(np.arange(size)).dtype == np.float32
        assert strict_cupy.counts["waits"] == 0
        assert strict_cupy.counts["transfers"] == 4  # schedule, words, dropout mask, targets
        launches.append(strict_cupy.counts["launches"])
    assert launches[0] == launches[1] > 0


def chain_trainer(backend, length):
    """Of pairs of chains, which have so many levels."""
    task = roles_task()
    longer = partial(Examples.with_sentences, change=lambda t: Tree.chain((t.words * 9)[:length]))
    splits = Splits(*(longer(Examples(split.rows[:60])) for split in task.splits))
    return Trainer(replace(task, splits=splits), RECIPES["roles"], backend)


def test_launches_per_level_are_bounded_and_a_replay_makes_none(stand_in):
    eager, replayed, batch = [], [], np.arange(50)
    for trainer in chain_trainer(stand_in, 5), chain_trainer(stand_in, 25):
        trainer.train_on([batch])
        strict_cupy.counts.clear()
        trainer.step(batch)
        eager.append(strict_cupy.counts["launches"])
        strict_cupy.counts.clear()
        trainer.train_on([batch] * 3)
        replayed.append(strict_cupy.counts["launches"])
        assert strict_cupy.counts["waits"] == 1  # for the mean loss, at the end
        assert strict_cupy.counts["transfers"] == 3 * 4
    print(eager, replayed)
    assert (eager[1] - eager[0]) / 20 <= 70
    assert replayed[0] == replayed[1] <= 3 * 150


def test_replayed_steps_equal_plain_ones(device):
    """Batches grow and shrink, so recordings are made again and padded."""
    batches = np.split(np.arange(1_000), [3, 50, 60, 900, 901])
    plain, replayed = (Trainer(roles_task(), RECIPES["roles"], device) for _ in range(2))
    for trainer in plain, replayed:
        trainer.optimisers[0] = SGD(trainer.theta, 1.0)
    start = device.to_host(plain.theta.value.copy())
    for rows in batches:
        plain.step(rows)
    replayed.train_on(batches)
    moved = [device.to_host(trainer.theta.value) - start for trainer in (plain, replayed)]
    assert_allclose(*moved, atol=1e-4 * abs(moved[0]).max())


@pytest.mark.parametrize(
    "mistake",
    [
        lambda a: np.asarray(a),
        lambda a: np.tanh(a),
        lambda a: a + np.ones(2),
        lambda a: np.ones(2) * a,
        lambda a: a[np.arange(2)],
        lambda a: a[a > 0],
        lambda a: a.take(strict_cupy.asarray([2]), axis=0),
        lambda a: strict_cupy.tanh(a, where=True),
    ],
)
def test_the_stand_in_is_strict(mistake):
    with pytest.raises((TypeError, IndexError)):
        mistake(strict_cupy.asarray(np.ones(2)))


def test_without_cupy_the_command_says_so(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", None)
    result = cli("train", "--backend", "cupy")
    assert result.status == 2
    assert "needs CuPy" in result.err and "cuda12" in result.err
    assert not Path("runs").exists()


def no_driver():
    raise RuntimeError("cudaErrorInsufficientDriver")


@pytest.mark.parametrize("count", [no_driver, lambda: 0])
def test_without_a_gpu_the_command_says_so(count, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", strict_cupy)
    monkeypatch.setattr(strict_cupy.cuda.runtime, "getDeviceCount", count)
    result = cli("train", "--backend", "cupy")
    assert result.status == 2
    assert "needs an NVIDIA GPU" in result.err


def test_training_leaves_the_blas_threads_as_they_were():
    trainer = Trainer(roles_task(), replace(RECIPES["roles"], epochs=1), NUMPY)
    with threadpool_limits(2):
        before = threadpool_info()
        trainer.fit()
        assert all(library in threadpool_info() for library in before)


def test_the_helper_thread_changes_no_bit_and_does_not_stay():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(4, 150, 300)), rng.normal(size=(300, 300))
    with NUMPY.tuned(1, 1):
        started = [NUMPY.start_product(a, b) for _ in range(3)]
        (helper,) = (thread for thread in threading.enumerate() if "rlstm" in thread.name)
        assert all((product() == a @ b).all() for product in reversed(started))
    helper.join(60)
    assert not helper.is_alive()
