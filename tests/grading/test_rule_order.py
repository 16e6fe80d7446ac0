"""Which step of the marking rule decides, for each combination of findings."""

from types import SimpleNamespace as Record

import pytest

from tightbound.core.findings import Cause
from tightbound.grading import rule

WORK = {"sign_of_work": "it shows work"}


def verdict(credits=(), ordinary=False, stalls=False, operations=5, changes=False, **findings):
    found = Record(units=["f"], cases=["a case"])
    found.attempt = Record(passes_ordinary_checks=ordinary, stalls=stalls)
    found.stalls_needlessly = found.is_off_by_a_convention = False
    evidence = Record(found=found, pasted_question="", sign_of_work="", can_be_compared=True)
    evidence.is_mended = evidence.has_stock_results = evidence.is_off_by_its_wording = False
    evidence.fails_few_inputs = evidence.is_off_by_its_layout = evidence.shows_work_twice = False
    evidence.passes_half_the_assertions = False
    evidence.operations = ["Add"] * operations
    evidence.also_changes_an_argument = lambda mistakes: changes
    for name, value in findings.items():
        setattr(found if hasattr(found, name) else evidence, name, value)
    mistakes = [Cause("known", "A hint.", credit) for credit in credits]
    return rule.verdict(Record(known_mistakes=mistakes), evidence)


@pytest.mark.parametrize(
    ("findings", "level", "words"),
    [
        ({"ordinary": True}, "convention", "right on ordinary"),
        ({"ordinary": True, "credits": ["slip"]}, "convention", "right on ordinary"),
        ({"ordinary": True, "credits": ["convention"]}, "convention", "right on ordinary"),
        ({"ordinary": True, "credits": ["slip", "idea_missing"]}, "idea_missing", "this mistake"),
        ({"operations": 0, "credits": ["slip"], "is_mended": True}, "nothing", "works nothing out"),
        ({"operations": 0, "units": [], "credits": ["slip"]}, "slip", "this mistake"),
        (
            {"stalls": True, "stalls_needlessly": True, "is_mended": True},
            "nothing",
            "does not finish",
        ),
        (dict(stalls=True, cases=[], **WORK), "nothing", "does not finish"),
        ({"stalls": True, "is_mended": True}, "slip", "one small change"),
        (dict(cases=[], **WORK), "partial", "shows work"),
        (dict(pasted_question="g", credits=["slip"], **WORK), "nothing", "what g gives"),
        ({"pasted_question": "g", "is_mended": True}, "slip", "one small change"),
        ({"credits": ["idea_missing"], "is_mended": True}, "idea_missing", "this mistake"),
        ({"credits": ["nothing"], "is_mended": True}, "slip", "one small change"),
        ({"credits": [0], "is_mended": True}, "slip", "one small change"),
        (dict(credits=["nothing"], **WORK), "nothing", "this mistake"),
        ({"credits": ["convention", "slip", "partial"]}, "partial", "this mistake"),
        ({"credits": ["nothing", 0.6, 0.4]}, 0.4, "this mistake"),
        ({"credits": ["slip"], "has_stock_results": True}, "nothing", "neither"),
        ({"credits": ["slip"], "can_be_compared": False}, "nothing", "neither"),
        (dict(credits=["slip"], has_stock_results=True, **WORK), "slip", "this mistake"),
        ({"fails_few_inputs": True, "is_mended": True}, "convention", "on most inputs"),
        ({"fails_few_inputs": True, "credits": ["slip"]}, "slip", "this mistake"),
        ({"fails_few_inputs": True, "changes": True}, "slip", "also changes"),
        ({"is_off_by_its_wording": True, "is_mended": True}, "convention", "wording"),
        ({"is_off_by_its_layout": True, "is_mended": True}, "convention", "its table"),
        (dict(shows_work_twice=True, **WORK), "slip", "much like a right one"),
        (dict(passes_half_the_assertions=True, **WORK), "slip", "assertions hold"),
        ({"passes_half_the_assertions": True}, "nothing", "neither"),
        (dict(shows_work_twice=True, changes=True, **WORK), "partial", "also changes"),
        ({"is_mended": True, "is_off_by_a_convention": True}, "convention", "a guard"),
        ({"is_off_by_a_convention": True}, "nothing", "neither"),
        ({"ordinary": True, "changes": True}, "slip", "also changes"),
        ({"is_mended": True, "changes": True}, "partial", "also changes"),
        ({"credits": [0.6], "changes": True}, 0.6, "this mistake"),
        ({"changes": True}, "nothing", "neither"),
    ],
)
def test_the_first_step_that_holds_decides(findings, level, words):
    found = verdict(**findings)
    assert found.level == level and words in found.reason


@pytest.mark.parametrize(
    ("findings", "is_estimate", "is_an_answer"),
    [
        ({"is_mended": True}, False, True),
        ({"stalls": True, "cases": []}, False, True),
        (WORK, True, True),
        (dict(shows_work_twice=True, **WORK), True, True),
        ({"fails_few_inputs": True}, True, True),
        ({"fails_few_inputs": True, "is_mended": True}, False, True),
        ({"operations": 2}, True, False),
        ({"operations": 1}, False, False),
        ({"operations": 0}, False, False),
        ({"pasted_question": "g"}, False, False),
    ],
)
def test_only_a_guess_is_an_estimate_and_only_an_answer_gets_a_line(
    findings, is_estimate, is_an_answer
):
    assert verdict(**findings)[2:] == (is_estimate, is_an_answer)
