"""``rlstm COMMAND``: picks the command, and turns errors into one message and an exit status."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from rlstm.commands import apply, relations, reproduce, sweep, train
from rlstm.errors import InputError
from rlstm.parallel import workers
from rlstm.progress import log
from rlstm.version import __version__


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


class _Command(_Parser):
    """Takes options anywhere among its arguments, even before one that may be left out."""

    _mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._mixing:
            return super().parse_known_args(args, namespace)
        self._mixing = True
        return self.parse_known_intermixed_args(args, namespace)


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="rlstm", description="Relation-gated Tree-LSTMs on NumPy or CuPy.")
    parser.add_argument("--version", action="version", version=f"rlstm {__version__}")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", required=True, parser_class=_Command
    )
    for module in train, apply, relations, sweep, reproduce:
        module.add_to(commands)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    handler, level = logging.StreamHandler(sys.stderr), log.level
    log.addHandler(handler)
    try:
        args = parser.parse_args(argv)
        log.setLevel(logging.WARNING if args.quiet else logging.INFO)
        with workers(vars(args).get("jobs"), vars(args).get("scheduler")):
            print(args.command(args).removesuffix("\n"), flush=True)
        return 0
    except BrokenPipeError:  # The reader, such as head, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except InputError as error:
        return _fail(str(error).rstrip())
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory: try a smaller --batch-size or --dim")
    except KeyboardInterrupt as interrupt:
        return _fail(". ".join(["interrupted", *getattr(interrupt, "__notes__", [])]), status=130)
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def _fail(message: str, status: int = 2) -> int:
    print(f"rlstm: error: {message}", file=sys.stderr)
    return status
