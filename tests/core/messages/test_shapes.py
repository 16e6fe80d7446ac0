"""Every shape of question is graded in the sandbox, and checked in a release."""

import contextlib
import itertools

import pytest
from release.helpers import python, words
from support import lost, write_files

from tightbound.course.files import Course
from tightbound.grading.grader import Grader
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.release.writing import write_folder
from tightbound.sandbox.launcher import Launcher

RIGHT = '''
import numpy as np
import pandas as pd
import util


def count(text):
    """Each word's count, in lower case."""
    counts = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    return counts


def runs(items, *, least=1):
    """The runs of equal items."""
    found = []
    for item in items:
        if found and found[-1][0] == item:
            found[-1].append(item)
        else:
            found.append([item])
    return [run for run in found if len(run) >= least]


class Scaler:
    """Centres and scales."""

    def __init__(self, scale=1):
        self.scale = scale

    def fit(self, X):
        self.mean_ = X.mean(axis=0)
        return self

    def transform(self, X):
        return (X - self.mean_) * self.scale

    def __len__(self):
        return len(self.mean_)


def spread(X):
    """The largest deviation, doubled."""
    return np.abs(Scaler(scale=2).fit(X).transform(X)).max()


def descend(gradient, x):
    """Three steps of a tenth."""
    for _ in range(3):
        x = x - 0.1 * gradient(x)
    return x


def least_square(x):
    """Descends on x squared."""
    return descend(lambda at: 2 * at, x)


def rotate(items):
    """Moves the first item to the end, in place."""
    if not items:
        raise util.Empty("nothing to rotate")
    items.append(items.pop(0))


def totals(table):
    """The sum of `price` for each `shop`, times the rate in rate.txt."""
    return table.groupby("shop")[["price"]].sum() * util.number(open("rate.txt").read())
'''
CHECKS = """
import numpy as np
import pandas as pd
import pytest
import util

from tightbound.checks import expect

X = np.array([[1.0, 2.5], [3.0, 7.0], [8.5, 4.0]])


@pytest.mark.parametrize("text", ["a b a", "The cat and the hat"])
def test_count__words(student, reference, text):
    expect(student.count(text)).equals(reference.count(text))


@pytest.mark.parametrize("items", [[1, 1, 2, "a", None], [3, 3, 4, 4]])
def test_runs__of_equal_items(student, reference, items):
    expect(student.runs(items)).equals(reference.runs(items))
    assert student.runs(items, least=2) == reference.runs(items, least=2)


def test_Scaler__fits_and_transforms(student, reference):
    model = student.Scaler(scale=2)
    assert model.fit(X) is model and len(model) == 2
    right = reference.Scaler(scale=2).fit(X)
    expect(model.mean_).close_to(right.mean_)
    expect(model.transform(X + 1)).close_to(right.transform(X + 1))


def test_spread__doubles(student, reference):
    expect(student.spread(X)).close_to(reference.spread(X))


def test_descend__takes_three_steps(student, reference):
    asked = []
    got = student.descend(lambda x: asked.append(x) or 2 * x, X[0])
    assert len(asked) == 3
    expect(got).close_to(reference.descend(lambda x: 2 * x, X[0]))


def test_least_square__descends(student, reference):
    expect(student.least_square(X[1])).close_to(reference.least_square(X[1]))


@pytest.mark.in_place
def test_rotate__changes_the_list(student):
    items = [1, "b", 3]
    assert student.rotate(items) is None
    assert items == ["b", 3, 1]


@pytest.mark.edge("an empty list")
def test_rotate__refuses_nothing(student):
    with pytest.raises(util.Empty):
        student.rotate([])


def test_totals__by_shop(student, reference):
    table = pd.DataFrame({"shop": ["b", "a", "b"], "price": [1.5, 2.0, 4.0]})
    expect(student.totals(table)).close_to(reference.totals(table))
"""
QUESTIONS = "count runs Scaler spread descend least_square rotate totals".split()
SETTINGS = f"""
version: 1
seed: 1
limits: {{cpu_seconds: 3}}
assignments:
  hw:
    title: Shapes
    packages: [pandas]
    questions: {{{", ".join(f"{name}: 4" for name in QUESTIONS)}}}
"""
STUB = "".join(
    f'def {name}():\n    """Do it."""\n    raise NotImplementedError\n' for name in QUESTIONS
)
COURSE = {
    "grading.yml": SETTINGS,
    "solutions/hw.py": RIGHT,
    "student_template/hw.py": STUB,
    "autograder/hidden/hw/test_hw.py": CHECKS,
    "assignments/hw/test_public.py": CHECKS,
    "assignments/hw/provided/util.py": "number = float\nclass Empty(Exception): pass\n",
    "assignments/hw/provided/rate.txt": "1.5",
}
SLIPS = {
    "count": ("text.lower().split()", "text.split()"),
    "runs": (">= least", "> least"),
    "Scaler": ("(X - self.mean_) *", "(X + self.mean_) *"),
    "descend": ("x - 0.1 *", "x + 0.1 *"),
    "rotate": ("items.pop(0)", "items.pop(1)"),
    "totals": ('"price"]].sum()', '"price"]].mean()'),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return Course.find(write_files(tmp_path_factory.mktemp("shapes"), COURSE)).assignment("hw")


@pytest.fixture(scope="module")
def grade(assignment, tmp_path_factory):
    grader, home, numbers = Grader(assignment), tmp_path_factory.mktemp("work"), itertools.count()
    grader.prove_reference()
    with contextlib.closing(Launcher(assignment)) as launcher:
        runner = grader.sandboxed(launcher)
        yield lambda code, **files: grader.grade(
            write_files(home / str(next(numbers)), {"hw.py": code, **files}), runner
        )


def test_right_work_gets_full_marks_with_the_courses_own_copies(grade):
    result = grade(RIGHT, **{"util.py": "number = int", "rate.txt": "9"})
    assert (lost(result), result.notes) == ({}, [])


@pytest.mark.parametrize("question", SLIPS)
def test_a_slip_costs_half_of_its_own_question_and_its_line_is_shown(grade, question):
    code = RIGHT.replace(*SLIPS[question])
    result = grade(code)
    assert list(lost(result)) == [question]
    assert result.questions[question].score == 2
    assert SLIPS[question][1] in result.questions[question].lines[0].code


@pytest.mark.parametrize("new", ["return items[1:] + items[:1]", "items = items[1:] + items[:1]"])
def test_the_right_list_that_is_not_written_in_place_is_a_slip(grade, new):
    result = grade(f"{RIGHT}\ndef rotate(items):\n    {new}").questions["rotate"]
    assert (result.score, [line.code for line in result.lines]) == (2, [new])


def test_a_class_gets_a_small_case_that_can_be_pasted(grade):
    case = grade(RIGHT.replace(*SLIPS["Scaler"])).questions["Scaler"].small_case
    *lines, last = case.code.splitlines()
    names = {}
    exec(RIGHT.replace("import util", "") + "\n".join(lines), names)
    assert case.want.startswith(f"[[{eval(last, names)[0, 0]:.4g}")


@pytest.mark.parametrize(
    ("question", "code"),
    [
        ("count", "def count(text): return {'a': 2, 'b': 1}"),
        ("runs", "def runs(items, *, least=1): return items"),
        ("Scaler", "class Scaler: pass"),
        ("rotate", "def rotate(items): return items[::-1]"),
        ("descend", "def descend(gradient, x): return gradient.__closure__[0]"),
        ("descend", "def descend(gradient, x):\n    while True: gradient(x)"),
    ],
)
def test_what_is_no_answer_earns_nothing(grade, question, code):
    result = grade(f"{RIGHT}\n{code}")
    assert list(lost(result)) == [question]
    assert result.questions[question].score == 0


@pytest.mark.parametrize(
    "expression",
    [
        "Scaler._recorder.remote(type(Scaler._opaque)('f', '@spread'))(X)",
        "Scaler._recorder.do(Operation('getattr', (Scaler().fit, '__globals__'), {}))['spread'](X)",
    ],
)
def test_a_stand_in_class_is_no_way_to_the_rest_of_the_reference(grade, expression):
    operation = "__import__('sys').modules[type(Scaler).__module__].Operation"
    code = (
        f"class Scaler: pass\ndef spread(X):\n    Operation = {operation}\n    return {expression}"
    )
    result = grade(f"{RIGHT}\n{code}")
    assert list(lost(result)) == ["Scaler", "spread"]


def test_a_release_checks_every_shape_offline(assignment, tmp_path):
    write_folder(tmp_path, "hw", release_files(Sources(assignment)))
    (tmp_path / "hw.py").write_text(RIGHT)
    assert "Questions: 8 passing." in python(tmp_path, "-m", "pytest").stdout
    wrong = RIGHT
    for slip in SLIPS.values():
        wrong = wrong.replace(*slip)
    (tmp_path / "hw.py").write_text(wrong)
    said = words(python(tmp_path, "-m", "pytest").stdout)
    shown = [part.partition(" A small case")[0] for part in said.split("Look at")[1:]]
    assert [q for q, (_, slip) in SLIPS.items() if not any(slip in line for line in shown)] == []
