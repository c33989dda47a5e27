"""A task is all that training needs besides a recipe: trees, targets and word vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rlstm.data import pipelines, roles, sick
from rlstm.data.download import fetch
from rlstm.data.pairs import Pairs, Splits
from rlstm.data.parser import SCHEME, Parser
from rlstm.data.vectors import WordVectors, load_vectors
from rlstm.data.vectors_file import VectorsFile
from rlstm.errors import InputError
from rlstm.progress import log
from rlstm.structure.graph import Tree
from rlstm.training.targets import Labels, Scores, Target

_WITHOUT_DOWNLOADS = (
    "Or name what you have: --data for SICK, --parser for a spaCy pipeline. Parsed trees\n"
    "(--data) with a file of --vectors need no pipeline.\n"
    "`python -m rlstm.train roles` needs none of these files."
)


@dataclass(frozen=True)
class Task:
    name: str
    splits: Splits[Tree]
    target: Target
    vectors: WordVectors
    parser: Mapping[str, str]
    """Where the trees came from."""
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """The paper's test metrics, by model."""
    examples: Pairs[Tree] | None = None
    """Pairs to score and show after training."""


def roles_task() -> Task:
    parser = {"kind": "built-in", "name": "roles"}
    labels, examples = Labels(roles.LABELS), roles.examples()
    return Task("roles", roles.generate(), labels, roles.vectors(), parser, examples=examples)


def sick_task(
    data: Path | None = None, parser: str | None = None, vectors: Path | None = None
) -> Task:
    """SICK from the folder ``data`` or by download. Without ``vectors``, the parser's are used."""
    data = data or sick.local_folder()
    parsed = data is not None and sick.is_parsed(data)
    if parsed and vectors and parser:
        raise InputError(f"--parser has no use: {data} holds trees, and --vectors is given")
    parser, file = parser or pipelines.DEFAULT, VectorsFile(vectors) if vectors else None
    if data and parsed:
        splits, identity = sick.read_parsed(data), {"kind": "given"}
        source = file or _parser(parser)
    else:
        if not data:  # Ask for everything at once, so that one message lists all that is missing.
            fetch([*sick.FILES, *pipelines.downloads_for(parser)], _WITHOUT_DOWNLOADS)
        texts = sick.read_texts(data or sick.FILES[0].path.parent)
        pipeline = _parser(parser)
        splits, identity = _parse(texts, pipeline), {**pipeline.identity, "scheme": SCHEME}
        source = file or pipeline
    log.info("SICK: %d training, %d dev and %d test pairs", *map(len, splits))

    train, dev, test = ([w for tree in split.sentences for w in tree.words] for split in splits)
    published = {  # table 2
        "typed": {"pearson": 0.8731, "mse": 0.2427},
        "untyped": {"pearson": 0.8676, "mse": 0.2532},
    }
    target = Scores(sick.LOWEST, sick.HIGHEST)
    return Task(
        "sick", splits, target, load_vectors(source, train, dev + test), identity, published
    )


def _parser(name: str) -> Parser:
    fetch(pipelines.downloads_for(name), _WITHOUT_DOWNLOADS)
    return Parser(name)


def _parse(texts: Splits[str], parser: Parser) -> Splits[Tree]:
    trees = iter(parser.parse([text for split in texts for text in split.sentences]))
    return Splits(
        *(Pairs([next(trees) for _ in s.a], [next(trees) for _ in s.b], s.targets) for s in texts)
    )
