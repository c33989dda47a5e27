from pathlib import Path

import numpy as np
import pytest

import rlstm
from rlstm import InputError, Tree
from rlstm.data.readers.inputs import Layout, read_examples, read_rows
from tests import samples
from tests.samples import conllu, read_json

SENTENCE = """# text = # cannot stay Monday
1	#	#	SYM	_	_	4	nsubj	4:nsubj|4.1:nsubj	_
2-3	cannot	_	_	_	_	_	_	_	_
2	can	can	AUX	_	_	4	aux	4:aux	_
3	not	not	PART	_	_	4	advmod	4:advmod	_
4	stay	stay	VERB	_	_	0	ROOT	0:root	_
4.1	go	go	VERB	_	_	_	_	4:conj:and	_
5	New York	_	NOUN	_	_	4	obl:tmod	4:obl:tmod	_
"""
RELATIVE = """1	dog	_	_	_	_	0	root	0:root|3:nsubj	_
2	that	_	_	_	_	3	nsubj	1:ref	_
3	barks	_	_	_	_	1	acl:relcl	1:acl:relcl	_
"""


def write(text, name="data.conllu"):
    Path(name).write_bytes(text.encode("utf-8"))
    return Path(name)


def graphs(text, name="data.conllu", **layout):
    return [row.sentences[0] for row in read_rows(write(text, name), 1, Layout(**layout))]


def test_ranges_empty_nodes_subtypes_and_a_word_that_looks_like_a_comment():
    words = ["#", "can", "not", "stay", "New York"]
    relations = ["nsubj", "aux", "advmod", "root", "obl:tmod"]
    assert graphs(SENTENCE, enhanced=False) == [Tree(words, [4, 4, 4, 0, 4], relations)]
    (dag,) = graphs(SENTENCE)
    assert dag.words == (*words[:4], "go", "New York")
    assert {(1, 4, "nsubj"), (1, 5, "nsubj"), (5, 4, "conj:and"), (6, 4, "obl:tmod")} < {*dag.edges}


def test_a_cycle_loses_the_edge_that_leads_back_up():
    (dag,) = graphs(RELATIVE)
    assert dag.edges == ((1, 0, "root"), (2, 1, "ref"), (3, 1, "acl:relcl"))


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n").rstrip(),
        lambda text: "\n" + text.replace("\n\n", "\n\t\t\t\n \n"),
        lambda text: text.replace("\t", "  "),
    ],
)
@pytest.mark.parametrize("name", ["data.conllu", "data.txt"])
def test_every_way_of_saving_it_reads_alike(change, name):
    text = f"{RELATIVE}\n{conllu('The dog sees the cat', 'text = x')}\n"
    assert graphs(change(text), name) == graphs(text)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (RELATIVE + RELATIVE, "line 4: the ID is '1', where 4 is due"),
        (RELATIVE.replace("\t1:ref\t_", ""), "line 2: 8 fields"),
        (RELATIVE.replace("\t3\tnsubj", "\t_\t_"), "line 1: word 2 .*must be parsed"),
        (RELATIVE.replace("\t3\tnsubj", "\t9\tnsubj"), "line 1: the head of word 2 is 9"),
        (RELATIVE.replace("\t0\troot", "\t3\troot"), "line 1: .*cycle.*dog that barks"),
        (RELATIVE.replace("1:ref", "7:ref"), "line 1: word 2 has the DEPS '7:ref'"),
    ],
)
def test_a_broken_sentence_is_refused_with_its_line(text, problem):
    with pytest.raises(InputError, match=problem):
        graphs(text)


def examples(comments, arity=None, target="label"):
    text = "\n".join(conllu("The dog sees the cat", comment) for comment in comments)
    found = read_examples(write(text), arity, target, Layout())
    return found.arity, found.targets


def test_targets_are_comments_and_a_pair_is_two_sentences():
    assert examples(["label = a = b", "Label=NA"]) == (1, ["a = b", "NA"])
    assert examples(["label = x", None, None, "label = y"]) == (2, ["x", "y"])
    assert examples(["score = 3,5", None, "score = 1", "score = 1"], 2, "score") == (2, [3.5, 1])
    doubled = [f"label = {label}" for label in "xxyyxxyy"]
    assert examples(doubled, 2) == (2, list("xyxy"))
    for comments, arity, problem in [
        (doubled, None, "--sentences 1 or --sentences 2"),
        (["label = x", None, "label = y"], None, "line 8: there is no comment"),
        (["label = x", None, "label = y"], 2, "no second one"),
        (["label = x", "label = y"], 2, "differ in label"),
    ]:
        with pytest.raises(InputError, match=problem):
            examples(comments, arity)


def test_a_model_reads_the_dependencies_that_it_was_trained_on(cli):
    write(
        "\n".join(
            f"# label = {j % 2}\n{SENTENCE.replace('#	#', f'w{j}	_')}" for j in range(9)
        )
    )
    train = "train", "classify", "--train", "data.conllu", "--vectors", "random", "--dim", 4
    for kind, options in ("enhanced", []), ("basic", ["--dependencies", "basic"]):
        assert cli(*train, *options, "--out", kind).status == 0
        assert ("conj:and" in read_json(f"{kind}/config.json")["relations"]) == (kind == "enhanced")
        assert cli("encode", kind, "data.conllu", "-o", "x.npy").status == 0
        same = graphs(Path("data.conllu").read_text(encoding="utf-8"), enhanced=kind == "enhanced")
        assert (np.load("x.npy") == rlstm.load(kind).encode(same)).all()


def test_every_sentence_of_the_treebanks_encodes_as_a_tree_and_as_a_dag(data):
    for pattern, count in ("*/en_*.conllu", 4_078), ("*/ta_*.conllu", 600):
        files = sorted((data / "ud").glob(pattern))
        trees, dags = (
            [row.sentences[0] for f in files for row in read_rows(f, 1, Layout(enhanced=enhanced))]
            for enhanced in (False, True)
        )
        assert any(len(dag.edges) > len(dag) for dag in dags)
        long = [len(tree) > 12 for tree in trees[:300]]
        model = rlstm.fit(dags[:300], long, vectors="random", dim=8, epochs=1)
        for graphs in trees, dags:
            vectors = model.encode(graphs)
            assert vectors.shape == (count, 2 * 8 + 300) and np.isfinite(vectors).all()


def test_tamil_needs_its_own_vectors_or_random_ones(cli, data):
    sentences = (data / "ud/UD_Tamil-TTB/ta_ttb-ud-train.conllu").read_text(encoding="utf-8")
    labelled = [f"# label = {'Tense=Fut' in s}\n{s}\n" for s in sentences.strip().split("\n\n")]
    train = "train", "classify", "--train", write("\n".join(labelled)), "--dim", 16, "--vectors"
    refused = cli(*train, samples.write_vectors(Path("english.txt")))
    assert refused.status == 2 and "--parser and --vectors" in refused.err
    assert cli(*train, "random", "--epochs", 5, "--out", "run").status == 0
    assert float(cli("evaluate", "run", "data.conllu").out.split()[-1]) > 0.9
