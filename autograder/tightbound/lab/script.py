"""`python experiments.py`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from tightbound.core.running.in_process import LocalRunner, LocalSession
from tightbound.core.running.loading import Loaded
from tightbound.lab.experiments import experiments_in
from tightbound.student.desk import NoWork, find_work, read_work
from tightbound.student.release import ASSIGNMENT, FOLDER, Release
from tightbound.student.wording import note_lines


def main(namespace: Mapping[str, Any]) -> None:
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
        code = _functions(options.code)
    except NoWork as problem:
        sys.exit(str(problem))
    for name in [options.name] if options.name else experiments:
        print(f"\n{name}")
        experiments[name](code, *options.files, out=options.out)


def _functions(wish: Path | None) -> dict[str, Any]:
    """Loaded as the checks load them, so that one broken function spoils only its own uses."""
    if wish:
        work = read_work(wish)
        names = [name for s in work.program.everything if s.is_definition for name in s.binds]
    elif (FOLDER / ASSIGNMENT).is_dir():
        release = Release()
        work, names = find_work(FOLDER, release.homework, release.names), release.functions
    else:
        raise NoWork("Outside a release, name the functions' file with --code.")
    # Refusing imports here would refuse the experiments their data sets too.
    loaded = Loaded(work.program, LocalRunner(seconds=60), names)
    print(f"Using {work.path.name}.", *note_lines([*work.notes, *loaded.notes]), sep="\n")
    sessions = {name: cast(LocalSession, loaded.start(name)) for name in names}
    return {name: session.host.namespace.get(name) for name, session in sessions.items()}
