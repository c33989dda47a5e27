"""A figure that shows itself in a notebook, and saves as PNG or SVG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from rlstm.data.files import write_file
from rlstm.errors import InputError

_DPI = 192  # twice a screen's, so that it is sharp on dense ones
_MOST_PIXELS = 16_000  # along a side


@contextmanager
def any_script() -> Iterator[None]:
    """Silence matplotlib about letters that its font lacks: in SVG, the viewer draws them."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


@contextmanager
def own_style() -> Iterator[None]:
    """Keep the user's matplotlib settings out of a picture."""
    import matplotlib.style

    with matplotlib.style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "rlstm"}]):
        yield


class Picture:
    def __init__(self, figure: Any, description: str) -> None:
        self.figure, self.description = figure, description

    def __repr__(self) -> str:
        return f"<Picture of {self.description!r}>"

    def render(self, kind: str) -> bytes:
        """The bytes of a ``png`` or ``svg`` file, the same every time."""
        if kind not in ("png", "svg"):
            raise InputError(f"a picture is saved as .png or .svg, not as {kind!r}")
        file = io.BytesIO()
        metadata = dict.fromkeys(["Software"] if kind == "png" else ["Creator", "Date"])
        dpi = min(_DPI, _MOST_PIXELS / max(self.figure.get_size_inches()))
        with own_style(), any_script() if kind == "svg" else nullcontext():
            self.figure.savefig(file, format=kind, dpi=dpi, metadata=metadata)
        return file.getvalue()

    def save(self, path: str | Path) -> None:
        path = Path(path)
        write_file(path, self.render(path.suffix.lower().removeprefix(".")))

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """JupyterLab shows the SVG, or the PNG in a notebook that it does not trust yet."""
        with any_script():
            data = {
                "image/svg+xml": self.render("svg").decode("utf-8"),
                "image/png": self.render("png"),
            }
        width = round(self.figure.get_figwidth() * _DPI / 2)
        return data, {"image/png": {"width": width}}
