"""Reading SICK in each of its layouts."""

from pathlib import Path

import pytest

from rlstm import InputError
from rlstm.data import sick
from tests import samples
from tests.samples import replace_line, write

ROWS = [
    ["pair_ID", "sentence_A", "sentence_B", "relatedness_score"],
    ["1", '"An open quote', "NA", "3.5"],
    ["2", "A café, shut", 'He said "007"', "5"],
]
TSV = "".join("\t".join(row) + "\n" for row in ROWS)
CSV = """pair_ID,sentence_A,sentence_B,relatedness_score
1,\"\"\"An open quote",NA,3.5
2,"A café, shut","He said ""007\"\"\",5
"""


def read(text):
    folder = samples.write_semeval(Path("sick"))
    (folder / "SICK_train.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    train = sick.read_texts(folder).train
    return list(zip(train.a, train.b, train.targets, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        TSV,
        "\ufeff" + TSV.replace("\n", "\r\n").rstrip(),
        TSV.replace("\n", "\r"),
        "SICK, my copy\n\n" + TSV.replace("\n", "\n\t\t\t\n\n"),
        TSV.replace("sentence_A", "Sentence A").replace("\t", " \t "),
        TSV.replace("3.5", "3,5").replace('He said "007"', '"He said ""007"""'),
        "".join("\t".join(row[::-1]) + "\t\n" for row in ROWS),
        TSV.replace("2\t", "\t".join(ROWS[0]) + "\n2\t"),
        CSV,
        CSV.replace(",", ";").replace("café;", "café,").replace("3.5", "3,5"),
    ],
)
def test_every_way_of_saving_the_table_gives_the_same_pairs(text):
    assert read(text) == [('"An open quote', "NA", 3.5), ("A café, shut", 'He said "007"', 5)]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (TSV.replace("NA", " "), "line 2: sentence_B is empty"),
        (TSV.replace("\t5", ""), "line 3: relatedness_score is empty"),
        (TSV.replace("3.5", "5.1"), "line 2: the score '5.1' is not"),
        (TSV.replace("3.5", "nan"), "line 2: the score 'nan' is not"),
        (TSV.replace("shut", "sh\tut"), "line 3: 5 cells, but 4 columns"),
        (TSV.replace("pair_ID", "sentence_b"), "line 1: two columns are named sentence_B"),
        (TSV.replace("sentence_A", "first"), "2: 'first'.*sentence_A"),
        (TSV.splitlines()[0], "holds no pairs"),
        (CSV.replace('quote"', "quote"), "line 2: broken quoting"),
        (TSV.encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_broken_table_is_refused_with_its_line(text, problem):
    with pytest.raises(InputError, match=f"SICK_train.txt.*{problem}"):
        read(text)


@pytest.mark.parametrize("inside", ["\t", "\n"])
def test_a_quoted_tsv_cell_may_hold_a_tab_or_a_line_break(inside):
    rows = read(TSV.replace("A café, shut", f'"A{inside}café"').replace('"007"', "007"))
    assert rows == [('"An open quote', "NA", 3.5), (f"A{inside}café", "He said 007", 5)]


def test_one_file_with_a_column_for_the_split():
    rows = ["a\tb\t1\tTEST", "c\td\t2\ttrain", "e\tf\t3\tTRIAL", "g\th\t4\tTRAIN"]
    header = "sentence_A\tsentence_B\trelatedness_score\tSemEval_set"
    path = write(Path("one/SICK.txt"), [header, *rows])
    assert [split.targets for split in sick.read_texts(path.parent)] == [[2, 4], [3], [1]]
    replace_line(path, 3, "c\td\t2\tOTHER")
    with pytest.raises(InputError, match="line 3: SemEval_set is 'OTHER'"):
        sick.read_texts(path.parent)


def test_the_parsed_layout_keeps_tokens_whole_and_takes_windows_files():
    folder = samples.write_parsed(Path("parsed"))
    replace_line(folder / "dev/a.toks", 1, " 2\xa01/2  cafés\tsee the cat ")
    clean = sick.read_parsed(folder)
    assert clean.dev.a[0].words == ("2\xa01/2", "cafés", "see", "the", "cat")
    for path in folder.glob("*/*"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert sick.read_parsed(folder) == clean


@pytest.mark.parametrize(
    ("name", "line", "problem"),
    [
        ("b.parents", "2 3 0 5", "b.toks, .parents and .rels, line 4: 5 words but 4 heads"),
        ("a.parents", "2 1 0 5 3", "a.toks, .parents and .rels, line 4: .*cycle"),
        ("a.parents", "2 x 0 5 3", "line 4: the head 'x'"),
        ("a.rels", "", "a.rels, line 4: empty or missing"),
        ("sim.txt", "high", "sim.txt, line 4: the score 'high'"),
    ],
)
def test_a_malformed_parsed_pair_is_refused_with_its_line(name, line, problem):
    folder = samples.write_parsed(Path("parsed"))
    replace_line(folder / "dev" / name, 4, line)
    with pytest.raises(InputError, match=f"dev.*{problem}"):
        sick.read_parsed(folder)


def test_the_real_files_agree_with_each_other(data):
    texts, trees = sick.read_texts(data / "sick"), sick.read_parsed(data / "sick-stanford")
    assert [len(split) for split in texts] == [4500, 500, 4927]
    assert [split.targets for split in texts] == [split.targets for split in trees]
    Path("SICK.txt").write_bytes((data / "sick" / "SICK.txt").read_bytes())
    assert [len(split) for split in sick.read_texts(Path())] == [4439, 495, 4906]


def test_the_checksums_are_those_of_the_real_files(data):
    for file in sick.FILES:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        assert file.path.write_bytes((data / "sick" / file.name).read_bytes()) == file.size
        assert file.is_here()
