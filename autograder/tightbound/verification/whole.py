"""Verifies an assignment by grading whole sample submissions, at the course's own seed."""

from __future__ import annotations

import ast
import contextlib
import copy
import itertools
import sys
from collections.abc import Iterator

from tightbound.core.checking.checker import Checker
from tightbound.core.checking.compare import USUAL_ATOL
from tightbound.core.diagnosis.small_case import described, wrong_small_calls
from tightbound.core.running.session import Runner
from tightbound.core.submission.program import Program
from tightbound.core.submission.syntax import Import
from tightbound.course.outline import names_bound_by
from tightbound.errors import TightboundError
from tightbound.grading.grader import Grader
from tightbound.grading.questions import is_defined, noting
from tightbound.release.sources import Sources
from tightbound.result import Result
from tightbound.sandbox.launcher import Launcher
from tightbound.verification.agreement import disagreements, undocumented
from tightbound.verification.decoys import prove_decoys
from tightbound.verification.keys import keys_not_worked_out, wrong_keys
from tightbound.verification.samples import about_mistake, misnamed, mistake_source
from tightbound.verification.tally import Tally
from tightbound.verification.transfer import transfer_problems
from tightbound.verification.variables import prove_variables


def prove_whole(grader: Grader) -> Tally:
    """Grade the solutions, the stub and sample wrong submissions, and tally the problems."""
    tally, faults = Tally(), list[TightboundError]()
    proofs = _prove_agreement, _prove_release, _prove_in_a_worker, _prove_mistakes, prove_variables
    for proof in proofs:
        with noting(faults):
            proof(grader, tally)
    for fault in faults:
        tally.record("agreement", None, str(fault))
    return tally


def _prove_agreement(grader: Grader, tally: Tally) -> None:
    for name in grader.questions:
        if derived := grader.solutions.derived(name):
            tally.notes += derived.plan.notes
            tally.notes += derived.margin(grader.assignment.course.settings.seed)
            for doubt in derived.plan.doubts:
                tally.record("agreement", None, f"{grader.solutions.place_of(name)}: {doubt}")
    proofs = disagreements(grader), transfer_problems(grader), _small_cases(grader)
    for problem in itertools.chain(*proofs):
        tally.record("agreement", None, problem)


def _prove_release(grader: Grader, tally: Tally) -> None:
    assignment = grader.assignment
    is_named = all(is_defined(grader.solutions, name) for name in assignment.settings.questions)
    if not is_named or any(undocumented(grader)):  # Reported already, and no stub can be made.
        _prove_template(grader, grader.solutions.outlines[0].text, tally)
        return
    sources = Sources(assignment)
    tally.notes += sources.notes()
    if loose := keys_not_worked_out(sources):
        advice = f"Work them out in {assignment.worked_keys}."
        tally.notes.append(f"Nothing ties the keys of {', '.join(loose)} to the handout. {advice}")
    for problem in wrong_keys(sources):
        tally.record("agreement", None, problem)
    _prove_template(grader, sources.fitted.text, tally)


def _prove_template(grader: Grader, text: str, tally: Tally) -> None:
    assignment, solutions = grader.assignment, grader.solutions
    program = Program.of(assignment.stub.name, text, solutions.provided, solutions.starter.modules)
    with grader.load(program, grader.in_process()) as loaded:
        paid = [(name, r.score) for name, r in grader.grade_loaded(loaded).items() if r.score]
    tally.record("blank", None)
    for name, score in paid:
        stub = solutions.outlines[0]
        place = stub.place(stub.binders[name]) if name in stub.binders else assignment.stub
        advice = "Leave more of it to students, or end it with `raise NotImplementedError`."
        tally.record("blank", None, f"{place}: the template gets {score:g} for {name}. {advice}")


def _prove_in_a_worker(grader: Grader, tally: Tally) -> None:
    with _runner(grader) as runner:
        for path in [grader.assignment.reference, *grader.assignment.alternatives]:
            for problem in list(_lost_marks(grader.grade(path, runner, public=True))) or [""]:
                tally.record("right", None, problem)
        if not tally.failed["right"]:  # With a faulty check, a decoy's mark would mean nothing.
            prove_decoys(grader, runner, tally)


def _prove_mistakes(grader: Grader, tally: Tally) -> None:
    path, spared = grader.assignment.mistakes, set[tuple[str, str]]()
    for key, mistake in grader.solutions.mistakes.items():
        if mistake.question in grader.questions:
            text = mistake_source(grader.solutions, key)
            if problem := _misjudged(grader, text, mistake.question, mistake.cause.id, spared):
                problem = about_mistake(grader.solutions, key, problem)
            tally.record("mistakes", None, problem)
    asked = {v: name for name in grader.questions for v in grader.forms.variables_of(name)}
    variables = {*grader.forms.variables}.union(*grader.solutions.placed.answers.values())
    for wrong in grader.solutions.all_wrong_answers:
        if wrong.variable not in variables:
            problem = f"{path}: there is no answer {wrong.variable}. Mend the name."
            tally.record("mistakes", None, problem)
        if wrong.variable in asked:
            text = f"{wrong.variable} = {wrong.value!r}\n"
            problem = _misjudged(grader, text, asked[wrong.variable], wrong.id, spared)
            tally.record("mistakes", None, problem and f"{path}: the answer {wrong.id} {problem}")


def _small_cases(grader: Grader) -> Iterator[str]:
    """Yield a message where another right solution differs on a hand-sized input, or else "".

    A right answer must never be shown such an input as the proof that it is wrong.
    """
    # A case costs no marks, so an alternative's guard on a small number is let pass here.
    lenient, (rtol, atol) = copy.copy(grader.solutions), grader.solutions.tolerance
    lenient.tolerance = rtol, USUAL_ATOL if atol is None else atol
    checker = Checker(lenient, grader.forms)
    for program in grader.solutions.alternatives:
        with grader.load(program, grader.in_process()) as loaded:
            for name in (name for name in grader.functions if name in grader.public):
                with checker.in_the_course():
                    cases = lenient.small_cases(name)
                    small = next(wrong_small_calls(checker, loaded.start(), name, cases), None)
                if not small:
                    yield ""
                    continue
                case = described(checker, small, figures=7)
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


def _lost_marks(result: Result) -> Iterator[str]:
    if result.status != "graded":
        yield f"{result.submission} gets no grade: {result.reason}"
        return
    for name, question in [*result.questions.items(), *result.public.items()]:
        if not question.passed:
            check = question.failures[0]
            failure = f'"{check.title}": {check.message} {check.where} {check.staff_detail}'.strip()
            yield (
                f"{result.submission}, run as a student's file, fails {name}'s check {failure} "
                "Mend it, or raise the `limits` that it passes in grading.yml."
            )


def _misjudged(
    grader: Grader, addition: str, question: str, cause_id: str, spared: set[tuple[str, str]]
) -> str:
    """Grade the reference with wrong code added, and return what the grader got wrong, or "".

    The code should cost `question` alone, and be diagnosed with `cause_id`. `spared` gathers the
    later questions that met a stand-in for `question`. That is the same for each of its mistakes.
    """
    program = grader.solutions.program_with("sample.py", f"{grader.solutions.source}\n\n{addition}")
    own = (node for node in ast.parse(addition).body if not isinstance(node, Import))
    changed = {name for node in own for name in names_bound_by(node)}
    reached = set()
    for name, later in grader.questions.items():
        hit = changed & program.reach(name)
        meets_a_stand_in = question in later.replaceable and changed.isdisjoint(
            grader.solutions.program.reach(name) - {question}
        )
        if hit and not (meets_a_stand_in and (name, question) in spared):
            reached.add(name)
            spared.add((name, question))
    with grader.load(program, grader.in_process()) as loaded:
        results = grader.grade_loaded(loaded, search=False, only={question, *reached})
    failed = [name for name, result in results.items() if not result.passed]
    named = [cause.id for cause in results[question].causes]
    if failed != [question]:
        advice = (
            "Take it out of `never_replace`." if failed else "Draw inputs on which it is wrong."
        )
        return f"should cost {question} alone, and costs {', '.join(failed) or 'nothing'}. {advice}"
    return "" if cause_id in named else misnamed(named)
