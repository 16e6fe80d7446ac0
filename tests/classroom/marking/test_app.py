import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from classroom.helpers import enter, read_grades, read_rows, scores, work
from tightbound.classroom.marking.app import make_app
from tightbound.classroom.marking.graded_class import GradedClass
from tightbound.errors import TightboundError

WRITTEN = "# Answers\n## proof: A lower bound\n> THE QUESTION $y_1$\n\nBy <b>Jensen</b>, $a_1$.\n"
FILES = {
    "7001.py": work(1, cause="signs", code="def f(x):\n    return -x  # here"),
    "7001_written.md": WRITTEN,
    "7002.py": work(),
    "7002_written.pdf": "%PDF-1.7",
    "red.py": work(2),
}
ROSTER = "id,name,team\n7001,Oda Brimm,\n7002,Tev Varnek,\n7003,Ula Prest,Red\n7004,Wim Halm,Red\n"


class Marker:
    """One `tightbound mark`, and a browser on it."""

    def __init__(self, folder):
        self.graded = GradedClass(folder)
        self.browser = make_app(self.graded, "token").test_client()
        self.keys = {work.grade.student.id: key for key, work in self.graded.now().works.items()}

    def page(self, question, who):
        return self.browser.get(f"/token/q/{question}/{self.keys[who]}").text

    def post(self, question, who, action, **options):
        return self.browser.post(
            f"/token/q/{question}/{self.keys.get(who, who)}/{action}", **options
        )

    def mark(self, who, seen=None, **new):
        return self.post("proof", who, "mark", json={"seen": seen or {}, "new": new})

    def scores(self):
        self.graded.publish()
        return scores(read_grades(self.graded.folder))


@pytest.fixture
def marker(school):
    school.grade(FILES, ROSTER)
    return Marker(school.out)


def test_the_page_shows_question_model_answer_and_answer_typeset(marker):
    page = marker.page("proof", "7001")
    assert (page.count("THE QUESTION"), page.count("MODEL ANSWER"), page.count("<math")) == (
        1,
        1,
        3,
    )
    assert "By &lt;b&gt;Jensen&lt;/b&gt;" in page
    pdf = marker.browser.get(re.search('<iframe src="([^#]*)', marker.page("proof", "7002"))[1])
    assert (pdf.mimetype, pdf.data) == ("application/pdf", b"%PDF-1.7")
    assert "No answer to this question" in marker.page("proof", "7003")


def test_a_code_question_shows_the_line_and_the_cause(marker):
    page = marker.page("f", "7001")
    assert 'row marked"><span>2</span>' in page
    assert "Think about signs" in page


def test_a_mark_goes_into_the_sheet_and_on_to_the_grades_without_grading(school, marker):
    saved = marker.mark("7001", points="3,0", ticks=[1], comment="=Good start").json
    assert saved == {"points": "3", "ticks": [1], "comment": "=Good start"}
    assert read_rows(school.out / "marks.csv")[1][3:5] == ["3", "'=Good start"]
    marker.mark("7003", points="5")
    assert marker.scores() == {"7001": "8", "7002": "10", "7003": "11", "7004": "11"}
    assert "=Good start" in school.page("feedback/7001.html")
    assert "=Good start" in marker.page("proof", "7002")
    assert len(read_rows(school.out / "changes.csv")) == 4
    assert scores(school.grade(FILES, ROSTER))["7001"] == "8"
    assert len(school.seen) == 3


def test_saving_leaves_the_rest_of_a_spreadsheets_file_as_it_was(school, marker):
    text = 'Term 2\r\n\r\nid;proof;my notes;late days\r\n7002;"1";"é\r\nb";\r\n7001;;keep;\r\n'
    (school.out / "marks.csv").write_bytes(text.encode("utf-16"))
    marker.mark("7001", points="2.5")
    expected = text.replace("7001;;", "7001;2,5;")
    saved = (school.out / "marks.csv").read_bytes().decode("utf-16")
    assert re.subn(";saved by the page [-0-9:. ]+UTC", "", saved) == (expected, 1)


def test_an_old_copy_saved_by_a_spreadsheet_undoes_no_mark(school, marker):
    sheet = school.out / "marks.csv"
    opened = sheet.read_bytes()
    marker.mark("7001", points="3", comment="From the page")
    sheet.write_bytes(opened)
    enter(sheet, "7002", proof="2")
    found = scores(school.grade(FILES, ROSTER))
    assert (found["7001"], found["7002"]) == ("8", "12")
    assert "From the page" in school.page("feedback/7001.html")
    assert "marks-recovered.csv" in school.notices
    marker.mark("7001", {"points": "3", "comment": "From the page"}, points="4")
    assert marker.scores()["7001"] == "9"


def test_an_old_copy_that_brings_back_an_earlier_mark_stops_the_run(school, marker):
    seen = marker.mark("7001", points="3").json
    opened = (school.out / "marks.csv").read_bytes()
    marker.mark("7001", seen, points="4")
    (school.out / "marks.csv").write_bytes(opened)
    with pytest.raises(TightboundError, match="is 3, but .*marks-recovered.csv line 2 says 4"):
        school.grade(FILES, ROSTER)


@pytest.mark.parametrize("copy", ["marks.csv", "marks-kim.csv"])
def test_an_old_copy_does_not_bring_back_a_mark_that_was_cleared(school, marker, copy):
    seen = marker.mark("7001", points="3").json
    opened = (school.out / "marks.csv").read_bytes()
    marker.mark("7001", seen, points="")
    assert marker.scores()["7001"] == "5"
    (school.out / copy).write_bytes(opened)
    with pytest.raises(TightboundError, match="is 3, but .* says cleared|is cleared, .* says 3"):
        school.grade(FILES, ROSTER)


def test_a_cleared_mark_can_be_given_again(marker):
    seen = marker.mark("7001", points="3").json
    seen = marker.mark("7001", seen, points="").json
    seen = marker.mark("7001", seen, comment="Look again").json
    assert seen["points"] == ""
    marker.mark("7001", seen, points="2")
    assert marker.scores()["7001"] == "7"


def test_a_comment_alone_leaves_the_mark_to_another_sheet(school, marker):
    other = shutil.copy(school.out / "marks.csv", school.out / "marks-kim.csv")
    marker.mark("7001", comment="For Kim")
    enter(other, "7001", proof="2")
    assert marker.scores()["7001"] == "7"


def test_a_sheet_that_was_opened_after_the_last_change_is_taken_as_it_is(school, marker):
    marker.mark("7001", points="3")
    enter(school.out / "marks.csv", "7001", proof="")
    assert marker.scores()["7001"] == "5"
    assert not list(school.out.glob("*recovered*"))


def test_an_old_copy_of_the_overrides_stops_the_run_until_it_is_seen_to(school, marker):
    opened = (school.out / "overrides.csv").read_bytes()
    marker.post("f", "7001", "override", json={"score": "6", "reason": "Nearly"})
    (school.out / "overrides.csv").write_bytes(opened)
    with pytest.raises(TightboundError, match="old copy was saved over overrides.csv"):
        school.grade(FILES, ROSTER)
    (school.out / "overrides-recovered.csv").replace(school.out / "overrides.csv")
    school.grade(FILES, ROSTER)
    assert "Nearly" in school.page("feedback/7001.html")


def test_a_mark_is_changed_in_the_sheet_where_it_stands(school, marker):
    other = shutil.copy(school.out / "marks.csv", school.out / "marks-kim.csv")
    enter(school.out / "marks.csv", "7001", proof="1", proof_comment="Old")
    marker.mark("7001", {"points": "1", "comment": "Old"}, points="2")
    assert marker.scores()["7001"] == "7"
    assert "Old" not in school.page("feedback/7001.html")
    assert read_rows(other)[1][3] == ""


def test_two_markers_at_once_lose_nothing(school, marker):
    def mark_again_and_again(each, who):
        seen = {}
        for points in "12345":
            seen = each.mark(who, seen, points=points).json

    with ThreadPoolExecutor() as pool:
        list(pool.map(mark_again_and_again, [marker, Marker(school.out)], ["7001", "7002"]))
    assert marker.scores() == {"7001": "10", "7002": "15", "7003": "6", "7004": "6"}


def test_a_mark_that_someone_else_has_just_given_is_not_overwritten(school, marker):
    enter(school.out / "marks.csv", "7001", proof="4")
    assert "Someone else has just given this answer 4" in marker.mark("7001", points="1").text
    assert marker.scores()["7001"] == "9"


def test_two_browsers_are_led_to_different_answers(marker):
    opened = []
    for name in "ab":
        marker.browser.set_cookie("tightbound-browser", name)
        opened.append(marker.browser.get("/token/q/proof/next", follow_redirects=True).request.path)
    assert len(set(opened)) == 2


@pytest.mark.parametrize("new", [{"points": "6"}, {"points": "x"}, {"comment": "x" * 10_001}])
def test_a_bad_mark_is_refused_with_a_reason(school, marker, new):
    before = school.page("marks.csv")
    assert marker.mark("7001", **new).json["problem"]
    assert school.page("marks.csv") == before


def test_overrides_are_set_and_taken_back(school, marker):
    assert "Give a reason" in marker.post("f", "7003", "override", json={"score": "5"}).text
    marker.post("f", "7003", "override", json={"score": "5", "reason": "Nearly"})
    marker.post("proof", "everyone", "override", json={"score": "full", "reason": "A typo"})
    assert marker.scores() == {"7001": "10", "7002": "15", "7003": "14", "7004": "14"}
    marker.post("f", "7003", "override", json={"score": None})
    assert read_rows(school.out / "overrides.csv")[1:] == [
        ["everyone", "", "proof", "5", "A typo", "", ""]
    ]


def test_names_can_be_hidden(marker):
    def pages():
        return (
            marker.page("proof", "7001")
            + marker.page("f", "7001")
            + marker.browser.get("/token/").text
        )

    assert "Oda Brimm" in pages()
    marker.browser.set_cookie("tightbound-names", "hidden")
    assert not re.search(r"Oda|Brimm|\b7001\b", pages())


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("/", {}),
        ("/wrong/", {}),
        ("/token/", {"Host": "example.org"}),
        ("/token/", {"Origin": "http://example.org"}),
        ("/token/", {"Origin": "http://localhost:9"}),
    ],
)
def test_it_answers_only_its_own_page(marker, address, headers):
    assert marker.browser.get(address, headers=headers).status_code == 403


def test_a_fault_in_a_sheet_is_shown_with_its_place(school, marker):
    enter(school.out / "marks.csv", "7002", proof="9")
    assert "marks.csv line 3" in marker.page("proof", "7001")


def test_it_refuses_a_course_that_the_class_was_not_graded_with(school, marker):
    school.block["questions"]["f"] = 7
    school.save()
    with pytest.raises(TightboundError, match="run `tightbound class` again"):
        marker.graded.publish()
    with pytest.raises(TightboundError, match="holds no graded class"):
        GradedClass(school.course).publish()
