"""sweep, relations and reproduce."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from rlstm.study import statistics
from rlstm.study.relations import RelationVectors
from rlstm.study.reproduce import SECTIONS
from rlstm.training.loop import Trainer
from tests import samples


@pytest.fixture
def sweep(cli, tiny_sick):
    return lambda *args: cli("sweep", *tiny_sick[1:], "--seeds", 2, "--out", "s", *args)


def test_the_interval_is_that_of_a_paired_t_test():
    a, b = np.array([0.87, 0.86, 0.88, 0.9]), np.array([0.85, 0.86, 0.87, 0.86])
    assert statistics.interval(a - b) == pytest.approx(stats.ttest_rel(a, b).confidence_interval())
    assert statistics.paired(a, b, 2) == "+0.02 [-0.01, +0.04]"
    assert statistics.paired(a + 1, b, 2).startswith("**+1.02**")
    assert statistics.paired(a[:1], b[:1], 2) == "+0.02"


def test_a_sweep_reports_the_runs_that_train_gives(cli, sweep, tiny_sick):
    report = sweep("--model", "typed", "untyped", "--g", "sigmoid", "tanh").out
    assert len(list(Path("s").glob("*/seed-*"))) == 6
    scores = []
    for seed in 0, 1:
        cli(*tiny_sick, "--model", "untyped", "--seed", seed, "--out", f"r{seed}")
        scores.append(samples.read_json(f"r{seed}/metrics.json")["test"]["pearson"])
    assert re.search(rf"\| model untyped +\| {statistics.spread(scores)}", report)
    assert Path("s/summary.md").read_text(encoding="utf-8") == report


def test_a_stopped_sweep_goes_on_where_it_was(sweep, monkeypatch):
    unbroken = sweep("--lr", 0.05, 0.1).out
    Path("s").rename("unbroken")
    epochs, train_epoch = [], Trainer.train_epoch

    def counted(self):
        epochs.append(self.recipe)
        if len(epochs) == 8:
            raise KeyboardInterrupt
        return train_epoch(self)

    monkeypatch.setattr(Trainer, "train_epoch", counted)
    stopped = sweep("--lr", 0.05, 0.1)
    assert stopped.status == 130
    assert stopped.err.endswith("To go on, repeat the command\n")
    assert sweep("--lr", 0.05, 0.1).out == unbroken
    assert len(epochs) == 2 * 2 * 3 + 1


def test_a_sweep_never_mixes_data_or_enters_a_folder_in_use(sweep, tmp_path):
    assert sweep().status == 0
    samples.replace_line(tmp_path / "parsed" / "test" / "sim.txt", 1, "1.5")
    assert "runs on other data" in sweep().err
    assert "other files" in sweep("--out", "parsed").err


def test_a_setting_that_diverges_is_reported_and_the_rest_goes_on(sweep):
    for _ in range(2):
        result = sweep("--lr", 1e38, 0.05)
        assert "turned NaN or infinite: lr 1e+38" in result.out
        assert "| lr 0.05" in result.out


def test_relations(cli, sweep):
    sweep("--model", "typed", "untyped")
    (typed,), (untyped,) = Path("s").glob("typed*"), Path("s").glob("untyped*")
    result = cli("relations", typed, "--analogy", "det", "nsubj", "dobj", "root")
    assert re.search(r"\| det +\| \d\.\d\d ± .*\| 240 ", result.out)
    assert "det : nsubj :: dobj : root" in result.out
    assert Path("relations.png").is_file()
    assert "has no relation vectors" in cli("relations", untyped).err
    assert "no relation 'x'" in cli("relations", typed, "--analogy", *"xyzw").err


def test_magnitudes_and_analogies(fit):
    names = ["a", "b", "c", "d", "e"]
    sentence = samples.Tree(["dog"] * 5, samples.HEADS, names)
    pairs = [(sentence, samples.Tree(b.words, b.heads, names)) for _, b in samples.tree_pairs()[0]]
    model = fit(pairs, samples.tree_pairs()[1], "pairs", dim=2)
    model.predictor.arrays()["encoder.W_r"][...] = [[0, 0, 3, 3, 2], [1, 2, 4, 5, 2]]
    vectors = RelationVectors([model.predictor])
    assert vectors.ranked == ["d", "c", "e", "b", "a"]
    assert vectors.magnitudes[0, 2] == 5
    assert [x[0] for x in vectors.analogy("abcd")] == pytest.approx([1, 1])
    assert vectors.analogy("abce")[1] == 2


def test_reproduce(cli, tiny_pipeline, tmp_path):
    samples.write_semeval(tmp_path / "data" / "sick")
    samples.write_sst(tmp_path / "data" / "sst")
    samples.write_sts(tmp_path / "data" / "sts2014")
    assert "has no folder wordnet" in cli("reproduce", "--data", "data").err
    samples.write_wordnet(tmp_path / "data" / "wordnet", times=19)
    args = ["--quick", "--seeds", 1, "--data", "data", "--parser", tiny_pipeline, "--out", "r"]
    report = cli("reproduce", *args).out
    assert report.count("\n## ") == len(SECTIONS)
    assert report == Path("r/results.md").read_text(encoding="utf-8")
    assert "mean nothing" in report
    assert re.search(r"MaLSTM +\| quoted, not run", report)
    assert all(Path("r", name).is_file() for name in re.findall(r"\]\((.*?)\)", report))
    alone = cli("reproduce", "table6", *args)
    assert "Training" not in alone.err
    assert alone.out.partition("## ")[2] in report
    assert "choose from table2" in cli("reproduce", "table9").err
