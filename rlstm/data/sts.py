"""The test sets of SemEval-2014 task 10 (Agirre et al., 2014): pairs, scored from 0 to 5."""

from itertools import zip_longest
from pathlib import Path

from rlstm.data.download import Download
from rlstm.data.examples import Examples, Row
from rlstm.data.files import read_lines
from rlstm.data.readers import values
from rlstm.errors import InputError

SETS = ("deft-news", "deft-forum", "tweet-news", "images", "headlines")
"""The sixth, OnWN, is left out: it is made of WordNet's definitions."""

_MIRRORS = tuple(
    f"https://raw.githubusercontent.com/{repository}/{folder}/"
    for repository, folder in (
        ("alvations/stasis/1fc82d8a9bc988b7d2ddedc8fc61b71ec2e69c4d", "STS-data/STS2014-gold"),
        (
            "amao0o0/SynWMD/59042a92e862db58bd01e47914345d2f52d2a4a3",
            "data/downstream/STS/STS14-en-test/sts-en-test-gs-2014",
        ),
    )
)
_CONTENTS = {
    "input.deft-news": (62_688, "92df5b8c48873cbfba36b73a77955fb965c9244776df9e9c2c4d2f6155bdeefe"),
    "gs.deft-news": (1_058, "105c5b333abd50c274efb4dae9e3e0dab36ed63eee780cfb49955b1586bd62f2"),
    "input.deft-forum": (
        42_219,
        "8b48aa15bb850e2827446f6e98cc3c5123ff283924b4571a409aa2fab73e35c6",
    ),
    "gs.deft-forum": (1_780, "ba6dc76696b5c93985590a325b4d142449932cdf0d715b2bab1b1743fe3c488c"),
    "input.tweet-news": (
        92_117,
        "250d29ec9394e35443b2a73016ccc55e11b20939a3b8ee3bea9a858ba2f9adc0",
    ),
    "gs.tweet-news": (2_640, "0098c644bfeaa2d511a8297b1940771865900c372c9dd49a62726dc5ec02c9a3"),
    "input.images": (69_478, "cec1b3c08b0e4c88aeaf8dca047f5b28f4a8588eeef58475e0f16491d2bb7193"),
    "gs.images": (2_550, "fc994ebacc7074c332626fa9e29542d7340a48a3cdb999b47cdb59c378523a62"),
    "input.headlines": (71_549, "a19f84294325c62a2a403b59957196fd7737f86654ded0e04e0b54bc4a8bcf9e"),
    "gs.headlines": (2_610, "f243c34647255cd0b994565ed4f58dd31506e7d9c9d6250d1a6dd14095625832"),
}
FILES = tuple(
    Download(f"STS.{name}.txt", *content, _MIRRORS, "sts2014")
    for name, content in _CONTENTS.items()
)


def read(folder: Path) -> dict[str, Examples]:
    if missing := [file.name for file in FILES if not (folder / file.name).is_file()]:
        raise InputError(f"{folder} lacks STS 2014's {', '.join(missing)}")
    return {name: _pairs(folder, name) for name in SETS}


def _pairs(folder: Path, name: str) -> Examples:
    paths, rows = [folder / f"STS.{kind}.{name}.txt" for kind in ("input", "gs")], []
    for number, (pair, score) in enumerate(zip_longest(*map(read_lines, paths), fillvalue=""), 1):
        place, sentences = f"{paths[0]}, line {number}", tuple(pair.strip().split("\t"))
        if len(sentences) == 2 and score.strip():
            rows.append(Row(place, sentences, score.strip()))
        elif pair.strip() or score.strip():
            raise InputError(
                f"{place} needs two sentences and a tab, and a score in {paths[1].name}"
            )
    if not rows:
        raise InputError(f"{paths[0]} holds no pairs")
    return Examples(rows).with_targets(values.scores(rows))
