import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import numpy as np
import pytest

from rlstm import InputError
from rlstm.data.vector_store import VectorStore
from rlstm.data.vectors import hashed_vector, load_vectors

CLEAN = "the 0.5 -1 2e-1\ndog 1 2 3\ncafé 4 5 6\nDog 7 8 9\n"
EXPECTED = {"the": [0.5, -1, np.float32(0.2)], "dog": [1, 2, 3], "café": [4, 5, 6]}


def source(content, name="vectors.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
    return VectorStore.of_file(Path(name))


def read(content, name="vectors.txt", words=EXPECTED):
    return {word: list(v) for word, v in source(content, name).find_vectors(words).items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "4 3\n" + CLEAN,
        "4 3\n" + CLEAN.replace("\n", " \n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n", "\n\n").rstrip(),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "  "),
        "dog name@example.com 0 0 0\n. . . 0 0 0\n" + CLEAN,
        CLEAN + "  0 0 0\n\xa0 0 0 0\ndog 0 0 0\n",
    ],
)
def test_every_way_of_writing_the_file_gives_the_same_vectors(text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_compressed_files(suffix, module):
    packed = module.compress(CLEAN.encode("utf-8"))
    assert read(packed, "v" + suffix) == EXPECTED
    with pytest.raises(InputError, match="cannot be read"):
        read(packed[:-12], "v" + suffix)


def test_a_zip_must_hold_one_file():
    with zipfile.ZipFile("v.zip", "w") as archive:
        archive.writestr("50d.txt", CLEAN)
    assert list(VectorStore.of_file(Path("v.zip")).find_vectors({"dog"})["dog"]) == [1, 2, 3]
    with zipfile.ZipFile("v.zip", "a") as archive:
        archive.writestr("100d.txt", CLEAN)
    with pytest.raises(InputError, match=r"holds 50d\.txt, 100d\.txt"):
        VectorStore.of_file(Path("v.zip")).find_vectors({"dog"})


def test_words_with_spaces_and_another_width():
    text = "a 1 2\nNew York 3 4\n2\xa01/2 5 6\nb 7 8\n"
    assert read(text, words={"New York", "New", "2\xa01/2"}) == {
        "New York": [3, 4],
        "2\xa01/2": [5, 6],
    }


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("", "no lines of a word and numbers"),
        (CLEAN.replace(" ", ","), "no lines of a word and numbers"),
        (CLEAN.replace("1 2 3", "1"), "line 2: 1 numbers, where other lines have 3"),
        (CLEAN.replace("1 2 3", "1 2"), "line 2: 2 numbers, where"),
        (CLEAN.replace("1 2 3", "0.5 1 2 3"), "line 2: more than the 3 numbers"),
        (CLEAN.replace("1 2 3", "1 x 3"), "line 2: .*'x'"),
        (CLEAN.replace("1 2 3", "1 nan 3"), "line 2: expected 3 finite numbers"),
        ("9 3\n" + CLEAN, "cut short: 4 of 9"),
        (b"4 3\nthe \x00\x80\xff\x3f", "UTF-8 text"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(content, problem):
    with pytest.raises(InputError, match=f"vectors.txt.*{problem}"):
        read(content)


def test_a_word_is_looked_up_as_written_then_in_lower_case_then_gets_noise():
    words = ["Dog", "DOG", "The", "zebra", "Zebra", "yak"]
    table = load_vectors(source(CLEAN), words[:3], words[3:]).table(words)
    assert table.dtype == np.float32
    assert table[:3].tolist() == [[7, 8, 9], [1, 2, 3], EXPECTED["the"]]
    assert (table[3] == table[4]).all() and (table[3] != table[5]).all()
    assert 0 < abs(table[3:]).max() <= 0.05


def test_the_noise_is_the_same_in_every_process():
    # SHAKE-256 of the empty text begins 46 b9 dd 2b.
    assert hashed_vector("", 1).tolist() == [0x2BDDB946 / 2**31]


@pytest.mark.parametrize("known", [[], ["the"]])
def test_text_in_another_language_is_refused(known):
    with pytest.raises(InputError, match=r"no vector.*நாய்.*--parser and --vectors"):
        load_vectors(source(CLEAN), [*known, "நாய்", "பூனை"], [])


def test_a_file_is_read_once_and_again_when_it_changes(monkeypatch):
    assert load_vectors(source(CLEAN), ["dog"], []).table(["dog"]).tolist() == [[1, 2, 3]]
    changed = source(CLEAN.replace("1 2 3", "3 2 1"))
    assert load_vectors(changed, ["dog"], []).table(["dog"]).tolist() == [[3, 2, 1]]
    monkeypatch.delattr(VectorStore, "_store")
    assert load_vectors(changed, ["café"], []).table(["café"]).tolist() == [[4, 5, 6]]


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: bytes(len(b))])
@pytest.mark.parametrize("suffix", [".f32", ""], ids=["table", "index"])
def test_a_damaged_table_in_the_cache_is_rebuilt(damage, suffix):
    assert read(CLEAN) == EXPECTED
    (path,) = (path for path in Path("cache/tables").iterdir() if path.suffix == suffix)
    path.write_bytes(damage(path.read_bytes()))
    assert read(CLEAN) == EXPECTED


def test_glove(data):
    glove = VectorStore.of_file(data / "glove-sick" / "glove.840B.300d.sick.txt.gz")
    vectors = load_vectors(glove, ["the"], [])
    assert vectors.width == 300
    assert vectors.table(["the"])[0, 0] == np.float32(0.27204)
