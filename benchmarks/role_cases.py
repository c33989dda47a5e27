"""Sentences, each with its passive, its subject-object swap, and the swap's passive.

The words and patterns are model-written, and share no code with ``rlstm.data.voices``. The set
``dev`` served to choose the recipe. The set ``test`` has other words and more patterns.
"""

import random
from collections.abc import Iterator

NOUNS = {
    "dev": """lawyer, farmer, nurse, pilot, wolf, tourist, soldier, dentist, old priest,
        tall waiter, goat, young painter, senator, fox, angry neighbour, plumber""",
    "test": """judge, sailor, teacher, detective, banker, witness, otter, hawk, new manager, mayor,
        tired doctor, journalist, landlord, shy student, coach, surgeon, librarian, butcher,
        famous poet, customer, sheriff, architect, brown donkey, thief""",
}
VERBS = {  # third person, -ing, past, participle
    "dev": """warns warning warned warned, blames blaming blamed blamed,
        attacks attacking attacked attacked, ignores ignoring ignored ignored,
        forgets forgetting forgot forgotten, invites inviting invited invited,
        rescues rescuing rescued rescued, pays paying paid paid""",
    "test": """praises praising praised praised, accuses accusing accused accused,
        greets greeting greeted greeted, betrays betraying betrayed betrayed,
        sees seeing saw seen, hires hiring hired hired, protects protecting protected protected,
        frightens frightening frightened frightened, chooses choosing chose chosen,
        finds finding found found, insults insulting insulted insulted,
        defeats defeating defeated defeated""",
}
_PATTERNS = [
    ("the {a} {s} the {b}", "the {b} is {en} by the {a}"),
    ("the {a} is {ing} the {b}.", "the {b} is being {en} by the {a}."),
    ("the {a} {ed} the {b}.", "the {b} was {en} by the {a}."),
    ("the {a} has {en} the {b} at the station", "the {b} has been {en} by the {a} at the station"),
    ("yesterday the {a} {ed} the {b}.", "yesterday the {b} was {en} by the {a}."),
]
PATTERNS = {
    "dev": _PATTERNS,
    "test": [
        *_PATTERNS[:3],
        ("the {a} will be {ing} the {b}.", "the {b} will be {en} by the {a}."),
        ("our {a} had {en} that {b} twice.", "that {b} had been {en} twice by our {a}."),
        ("after lunch, the {a} {ed} the {b}.", "after lunch, the {b} was {en} by the {a}."),
        ("one {a} quickly {ed} the {b} in town", "the {b} was quickly {en} by one {a} in town"),
        ("we heard that the {a} {ed} the {b}.", "we heard that the {b} was {en} by the {a}."),
    ],
}


def cases(split: str, each: int = 100) -> Iterator[tuple[str, ...]]:
    """So many for each pattern."""
    nouns, verbs = (
        [" ".join(item.split()) for item in t[split].split(",")] for t in (NOUNS, VERBS)
    )
    rng = random.Random(0)
    for pattern in PATTERNS[split]:
        for _ in range(each):
            x, y = rng.sample(nouns, 2)
            forms = dict(zip(["s", "ing", "ed", "en"], rng.choice(verbs).split(), strict=True))
            yield tuple(
                voice.format(a=a, b=b, **forms).capitalize()
                for a, b in [(x, y), (y, x)]
                for voice in pattern
            )
