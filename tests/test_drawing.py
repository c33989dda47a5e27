from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given

from rlstm import DAG, InputError, Tree, draw
from rlstm.drawing.arcs import lay_out
from tests.samples import DOGS, dags

TWO_PARENTS = DAG(list("abc"), [(1, 3, "z"), (1, 2, "x"), (3, 2, "y")])


def texts(picture):
    svg = ElementTree.fromstring(picture.render("svg"))
    return ["".join(text.itertext()) for text in svg.iter("{http://www.w3.org/2000/svg}text")]


@given(dags())
def test_no_words_or_labels_overlap_and_each_arc_joins_its_words(graph):
    boxes, arcs = lay_out(graph, [20] * len(graph), dict.fromkeys(graph.edges, 45))
    assert all(x + width < following for (x, width), (following, _) in pairwise(boxes))
    for edge, arc in arcs.items():
        for t, x in (edge.child, arc.child_x), (edge.parent or edge.child, arc.parent_x):
            assert boxes[t - 1][0] < x < sum(boxes[t - 1])
    for a, b in combinations(arcs.values(), 2):
        assert a.lane != b.lane or abs(a.label_x - b.label_x) >= 45


def test_a_graph_shows_itself_unless_it_is_too_large():
    data, _ = DOGS._repr_mimebundle_(include=None, exclude=None)
    assert data["image/png"].startswith(b"\x89PNG")
    assert all(f">{text}<" in data["image/svg+xml"] for text in [*DOGS.words, *DOGS.relations])
    long = Tree.chain(["w"] * 151)
    assert long._repr_mimebundle_() == {}
    with pytest.raises(InputError, match="up to 150 edges"):
        draw(long)


def test_values_are_printed_at_their_own_node_or_edge():
    shown = texts(draw(TWO_PARENTS, [0.25, np.nan, 300], {(1, 3): -0.5, (3, 2, "y"): 2}))
    assert shown[:5] == ["a", "0.25", "b", "c", "300"]
    assert {"x", "y  2", "z  -0.5", "root"} <= set(shown)
    assert {"nsubj  1", "root  2", "dobj  3"} <= set(texts(draw(DOGS, edges=np.arange(1, 4))))


def test_a_larger_value_is_darker():
    boxes = draw(DOGS, [0, 0.5, 1]).figure.axes[0].patches[:3]
    light, middle, dark = (sum(box.get_facecolor()[:3]) for box in boxes)
    assert light > middle > dark


def test_words_stay_text():
    words = ["$x^$", "<script>", "a&b", "=1", "நாய்", "tab\there"]
    shown = texts(draw(Tree.chain(words, ["$\\bad$"] * 6), title="$5 < $6"))
    assert {*words[:5], "tab here", "$\\bad$", "$5 < $6"} <= set(shown)


def test_the_users_style_changes_nothing():
    plain = draw(DOGS, [1, 2, 3]).render("svg")
    style = {"figure.constrained_layout.use": True, "patch.linewidth": 9, "text.usetex": True}
    with matplotlib.rc_context(style):
        assert draw(DOGS, [1, 2, 3]).render("svg") == plain
        assert matplotlib.rcParams["patch.linewidth"] == 9


def test_saving():
    draw(DOGS).save("tree.PNG")
    assert Path("tree.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.png or \.svg"):
        draw(DOGS).save("tree.txt")


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"nodes": [1, 2]}, "2 values, but there are 3 words"),
        ({"nodes": {0: 1}}, "not in the graph"),
        ({"nodes": np.ones((3, 2))}, "one finite number"),
        ({"nodes": ["a", "b", "c"]}, "one finite number"),
        ({"nodes": [1, 2, np.inf]}, "one finite number"),
        ({"edges": [1, 2, 3, 4]}, "as a mapping"),
        ({"edges": {(3, 1): 1}}, "not in the graph"),
        ({"limits": (1, 1)}, "limits"),
    ],
)
def test_values_that_do_not_fit_are_refused(options, problem):
    with pytest.raises(InputError, match=problem):
        draw(TWO_PARENTS, **options)
