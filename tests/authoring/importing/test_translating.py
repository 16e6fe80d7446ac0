"""Each way in which a test is written gives its verdict on the grader's side, or is listed."""

import re

import pytest

from authoring.importing.masters import (
    SETTINGS,
    answer,
    asked,
    code,
    filled_in,
    graded,
    imported,
    notebook,
    results,
)

# By question: a solution, a wrong answer and the test.
COME_OVER = {
    "nose": (
        "def root(x):\n    if x < 0: raise ValueError\n    return x**0.5",
        "def root(x):\n    return abs(x)**0.5",
        "from nose.tools import assert_equal, assert_raises\n"
        "assert_equal(root(4), 2)\nassert_raises(ValueError, root, -1)",
    ),
    "is_defined": (
        "size = 3",
        "size = 3.0",
        "if 'size' not in globals(): raise ValueError\nassert type(globals()['size']) is int",
    ),
    "kind": (
        "curve = interp1d([0, 1], [0, 2])",
        "curve = CubicSpline([0, 1], [0, 2])",
        "assert isinstance(curve, interp1d) and type(curve) is interp1d and curve(0.5) == 1",
    ),
    "private": (
        "class Jar:\n    def __init__(self): self._coins = 0",
        "class Jar:\n    def __init__(self): self._coins = 1",
        "jar = Jar()\nassert jar._coins == 0 and type(jar) == Jar and '_coins' in dir(jar)",
    ),
    "documented": (
        "def one():\n    'Gives 1.'\n    return 1",
        "def one():\n    return 1",
        "import inspect\nassert one.__doc__ and not inspect.signature(one).parameters",
    ),
    "seeded": (
        "def roll(): return np.random.randint(1, 1000)",
        "def roll(): return np.random.randint(5, 900)",
        "np.random.seed(3)\nmine = roll()\nnp.random.seed(3)\n"
        "assert mine == np.random.randint(1, 1000)",
    ),
    "typed": (
        "def greet(): print('Hi', input())",
        "def greet(): print('Ho', input())",
        "import io\nfrom unittest.mock import patch\n"
        "with patch('builtins.input', return_value='Al'), patch('sys.stdout', io.StringIO()) "
        "as out:\n    greet()\nassert out.getvalue() == 'Hi Al\\n'",
    ),
    "forbidden": (
        "def total_of(x): return sum(x)",
        "def total_of(x): return np.sum(x)",
        "### BEGIN HIDDEN TESTS\nnp.sum = None\nassert total_of([1, 2]) == 3\n### END HIDDEN TESTS",
    ),
    "mocked": (
        "def toss(): return np.random.rand() < 0.5 and np.sum([1])",
        "def toss(): return np.random.rand() > 0.5",
        "from unittest import mock\n"
        "with mock.patch('numpy.random.rand', return_value=0.1): assert toss()",
    ),
    "source": (
        "def doubled(x): return 2 * x",
        "def doubled(x): return [2 * each for each in x]",
        "import inspect\nassert 'for ' not in inspect.getsource(doubled)",
    ),
    "partial": ("def twice(x): return 2 * x", "def twice(x): return x + 2", "int(twice(5) == 10)"),
    "in_place": ("queue.append(3)", "queue.append(4)", "assert queue == [1, 2, 3]"),
    "own_names": (
        "student = notebook = 'Al'",
        "student = notebook = 'Bo'",
        "assert student == notebook == 'Al' and floor(1.5) == 1",
    ),
    "plot": (
        "plt.plot([1, 2], [3, 4])\naxes = plt.gca()",
        "plt.plot([1, 2], [4, 3])\naxes = plt.gca()",
        "assert list(axes.get_lines()[0].get_ydata()) == [3, 4]",
    ),
    "on_axes": (
        "def draw(axes): axes.set_title('Eggs')",
        "def draw(axes): axes.set_xlabel('Eggs')",
        "figure, mine = plt.subplots()\ndraw(mine)\nassert mine.get_title() == 'Eggs'",
    ),
    "own_error": (
        "class Empty(LookupError): pass\ndef top(pile): raise Empty",
        "class Empty(LookupError): pass\ndef top(pile): raise IndexError",
        "assert issubclass(Empty, LookupError)\ntry: top([])\nexcept Empty: pass",
    ),
    "changes_a_global": (
        "def join(x): queue.append(x)",
        "def join(x): return queue + [x]",
        "### BEGIN HIDDEN TESTS\njoin(9)\nassert queue[-1] == 9\n### END HIDDEN TESTS",
    ),
    "counts": (
        "calls = 0\ndef ring():\n    global calls\n    calls += 1",
        "calls = 0\ndef ring(): return calls + 1",
        "before = calls\nring()\nassert calls == before + 1",
    ),
    "deep_copy": (
        "def twin(rows): return [list(row) for row in rows]",
        "def twin(rows): return list(rows)",
        "rows = [[1]]\ntwin(rows)[0].append(2)\nassert rows == [[1]]",
    ),
    "own_rows": (
        "grid = [[0], [0]]",
        "grid = [[0]] * 2",
        "grid[0][0] = 1\nassert grid[1] == [0]",
    ),
    "hides_its_list": (
        "class Bag:\n    def __init__(self): self.a = []\n    def all(self): return self.a[:]",
        "class Bag:\n    def __init__(self): self.a = []\n    def all(self): return self.a",
        "bag = Bag()\nbag.all().append(1)\nassert bag.all() == []",
    ),
    "reads_lazily": (
        "def heads(items):\n    for item in items: yield [item]",
        "def heads(items):\n    for item in list(items): yield [item]",
        "source = iter('abc')\nassert next(heads(source)) == ['a'] and next(source) == 'b'",
    ),
    "clusters": (
        "from sklearn.cluster import KMeans\nfit = KMeans(2).fit([[0], [1], [9]])",
        "from sklearn.cluster import KMeans\nfit = KMeans(2).fit([[0], [8], [9]])",
        "assert fit.labels_[0] == fit.labels_[1]",
    ),
    "cloned": (
        "from sklearn.linear_model import Ridge\nmodel = Ridge(1e-6)",
        "from sklearn.linear_model import Ridge\nmodel = Ridge(1e6)",
        "from sklearn.model_selection import cross_val_score\nx = np.arange(8.0)\n"
        "assert cross_val_score(model, x[:, None], 2 * x, cv=2).min() > 0.99",
    ),
    "record": (
        "import dataclasses\n@dataclasses.dataclass\nclass Egg:\n    grams: int",
        "class Egg:\n    grams: int",
        "from dataclasses import fields\nassert [each.name for each in fields(Egg)] == ['grams']",
    ),
    "new_object": (
        "def fresh(rows): return list(rows)",
        "def fresh(rows): return rows",
        "rows = [1]\nassert id(fresh(rows)) != id(rows)",
    ),
    "temporary": (
        "def first(path): return open(path).read(1)",
        "def first(path): return open(path).read(2)",
        "import os, tempfile\nwith tempfile.TemporaryDirectory() as folder:\n"
        "    path = os.path.join(folder, 'a.txt')\n"
        "    with open(path, 'w') as file: file.write('ab')\n    assert first(path) == 'a'\n"
        "with tempfile.NamedTemporaryFile('w', delete=False) as file: file.write('cd')\n"
        "assert first(file.name) == 'c'\nos.unlink(file.name)",
    ),
    "spied_on": (
        "def half(x): return x / 2\ndef quarter(x): return half(half(x))",
        "def half(x): return x / 2\ndef quarter(x): return x / 4",
        "real, calls = half, []\ndef half(x):\n    calls.append(x)\n    return real(x)\n"
        "assert quarter(8) == 2 and calls == [8, 4]\nhalf = real\n"
        "assert quarter(4) == 1 and len(calls) == 2",
    ),
    "recursive": (
        "def steps(n): return n and 1 + steps(n - 1)",
        "def steps(n): return n",
        "from unittest import mock\nwith mock.patch('__main__.steps', wraps=steps) as spy:\n"
        "    assert steps(4) == 4\nassert spy.call_count >= 4",
    ),
    "swapped": (
        "def rate(): return 2\ndef cost(n): return n * rate()",
        "def rate(): return 2\ndef cost(n): return n * 2",
        "from unittest.mock import patch\n"
        "with patch.dict(globals(), {'rate': lambda: 5}): assert cost(2) == 10\n"
        "assert cost(2) == 4",
    ),
    "reads": (
        "def length(path): return len(open(path).read())",
        "def length(path): return len(path)",
        "with open('note.txt', 'w') as file: file.write('abc')\nassert length('note.txt') == 3\n"
        "### BEGIN HIDDEN TESTS\nassert length('long.txt') == 40\n### END HIDDEN TESTS",
    ),
    "writes": (
        "np.savetxt('out.txt', [1, 2])\ndone = True",
        "np.savetxt('out.txt', [2, 1])\ndone = True",
        "import os\nassert os.path.exists('out.txt') and np.loadtxt('out.txt')[0] == 1 and done",
    ),
    "polynomial": (
        "def line(a): return np.poly1d([a, 0])",
        "def line(a): return np.poly1d([0, a])",
        "assert line(2)(3) == 6",
    ),
    "prints_then_raises": (
        "def give_up():\n    print('No')\n    raise ValueError",
        "def give_up():\n    raise ValueError",
        "import contextlib, io\nwith contextlib.redirect_stdout(io.StringIO()) as said:\n"
        "    with contextlib.suppress(ValueError): give_up()\nassert said.getvalue() == 'No\\n'",
    ),
    "leaves_the_data": (
        "ranked = sorted(ages)",
        "ages.sort()\nranked = ages",
        "assert ranked == [3, 9]\nassert ages[0] == 9",
    ),
    "nested_list_class": (
        "class Row(list):\n    def last(self): return self[-1]\ndef row(): return Row([1, 2])",
        "class Row(list):\n    def last(self): return self[0]\ndef row(): return Row([1, 2])",
        "assert row().last() == 2 and issubclass(Row, list)",
    ),
    "coloured": (
        "dots = plt.scatter([1, 2], [1, 2], c=[0, 1])",
        "dots = plt.scatter([1, 2], [1, 2], c=[0, 0])",
        "assert len({tuple(colour) for colour in dots.get_facecolors()}) == 2",
    ),
    "warns": (
        "import warnings\ndef stall(): warnings.warn('slow', RuntimeWarning)",
        "import warnings\ndef stall(): warnings.warn('slow')",
        "import pytest\nwith pytest.warns(RuntimeWarning, match='slow'): stall()",
    ),
    "handed_back": (
        "def apply(rule, f): return rule(f, 3)",
        "def apply(rule, f): return f(3)",
        "assert apply(lambda f, x: 2 * f(x), lambda x: x + 1) == 8",
    ),
    "generators_advance": (
        "def draw_one(rng): return rng.random()",
        "import copy\ndef draw_one(rng): return copy.deepcopy(rng).random()",
        "for mine in np.random.default_rng(1), np.random.RandomState(1):\n"
        "    assert draw_one(mine) != draw_one(mine)",
    ),
    "solved": (
        "from scipy.integrate import solve_ivp\n"
        "flow = solve_ivp(lambda t, y: -y, (0, 1), [1], dense_output=True)",
        "from scipy.integrate import solve_ivp\n"
        "flow = solve_ivp(lambda t, y: y, (0, 1), [1], dense_output=True)",
        "assert flow.success and abs(flow.sol(1)[0] - 0.368) < 0.01",
    ),
    "regressed": (
        "from scipy.stats import linregress\ntrend = linregress([0, 1, 2], [0, 2, 4])",
        "from scipy.stats import linregress\ntrend = linregress([0, 2, 4], [0, 1, 2])",
        "assert np.isclose(trend.slope, 2)",
    ),
    "queried": (
        "import sqlite3\ndatabase = sqlite3.connect(':memory:')\nquery = 'select 2 as n'",
        "import sqlite3\ndatabase = sqlite3.connect(':memory:')\nquery = 'select 3 as n'",
        "import pandas as pd\nassert pd.read_sql_query(query, database).n[0] == 2",
    ),
    "panels": (
        "figure, panels = plt.subplots(1, 2)\npanels[1].set_title('B')",
        "figure, panels = plt.subplots(1, 2)\npanels[0].set_title('B')",
        "assert [each.get_title() for each in panels.flat] == ['', 'B']",
    ),
    "secret_file": (
        "word = 'plum'",
        "word = 'pear'",
        "### BEGIN HIDDEN TESTS\nassert word == open('key.txt').read()\n### END HIDDEN TESTS",
    ),
}
# By question: a solution, the test, and words of the reason.
LEFT = {
    "evaluated": ("formula = '1 + 1'", "assert eval(formula) == 2", "calls eval"),
    "timed": ("def f(): pass", "import time\nt = time.time()\nf()\nassert t", "times the code"),
    "identity": ("a = [1]\nb = [1]", "assert a is not b", "one object"),
    "wrong_key": ("total = 4", "assert total == 5", "fails on your solution"),
    "no_answer": ("import json", "assert json.loads('1') == 1", "reads no variable"),
}
FILES = {"key.txt": "plum", "long.txt": "x" * 40, "out.txt": "1\n2\n"}
GIVEN = """
from math import *
import matplotlib.pyplot as plt
import numpy as np
from scipy.interpolate import CubicSpline, interp1d
queue, ages = [1, 2], [9, 3]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    pairs = {name: (each[0], each[2]) for name, each in COME_OVER.items()}
    pairs |= {name: each[:2] for name, each in LEFT.items()}
    cells = [asked(name, *pair) for name, pair in pairs.items()]
    folder = tmp_path_factory.mktemp("kinds")
    return imported(folder, notebook(code(GIVEN), *cells), FILES, SETTINGS.replace("sklearn", ""))


def test_each_passes_right_work_and_fails_wrong_work(course):
    assignment, said = course
    assert list(assignment.settings.questions) == list(COME_OVER), said
    blank = assignment.notebook.read_text()
    right, wrong = ({f"# For {name}.": each[i] for name, each in COME_OVER.items()} for i in (0, 1))
    found = results(assignment, filled_in(blank, right), filled_in(blank, wrong))
    passed = [[name for name, each in one.questions.items() if each.passed] for one in found]
    assert passed == [list(COME_OVER), []]
    assert not assignment.provided_files()


def test_the_rest_are_listed_by_cell_and_left_for_staff(course):
    assignment, said = course
    assert assignment.settings.written == dict.fromkeys(LEFT, 1)
    for position, (name, (*_, reason)) in enumerate(LEFT.items(), start=len(COME_OVER)):
        cell = 2 * position + 3
        assert re.search(f"Cell {cell}: The test of {name} .*{reason}.*Staff mark.*import", said)


def test_a_path_from_student_code_leads_to_no_file_of_the_grader(tmp_path):
    victim = tmp_path / "victim.txt"
    victim.write_text("kept")
    solution = "def where():\n    ### BEGIN SOLUTION\n    return 'a.txt'\n    ### END SOLUTION"
    test = "try: open(where(), 'w').close()\nexcept OSError: pass\nopen('b.txt', 'w').close()"
    master = notebook(answer("a", solution), graded("q", test + "\nassert where() == 'a.txt'"))
    assignment, _ = imported(tmp_path, master)
    hostile = {"def where": f"def where(): return {str(victim)!r}"}
    [result] = results(assignment, filled_in(assignment.notebook.read_text(), hostile))
    assert victim.read_text() == "kept" and not result.questions["q"].passed


def test_an_object_is_as_an_earlier_test_cell_left_it(tmp_path):
    till = "class Till:\n    def add(self, n):\n        self.sum = n\n        return 'ok'"
    master = notebook(
        answer("a", f"### BEGIN SOLUTION\n{till}\n### END SOLUTION"),
        graded("says", "till = Till()\nassert till.add(3) == 'ok'"),
        graded("keeps", "assert till.sum == 3"),
    )
    assignment, _ = imported(tmp_path, master)
    work = filled_in(assignment.notebook.read_text(), {"YOUR CODE": till.replace("ok", "fine")})
    [result] = results(assignment, work)
    assert [each.passed for each in result.questions.values()] == [False, True]
