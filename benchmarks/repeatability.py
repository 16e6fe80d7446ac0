"""Whether scores stay the same across runs, workers, load, Pythons and NumPy versions.

python3 run.py benchmark repeatability --python 3.10 --python 3.13
"""

from __future__ import annotations

import argparse
import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tightbound.course.files import BUNDLED, Course
from tightbound.grading.batch import cores
from tightbound.grading.solutions import Solutions
from tightbound.verification.samples import with_mistake


def write_submissions(folder: Path, every: int) -> dict[str, list[Path]]:
    course, submissions = Course.find(BUNDLED), {}
    for assignment in map(course.assignment, course.settings.assignments):
        solutions = Solutions(assignment)
        paths = [assignment.reference, assignment.stub, *assignment.alternatives]
        for key in list(solutions.mistakes)[::every]:
            paths.append(folder / f"{assignment.name}_{key}.py")
            paths[-1].write_text(with_mistake(solutions, key), "utf-8")
        submissions[assignment.name] = paths
    return submissions


def grade(python: str, submissions: dict[str, list[Path]], *options: str) -> dict[str, Any]:
    scores = {}
    for homework, paths in submissions.items():
        command = [python, "-m", "tightbound", "grade", homework, "--json", *options]
        printed = subprocess.check_output([*command, *paths], cwd=BUNDLED)
        for result in map(json.loads, printed.splitlines()):
            scores[result["submission"]] = {n: q["score"] for n, q in result["questions"].items()}
    return scores


def environment(folder: Path, python: str, *pins: str) -> str:
    uv = [sys.executable, "-m", "uv", "--quiet"]
    home = tempfile.mkdtemp(dir=folder)
    subprocess.run([*uv, "venv", "--python", python, home], check=True)
    install = ["pip", "install", "--compile-bytecode", "--python", home, str(BUNDLED)]
    subprocess.run([*uv, *install, *pins], check=True)
    return f"{home}/bin/python"


@contextlib.contextmanager
def busy_machine() -> Iterator[None]:
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(2 * cores())
    ]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def runs(folder: Path, pythons: list[str], submissions: dict[str, list[Path]]) -> Iterator[Any]:
    yield "again, with one worker", grade(sys.executable, submissions, "--jobs", "1")
    with busy_machine():
        scores = grade(sys.executable, submissions, "--jobs", "5")
    yield "five workers, and two busy loops a core", scores
    for python, pins in [
        (pythons[0], ["numpy==2.2.0", "scipy==1.15.0"]),
        *((each, []) for each in pythons),
    ]:
        installed = environment(folder, python, *pins)
        ask = "import numpy, sys; print(f'Python {sys.version[:4]}, NumPy', numpy.__version__)"
        yield (
            subprocess.check_output([installed, "-c", ask], text=True).strip(),
            grade(installed, submissions),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", action="append", help="a version or a path; the oldest first")
    parser.add_argument("--every", type=int, default=10, help="take every Nth known mistake")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        submissions = write_submissions(Path(scratch), options.every)
        first, differences = grade(sys.executable, submissions), 0
        for label, scores in runs(Path(scratch), options.python or ["3.10", "3.13"], submissions):
            differing = [Path(path).name for path in first if scores[path] != first[path]]
            print(f"{label}: {len(differing)} of {len(first)} differ", *differing, flush=True)
            differences += len(differing)
    sys.exit(bool(differences))


if __name__ == "__main__":
    main()
