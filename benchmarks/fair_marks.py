"""Compares marks and lines with those of a fair marker. See docs/verification.md."""

from __future__ import annotations

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from labelled import Labelled, answers_to, submission

from tightbound.course.files import BUNDLED, Assignment, Course
from tightbound.grading.batch import grade_all
from tightbound.result import QuestionResult


def graded(assignment: Assignment) -> Iterator[tuple[Labelled, QuestionResult]]:
    answers = answers_to(assignment.name)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.py") for number in range(len(answers))]
        for path, answer in zip(paths, answers, strict=True):
            path.write_text(submission(assignment, answer), "utf-8")
        for answer, result in zip(answers, grade_all(assignment, paths), strict=True):
            if result.status != "graded":
                raise SystemExit(f"{answer.function} got no grade: {result.reason}")
            yield answer, result.questions[answer.function]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", action="store_true", help="list every wrong answer's causes")
    options, course = parser.parse_args(), Course.find(BUNDLED)
    pairs = [
        pair for name in course.settings.assignments for pair in graded(course.assignment(name))
    ]
    right = [result for answer, result in pairs if answer.share == 1]
    wrong = [(answer, result) for answer, result in pairs if answer.share < 1]
    attempts = [(answer, result) for answer, result in wrong if answer.share]
    hits = [bool(a.faulty_lines & {line.line for line in r.lines}) for a, r in attempts if r.lines]
    for answer, result in wrong if options.each else []:
        print(f"{answer.function} {answer.share} / {result.score / result.max_score:.2f}", end=" ")
        print(
            answer.fault, *(f"{cause.hint} [{cause.id}]" for cause in result.causes), sep="\n    "
        )
    gap = statistics.mean(abs(r.score / r.max_score - a.share) for a, r in wrong)
    print(f"mean gap to a fair marker: {gap:.3f}")
    print(f"a faulty line among those shown: {sum(hits)} of {len(attempts)}")
    print(f"lines shown that are all misplaced: {hits.count(False)} of {len(hits)}")
    print(f"a small case: {sum(bool(r.small_case) for _, r in wrong)} of {len(wrong)}")
    print(f"a cause: {sum(bool(r.causes) for _, r in wrong)} of {len(wrong)}")
    print(f"wrong answers with full marks: {sum(r.passed for _, r in wrong)} of {len(wrong)}")
    print(f"right answers that lose a mark: {sum(not r.passed for r in right)} of {len(right)}")


if __name__ == "__main__":
    main()
