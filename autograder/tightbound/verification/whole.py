"""Proofs on whole submissions, at the course's own seed and by the way that a student's takes."""

from __future__ import annotations

import ast
import contextlib
import copy
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tightbound.core.diagnosis.small_case import small_case
from tightbound.core.running.session import Runner
from tightbound.core.submission.program import Program
from tightbound.course.outline import Import, names_bound_by
from tightbound.grading.grader import Grader
from tightbound.release.sources import Sources
from tightbound.result import QuestionResult, Result
from tightbound.sandbox.launcher import Launcher
from tightbound.verification.agreement import disagreements
from tightbound.verification.keys import contradictions, unworked
from tightbound.verification.samples import mistake_source
from tightbound.verification.tally import Tally


def prove_whole(grader: Grader) -> Tally:
    tally, assignment = Tally(), grader.assignment
    sources, cases = Sources(assignment), _small_cases(grader)
    tally.notes += sources.notes()
    if loose := unworked(sources):
        cure = f"Work them out in {assignment.worked_keys}."
        tally.notes.append(f"Nothing ties the keys of {', '.join(loose)} to the handout. {cure}")
    for problem in [*disagreements(grader, sources), *contradictions(sources), *cases]:
        tally.record("agreement", None, problem)
    with _runner(grader) as runner, tempfile.TemporaryDirectory() as folder:
        stub = Path(folder, assignment.stub.name)
        stub.write_text(sources.fitted.text, "utf-8")
        for path in [assignment.reference, *assignment.alternatives]:
            tally.record("right", None, _lost_marks(grader.grade(path, runner, public=True)))
        template = grader.grade(stub, runner)
        if template.status != "graded" or template.score:
            tally.record("blank", None, f"the template gets {template.score} {template.reason}")
        else:
            tally.record("blank", None)
    for key, mistake in grader.solutions.mistakes.items():
        if mistake.question not in grader.questions:
            continue
        text = mistake_source(grader.solutions, key)
        problem = _misjudged(grader, text, mistake.question, mistake.cause.id)
        tally.record("mistakes", None, problem and f"the mistake {key} {problem}")
    asked = {
        v: question for question in grader.questions for v in grader.forms.variables_of(question)
    }
    for wrong in grader.solutions.all_wrong_answers:
        if wrong.variable not in grader.forms.variables:
            problem = f"{assignment.mistakes}: there is no self-check answer {wrong.variable}."
            tally.record("mistakes", None, problem)
        if wrong.variable not in asked:
            continue
        text = f"{wrong.variable} = {wrong.value!r}\n"
        problem = _misjudged(grader, text, asked[wrong.variable], wrong.id)
        tally.record("mistakes", None, problem and f"the wrong answer {wrong.id} {problem}")
    return tally


def _small_cases(grader: Grader) -> Iterator[str]:
    """A right answer must never be shown a case as the proof that it is wrong."""
    for program in grader.solutions.alternatives:
        with grader.load(program, grader.in_process()) as loaded:
            for name in grader.functions:
                if not (case := small_case(grader.checker, loaded.start(), name)):
                    yield ""
                    continue
                yield (
                    f"{program.name} gives {case.got} and the reference {case.want} on the "
                    f"small case `{'; '.join(case.code.splitlines())}`. If both are right, list "
                    f"cases that have one answer in {grader.assignment.small_cases}."
                )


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


def _misjudged(grader: Grader, addition: str, question: str, cause_id: str) -> str:
    """Grades the reference with code added. What uses none of that code is proved already."""
    program = Program.of(
        "sample.py", f"{grader.solutions.source}\n\n{addition}", grader.solutions.provided
    )
    own = (node for node in ast.parse(addition).body if not isinstance(node, Import))
    changed = {name for node in own for name in names_bound_by(node)}
    narrowed = copy.copy(grader)
    narrowed.questions = {
        name: each
        for name, each in grader.questions.items()
        if name == question or not changed.isdisjoint(program.reach(name))
    }
    with grader.load(program, grader.in_process()) as loaded:
        results = narrowed.grade_loaded(loaded, search=False)
    failed = [name for name, result in results.items() if not result.passed]
    named = [cause.id for cause in results[question].causes]
    if failed != [question]:
        return f"should cost {question} alone, and costs {', '.join(failed) or 'nothing'}"
    return "" if cause_id in named else f"is named as {', '.join(named) or 'nothing'}"
