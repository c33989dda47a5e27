"""Users' tables, JSON Lines and lists of sentences, saved in all the ways they really are."""

import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlstm import InputError
from rlstm.data.readers.inputs import Layout, read_examples, read_rows

PAIRS = [
    ('"An open quote here', "NA", "3.5"),
    ("A café, shut for good", 'He said "007" to me', "5"),
    ("null", "Is it so; or is it not", "0"),
    ("The dog sees the cat", "The cat is seen by the dog", "1.25"),
]
LABELLED = [
    ("I liked it, a lot really", "007"),
    ("It was no good at all", "NA"),
    ("Go and see it today", "007"),
    ("null", "NA"),
]


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


def as_tsv(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


def write(text, name):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode("utf-8"))
    return Path(name)


def read(text, name="data.tsv", arity=2, target="score", **layout):
    rows = read_examples(write(text, name), arity, target, Layout(**layout)).rows
    return [(*row.sentences, row.target) for row in rows]


def texts(text, name="data.txt", arity=1, **layout):
    return [
        s for row in read_rows(write(text, name), arity, Layout(**layout)) for s in row.sentences
    ]


HEADER = ("sentence1", "sentence2", "score")
COMMAS = [(a, b, y.replace(".", ",")) for a, b, y in PAIRS]
WAYS = {
    "plain.tsv": as_tsv(PAIRS),
    "plain.csv": as_csv(PAIRS),
    "plain.txt": as_csv(COMMAS, delimiter=";"),
    "header.tsv": as_tsv([HEADER, *PAIRS]),
    "german.csv": as_csv([("Satz eins", "Satz zwei", "Wert"), *COMMAS], delimiter=";"),
    "title-over-german.csv": "Meine Daten;;\n\n"
    + as_csv([("X", "Y", "Wert"), *COMMAS], delimiter=";"),
    "excel.csv": "\ufeffsep=;\r\n" + as_csv([HEADER, *COMMAS], delimiter=";"),
    "quoted.CSV": as_csv([HEADER, *PAIRS], quoting=csv.QUOTE_ALL),
    "quoted.tsv": as_csv([HEADER, *PAIRS], delimiter="\t"),
    "title.csv": "Pairs, January\n\n" + as_csv([("Sentence A", "SENTENCE_B", "Score "), *PAIRS]),
    "gaps.tsv": "\n" + as_tsv([HEADER, *PAIRS]).replace("\n", "\t\t\r\n\t\t\t\r\n\r\n"),
    "reordered.tsv": as_tsv([(y, "note", b, a) for a, b, y in [HEADER, *PAIRS]]),
    "pandas.csv": as_csv([("", "x", "z", "w"), *((j, *row) for j, row in enumerate(PAIRS))]),
    "joined.tsv": as_tsv([HEADER, *PAIRS[:2], HEADER, *PAIRS[2:]]),
    "objects.jsonl": "\n\n".join(
        json.dumps({"score": float(y), "tags": [1], "premise": a, "hypothesis": b})
        for a, b, y in PAIRS
    ),
    "arrays": "\r\n".join(json.dumps([a, b, float(y)]) for a, b, y in PAIRS),
}


@pytest.mark.parametrize("name", WAYS)
def test_every_way_of_saving_pairs_reads_alike(name):
    assert read(WAYS[name], name) == [(a, b, float(y)) for a, b, y in PAIRS]
    assert texts(WAYS[name], name, 2) == [text for a, b, _ in PAIRS for text in (a, b)]


@pytest.mark.parametrize(
    "header", [[], [("text", "label")], [("Review", "Stars")], [("Satz", "Klasse")]]
)
@pytest.mark.parametrize("save", [as_csv, as_tsv])
def test_labels_stay_text(header, save):
    assert read(save(header + LABELLED), "data.csv", None, "label") == LABELLED


def test_labels_in_another_letter_case_are_the_same_label():
    rows = [("a b c", "Good"), ("d e f", "bad"), ("g h i", "GOOD. "), ("j k l", "Good")]
    labels = [y for _, y in read(as_tsv([("text", "label"), *rows]), arity=1, target="label")]
    assert labels == ["Good", "bad", "Good", "Good"]


def test_json_labels_are_spelt_as_in_the_file():
    lines = '{"text": "a", "label": 1}\n{"text": "b", "label": 1.50}\n{"text": "c", "label": true}'
    assert [y for _, y in read(lines, "x.jsonl", None, "label")] == ["1", "1.50", "true"]


cells = st.text('ab ,;"\t\n=é', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;"))
def test_whatever_a_csv_writer_saves_comes_back(pairs, separator):
    rows = [(a, b, 2.5) for a, b in pairs]
    assert read(as_csv([HEADER, *rows], delimiter=separator), "data.csv") == rows


CLEAN = as_tsv([HEADER, *PAIRS])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (CLEAN.replace("NA", " "), "line 2: sentence2 is empty"),
        (CLEAN.replace("\t5", ""), "line 3: score is empty"),
        (CLEAN.replace("1.25", "high"), "line 5: the score 'high' is not a number"),
        (CLEAN.replace("1.25", "inf"), "line 5: the score 'inf' is not a number"),
        (CLEAN.replace("1.25", "1,250"), "line 5: .*decimals or thousands"),
        (CLEAN.replace("3.5", "3,5").replace("1.25", "1.250"), "line 5: .*decimals or thousands"),
        (CLEAN.replace("for good", "for\tgood"), "line 3: 4 cells, but 3 columns"),
        (as_tsv(PAIRS).replace("3.5", "n/a").replace("here", "is right here"), "line 1: the score"),
        (as_tsv([PAIRS[3][:2], *PAIRS]), "line 1 has fewer than the 3 cells"),
        (as_tsv([*PAIRS, HEADER, *PAIRS]), "line 1: rows stand above the header, line 5"),
        (as_tsv([("id", *row) for row in PAIRS]), "columns are 1: 'id', 2: .*--columns"),
        (as_tsv([(y, a, b) for a, b, y in PAIRS]), "columns are 1: '3.5'"),
        ('a\tb\tscore\n"Open\tshort\nx\ty\t1\nclosed"\ty\t2\n', "line 2: .*swallows the next rows"),
        ('a,b,score\n"Open,x,1\nx,y,1\nclosed",y,2\n', "line 2: a quote opens here"),
        ("\t".join(HEADER), "holds no examples"),
        ("", "holds no examples"),
        (CLEAN.encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_broken_table_is_refused_with_its_row(text, problem):
    with pytest.raises(InputError, match=f"data.tsv.*{problem}"):
        read(text)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"text": "b", "label": null}', "line 2: label is empty"),
        ('{"label": "x"}', "line 2: text is empty"),
        ('{"text": ["b"], "label": "x"}', "line 2: text is an array"),
        ('["b", "x"]', "line 2 is not an object"),
        ('{"text": "b",', "line 2 is not JSON"),
        ("[" * 100_000, "line 2 is not JSON"),
    ],
    ids=range(6),
)
def test_a_broken_json_line_is_refused(line, problem):
    with pytest.raises(InputError, match=problem):
        read('{"text": "a", "label": "x"}\n' + line, "data.jsonl", None, "label")


def test_columns_by_name_or_number_settle_a_doubt():
    rows = [("title", "text", "label"), *((f"On {a}", a, y) for a, y in LABELLED)]
    with pytest.raises(InputError, match="1: 'title', 2: 'text', 3: 'label'"):
        read(as_tsv(rows), arity=None, target="label")
    for columns in ["TEXT", "label"], ["2", "3"], ["2", "label"]:
        assert read(as_tsv(rows), arity=None, target="label", columns=columns) == LABELLED
    for columns in ["body", "label"], ["2", "4"], ["0", "3"], ["2", "2"], ["2"]:
        with pytest.raises(InputError, match="--columns"):
            read(as_tsv(rows), arity=None, target="label", columns=columns)
    flipped = as_tsv([(y, a) for a, y in LABELLED])
    with pytest.raises(InputError, match="--columns"):
        read(flipped, arity=None, target="label")
    assert read(flipped, arity=None, target="label", columns=["2", "1"]) == LABELLED


def test_a_first_row_that_may_be_a_header_is_never_dropped_on_a_guess():
    rows = [("Hello there", "greeting"), *LABELLED]
    with pytest.raises(InputError, match="line 1 may be a header or an example"):
        read(as_tsv(rows), arity=1, target="label")
    assert read(as_tsv(rows), arity=1, target="label", header=False) == rows
    assert read(as_tsv(rows), arity=1, target="label", header=True) == LABELLED


def test_one_sentence_a_line():
    lines = ['"Yes, sir"', "Well, no", "a\ttab, here", "review", "# 1, 2", "form\x0cfeed\u2028too"]
    assert texts("\ufeff" + "\r\n".join(lines) + "\r\n\r\n") == lines
    assert texts("Text\n" + "\n".join(lines[1:2])) == lines[1:2]
    assert texts('text\n"One, two"\nThree, four\n', "data.csv") == ["One, two", "Three, four"]
    assert texts(as_tsv(LABELLED)) == [text for text, _ in LABELLED]


@pytest.mark.parametrize(
    ("name", "text"), [("a.txt", "One\nTwo\n \nFour\n"), ("a.csv", 'text\nTwo\n""\nFour\n')]
)
def test_an_empty_text_never_shifts_later_rows(name, text):
    with pytest.raises(InputError, match="line 3 is empty"):
        texts(text, name)


def test_a_table_without_a_suffix_or_header_is_not_taken_for_sentences():
    with pytest.raises(InputError, match="--format table or --format lines"):
        texts(as_csv(LABELLED))
    assert texts(as_csv(LABELLED), format="table") == [text for text, _ in LABELLED]
    with pytest.raises(InputError, match=r"one text is needed, and the columns are 1: .*2: "):
        texts(as_tsv([row[:2] for row in PAIRS[::-1]]))
