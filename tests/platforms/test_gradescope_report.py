import json

from tightbound.core.findings import Cause, Note
from tightbound.reports.gradescope import Terms, for_staff, no_grade, results
from tightbound.result import CheckResult, QuestionResult, Result

NOISE = "<b>\x1b[2J\ud800" + "\U0001f600" * 50_000


def test_a_flood_of_student_text_stays_small_and_plain_and_keeps_the_cause():
    checks = [
        CheckResult("t", "value", False, "raised", f"{n}{NOISE}", NOISE, NOISE) for n in range(9)
    ]
    question = QuestionResult(0, 1, checks, [Cause("the-cause", "A hint.")], staff_printed=NOISE)
    questions = {f"q{number}": question for number in range(15)}
    notes = [Note(NOISE, NOISE)] * 20
    result = Result("hw", "", "graded", questions, NOISE, notes=notes, public=questions)
    report = results(result, Terms("visible"))

    assert len(json.dumps(report)) < 150_000 and len(for_staff(result)) < 70_000
    assert all("[the-cause]" in test["output"] for test in report["tests"])
    assert "<b>\\x1b[2J\\ud800" in report["output"] and report["output"].encode()
    assert {value for key, value in report.items() if key.endswith("format")} == {"text"}


def test_the_total_has_no_rounding_noise():
    questions = {name: QuestionResult(score, 1) for name, score in {"a": 0.1, "b": 0.2}.items()}
    assert results(Result("hw", "", "graded", questions), Terms("hidden"))["score"] == 0.3


def test_a_fault_halfway_gives_no_marks():
    result = Result("hw", "", "fault", {"a": QuestionResult(1, 1)}, reason="why")
    assert results(result, Terms("visible")) == no_grade("why")
