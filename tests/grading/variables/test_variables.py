import json
import subprocess
import sys
import textwrap
import zlib

import pytest
from authoring.courses import problems
from support import notebook

from tightbound.errors import KitFault
from tightbound.grading.grader import Grader
from tightbound.release.contents import release_files
from tightbound.release.sources import Sources
from tightbound.release.writing import write_folder

GIVEN = "import numpy as np\n\ndata = np.array([2.5, 3.1, 7.7, 1.9, 4.4, 9.3])\n"
REFERENCE = f"""{GIVEN}
mean = data.sum() / len(data)  # SOLUTION
# BEGIN SOLUTION
squares = (data - mean) ** 2
spread = np.sqrt(squares.sum() / (len(data) - 1))
# END SOLUTION
large = [x for x in data if x > mean]  # SOLUTION
is_wide = bool(spread > 2)  # SOLUTION
choice = "b"  # SOLUTION
"""
RIGHT = {
    "mean": "mean = np.mean(data)",
    "spread": "spread = np.sqrt(np.sum((data - mean) ** 2) / 5)",
    "large": "large = list(data[data > mean])",
    "is_wide": "is_wide = spread > 2",
    "choice": "choice = 'b'",
}
FULL = dict.fromkeys(RIGHT, 4)


@pytest.fixture(scope="module")
def hw(homework_of):
    return homework_of(REFERENCE, FULL)


def script(marks=False, end="", **changed):
    answers = (RIGHT | changed).items()
    parts = [code + f"\n# Graded here: {name}" * marks for name, code in answers]
    return "\n".join([GIVEN, *parts, end])


def cells(**changed):
    pairs = [(code, f'grader.check("{name}")') for name, code in (RIGHT | changed).items()]
    return [GIVEN, *(cell for pair in pairs for cell in pair)]


@pytest.mark.parametrize("marks", [True, False])
@pytest.mark.parametrize(
    "end",
    [
        "mean = 0\nspread = 'gone'",
        "large.append(99)\ndata -= mean",
        "alias = large\nalias.clear()",
        "for choice in 'xyz':\n    pass",
        "del mean, choice",
    ],
)
def test_a_value_counts_as_it_stood_at_its_place(hw, marks, end):
    assert hw.scores(script(marks, end)) == FULL


def test_a_notebooks_check_cells_mark_the_places(hw):
    later = ["choice = 'c'", "mean *= 2"]
    assert hw.scores({"hw.ipynb": notebook(*cells(), *later)}) == FULL
    mended_too_late = notebook(*cells(mean="mean = 1"), RIGHT["mean"])
    assert hw.scores({"hw.ipynb": mended_too_late}) == FULL | {"mean": 0}


def test_cells_that_were_run_in_another_order(hw):
    first, mean, check, *rest = cells()
    assert hw.scores({"hw.ipynb": notebook(mean, check, first, *rest)}) == FULL


def test_an_answer_written_below_its_mark(hw):
    below = f"mean = ...\n# Graded here: mean\n{RIGHT['mean']}"
    assert hw.scores(script(mean=below)) == FULL


def test_work_on_two_answers_may_be_interleaved(hw):
    loop = "mean = 0\nlarge = []\nfor x in data:\n    mean += x / 6\n    large += [x] * int(x > 5)"
    assert hw.scores(script(mean=loop, large="")) == FULL
    finished_later = script(mean="mean = data.sum()\nchoice = 'b'\nmean /= 6", choice="")
    assert hw.scores(finished_later) == FULL


@pytest.mark.parametrize(
    "change",
    [
        "large = np.zeros(2)\nnp.add.at(large, [0, 1], data[data > mean])",
        "large = np.zeros(2)\nnp.copyto(large, data[data > mean])",
        "import heapq\nlarge = [data[-1]]\nheapq.heappush(large, data[2])",
    ],
)
def test_a_library_call_may_finish_an_answer_in_place(hw, change):
    assert hw.scores(script(large=change)) == FULL


def test_a_second_value_is_no_second_guess(hw):
    orders = [(f"choice = {a!r}\n{RIGHT['mean']}", f"choice = {b!r}") for a, b in ("ab", "ba")]
    scores = [hw.scores(script(choice="", mean=mean, end=end))["choice"] for mean, end in orders]
    assert sorted(scores) == [0, 4]
    by_a_correction = script(mean="mean = 0", choice="choice = 'b' if mean else 'a'")
    assert hw.scores(by_a_correction)["choice"] == 0


@pytest.mark.parametrize("mean", ["mean = 3", "mean = ...", "", "mean = data.sum(", "mean = 1 / 0"])
def test_one_mistake_costs_once(hw, mean):
    result = hw.result(script(marks=True, mean=mean))
    assert {name: each.score for name, each in result.questions.items()} == FULL | {"mean": 0}
    assert result.questions["spread"].replaced == ["mean"]


def test_a_mistake_that_is_typed_again_costs_once_too(hw):
    spread = RIGHT["spread"].replace("mean", "np.median(data)")
    assert hw.scores(script(mean="mean = np.median(data)", spread=spread))["spread"] == 4
    assert hw.scores(script(spread=spread))["spread"] < 4


@pytest.mark.parametrize(
    "mean",
    ["def main():\n    global mean\n    mean = data.mean()\nmain()", "exec('mean = data.mean()')"],
)
def test_a_variable_may_be_set_from_inside_a_function(hw, mean):
    assert hw.scores(script(mean=mean)) == hw.scores(script(marks=True, mean=mean)) == FULL


def under_main(code):
    return 'if __name__ == "__main__":\n' + textwrap.indent(code, "    ")


@pytest.mark.parametrize("marks", [True, False])
def test_answers_may_stand_in_a_main_block(hw, marks):
    assert hw.scores(under_main(script(marks, end="input()\nlarge.clear()" * marks))) == FULL


def test_a_main_block_is_marked_as_the_top_level_is(hw):
    block = under_main("spread = np.sqrt(np.sum(gaps**2) / 5)")
    question = hw.result(script(spread=f"gaps = data + mean\n{block}")).questions["spread"]
    assert (question.score, question.lines[0].code) == (2, "gaps = data + mean")
    called = "def main():\n    global mean\n    mean = data.mean()\n" + under_main("main()")
    assert hw.scores(script(mean=called)) == FULL


def test_a_main_block_that_sets_no_answer_is_not_run(hw):
    assert hw.scores(under_main("import numpy\nnumpy.mean = None\n") + script()) == FULL


@pytest.mark.parametrize("blank", ["", "mean = ...", "mean = None"])
def test_a_blank_variable_is_told_that_it_has_no_answer(hw, blank):
    credit = hw.result(script(mean=blank)).questions["mean"].credit
    assert credit == "No points, because the answer is blank or unfinished."


def test_values_that_only_follow_from_a_constant_earn_nothing(hw):
    scores = hw.scores(f"{GIVEN}mean = 100\nspread = 0\nlarge = []\nis_wide = False\nchoice = 'a'")
    assert not any(scores.values())


def test_a_slip_earns_its_share_and_its_line_is_shown(hw):
    spread = "gaps = data + mean\nspread = np.sqrt(np.sum(gaps**2) / 5)"
    question = hw.result(script(spread=spread)).questions["spread"]
    assert (question.score, question.is_estimate) == (2, False)
    assert [line.code for line in question.lines] == ["gaps = data + mean"]


def test_work_that_no_edit_mends_is_an_estimate_with_its_first_wrong_line(hw):
    spread = "gaps = data - mean\nsizes = np.exp(gaps) + 3\nspread = np.sqrt(sizes.sum() / 7)"
    question = hw.result(script(spread=spread)).questions["spread"]
    assert (question.score, question.is_estimate) == (1.4, True)
    assert question.lines[0].code == "sizes = np.exp(gaps) + 3"


def test_an_object_that_equals_everything_earns_nothing(hw):
    liar = "class Liar:\n    __eq__ = __gt__ = lambda *_: True\nmean = Liar()"
    assert hw.scores(script(mean=liar))["mean"] == 0


def test_students_see_no_answer_in_their_feedback(hw):
    result = hw.result(script(mean="mean = 0", spread="spread = int(str(mean))"), public=True)
    shown = json.dumps(result.for_student(is_published=True).to_json())
    assert "4.81" in json.dumps(result.to_json())
    assert "4.81" not in shown and "3.00" not in shown


def test_a_release_checks_only_the_kind_of_a_value(hw, tmp_path):
    files = release_files(Sources(hw.assignment))
    own = b"".join(data for name, data in files.items() if "tightbound/" not in name)
    own += files["tightbound/assignment/facts.json"]
    assert b"squares" not in own and b"4.816" not in own and b'= "b"' not in own
    assert len(files["tightbound/assignment/recording.bin"]) < 30
    assert not any(hw.scores({"hw.ipynb": files["hw.ipynb"]}).values())
    write_folder(tmp_path, "hw", files)
    (tmp_path / "hw.py").write_text(script(mean="mean = 1", large="large = 'x'", choice=""))
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    said = " ".join(run.stdout.decode().split())
    assert "mean can be read; whether it is right stays hidden" in said
    assert "large should be numbers" in said and "choice not written yet" in said


def test_verify_proves_variables(hw):
    assert problems(hw.assignment) == ""


def test_a_table_in_another_order_earns_a_convention_unless_ordering_is_the_task(homework_of):
    reference = """\
        import pandas as pd
        sales = pd.DataFrame({"shop": list("baba"), "price": [7.1, 3.4, 5.5, 1.2]})
        totals = sales.groupby("shop")["price"].sum()  # SOLUTION
        ranked = sales.sort_values("price")  # SOLUTION
        """
    hw = homework_of(reference, {"totals": 4, "ranked": 4})
    right = hw.assignment.reference.read_text()
    unsorted = right.replace('"shop")', '"shop", sort=False)')
    unsorted = unsorted.replace('sort_values("price")', "copy()")
    assert hw.scores(unsorted) == {"totals": 3, "ranked": 0}
    assert hw.scores(right.replace(".sum()", ".sum().to_dict()"))["totals"] == 3


def test_tables_and_functions_among_variables(homework_of):
    reference = """\
        import pandas as pd
        sales = pd.DataFrame({"shop": list("aabb"), "price": [1.2, 3.4, None, 7.1]})
        rate = 0.19  # SOLUTION
        def gross(price):
            '''The price with tax.'''
            return price * (1 + rate)  # SOLUTION
        def inputs_for_gross(rng):
            return rng.uniform(1, 9)
        clean = sales.dropna()  # SOLUTION
        total = sum(gross(price) for price in clean["price"])  # SOLUTION
        """
    hw = homework_of(reference, {"total": 4, "rate": 4, "gross": 4, "clean": 4})
    right = hw.assignment.reference.read_text()
    assert set(hw.scores(right + "clean.drop(columns='shop', inplace=True)").values()) == {4}
    wrong = hw.scores(right.replace("0.19", "0.5").replace("dropna()", "head(1)"))
    assert wrong == {"total": 4, "rate": 0, "gross": 4, "clean": 0}
    assert hw.scores(right.replace("price * (1 + rate)", "..."))["total"] == 4
    # From gross(price), anyone could work the rate out.
    assert hw.result(right.replace("1 + rate", "1 - rate")).questions["gross"].small_case is None
    files = release_files(Sources(hw.assignment))
    assert b"gross" not in zlib.decompress(files["tightbound/assignment/recording.bin"])
    write_folder(folder := hw.folder.parent / "release", "hw", files | {"hw.py": right.encode()})
    run = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True)
    assert run.returncode == 0 and b"4 answered but not marked here" in run.stdout


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("x = 1\ny = x / 0", r"hw.py line 2: ZeroDivisionError"),
        ("y = iter([])", r"hw.py line 1: y holds an object"),
        ("import numpy as np\ny = np.random.default_rng().normal()", r"line 2: .* chance"),
        ("import numpy as np\ny = np.random.rand(3)", r"line 2: .* chance"),
    ],
)
def test_a_faulty_reference_is_told_with_its_line(homework_of, reference, message):
    with pytest.raises(KitFault, match=message):
        Grader(homework_of(reference, {"y": 1}).assignment).prove_reference()


def test_the_reference_leaves_no_answer_in_a_file_that_a_student_could_read(homework_of):
    reference = """\
        def double(x):
            '''Twice x.'''
            return 2 * x  # SOLUTION
        def inputs_for_double(rng):
            return rng.normal()
        secret = 1.234  # SOLUTION
        open("saved.txt", "w").write(str(secret))
        later = secret + double(1)  # SOLUTION
        """
    hw = homework_of(reference, dict.fromkeys(["double", "later"], 1))
    reader = "def double(x): ...\nlater = double(1) + "
    assert hw.scores(reader + "float(open('saved.txt').read())")["later"] < 1
    assert hw.scores(reader + "1.234")["later"] == 1


def test_a_failing_test_of_the_starters_is_not_noted_as_the_students_line(homework_of):
    test = "if x.real != 2.25:\n    raise ValueError('no')\nfor n in [1]:\n    assert x > 2\n"
    hw = homework_of(f"x = 1.5**2  # SOLUTION\n{test}", {"x": 1})
    assert not hw.result(f"x = 1.5\n{test}").notes
    assert not hw.result(f"x = 'text'\n{test}".partition("for")[0]).notes
    [note] = hw.result(f"x = 1.5\n{test}assert x == 7").notes
    assert note.where.endswith("assert x == 7")
