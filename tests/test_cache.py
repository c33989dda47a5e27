"""The cache, and the parser that fills it."""

import os
import shutil
from pathlib import Path

import pytest

from rlstm import InputError
from rlstm.data import cache, parser
from rlstm.data.files import replacing
from rlstm.data.parser import Parser


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-1] + b"?"])
def test_a_damaged_entry_is_rebuilt(damage):
    assert cache.cached("kind", "key", lambda: b"first") == b"first"
    assert cache.cached("kind", "key", lambda: b"unused") == b"first"
    (entry,) = (cache.cache_folder() / "kind").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.cached("kind", "key", lambda: b"second") == b"second"


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    Path("file").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(Path("file")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", b"old")]


def test_a_remembered_fingerprint_follows_its_file(monkeypatch):
    monkeypatch.setattr(cache, "_REMEMBER_HASHES_FROM", 0)
    path = Path("large")
    path.write_bytes(b"one")
    os.utime(path, (0, 0))
    before = cache.fingerprint(path)
    path.write_bytes(b"two")
    assert cache.fingerprint(path) != before


def test_parses_are_reused_only_for_the_same_texts_pipeline_and_scheme(tiny_pipeline, monkeypatch):
    def had_to_load(folder, text):
        pipeline = Parser(str(folder))
        assert pipeline.parse([text])[0].text == text
        return "_nlp" in vars(pipeline)

    copy = shutil.copytree(tiny_pipeline, "copy")
    assert had_to_load(tiny_pipeline, "The dog sees")
    assert not had_to_load(copy, "The dog sees")
    assert had_to_load(copy, "The cat sees")
    with Path(copy, "config.cfg").open("a", encoding="utf-8") as config:
        config.write("\n")  # The name and version stay the same.
    assert had_to_load(copy, "The dog sees")
    monkeypatch.setattr(parser, "SCHEME", "another")
    assert had_to_load(copy, "The dog sees")


def test_whitespace_is_never_a_node_and_an_empty_text_is_named(tiny_pipeline):
    pipeline = Parser(str(tiny_pipeline))
    messy, clean = pipeline.parse([" The  dog\tsees\nthe\xa0cat ", "The dog sees the cat"])
    assert messy == clean and len(clean) == 5
    with pytest.raises(InputError, match="text 2 is empty"):
        pipeline.parse(["The dog", " \n"])


@pytest.mark.parametrize("text", ["dog " * 10_001, "o" * 200_001], ids=["words", "letters"])
def test_a_huge_text_is_refused_before_spacy_is_loaded(text, tiny_pipeline):
    pipeline = Parser(str(tiny_pipeline))
    with pytest.raises(InputError, match="over the limit"):
        pipeline.parse([text])
    assert "_nlp" not in vars(pipeline)


def test_a_pipeline_without_a_parser_is_refused():
    pytest.importorskip("spacy").blank("en").to_disk("blank")
    with pytest.raises(InputError, match="no dependency parser"):
        Parser("blank").parse(["The dog"])


def test_two_sentences_in_one_text_make_one_tree(english):
    (tree,) = Parser().parse(["She chased cats. They ran."])
    assert tree.words == ("She", "chased", "cats", ".", "They", "ran", ".")
    assert tree.heads == [2, 0, 2, 2, 6, 2, 6]
    assert tree.relations == ["nsubj", "root", "dobj", "punct", "nsubj", "root", "punct"]
