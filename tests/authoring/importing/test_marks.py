"""Wrong answers to a master's own tests are marked by the rule, whatever those tests look at."""

import pytest

from authoring.importing.masters import asked, code, imported, notebook, with_one_answer

GIVEN = "import contextlib, io\nimport matplotlib.pyplot as plt\nimport numpy as np\n"
GIVEN += "from unittest.mock import patch\nheights = np.array([1.51, 1.72, 1.64, 1.93, 1.85])"
# By question: the solution, the visible test and the hidden one.
QUESTIONS = {
    "clamp": (
        "def clamp(values, top):\n    return [min(value, top) for value in values]",
        "assert clamp([1, 7, 3, 9, 4], 5) == [1, 5, 3, 5, 4]\n"
        "assert clamp([8, 2, 6, 11, 0], 6) == [6, 2, 6, 6, 0]",
        "given = [4, 12, 7]\nassert clamp(given, 8) == [4, 8, 7] and given == [4, 12, 7]",
    ),
    "scale": (
        "def scale(x, by=2, shift=0):\n    return np.sqrt(x) * by + shift",
        "assert np.isclose(scale(x=2.0, shift=1), 3.828427)",
        "assert np.isclose(scale(x=7.0, by=3, shift=0.5), 8.437254)",
    ),
    "ask": (
        "def ask(top):\n    while int(text := input()) > top:\n        print('Too big')\n"
        "    return int(text)",
        "with patch('builtins.input', side_effect=['3']): assert ask(5) == 3",
        "with patch('builtins.input', side_effect=['9', '5']): assert ask(5) == 5",
    ),
    "Team": (
        "class Team:\n    def __init__(self, names):\n        self.names = list(names)\n"
        "    def add(self, name):\n        self.names.append(name.title())",
        "assert isinstance(Team([]), Team)\nnames = ['Al']\nteam = Team(names)\nteam.add('bo')\n"
        "assert team.names == ['Al', 'Bo']",
        "assert names == ['Al']",
    ),
    "recruit": (
        "def recruit(team, names):\n    for name in names: team.add(name)",
        "crew = Team([])\nrecruit(crew, ['cy', 'di'])\nassert crew.names == ['Cy', 'Di']",
        "",
    ),
    "log": (
        "def log(event, lines=None):\n    lines = [] if lines is None else lines\n"
        "    lines.append((len(lines) + 1, event))\n    return lines",
        "assert log('a') == [(1, 'a')]\nassert log('b') == [(1, 'b')]",
        "mine = []\nassert log('c', mine) is mine",
    ),
    "parse": (
        "def parse(line):\n    if ':' not in line: raise ValueError\n    return line.split(':')[1]",
        "assert parse('a:b') == 'b'",
        "try: parse('a')\nexcept ValueError: pass\nelse: assert False",
    ),
    "second": ("def second(line): return parse(line)", "assert second('a:b') == 'b'", ""),
    "spoken": (
        "def spoken(path):\n    found = []\n    for line in open(path).read().split():\n"
        "        with contextlib.suppress(ValueError): found.append(parse(line))\n    return found",
        "with open('a.txt', 'w') as file: file.write('a:b c d:e')\n"
        "assert spoken('a.txt') == ['b', 'e']",
        "",
    ),
    "size": (
        "def size(path):\n    try: return len(open(path).read().split())\n"
        "    except FileNotFoundError: return 0",
        "with open('b.txt', 'w') as file: file.write('a b c')\nassert size('b.txt') == 3",
        "assert size('none.txt') == 0",
    ),
    "mean": ("mean = heights.mean()", "", "assert np.isclose(mean, 1.73)"),
    "spread": ("spread = heights.std()", "assert spread < mean", "assert 0.148 < spread < 0.15"),
    "tallest": (
        "above = heights - np.median(heights)\ntallest = int(above.argmax())",
        "assert len(above) == 5",
        "assert np.isclose(above[0], -0.21) and tallest == 3",
    ),
    "share": (
        "def shares(x): return x / np.sum(x)\nshare = shares(heights)",
        "assert np.allclose(shares(np.array([1, 3])), [0.25, 0.75])",
        "assert np.isclose(share[0], 0.174566)",
    ),
    "model": (
        "from sklearn.tree import DecisionTreeRegressor\n"
        "model = DecisionTreeRegressor(max_depth=3).fit(heights[:, None], heights)",
        "assert model.max_depth == 3",
        "",
    ),
    "guess": ("guess = model.predict([[1.52]])[0]", "", "assert np.isclose(guess, 1.51)"),
    "squares": (
        "squares = []\nfor i in range(5):\n    one = heights[i] ** 2\n    squares.append(one)",
        "",
        "assert np.isclose(sum(squares), 15.0755)",
    ),
    "roots": (
        "roots = np.array([])\nfor i in range(5):\n    one = np.sqrt(heights[i])\n"
        "    roots = np.append(roots, one)",
        "assert len(roots) == 5",
        "assert np.isclose(roots[0], 1.228821)",
    ),
    "loud": ("def loud(text): return text + '!'", "assert loud(second(':a')) == 'a!'", ""),
    "ax": (
        "figure, ax = plt.subplots()\nax.hist(heights, bins=3)\nax.set_xlabel('Height')",
        "assert ax.get_xlabel() == 'Height'",
        "assert [bar.get_height() for bar in ax.patches] == [2, 1, 2]",
    ),
}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Gives the results of a notebook that is right but for one answer."""
    cells = [
        asked(name, a, f"{shown}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS", 4)
        for name, (a, shown, hidden) in QUESTIONS.items()
    ]
    assignment, said = imported(tmp_path_factory.mktemp("marks"), notebook(code(GIVEN), *cells))
    assert list(assignment.settings.questions) == list(QUESTIONS), said

    def with_answer(question, text):
        questions = with_one_answer(assignment, QUESTIONS, question, text)
        assert [name for name, each in questions.items() if not each.passed] == [question]
        return questions[question]

    return with_answer


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("scale", "+ shift", "- shift"),
        ("ask", "> top", ">= top"),
        ("Team", "list(names)", "names"),
        ("Team", ".append(", ".extend("),
    ],
)
def test_a_slip_is_found_behind_keywords_mocks_and_shared_lists(marked, question, right, wrong):
    result = marked(question, QUESTIONS[question][0].replace(right, wrong))
    assert result.score == 2 and wrong in result.lines[0].code


def test_right_results_that_change_the_argument_are_work(marked):
    result = marked(
        "clamp",
        "def clamp(values, top):\n    for i, value in enumerate(values):\n"
        "        values[i] = min(value, top)\n    return values",
    )
    assert result.score == 2


def test_spelling_out_the_visible_tests_earns_nothing(marked):
    result = marked(
        "clamp",
        "def clamp(values, top):\n    if top == 5:\n        return [1, 5, 3, 5, 4]\n"
        "    if top == 6 and len(values) == 5:\n        return [6, 2, 6, 6, 0]\n    return values",
    )
    assert result.score == 0


def test_a_default_that_is_changed_is_shown(marked):
    text = "def log(event, lines=[]):\n    lines.append((len(lines) + 1, event))\n    return lines"
    result = marked("log", text)
    assert result.score > 0 and result.lines[0].line == 1


def test_a_test_that_reads_a_wrong_earlier_answer_costs_nothing(marked):
    assert marked("mean", "mean = 0.1").score == 0


def test_a_function_that_catches_an_earlier_ones_exception_keeps_its_marks(marked):
    assert marked("parse", "def parse(line):\n    return line.split(':')[-1]").score < 4


def test_a_missing_file_that_is_not_handled_is_an_ordinary_fault(marked):
    assert marked("size", "def size(path):\n    return len(open(path).read().split())").score >= 2


def test_a_lucky_guess_with_no_work_beside_it_earns_nothing(marked):
    assert marked("tallest", "above = [0] * 5\ntallest = 3").score == 0
    assert marked("tallest", "above = heights - np.mean(heights)\ntallest = 3").score >= 2


def test_the_calls_that_draw_a_plot_are_work_on_it(marked):
    drawn = "plt.hist(heights, bins=4)\nplt.xlabel('Height')\nax = plt.gca()"
    assert marked("ax", drawn).score == 2
    assert marked("ax", "figure, ax = plt.subplots()").score == 0


def test_a_test_that_reaches_a_wrong_answer_through_a_right_one_costs_nothing(marked):
    assert marked("parse", "def parse(line):\n    return line").score == 0


def test_work_with_a_wrong_fitted_model_keeps_its_marks(marked):
    assert marked("model", QUESTIONS["model"][0].replace("depth=3", "depth=1")).score < 4


def test_a_variable_stands_or_falls_with_the_function_that_it_is_made_from(marked):
    assert marked("share", "def shares(x): return 1\nshare = shares(heights)").score == 0
    slip = marked("share", QUESTIONS["share"][0].replace("x / np", "x * np"))
    assert slip.score == 2 and [line.line for line in slip.lines] == [1]


def test_an_earlier_loop_with_the_same_names_is_not_blamed(marked):
    result = marked("roots", QUESTIONS["roots"][0].replace("np.sqrt(heights[i])", "i / heights[i]"))
    earlier = marked("squares", QUESTIONS["squares"][0].replace("** 2", "** 3"))
    assert result.lines and all(line.cell > earlier.lines[0].cell for line in result.lines)


def test_an_append_whose_result_is_dropped_is_a_slip(marked):
    result = marked("roots", QUESTIONS["roots"][0].replace("roots = np.append", "np.append"))
    assert result.score == 2 and result.lines[0].code.startswith("np.append")
