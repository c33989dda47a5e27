import numpy as np
import pytest
from hypothesis import given

from rlstm import DAG, InputError, Relations, Tree
from rlstm.backend import NUMPY
from rlstm.structure.forest import Forest
from rlstm.structure.graph import MAX_WORDS
from rlstm.structure.schedule import Groups
from tests.samples import DOGS, RELATIONS, batches


@pytest.mark.parametrize(
    ("heads", "relations", "problem"),
    [
        ([2, 0], "xyz", "3 words but 2 heads and 3 relations"),
        ([2, 0, 2, 2], "xyz", "3 words but 4 heads"),
        ([1, 0, 2], "xyz", r"word 1 \('a'\) is its own head"),
        ([2, 1, 0], "xyz", "above word 1 form a cycle"),
        ([2, 3, 1], "xyz", "no root"),
        ([2, 0, 4], "xyz", "head of word 3 is 4"),
        ([2, 0, -1], "xyz", "head of word 3 is -1"),
        ([2, 0, 1.5], "xyz", "head of word 3 is 1.5"),
        ([2, 0, 2], "x z", "word 2 has no relation"),
    ],
)
def test_a_malformed_tree_is_refused_by_name(heads, relations, problem):
    with pytest.raises(InputError, match=f"{problem}.* in the sentence 'a b c'"):
        Tree(["a", "b", "c"], heads, list(relations))


@pytest.mark.parametrize(
    ("words", "edges", "problem"),
    [
        ([], [], "no words"),
        ("a b", [], "list of words"),
        (["a", " \t"], [], "word 2 .* is blank"),
        (["a", "b"], [(0, 1, "x")], "child 0"),
        (["a", "b"], [(1, 2)], r"not \(child, parent, relation\)"),
        (["a", "b"], [(1, 2, "x"), (2, 0, "x"), (2, 0, "y")], "more than one relation"),
        (["a", "b", "c"], [(1, 2, "x"), (2, 1, "x"), (2, 3, "x")], "cycle"),
        (["a"] * (MAX_WORDS + 1), [], "over the limit of 10,000"),
    ],
)
def test_a_malformed_dag_is_refused(words, edges, problem):
    with pytest.raises(InputError, match=problem):
        DAG(words, edges)


def test_several_roots_become_one_structure():
    tree = Tree(["Dogs", "bark", "Cats", "purr"], [2, 0, 4, 0], ["nsubj", "ROOT", "nsubj", "ROOT"])
    assert tree.heads == [2, 0, 4, 2]
    assert tree.relations == ["nsubj", "root", "nsubj", "root"]
    assert sorted(tree.order) == [1, 2, 3, 4]


def test_joining_roots_makes_no_cycle():
    dag = DAG(["a", "b"], [(1, 0, "root"), (1, 2, "dobj"), (2, 0, "root")])
    assert dag.root == (2, 0, "root")
    assert dag.order == (1, 2)


def test_a_dag_needs_no_edge_to_root():
    assert DAG(DOGS.words, [(3, 2, "dobj"), (1, 2, "nsubj")]) == DOGS


def test_numpy_heads_and_repr():
    assert eval(repr(Tree(DOGS.words, np.array([2, 0, 2]), DOGS.relations))) == DOGS


def test_relations_fall_back_from_subtype_to_type_to_unknown():
    known = Relations(["obl", "nmod:poss", "root"])
    asked = ["ROOT", "obl:tmod", "nmod:poss", "nmod:poss:x", "nmod", "never:seen"]
    assert [known.index(name) for name in asked] == [2, 0, 1, 1, 3, 3]


@given(batches)
@pytest.mark.parametrize("share", [False, True])
def test_every_child_comes_on_an_earlier_level(share, graphs):
    schedule, _ = Forest(graphs, RELATIONS, share).batch(np.arange(len(graphs)))
    for level in schedule.levels:
        assert (schedule.child[level.arriving] < level.nodes.start).all()
        assert (schedule.child[level.leaving] == level.nodes.start + level.child.index).all()
    assert schedule.roots.stop - schedule.roots.start == len(graphs)


def test_sharing_computes_a_repeated_subtree_once():
    very = Tree(["very", "very", "good"], [3, 3, 0], ["advmod", "advmod", "root"])
    for share, nodes, edges, inputs in (True, 2, 4, 2), (False, 6, 6, 6):
        schedule, words = Forest([very, very], RELATIONS, share).batch(np.arange(2))
        assert (schedule.n_nodes, schedule.n_edges, len(words)) == (nodes, edges, inputs)


@pytest.mark.parametrize(("rows", "n"), [(7, 4), (900, 300)])  # dense, then sparse
def test_groups_sum_rows(rows, n):
    rng = np.random.default_rng(0)
    index, values, expected = rng.integers(n, size=rows), rng.random((rows, 2)), np.zeros((n, 2))
    np.add.at(expected, index, values)
    np.testing.assert_allclose(Groups(index, n, NUMPY).sum(values), expected)
