"""Compares marks and lines with those of a fair marker. See docs/benchmark.md."""

from __future__ import annotations

import argparse
import ast
import re
import shutil
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

from labelled import ANSWERS, Labelled, answers_to, submission

from tightbound.core.diagnosis.causes import Causes
from tightbound.course.files import BUNDLED, Assignment, Course
from tightbound.grading.batch import grade_all
from tightbound.result import QuestionResult, Result

Graded = list[tuple[Labelled, QuestionResult]]
# Each is put into every function of the course. `x` and `y` are its first and last arguments.
NON_ANSWERS = [
    "pass",
    "return x",
    "return np.mean(x, axis=0)",
    "return np.sin(x).sum(axis=-1)",
    "return np.zeros_like(x), np.zeros_like(y)",
    "return np.cov(x, rowvar=False)",
    "return np.random.default_rng(0).normal(size=np.shape(x))",
    "return np.log(np.abs(x) + 1).sum() / len(x) - np.exp(-np.mean(y))",
    "z = x - np.mean(x, axis=0); return np.sum(z**2, axis=-1) / np.sqrt(np.sum(y * y) + 1)",
]


def course_of(reference: Path, home: Path) -> Assignment:
    """Return an assignment of the questions in a reference file, with derived checks alone."""
    names = re.findall(r"(?m)^def inputs_for_(\w+)", reference.read_text("utf-8"))
    settings = f"version: 1\nseed: 1\nassignments:\n  {reference.stem}:\n    title: Questions\n"
    settings += f"    questions: {{{', '.join(f'{name}: 4' for name in names)}}}\n"
    (home / "grading.yml").write_text(settings, "utf-8")
    for folder in ("solutions", "student_template"):
        (home / folder).mkdir(exist_ok=True)
    shutil.copy(reference, home / "solutions")
    (home / "student_template" / reference.name).touch()
    return Course.find(home).assignment(reference.stem)


def results_of(assignment: Assignment, sources: Sequence[str]) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.py") for number in range(len(sources))]
        for path, source in zip(paths, sources, strict=True):
            path.write_text(source, "utf-8")
        for result in grade_all(assignment, paths):
            if result.status != "graded":
                raise SystemExit(f"{result.submission} got no grade: {result.reason}")
            yield result


def graded(assignments: Sequence[Assignment], folder: Path) -> Graded:
    pairs: Graded = []
    for assignment in (each for each in assignments if (folder / f"{each.name}.txt").exists()):
        answers = answers_to(assignment.name, folder)
        results = results_of(assignment, [submission(assignment, each) for each in answers])
        pairs += [(a, r.questions[a.function]) for a, r in zip(answers, results, strict=True)]
    return pairs


def is_located(answer: Labelled, result: QuestionResult) -> bool:
    return any(map(answer.is_faulty_at, result.lines))


def report(title: str, pairs: Graded) -> None:
    def count(measure: str, verdicts: Sequence[bool]) -> None:
        if verdicts:
            print(f"  {measure}: {sum(verdicts)} of {len(verdicts)}")

    attempts = [(answer, result) for answer, result in pairs if 0 < answer.share < 1]
    one_line = [(answer, result) for answer, result in attempts if len(answer.faulty_lines) == 1]
    gap = statistics.mean(abs(r.score / r.max_score - a.share) for a, r in attempts)
    flat = statistics.mean(abs(0.5 - answer.share) for answer, _ in attempts)
    print(f"{title}\n  mean gap to a fair marker: {gap:.3f} (a flat half: {flat:.3f})")
    count("attempts that get 0", [not result.score for _, result in attempts])
    count("non-answers that get a share", [r.score > 0 for a, r in pairs if not a.share])
    count("wrong answers with full marks", [r.passed for a, r in pairs if a.share < 1])
    count("right answers that lose a mark", [not r.passed for a, r in pairs if a.share == 1])
    count("marks that are estimates", [result.is_estimate for _, result in attempts])
    count("a faulty line is shown", [is_located(*pair) for pair in attempts])
    count("the same, where one line is faulty", [is_located(*pair) for pair in one_line])
    shown = [a.is_faulty_at(line) for a, r in pairs if a.share < 1 for line in r.lines]
    count("lines shown that are faulty", shown)
    count("a cause is named", [bool(result.causes) for _, result in attempts])
    count("a small case is shown", [bool(result.small_case) for _, result in attempts])


def with_every_body(assignment: Assignment, body: str) -> str:
    """Return the assignment's stub with this body in each of its graded functions."""
    functions = ["import numpy as np"]
    for node in ast.parse(assignment.reference.read_text("utf-8")).body:
        if isinstance(node, ast.FunctionDef) and node.name in assignment.settings.questions:
            names = [argument.arg for argument in node.args.args]
            code = re.sub(r"\by\b", names[-1], re.sub(r"\bx\b", names[0], body))
            header = ", ".join(f"{name}=None" for name in names)
            functions.append(f"def {node.name}({header}):\n    {code}")
    return "\n".join(functions)


def report_non_answers(assignments: Sequence[Assignment]) -> None:
    rows = [list(results_of(a, [with_every_body(a, b) for b in NON_ANSWERS])) for a in assignments]
    print("one non-answer in every function of the course")
    for body, results in zip(NON_ANSWERS, zip(*rows, strict=True), strict=True):
        share = sum(r.score for r in results) / sum(r.max_score for r in results)
        print(f"  {share:.1%}  {body}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=Path, default=ANSWERS, help="a folder like answers/")
    parser.add_argument("--each", action="store_true", help="list every wrong answer's causes")
    options, course = parser.parse_args(), Course.find(BUNDLED)
    bundled = list(map(course.assignment, course.settings.assignments))
    pairs = graded(bundled, options.answers)
    for answer, result in (pair for pair in pairs if options.each and pair[0].share < 1):
        print(f"{answer.function} {answer.share} / {result.score / result.max_score:.2f}", end=" ")
        print(answer.fault, *(f"{c.hint} [{c.id}]" for c in result.causes), sep="\n    ")
    report("the bundled course", pairs)
    with mock.patch.object(Causes, "known_mistakes", []):
        report("the same, without its known mistakes", graded(bundled, options.answers))
    for reference in sorted(options.answers.glob("*.py")):
        with tempfile.TemporaryDirectory() as home:
            plain = course_of(reference, Path(home))
            report(f"the questions in {reference.name}", graded([plain], options.answers))
    report_non_answers(bundled)


if __name__ == "__main__":
    main()
