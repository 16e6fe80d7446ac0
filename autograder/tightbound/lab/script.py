"""The command line of `python experiments.py`."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from tightbound.core.running.in_process import LocalRunner, LocalSession
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Rules
from tightbound.core.submission.program import Program
from tightbound.core.submission.source import decode_source
from tightbound.core.submission.unpacking import Unreadable
from tightbound.lab.experiments import experiments_in
from tightbound.student.release import ASSIGNMENT, FOLDER, Release
from tightbound.student.wording import note_lines

_LOADING_SECONDS = 60  # Generous, since no mark depends on it.


def main(namespace: Mapping[str, Any]) -> None:
    """Run those experiments in `namespace` that the command line asks for."""
    experiments = experiments_in(namespace)
    listing = [
        f"  {name}: {each.title}" + (f" (takes {each.takes})" if each.takes else "")
        for name, each in experiments.items()
    ]
    parser = argparse.ArgumentParser(
        description="Runs the experiments on your functions.",
        epilog="\n".join(["experiments:", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", nargs="?", choices=list(experiments), help="default: all of them")
    parser.add_argument("files", nargs="*", help="your own photo or recordings")
    parser.add_argument("--code", type=Path, help="default: the file that you filled in")
    parser.add_argument("--out", type=Path, default="figures", help="default: figures")
    options = parser.parse_args()
    try:
        program = _program(options.code)
    except (Unreadable, OSError) as problem:
        sys.exit(str(problem))
    with _functions(program) as code:
        for name in [options.name] if options.name else experiments:
            print(f"\n{name}")
            experiments[name](code, *options.files, out=options.out)


def _program(wish: Path | None) -> Program:
    if (FOLDER / ASSIGNMENT).is_dir():
        return Release().find_work(wish).program
    if not wish:
        raise Unreadable("Outside a release, name the functions' file with --code.")
    return Program.of(wish.name, decode_source(wish.read_bytes()))


@contextlib.contextmanager
def _functions(program: Program) -> Iterator[dict[str, Any]]:
    """Load the student's code, skipping statements that fail, and yield its namespace."""
    names = [name for s in program.statements if s.is_definition for name in s.binds]
    # Refusing imports here would refuse the experiments their data sets too.
    with Loaded(program, LocalRunner(Rules(seconds=_LOADING_SECONDS)), names) as loaded:
        print(f"Using {program.name}.", *note_lines(loaded.notes), sep="\n")
        interpreter = cast(LocalSession, loaded.start()).interpreter
        with interpreter.importer.installed():
            yield interpreter.namespace
