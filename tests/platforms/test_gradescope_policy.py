import json

import pytest

from platforms.tiny import tiny
from tightbound.platforms.gradescope_metadata import read_terms
from tightbound.reports.gradescope import no_grade

RULES = {"time_zone": "America/Chicago", "late_percent_per_day": 10, "submissions_per_day": 2}
BLOCK = {"due": "2031-02-10 20:00", "extensions": {"0071": "2031-02-11 20:00"}}


def at(day, hour):
    """An hour on the course's clock, in the zone that Gradescope writes."""
    return f"2031-02-{day:02}T{hour - 2:02}:00:00.000000-08:00"


def user(sid="", due=None):
    return {"sid": sid, "email": "someone@example.edu", "assignment": {"due_date": due}}


@pytest.fixture
def terms(tmp_path):
    def read(metadata, hidden_results="visible"):
        assignment = tiny(tmp_path, block=BLOCK, policy=RULES, hidden_results=hidden_results)
        text = metadata if isinstance(metadata, str) else json.dumps(metadata)
        (tmp_path / "metadata.json").write_text(text)
        return read_terms(tmp_path / "metadata.json", assignment)

    return read


@pytest.mark.parametrize(
    ("users", "days"),
    [
        ([user()], 3),
        ([user("0071")], 2),
        ([user(), user(due=at(13, 20))], 0),
        ([user(due=at(9, 20))], 3),
        ([user(due=at(14, 20))], 3),  # The whole class's date on Gradescope is no extension.
        ([None, {"assignment": "?"}], 3),
        (None, 3),
    ],
)
def test_late_days_follow_the_course_and_extensions(terms, users, days):
    metadata = {"created_at": at(13, 9), "assignment": {"due_date": at(14, 20)}, "users": users}
    assert terms(metadata).lateness.days == days


@pytest.mark.parametrize(
    ("second", "visibility"),
    [
        ({"submission_time": at(9, 11)}, "after_published"),
        ({"submission_time": at(8, 23)}, "visible"),
        ({"submission_time": at(9, 13)}, "visible"),  # A regrade lists later ones too.
        ({"submission_time": at(9, 11), "autograder_error": True}, "visible"),
        ({"submission_time": at(9, 11), "results": no_grade("a fault")}, "visible"),
    ],
)
def test_past_the_daily_limit_hidden_results_wait(terms, second, visibility):
    earlier = [second, {"submission_time": at(9, 10), "results": None}]
    metadata = {"created_at": at(9, 12), "previous_submissions": earlier}
    assert terms(metadata).visibility == visibility
    assert terms(metadata, "hidden").visibility == "hidden"


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"created_at": "soon"}'])
def test_with_no_time_nothing_is_guessed_or_shown_early(terms, text):
    found = terms(text)
    assert (found.untimed, found.lateness.days, found.visibility) == (True, 0, "after_published")
