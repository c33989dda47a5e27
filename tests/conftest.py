import os
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import rlstm
from rlstm import InputError
from rlstm.backend import get_backend
from rlstm.commands.main import main
from rlstm.data import pipelines
from tests import samples, strict_cupy

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")

DATA = Path(os.environ.get("RLSTM_DATA") or samples.CHECKOUT.parent / "shared" / "data").resolve()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any skip but a GPU test's")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips") and "gpu" not in item.keywords:
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has its own folder and cache, and no way out: requests go to a closed port."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RLSTM_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RLSTM_DATA", raising=False)
    monkeypatch.setenv("https_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield
    get_backend.cache_clear()


@pytest.fixture
def stand_in(monkeypatch):
    """The CuPy backend, running on the strict stand-in."""
    monkeypatch.setitem(sys.modules, "cupy", strict_cupy)
    return get_backend("cupy")


@pytest.fixture(params=["stand-in", pytest.param("gpu", marks=pytest.mark.gpu)])
def device(request):
    """The CuPy backend: on the stand-in, and for real where there is a GPU."""
    if request.param == "stand-in":
        return request.getfixturevalue("stand_in")
    try:
        return get_backend("cupy")
    except InputError:
        pytest.skip("needs CuPy and a GPU")


@pytest.fixture
def data():
    for name in "sick", "sick-stanford", "glove-sick", "sst", "sts2014", "ud":
        if not (DATA / name).is_dir():
            pytest.skip(f"needs {name}/ in the folder RLSTM_DATA")
    return DATA


@pytest.fixture
def english():
    if pipelines.downloads_for(pipelines.DEFAULT):
        pytest.skip(f"needs the spaCy pipeline {pipelines.DEFAULT} installed")


@pytest.fixture
def small_data(data, english, tmp_path, monkeypatch):
    """The first lines of SICK and SST, and a made-up WordNet."""
    for path in [*data.glob("sick/SICK_*.txt"), *data.glob("sst/**/*.txt")]:
        lines = path.read_text(encoding="utf-8").splitlines()[:150]
        samples.write(tmp_path / "small" / path.relative_to(data), lines)
    samples.write_wordnet(tmp_path / "small" / "wordnet")
    monkeypatch.setenv("RLSTM_DATA", str(tmp_path / "small"))


@pytest.fixture(scope="session")
def tiny_pipeline(tmp_path_factory):
    pytest.importorskip("spacy")
    return samples.write_pipeline(tmp_path_factory.mktemp("pipeline"))


@pytest.fixture
def tiny_sick(tmp_path):
    """The arguments that train on a small data set in the parsed layout."""
    data = samples.write_parsed(tmp_path / "parsed")
    vectors = samples.write_vectors(tmp_path / "vectors.txt")
    return ["train", "sick", "--data", data, "--vectors", vectors, "--dim", 8, "--epochs", 3]


@pytest.fixture
def fit(tmp_path):
    """``rlstm.fit``, small, on a file of vectors that also has a word unseen in training."""
    vectors = samples.write_vectors(tmp_path / "vectors.txt", [*samples.VOCABULARY, "yak"])
    return partial(rlstm.fit, vectors=vectors, recipe="paper", dim=8, epochs=3)


@pytest.fixture
def cli(capsys):
    def run(*args):
        status = main([str(arg) for arg in args])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def server():
    """A web server on loopback. It serves ``files`` by path, and breaks off those in ``cut``."""
    state = SimpleNamespace(files={}, cut=set(), requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            if self.path not in state.files:
                return self.send_error(404)
            content = state.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if self.path in state.cut else content)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{http.server_port}"
        yield state
        http.shutdown()
