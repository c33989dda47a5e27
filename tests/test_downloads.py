"""Downloads, against a server on loopback."""

import hashlib
import io
import socket
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from rlstm import InputError
from rlstm.data import download, pipelines, sick
from rlstm.data.download import Download, fetch
from tests import samples

CONTENT = b"0123456789" * 1000
CLOSED = "http://127.0.0.1:1/"


def described(name, content, *mirrors):
    return Download(name, len(content), hashlib.sha256(content).hexdigest(), mirrors)


def test_mirrors_are_tried_in_turn(server):
    server.files = {"/wrong/f": b"<html>", "/cut/f": CONTENT, "/good/f": CONTENT}
    server.cut = {"/cut/f"}
    mirrors = [f"{server.url}/{name}/" for name in ("gone", "wrong", "cut", "good", "spare")]
    file = described("f", CONTENT, CLOSED, *mirrors)
    fetch([file])
    fetch([file])
    assert server.requests == ["/gone/f", "/wrong/f", "/cut/f", "/good/f"]
    assert [path.read_bytes() for path in file.path.parent.iterdir()] == [CONTENT]


def test_a_half_written_download_is_fetched_again(server):
    server.files["/f"], file = CONTENT, described("f", CONTENT, f"{server.url}/")
    fetch([file])
    file.path.write_bytes(CONTENT[:100])
    fetch([file])
    assert file.path.read_bytes() == CONTENT


def test_a_wrong_file_is_never_kept(server):
    server.files["/f"], file = b"<html>", described("f", CONTENT, f"{server.url}/")
    with pytest.raises(InputError, match="wrong checksum"):
        fetch([file])
    assert not any(file.path.parent.iterdir())


def test_a_silent_host_is_waited_for_once(monkeypatch):
    monkeypatch.setattr(download, "TIMEOUTS", (0.2, 0.2))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(InputError, match="did not answer in time"):
            fetch([described("f", CONTENT, f"{url}/a/", f"{url}/b/")])
        silent.settimeout(0.2)
        silent.accept()[0].close()
        with pytest.raises(TimeoutError):
            silent.accept()


@pytest.fixture
def not_installed(monkeypatch):
    monkeypatch.setattr(pipelines, "find_spec", lambda name: None)


def test_offline_one_message_lists_all_that_is_needed(cli, not_installed, monkeypatch, tmp_path):
    monkeypatch.setattr(sick, "FILES", [replace(file, mirrors=(CLOSED,)) for file in sick.FILES])
    result = cli("train", "sick")
    assert result.status == 2
    for file in *sick.FILES, pipelines.WHEEL:
        assert file.mirrors[0] + file.name in result.err
    assert str(tmp_path / "cache" / "downloads") in result.err
    assert "382 MB" in result.err and "train roles" in result.err
    assert not Path("runs").exists()


@pytest.fixture
def served(server, tiny_pipeline, not_installed, monkeypatch):
    """A small SICK, and a small pipeline packed like the real one, as the things to download."""
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("en_core_web_lg/__init__.py", "")
        for path in tiny_pipeline.rglob("*"):
            inside = path.relative_to(tiny_pipeline).as_posix()
            archive.write(path, f"en_core_web_lg/en_core_web_lg-3.8.0/{inside}")
    folder = samples.write_semeval(Path("source"))
    contents = {file.name: (folder / file.name).read_bytes() for file in sick.FILES}
    contents[pipelines.WHEEL.name] = wheel.getvalue()
    server.files = {f"/{name}": content for name, content in contents.items()}
    *files, wheel = (described(name, c, CLOSED, f"{server.url}/") for name, c in contents.items())
    monkeypatch.setattr(sick, "FILES", files)
    monkeypatch.setattr(pipelines, "WHEEL", wheel)
    return server


def test_a_first_run_downloads_everything_and_a_second_nothing(served, cli):
    first = cli("train", "sick", "--epochs", 1, "--out", "first")
    assert first.status == 0
    assert served.requests == list(served.files)
    assert f"Downloading {pipelines.WHEEL.label}" in first.err and "Parsing" in first.err
    assert first.err.count("100%|") >= 5  # four files and the parse
    second = cli("train", "sick", "--epochs", 1, "--out", "second")
    assert len(served.requests) == 4
    assert "Loading" not in second.err and "Unpacking" not in second.err
    assert second.out.replace("second", "first") == first.out


def test_files_put_in_the_cache_by_hand_need_no_server(served, cli):
    for file in *sick.FILES, pipelines.WHEEL:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        file.path.write_bytes(served.files[f"/{file.name}"])
    assert cli("train", "sick", "--epochs", 1).status == 0
    assert served.requests == []


def test_a_half_unpacked_pipeline_is_unpacked_again(served, tiny_pipeline):
    model = pipelines.locate(pipelines.DEFAULT) / "parser" / "model"
    model.write_bytes(b"half")
    pipelines.locate(pipelines.DEFAULT)
    assert model.read_bytes() == (tiny_pipeline / "parser" / "model").read_bytes()
    assert len(served.requests) == 1
