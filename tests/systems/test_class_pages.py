"""The marking page and the pages of a graded class, in a real browser."""

import shutil
import signal
import subprocess

import pytest
from classroom.helpers import read_grades, read_rows, scores, work
from classroom.school import School
from playwright.sync_api import expect
from support import REFERENCE, TIGHTBOUND

from tightbound.grading import batch

ANSWER = "## proof\nBy <script>document.title = 'ran'</script> Jensen, $$a = " + "b + " * 30 + "c$$"
FILES = {
    f"{who}{ending}": content
    for who in ("oda", "tev", "ula")
    for ending, content in {
        ".py": work(1, cause="signs", text=who, code=f"{REFERENCE}\nwrong = 1  # here"),
        "_written.md": ANSWER,
    }.items()
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("school"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batch, "grade_all", school.grade_all)
        school.block["questions"] = {"fit_gmm": 6, "bic": 4}
        stub = "def fit_gmm(X):\n    raise NotImplementedError\n"
        (school.course / "student_template/hw2_em.py").write_text(stub)
        school.grade(FILES)
    return school.out


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


@pytest.fixture
def server(out):
    with subprocess.Popen([*TIGHTBOUND, "mark", out], stdout=subprocess.PIPE, text=True) as process:
        process.address = process.stdout.readline().split()[1]
        yield process
        process.kill()


def press_then_enter(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_a_class_is_marked_by_key_and_a_kill_loses_nothing(page, server, out):
    page.goto(server.address)
    with page.expect_navigation():
        page.get_by_role("link", name="proof").click()
    assert page.title() == "hw2_em: proof"
    expect(page.locator(".answer math").first).to_be_visible()
    press_then_enter(page, "a")
    press_then_enter(page, "1", "c", *"Say a1")
    press_then_enter(page, "2", "q")
    expect(page.get_by_text("3 of 3")).to_be_visible()
    server.kill()
    marks = sorted(tuple(row[3:5]) for row in read_rows(out / "marks.csv")[1:])
    assert marks == [("2", "Say a1"), ("3", "Say a1"), ("5", "")]


def test_an_override_reaches_the_grades_and_a_failed_save_is_shown(page, server, out):
    page.goto(f"{server.address}q/fit_gmm/next")
    expect(page.locator(".row.marked")).to_be_in_viewport()
    page.get_by_label("Reason").first.fill("Only a sign")
    with page.expect_navigation():
        page.get_by_role("button", name="Set the score").click()
    page.goto(f"{server.address}q/proof/next")
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    assert sorted(scores(read_grades(out)).values()) == ["10", "5", "5"]
    page.keyboard.press("a")
    expect(page.locator("#mark .status")).to_contain_text("Not saved")


def test_the_report_leads_to_the_line_in_one_click(page, graded):
    page.goto((graded / "report.html").as_uri())
    page.locator(".card").get_by_role("link", name="tev").click()
    expect(page.locator(".row.marked")).to_be_in_viewport()


def test_every_page_passes_axe_and_fits_a_phone(page, server, out, axe):
    files = ["report", "marking-guide", "feedback/oda", "code/oda", "similar/oda+tev"]
    addresses = [(out / f"{name}.html").as_uri() for name in files]
    addresses += [server.address + path for path in ("", "q/proof/next", "q/fit_gmm/next")]
    faults = {}
    for address in addresses:
        page.goto(address)
        page.evaluate("document.querySelectorAll('main details').forEach(each => each.open = true)")
        for width in (1280, 375):
            page.set_viewport_size({"width": width, "height": 720})
            if page.evaluate("document.documentElement.scrollWidth") > width:
                faults[address, width] = "too wide"
        if violations := axe(page):
            faults[address] = violations
    assert faults == {}
