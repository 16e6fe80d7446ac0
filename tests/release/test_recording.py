"""The recording diagnoses as the solutions themselves would."""

import pytest
from authoring.courses import assignment
from support import REFERENCE, write_files

from release.helpers import on_a_laptop
from tightbound.core.findings import RNG_IGNORED, Cause
from tightbound.core.running.in_process import LocalRunner
from tightbound.core.running.loaded import Loaded
from tightbound.core.running.session import Rules
from tightbound.core.submission.program import Program
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.student.release import Release
from tightbound.student.review import Reviewer


def review(release, module, name, function):
    loaded = Loaded(Program.of("", ""), LocalRunner(Rules(seconds=2)), [])
    with loaded:
        loaded.start().interpreter.namespace = {**vars(module), name: function}
        return Reviewer(release, loaded).check(name, search=False)


def ids(causes: list[Cause]):
    return [cause.id for cause in causes]


def test_known_mistakes_are_named_offline(homework, sources_of, folder_of):
    release, solutions = Release(folder_of(homework)), sources_of(homework).solutions
    named, misnamed = [], {}
    for key, mistake in solutions.mistakes.items():
        found = review(release, solutions.module, mistake.question, mistake.function)
        # A check may state a cause itself, in broader words than the mistake's.
        stated = [cause for t in found.attempt.failed for cause in (t.failure.cause, t.check.cause)]
        stated.append(RNG_IGNORED)  # This one is seen, and not inferred from outputs.
        inferred = [c.id for c in found.diagnosis.causes if c not in stated and c.id not in stated]
        if inferred and mistake.cause.id not in ids(found.diagnosis.causes):
            misnamed[key] = inferred
        if "rng" not in solutions.parameters(mistake.question):
            named.append(mistake.cause.id in ids(found.diagnosis.causes))
    assert misnamed == {}
    # The rest show only on inputs that the public checks leave to the hidden ones.
    assert sum(named) >= 0.9 * len(named)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_right_answers_in_other_styles_pass(homework, sources_of, folder_of):
    release = Release(folder_of(homework))
    for path in sources_of(homework).assignment.alternatives:
        loaded = release.load(Program.of(path.name, path.read_text()))
        reviews = [Reviewer(release, loaded).check(name) for name in release.questions]
        assert [(path.name, each.question) for each in reviews if each.attempt.failed] == []


def test_a_mistake_that_nobody_listed_gets_its_line_offline(em):
    release, slip = Release(em), "parameters = (k - 1) - k * d +"
    program = Program.of("a.py", REFERENCE.replace("parameters = (k - 1) + k * d +", slip))
    with release.load(program) as loaded:
        found = Reviewer(release, loaded).check("bic")
    assert found.diagnosis.lines[0].code.startswith(slip)
    assert found.diagnosis.small_case.code.endswith("bic(X, phi, mus, Sigmas)")


def test_arguments_match_despite_rounding_and_not_otherwise(em):
    recording = Release(em).recording
    X, W, lam = recording.track("m_step_map").ordinary[1].args
    assert recording.answer("m_step_map", (X * (1 + 1e-13), W, lam + 1e-15)).status == "value"
    assert recording.answer("m_step_map", (X, W, lam + 1e-6)).status == "missing"
    assert recording.answer("m_step_map", (X[:-1], W[:-1], lam)).status == "missing"


COUNTED = """
import itertools


def first_passing(test, items):
    "Returns the first item that passes the test, and tests and reads no further."
    return next(item for item in items if test(item))


def inputs_for_first_passing(rng):
    return (int(rng.integers(2, 30)),)


def use_first_passing(first_passing, least):
    tested, source = [], itertools.count()
    found = first_passing(lambda item: tested.append(item) or item >= least, source)
    return found, len(tested), next(source)
"""


def test_the_saved_reference_calls_what_it_is_passed(tmp_path):
    sources = Sources(assignment(tmp_path / "course", COUNTED, "first_passing"))
    folder = write_files(tmp_path / "release", release_files(sources))
    (folder / "hw.py").write_text(COUNTED)
    assert on_a_laptop(folder, "pytest").returncode == 0
    (folder / "hw.py").write_text(COUNTED.replace("if test(item)", "if test(item) and test(item)"))
    assert on_a_laptop(folder, "pytest").returncode == 1
