"""Proofs on whole submissions, at the course's own seed and by the way that a student's takes."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator

from tightbound.core.running.session import Runner
from tightbound.core.submission.program import Program
from tightbound.grading.grader import Grader
from tightbound.result import QuestionResult, Result
from tightbound.sandbox.launcher import Launcher
from tightbound.verification.agreement import disagreements
from tightbound.verification.samples import with_mistake
from tightbound.verification.tally import Tally


def prove_whole(grader: Grader) -> Tally:
    tally, assignment = Tally(), grader.assignment
    for problem in disagreements(grader):
        tally.record("agreement", None, problem)
    with _runner(grader) as runner:
        for path in [assignment.reference, *assignment.alternatives]:
            tally.record("right", None, _lost_marks(grader.grade(path, runner, public=True)))
        template = grader.grade(assignment.stub, runner)
        if template.status != "graded" or template.score:
            tally.record("blank", None, f"the template gets {template.score} {template.reason}")
        else:
            tally.record("blank", None)
    for key, mistake in grader.solutions.mistakes.items():
        text = with_mistake(grader.solutions, key)
        problem = _misjudged(grader, text, mistake.question, mistake.cause.id)
        tally.record("mistakes", None, problem and f"the mistake {key} {problem}")
    for wrong in grader.solutions.all_wrong_answers:
        text = f"{grader.solutions.source}\n{wrong.variable} = {wrong.value!r}\n"
        question = next(
            q for q in grader.questions if wrong.variable in grader.forms.variables_of(q)
        )
        problem = _misjudged(grader, text, question, wrong.id)
        tally.record("mistakes", None, problem and f"the wrong answer {wrong.id} {problem}")
    return tally


@contextlib.contextmanager
def _runner(grader: Grader) -> Iterator[Runner]:
    if sys.platform != "linux":
        yield grader.in_process()
        return
    # The course's own files are trusted, but they must run within a student's limits.
    with contextlib.closing(Launcher(grader.assignment, trust=True)) as launcher:
        yield grader.sandboxed(launcher)


def first_failure(name: str, question: QuestionResult) -> str:
    check = question.failures[0]
    return f'{name}\'s check "{check.title}": {check.message} {check.where} {check.staff_detail}'


def _lost_marks(result: Result) -> str:
    if result.status != "graded":
        return f"{result.submission} gets no grade: {result.reason}"
    for name, question in [*result.questions.items(), *result.public.items()]:
        if not question.passed:
            return f"{result.submission} fails {first_failure(name, question)}"
    return ""


def _misjudged(grader: Grader, text: str, question: str, cause_id: str) -> str:
    with grader.load(Program.of("sample.py", text), grader.in_process()) as loaded:
        results = grader.grade_loaded(loaded, search=False)
    failed = [name for name, result in results.items() if not result.passed]
    named = [cause.id for cause in results[question].causes]
    if failed != [question]:
        return f"should cost {question} alone, and costs {', '.join(failed) or 'nothing'}"
    return "" if cause_id in named else f"is named as {', '.join(named) or 'nothing'}"
