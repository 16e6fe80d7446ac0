from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tightbound.course.policy import Lateness, Policy, Schedule, deadline, lateness, quota
from tightbound.course.settings import read_settings
from tightbound.errors import TightboundError

CHICAGO = Policy(time_zone="America/Chicago", late_percent_per_day=10)
at = datetime.fromisoformat


@pytest.mark.parametrize(
    ("due", "submitted", "days"),
    [
        ("2031-02-10 20:00", "2031-02-10 20:00:00-06:00", 0),
        ("2031-02-10 20:00", "2031-02-10 20:00:01-06:00", 1),
        ("2031-02-10 20:00", "2031-02-11 01:59:00+00:00", 0),
        ("2031-02-10 20:00", "2031-02-11 20:00:01-06:00", 2),
        ("2031-11-01 20:00", "2031-11-02 19:30:00-06:00", 1),  # 24.5 hours: the clocks went back.
        ("2031-03-08 20:00", "2031-03-09 20:30:00-05:00", 2),  # 23.5 hours: they went forward.
        ("2031-11-02 01:30", "2031-11-02 01:10:00-06:00", 1),  # The second 01:10 of that night.
        ("2031-02-10", "2031-02-10 23:59:59-06:00", 0),
        ("2031-02-10 20:00 -08:00", "2031-02-10 21:59:00-06:00", 0),
    ],
)
def test_late_days_follow_the_course_clock(due, submitted, days):
    assert lateness(CHICAGO, deadline(CHICAGO, Schedule(due=due)), at(submitted)).days == days


def test_grace_follows_every_days_end():
    policy = CHICAGO.model_copy(update={"grace_minutes": 15})
    times = ["10 20:15", "10 20:16", "11 20:15", "11 20:16"]
    days = [lateness(policy, at("2031-02-10 20:00"), at(f"2031-02-{t}")).days for t in times]
    assert days == [0, 1, 1, 2]


def test_penalty_is_a_share_of_the_score_and_all_of_it_past_the_last_day():
    policy = CHICAGO.model_copy(update={"max_late_days": 2})
    due = at("2031-02-10 20:00")
    assert lateness(policy, due, at("2031-02-12 19:00")).penalty(71.5) == 14.3
    assert lateness(policy, due, at("2031-02-12 21:00")).penalty(71.5) == 71.5
    assert lateness(CHICAGO, due, at("2031-05-01 00:00")).percent == 100
    assert Lateness(1, 10).penalty(0.25) == 0.03


def test_the_latest_extension_counts_and_none_shortens_the_time():
    extensions = {"Ann@Example.edu": "2031-02-12 20:00", "007": "2031-02-01 20:00"}
    schedule = Schedule(due="2031-02-10 20:00", extensions=extensions)
    assert deadline(CHICAGO, schedule, ["007", "ann@example.edu"]).day == 12
    assert deadline(CHICAGO, schedule, ["007"]).day == 10
    assert deadline(CHICAGO, schedule, ["7"], [at("2031-02-14 12:00-06:00")]).day == 14


def test_without_a_due_date_nothing_is_late():
    assert lateness(Policy(), deadline(Policy(), Schedule()), at("2031-02-10 20:00")).days == 0


def test_a_due_date_needs_a_zone():
    with pytest.raises(TightboundError, match="time_zone"):
        deadline(Policy(), Schedule(due="2031-02-10 20:00"))


def test_quota_renews_at_the_courses_midnight():
    policy = Policy(time_zone="America/Chicago", submissions_per_day=2)
    earlier = [at(f"2031-02-{t}:00+00:00") for t in ["10 05", "10 07", "11 03"]]
    third = quota(policy, at("2031-02-11 05:59+00:00"), earlier)
    assert (third.number, third.exceeded) == (3, True)
    assert third.renews == at("2031-02-11 06:00+00:00")
    assert not quota(policy, third.renews, earlier).exceeded
    assert quota(CHICAGO, third.renews, earlier) is None


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.integers(-(10**6), 3 * 10**7), st.integers(0, 23 * 3600), st.integers(-12, 12))
def test_late_days_grow_by_at_most_one_a_day_in_any_zone(seconds, more, offset):
    due = at("2031-02-10 20:00-06:00")
    first = (due + timedelta(seconds=seconds)).astimezone(timezone(timedelta(hours=offset)))
    second = first + timedelta(seconds=more)
    assert lateness(CHICAGO, due, second).days - lateness(CHICAGO, due, first).days in (0, 1)


@pytest.mark.parametrize(
    ("policy", "keys", "message"),
    [
        ("time_zone: Chicago", "", "line 3: policy.time_zone: Chicago is no time zone"),
        ("late_percent_per_day: 0.1", "", "for 10%, write 10"),
        ("submissions_per_day: 3", "", "needs time_zone"),
        ("grace_minute: 3", "", "did you mean grace_minutes"),
        ("", "due: 02/03/2031", "line 5: assignments.hw.due: 02/03/2031 should read like"),
        ("", "due: 20310210", "should read like"),
        ("", "due: 2031-02-10, extensions: {0071: 2031-02-12}", "in quotes"),
        ("", "extensions: {ann: 2031-02-12}", "need a due date"),
    ],
)
def test_a_bad_setting_is_refused_with_its_place(tmp_path, policy, keys, message):
    path = tmp_path / "grading.yml"
    path.write_text(
        f"version: 1\nseed: 1\npolicy: {{{policy}}}\nassignments:\n"
        f"  hw: {{title: T, questions: {{f: 1}}, {keys}}}\n"
    )
    with pytest.raises(TightboundError, match=message):
        read_settings(path)
