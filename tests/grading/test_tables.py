"""Answers that take or return pandas tables are marked on what the docstring asks."""

import pandas as pd
import pytest
from authoring.courses import assignment, problems
from marks import marked, share, shown

from tightbound.core.checking.compare import close
from tightbound.grading.grader import Grader

SOLVED = '''
import numpy as np
import pandas as pd


def _marks(rng):
    size = int(rng.integers(6, 10))
    return pd.DataFrame(
        {
            "name": [f"n{number}" for number in rng.permutation(size)],
            "team": rng.choice(["red", "blue", "green"], size),
            "score": rng.choice(100, size, replace=False),
            "when": pd.Timestamp("2024-03-01") + pd.to_timedelta(rng.integers(99, size=size), "h"),
        }
    )


def passed(marks, cutoff):
    """The name and score of those above the cutoff, best first."""
    kept = marks[marks["score"] > cutoff].sort_values("score", ascending=False)
    return kept[["name", "score"]].reset_index(drop=True)


def passed_anew(marks, cutoff):
    """The name and team of those below the cutoff, by name, with a fresh index."""
    kept = marks[marks["score"] < cutoff].sort_values("name")
    return kept[["name", "team"]].reset_index(drop=True)


def ranked(marks):
    """The table in order of score, with the index kept."""
    return marks.sort_values("score")


def bands(marks):
    """For each row, "low" below 50 and else "high"."""
    return pd.cut(marks["score"], [-1, 49, 100], labels=["low", "high"])


def levels(marks):
    """For each row, "low" below 30 and else "high", as a categorical."""
    return pd.cut(marks["score"], [-1, 29, 100], labels=["low", "high"])


def last_day(marks):
    """The day of the latest row."""
    return marks["when"].max().date()


def team_totals(marks, cutoff):
    """Each team's sum of the scores above the cutoff."""
    kept = marks[marks["score"] > cutoff]
    return kept.groupby("team")["score"].sum()


def last_digits(marks):
    """How often each of the digits 1 to 4 ends a score."""
    return pd.Series({digit: (marks["score"] % 10 == digit).sum() for digit in range(1, 5)})


def inputs_for_passed(rng):
    return _marks(rng), int(rng.integers(20, 60))


def inputs_for_ranked(rng):
    return _marks(rng)


inputs_for_passed_anew = inputs_for_team_totals = inputs_for_passed
inputs_for_bands = inputs_for_levels = inputs_for_last_day = inputs_for_ranked
inputs_for_last_digits = inputs_for_ranked
'''
QUESTIONS = "passed passed_anew ranked bands levels last_day team_totals last_digits"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    return Grader(assignment(tmp_path_factory.mktemp("course"), SOLVED, QUESTIONS))


@pytest.mark.parametrize(
    "question, old, new, earned",
    [
        ("passed", '"score"]].reset_index(drop=True)', '"score"]]', 1),
        ("passed_anew", '"team"]].reset_index(drop=True)', '"team"]]', 0.75),
        ("passed", '.sort_values("score", ascending=False)', "", 0.75),
        ("passed", '["name", "score"]', '["score", "name"]', 0.75),
        ("passed", "> cutoff].sort", "< cutoff].sort", 0.5),
        ("ranked", 'return marks.sort_values("score")', "return marks.copy()", 0),
        (
            "bands",
            '49, 100], labels=["low", "high"])',
            '49, 100], labels=["low", "high"]).astype(str)',
            1,
        ),
        (
            "levels",
            '29, 100], labels=["low", "high"])',
            '29, 100], labels=["low", "high"]).astype(str)',
            0.75,
        ),
        ("last_day", ".date()", ".normalize()", 1),
        ("team_totals", '["score"].sum()', '["score"].sum().reset_index()', 0.75),
    ],
    ids=[
        "other row numbers, which were not asked for",
        "other row numbers, which were",
        "the right rows in another order",
        "the right columns in another order",
        "other rows",
        "the rows that it was given, where the order is the question",
        "text for categories that were not asked for",
        "text for categories that were",
        "midnight for a day",
        "the index as a column",
    ],
)
def test_a_table_is_marked_on_its_content_first(grader, question, old, new, earned):
    assert SOLVED.count(old) == 1
    assert share(marked(question, SOLVED.replace(old, new), grader)) == earned


@pytest.mark.parametrize(
    "values, earned",
    [("[len(name) * (score % 7) for name, score in zip(names, marks.score)]", 0.35), ("0", 0)],
    ids=["worked out", "a constant"],
)
def test_the_right_labels_show_work_only_beside_values_of_its_own(grader, values, earned):
    code = f"""
        def bands(marks):
            names = [str(name) for name in marks.team]
            return pd.Series({values}, [label for label, _ in enumerate(names)])
    """
    assert share(marked("bands", code, grader)) == earned


def test_another_mark_for_a_missing_entry_is_right():
    assert close(pd.Series([1.5, None], dtype="Float64"), pd.Series([1.5, None]))
    assert not close(pd.Series([1.5, 0], dtype="Float64"), pd.Series([1.5, None]))


def test_in_a_chain_of_methods_the_line_of_the_faulty_one_is_shown(grader):
    code = """
        def team_totals(marks, cutoff):
            return (
                marks[marks["score"] > cutoff]
                .groupby("team")["score"]
                .max()
            )
    """
    assert shown(marked("team_totals", code, grader)) == [".max()"]


def test_verify_does_not_ask_for_a_check_of_what_is_not_asked(tmp_path):
    assert "full marks" not in problems(assignment(tmp_path, SOLVED, "bands"))


def test_whole_numbers_that_are_no_row_numbers_count_unasked(grader):
    code = SOLVED.replace("in range(1, 5)})", "in range(1, 5)}).reset_index(drop=True)")
    assert share(marked("last_digits", code, grader)) == 0.75


@pytest.mark.parametrize("entry", ["[1]", "np.arange(3)", "{}", "10**400", "np.inf", "pd.NaT"])
@pytest.mark.parametrize("question", ["bands", "passed"])
def test_a_table_of_odd_entries_is_simply_wrong(grader, question, entry):
    code = f"""
        def bands(marks):
            return pd.Series([{entry} for _ in marks.score], dtype=object)

        def passed(marks, cutoff):
            kept = marks[marks.score > cutoff]
            return pd.DataFrame({{"name": bands(kept), "score": bands(kept)}})
    """
    assert share(marked(question, code, grader)) <= 0.35


def test_a_time_of_day_is_no_day(grader):
    assert not marked("last_day", SOLVED.replace(".date()", ""), grader).passed


def test_the_first_wrong_selection_is_shown_where_no_edit_mends_it(grader):
    code = """
        def team_totals(marks, cutoff):
            best = marks.nlargest(cutoff // 10, "score")
            sums = best.groupby("team").sum(numeric_only=True)
            return sums.sort_index()["score"]
    """
    assert shown(marked("team_totals", code, grader))[0].startswith("best = ")
