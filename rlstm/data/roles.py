"""The built-in task: do two sentences agree on who did what to whom?

Each pair uses the same two nouns and verb, and its first sentence is active. Swapping that
sentence's nouns flips the label, yet changes nothing in its tree but two relations, and both
versions are always in the data. So a model that cannot see relations gets exactly half right.
"""

import re
import textwrap
from collections.abc import Sequence

import numpy as np

from rlstm.data.cache import digest
from rlstm.data.examples import Examples, Row, Splits
from rlstm.data.vectors import WordVectors, hashed_vector
from rlstm.errors import InputError
from rlstm.structure.graph import Tree

LABELS = ("different", "same")
WIDTH = 16

# No noun or verb is in two splits.
_NOUNS = {
    "train": """actor ant ape artist baker badger banker bat bear beaver bee bishop boxer boy
        builder bull butcher camel captain chef child clerk clown coach cook cow crab crow dancer
        deer dentist diver doctor donkey dove driver duck eagle editor elk farmer ferret finch
        frog gardener giant girl goat goose guard guest hare hawk hen heron horse hunter judge
        king knight lamb lawyer lion lizard llama magpie man mayor miner mole monk monkey moose
        mule nurse otter owl painter panda parrot pig pilot pirate poet pony prince queen rabbit
        ram rat raven robin sailor seal shark sheep singer snake spider swan""",
    "dev": """student tailor teacher thief tiger toad tourist trader turkey waiter walrus wasp
        weasel whale witch wizard woman writer yak zebra""",
    "test": """dog cat fox wolf turtle fish mouse bird elephant kitten puppy soldier spy porter
        plumber penguin leopard hamster gorilla dolphin""",
}
_VERBS = {
    "train": """admire alarm amuse annoy answer attack avoid blame call calm challenge cheer comfort
        defend describe doubt entertain fear fool frighten greet guide heal help ignore invite join
        kick like love mock notice obey paint praise protect pull question rescue scare""",
    "dev": "serve surprise tease thank tickle train trick trust",
    "test": "chase follow visit warn welcome lift respect trail",
}
_SCENES = {"train": 2_000, "dev": 250, "test": 250}  # each gives four pairs


def _forms(verb: str) -> tuple[str, str, str]:
    stem = verb.removesuffix("e")
    return f"{verb}s", f"{stem}ing", f"{stem}ed"


def active(agent: str, verb: str, patient: str) -> Tree:
    words = ["the", agent, _forms(verb)[0], "the", patient]
    return Tree(words, [2, 3, 0, 5, 3], ["det", "nsubj", "root", "det", "dobj"])


def progressive(agent: str, verb: str, patient: str) -> Tree:
    words = ["the", agent, "is", _forms(verb)[1], "the", patient]
    return Tree(words, [2, 4, 4, 0, 6, 4], ["det", "nsubj", "aux", "root", "det", "dobj"])


def passive(agent: str, verb: str, patient: str) -> Tree:
    words = ["the", patient, "is", _forms(verb)[2], "by", "the", agent]
    relations = ["det", "nsubjpass", "auxpass", "root", "case", "det", "nmod"]
    return Tree(words, [2, 4, 4, 0, 7, 7, 4], relations)


def parse(text: str, place: str) -> Tree:
    """The tree of a sentence in one of the three forms, in any letter case."""
    words = re.findall(r"[^\s.!]+", text.lower())
    nouns, verbs = (" ".join(kind.values()).split() for kind in (_NOUNS, _VERBS))
    if len(words) >= 5 and words[1] in nouns and words[-1] in nouns:
        for verb in (verb for verb in verbs if {*_forms(verb)} & {*words[2:4]}):
            x, y = words[1], words[-1]
            for tree in active(x, verb, y), progressive(x, verb, y), passive(y, verb, x):
                if list(tree.words) == words:
                    return tree
    known = (f"{k}: {', '.join(sorted(w))}" for k, w in (("Nouns", nouns), ("Verbs", verbs)))
    raise InputError(
        f"{place}: a roles model cannot read {text!r:.80}. Its forms are 'the dog chases the cat', "
        "'the dog is chasing the cat' and 'the cat is chased by the dog'.\n"
        + "\n".join(textwrap.fill(words, 100) for words in known)
    )


def _pairs(rows: Sequence[tuple[Tree, Tree, bool]]) -> Examples:
    return Examples([Row("roles", (a, b), LABELS[agree]) for a, b, agree in rows])


def _split(name: str, rng: np.random.Generator) -> Examples:
    nouns, verbs, rows = _NOUNS[name].split(), _VERBS[name].split(), []
    for _ in range(_SCENES[name]):
        x, y = (nouns[j] for j in rng.choice(len(nouns), 2, replace=False))
        verb = verbs[rng.integers(len(verbs))]
        first = (active, progressive)[rng.integers(2)]
        second = (active, progressive, passive, passive)[rng.integers(4)]
        seconds = second(x, verb, y), second(y, verb, x)
        for j, a in enumerate([first(x, verb, y), first(y, verb, x)]):
            rows += [(a, b, j == k) for k, b in enumerate(seconds)]
    return _pairs(rows)


def generate() -> Splits:
    """The same data every time, so that a run's seed changes only the training."""
    rng = np.random.default_rng(0)
    return Splits(*(_split(name, rng) for name in Splits._fields))


def examples() -> Examples:
    """A few pairs to show, made of test words."""
    first = active("dog", "chase", "cat")
    return _pairs(
        [
            (first, active("cat", "chase", "dog"), False),
            (first, progressive("dog", "chase", "cat"), True),
            (first, passive("cat", "chase", "dog"), False),
            (first, passive("dog", "chase", "cat"), True),
        ]
    )


def vectors() -> WordVectors:
    """A fixed random vector for each word. The forms of a verb share one."""
    stems = {word: word for word in " ".join(["the is by", *_NOUNS.values()]).split()}
    stems |= {form: verb for verb in " ".join(_VERBS.values()).split() for form in _forms(verb)}
    known = {word: hashed_vector(stem, WIDTH) for word, stem in stems.items()}
    identity = {"kind": "built-in", "name": "roles", "sha256": digest([stems, WIDTH])}
    return WordVectors(known, WIDTH, identity)
