"""A stand-in's answer is worked out once for a class, unless it is drawn at random."""

import contextlib

import pytest
from support import lost, write_files

from tightbound.core.messages import wire
from tightbound.course.files import Course
from tightbound.grading.grader import Grader
from tightbound.sandbox.launcher import Launcher

RIGHT = """
import numpy as np
def double(x): return 2 * x
def noise(n): return {draw}(size=n)
def quadruple(x): return double(double(x))
def two_draws(n): return noise(n), noise(n)
"""
CHECKS = """
def test_double__doubles(student): assert student.double(1.5) == 3
def test_noise__varies(student): assert student.noise(9).std() > 0
def test_quadruple__doubles_twice(student): assert student.quadruple(1.5) == 6
def test_two_draws__differ(student):
    first, second = student.two_draws(3)
    assert (first != second).all()
"""
ASKS_FOR_ITS_OWN_ANSWER = """
import gc
def double(x):
    own = next(o for o in gc.get_objects() if type(o).__name__ == "Interpreter")
    return own._ask_reference("double", (x,))[1]
"""
SETTINGS = """
version: 1
seed: 1
assignments:
  hw: {title: Draws, questions: {double: 1, noise: 1, quadruple: 1, two_draws: 1}}
"""


@pytest.mark.parametrize("draw", ["np.random.normal", "np.random.default_rng().normal"])
def test_only_what_is_not_drawn_is_remembered(tmp_path, draw):
    right = RIGHT.format(draw=draw)
    work = right + "def double(x): raise NotImplementedError\ndef noise(n): pass\n"
    files = {"solutions/hw.py": right, "autograder/hidden/hw/test_hw.py": CHECKS, "hw.py": work}
    files |= {"grading.yml": SETTINGS, "student_template/hw.py": right}
    assignment = Course.find(write_files(tmp_path, files)).assignment("hw")
    grader = Grader(assignment)
    with contextlib.closing(Launcher(assignment)) as launcher:
        runner = grader.sandboxed(launcher)
        for _ in range(2):
            assert list(lost(grader.grade(tmp_path / "hw.py", runner))) == ["double", "noise"]
        assert [wire.decode(each.reply)[1] for each in runner.answers.values()] == [3, 6]
        write_files(tmp_path, {"hw.py": right + ASKS_FOR_ITS_OWN_ANSWER})
        assert lost(grader.grade(tmp_path / "hw.py", runner))["double"] == ["crashed"]
