"""Small made-up inputs: graphs, data sets, vectors and a spaCy pipeline."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from rlstm import DAG, Relations, Tree

CHECKOUT = Path(__file__).resolve().parents[1]

RELATIONS = Relations(["nsubj", "dobj", "root"])
DOGS = Tree(["Dogs", "chased", "cats"], [2, 0, 2], ["nsubj", "root", "dobj"])

# Few words and relations, so that subtrees repeat. The model does not know "iobj".
_words = st.lists(st.sampled_from("abc"), min_size=1, max_size=7)
_relation = st.sampled_from(["nsubj", "dobj", "iobj"])


@st.composite
def chains(draw):
    words = draw(_words)
    return Tree.chain(words, [draw(_relation) for _ in words])


@st.composite
def dags(draw, most_parents=3):
    words = draw(_words)
    order = draw(st.permutations(range(1, len(words) + 1)))
    edges = []
    for j, child in enumerate(order[1:], 1):
        parents = draw(st.lists(st.sampled_from(order[:j]), min_size=1, max_size=most_parents))
        edges += [(child, parent, draw(_relation)) for parent in parents]
    return DAG(words, edges)


STRUCTURES = {"chain": chains(), "tree": dags(most_parents=1), "dag": dags()}
batches = st.lists(st.one_of(*STRUCTURES.values()), min_size=1, max_size=4)


def word_inputs(words, width=3):
    """The same vector for the same word."""
    return np.array([np.random.default_rng(list(w.encode())).normal(size=width) for w in words])


NOUNS, VERBS = ["dog", "cat", "fox", "owl"], ["sees", "follows", "bites"]
VOCABULARY = ["the", *NOUNS, *VERBS]
HEADS, LABELS = [2, 3, 0, 5, 3], ["det", "nsubj", "root", "det", "dobj"]
SIZES = {"train": 60, "dev": 20, "test": 21}
SEMEVAL = {"train": "SICK_train.txt", "dev": "SICK_trial.txt", "test": "SICK_test_annotated.txt"}


def pairs(split):
    """Pairs of five-word sentences, scored by how many words they share."""
    rng = np.random.default_rng(SIZES[split])
    for _ in range(SIZES[split]):
        a, b = (
            ["The", rng.choice(NOUNS), rng.choice(VERBS), "the", rng.choice(NOUNS)] for _ in "ab"
        )
        shared = sum(x == y for x, y in zip(a, b, strict=True)) - 2
        yield " ".join(a), " ".join(b), [1.0, 2.3, 3.6, 5.0][shared]


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes("".join(f"{line}\n" for line in lines).encode("utf-8"))
    return path


def replace_line(path, number, text):
    lines = path.read_text(encoding="utf-8").splitlines()
    write(path, [*lines[: number - 1], text, *lines[number:]])


def write_parsed(folder):
    for split in SIZES:
        a, b, scores = zip(*pairs(split), strict=True)
        write(folder / split / "sim.txt", scores)
        for side, texts in ("a", a), ("b", b):
            write(folder / split / f"{side}.toks", texts)
            write(folder / split / f"{side}.parents", [" ".join(map(str, HEADS))] * len(a))
            write(folder / split / f"{side}.rels", [" ".join(LABELS)] * len(a))
    return folder


def write_semeval(folder):
    header = "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tentailment_judgment"
    for split, name in SEMEVAL.items():
        rows = (f"{j}\t{a}\t{b}\t{y}\tNEUTRAL" for j, (a, b, y) in enumerate(pairs(split), 1))
        write(folder / name, [header, *rows])
    return folder


def write_sst(folder):
    """A sentence is as positive as its verb, and the nouns are neutral."""
    for split, size in SIZES.items():
        rng, lines = np.random.default_rng(size), []
        for _ in range(size):
            (a, b), verb = rng.choice(NOUNS, 2), rng.integers(3)
            y = [4, 2, 0][verb]
            lines += [f"({y} (2 (2 The) (2 {a})) ({y} ({y} {VERBS[verb]}) (2 (2 the) (2 {b}))))"]
        write(folder / f"{split}.txt", lines)
    return folder


def write_sts(folder):
    rows = list(pairs("dev"))
    for name in "deft-news", "deft-forum", "tweet-news", "images", "headlines":
        write(folder / f"STS.input.{name}.txt", [f'"{a}\t{b}' for a, b, _ in rows])
        write(folder / f"STS.gs.{name}.txt", [y for _, _, y in rows])
    return folder


def glossary():
    """(definition, word): each noun and verb is defined by the sentences that start or hold it."""
    texts = sorted({a for a, _, _ in pairs("train")})
    return [(text, text.split()[1 + j % 2]) for j, text in enumerate(texts)]


def write_wordnet(folder, times=1):
    lines = [f'{j:08} 03 n 01 {w} 0 000 | {t}; "a use"  ' for j, (t, w) in enumerate(glossary())]
    for part in "noun", "verb", "adj", "adv":
        write(folder / f"data.{part}", ["  1 The licence", *lines * times * (part == "noun")])
    return folder


def write_vectors(path, words=VOCABULARY):
    rows = zip(words, word_inputs(words, 6), strict=True)
    return write(path, [" ".join([word, *(f"{v:.4f}" for v in row)]) for word, row in rows])


def write_pipeline(folder):
    """A real spaCy pipeline, trained for a moment on one sentence."""
    import spacy
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    gold = {"heads": [1, 2, 2, 4, 2], "deps": ["det", "nsubj", "ROOT", "det", "dobj"]}
    examples = [Example.from_dict(nlp.make_doc("The dog sees the cat"), gold)]
    nlp.initialize(lambda: examples)
    for _ in range(10):
        nlp.update(examples)
    for word, vector in zip(VOCABULARY, word_inputs(VOCABULARY, 6), strict=True):
        nlp.vocab.set_vector(word, vector.astype("f"))
    nlp.to_disk(folder)
    return folder


def tree(text):
    return Tree(text.split(), HEADS, LABELS)


def tree_pairs(split="train"):
    """The inputs and scores of ``pairs``, as ``rlstm.fit`` takes them."""
    rows = list(pairs(split))
    return [(tree(a), tree(b)) for a, b, _ in rows], [y for _, _, y in rows]


def conllu(text, comment=None, relations=LABELS):
    rows = zip(text.split(), HEADS, relations, strict=True)
    lines = [f"{t}\t{w}\t_\t_\t_\t_\t{h}\t{r}\t_\t_" for t, (w, h, r) in enumerate(rows, 1)]
    return "\n".join([f"# {comment}"] * bool(comment) + lines) + "\n"


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def read_json(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def python(*args, stdin=None, **environment):
    """Run Python in a new process, with this checkout's rlstm."""
    env = {**os.environ, "PYTHONPATH": str(CHECKOUT), **environment}
    command = [sys.executable, *map(str, args)]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", env=env, check=False
    )


def without(modules, *args):
    """Run the command in a new process, in which those modules cannot be imported."""
    block = f"import sys; sys.modules.update(dict.fromkeys({modules!r}))"
    return python("-c", f"{block}; from rlstm.commands.main import main; sys.exit(main())", *args)
