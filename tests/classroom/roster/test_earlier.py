"""A later download into the same folder, which need not hold the whole class."""

import pytest

from classroom.helpers import blackboard, enter, read_rows, scores, work
from classroom.outputs.test_gradebooks import CANVAS, MOODLE, ODA, ZOE

LATE = {"varnektev_LATE_482_9007_hw2_em.py": work(2)}
ROSTER = "id,name\n7001,Oda Brimm\n7002,Tev Varnek\n"


@pytest.mark.parametrize("gradebooks", [[CANVAS], []], ids=["given again", "not given"])
def test_late_work_adds_to_the_class(school, gradebooks):
    school.grade(ZOE | {"ñuzoë_481_9002_written.md": "Mine."}, CANVAS)
    enter(school.out / "marks.csv", "481", proof="5")
    for _ in range(2):
        assert scores(school.grade(LATE, *gradebooks)) == {"481": "12.5", "482": "6", "483": ""}
    imported = read_rows(school.out / "canvas-import.csv")[2:]
    assert [row[-1] for row in imported] == ["12.50", "6.00"]
    assert school.page("written/481.md") == "Mine."
    assert (len(school.seen), school.run.grades[0].flags) == (2, [])
    assert "kept from an earlier download: 1" in school.notices


def test_the_first_download_does_not_undo_a_later_attempt(school):
    first = ZOE | {"varnektev_482_9002_hw2_em.py": work(0)}
    school.grade(first, CANVAS)
    school.grade(LATE, CANVAS)
    row = school.grade(first, CANVAS)["482"]
    assert row["score"] == "6"
    assert "later work" in row["notes"]


def test_a_kept_submission_keeps_its_lateness_and_its_count_of_attempts(school):
    school.block["due"] = "2031-02-10 20:00"
    files = blackboard("Oda", "oda", "2031-02-09-10-00-00", {"a.py": work(0)})
    files |= blackboard("Oda", "oda", "2031-02-11-10-00-00", {"a.py": work()})
    before = school.grade(files)["oda"]
    assert (before["score"], before["attempts"]) == ("9", "2")
    assert school.grade({"tev.py": work()})["oda"] == before


def test_a_worksheets_time_stays_with_the_attempt_that_it_was_for(school):
    school.block["due"] = "2031-02-10 20:00"
    school.grade(ODA, MOODLE)
    tev = {"Tev Varnek_32_assignsubmission_file/a.py": work()}
    only_tev = "\n".join(MOODLE.split("\n")[:3:2])
    assert scores(school.grade(tev, only_tev)) == {"32": "9", "31": "6.75"}
    assert school.grade({name: work(1) for name in tev})["32"]["late_days"] == ""


def test_code_that_is_sent_again_leaves_the_written_answers(school):
    school.grade({"7001.py": work(0), "7001_written.md": "Mine."}, ROSTER)
    assert school.grade({"Oda Brimm.py": work()}, ROSTER)["7001"]["score"] == "10"
    assert school.grade({"7001_written.md": "New."}, ROSTER)["7001"]["score"] == "10"
    assert school.page("written/7001.md") == "New."


def test_a_file_that_is_renamed_to_fit_leaves_no_row_behind(school):
    school.grade({"7001.py": work(), "final.py": work(1)}, ROSTER)
    enter(school.out / "marks.csv", "final", proof="2")
    grades = school.grade({"7001.py": work(), "7002.py": work(1)}, ROSTER)
    assert scores(grades) == {"7001": "10", "7002": "7"}


def test_an_equal_file_from_someone_else_is_no_renaming(school):
    school.grade({"7001.py": work()}, ROSTER)
    assert scores(school.grade({"7002.py": work()}, ROSTER)) == {"7001": "10", "7002": "10"}


def test_keeping_one_of_two_files_settles_which_counts(school):
    school.grade({"7001.py": work(), "7001 (1).py": work(1)}, ROSTER)
    assert scores(school.grade({"7001.py": work()}, ROSTER)) == {"7001": "10", "7002": ""}


def test_a_corrected_roster_takes_the_work_from_the_wrong_student(school):
    school.grade({"ob.py": work()}, "id,login\n1,ob\n2,tv\n")
    assert scores(school.grade({"ob.py": work(1)}, "id,login\n1,tv\n2,ob\n")) == {"1": "", "2": "5"}


def test_a_kept_group_stays_a_group(school):
    roster = "id,name,team\n1,Oda,Red\n2,Tev,Red\n3,Ula,\n"
    school.grade({"red.py": work()}, roster)
    enter(school.out / "marks.csv", "2", proof="4")
    assert scores(school.grade({"3.py": work(1)}, roster)) == {"1": "14", "2": "14", "3": "5"}
