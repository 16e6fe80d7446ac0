"""`tightbound grade`, as a person and a script use it."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import (
    REFERENCE,
    STUB,
    TIGHTBOUND,
    copy_course,
    edit,
    json_lines,
    tightbound,
    write_files,
)

from tightbound.course.files import BUNDLED

EXAMPLE = BUNDLED / "examples" / "hw2_em.py"
RIGHT = BUNDLED / "solutions" / "hw2_em.py"  # Quick to grade, as no faulty line is sought.
EXAMPLE_SCORE = 70.5
DEEDS = [
    "while True: pass",
    "time.sleep(99)",
    "os._exit(0)",
    "os.fork()",
    "os.mkdir('a', 0); 1 / 0",
]


@pytest.fixture
def course(tmp_path):
    return copy_course(tmp_path / "course")


@pytest.fixture
def unruly(tmp_path):
    code = "import os, time\ndef bic(*args):\n    {}\n"
    files = {f"{i}.py": REFERENCE + code.format(deed) for i, deed in enumerate(DEEDS)}
    return sorted(write_files(tmp_path / "unruly", files).iterdir())


def test_json_has_a_line_for_each_submission_in_order(tmp_path):
    write_files(tmp_path, {"right.py": REFERENCE, "stub.py": STUB, "empty.py": ""})
    given = [str(EXAMPLE), "./right.py", "empty.py", "stub.py"]
    locale = os.environ | {"LC_ALL": "C", "PYTEST_ADDOPTS": "-x -k nothing"}
    lines = json_lines(tightbound("grade", "hw2_em", *given, "--json", cwd=tmp_path, env=locale))
    assert [line["submission"] for line in lines] == given
    assert [(line["score"], line["max_score"]) for line in lines] == [
        (EXAMPLE_SCORE, 80),
        (80, 80),
        (0, 80),
        (0, 80),
    ]
    assert lines[0]["questions"]["e_step"]["diagnoses"] == ["prior-left-out"]
    assert "empty" in lines[2]["reason"]


def test_a_person_sees_the_score_and_each_cause():
    shown = tightbound("grade", "hw2_em", EXAMPLE).stdout
    for text in (
        f"{EXAMPLE_SCORE} / 80",
        "[underflow]",
        "[prior-left-out]",
        "line 47",
        "# right: ",
        "Mark: 50%",
        "(fails 9 of 13 checks)",
        "old_faithful.csv",
    ):
        assert text in shown
    assert "the key is" not in shown
    assert "the key is" in tightbound("grade", "hw2_em", EXAMPLE, "--details").stdout


def test_nothing_in_a_students_folder_is_trusted(course):
    planted = "open('ran', 'w')"
    write_files(course, {"yaml.py": planted, "numpy.py": planted, "hw2_em.py": REFERENCE})
    (course / "solutions" / "hw2_em.py").write_text(planted)
    assert "--course" in tightbound("grade", "hw2_em", ".", cwd=course).stderr
    assert not (course / "ran").exists()


def test_escapes_stay_text(tmp_path):
    path = tmp_path / "\x1b[2J é.py"
    path.write_text(REFERENCE + "raise ValueError('\\x1b]0;title\\x07 \\udc80')")
    run = tightbound("grade", "hw2_em", path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "\\x1b[2J" in run.stdout and "\\x1b]0;title" in run.stdout
    assert "\x1b" not in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["hw9", EXAMPLE], "It has: hw1_kmeans"), (["hw2_em", "nowhere.py"], "no nowhere.py")],
)
def test_a_wrong_call_is_explained(arguments, message):
    run = tightbound("grade", *arguments)
    assert run.returncode == 2
    assert message in run.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("grading.yml", "      bic: 4", "      bic: 4\n      aic: 1", "lists aic"),
        (
            "autograder/hidden/hw2_em/test_fit.py",
            "test_fit_gmm__runs",
            "test_fit_gm__runs",
            "checks fit_gm,",
        ),
        ("autograder/hidden/hw2_em/conftest.py", "X[3] +=", "X[99] +=", "IndexError"),
        (
            "autograder/hidden/hw2_em/test_fit.py",
            "test_fit_gmm__runs",
            "test_runs",
            "test_fit.py line",
        ),
        ("autograder/hidden/hw2_em/test_fit.py", "X = start[0]", "X = strat[0]", "strat"),
        ("autograder/hidden/hw2_em/test_fit.py", "> -1e-4", "> 99", "The reference fails"),
        ("solutions/hw2_em.py", "import numpy", "import nampy", "nampy"),
    ],
)
def test_a_broken_course_grades_nobody(course, file, old, new, message):
    edit(course / file, old, new)
    run = tightbound("grade", "hw2_em", RIGHT, "--json", cwd=course / "solutions")
    assert run.returncode and not run.stdout
    assert message in run.stderr


def test_a_check_that_breaks_on_one_submission_gives_no_grade(course):
    check = "\ndef test_bic__odd(student, one_mixture):\n    student.bic(*one_mixture) or typo\n"
    with open(course / "autograder/hidden/hw2_em/test_densities.py", "a") as file:
        file.write(check)
    write_files(course, {"zero.py": REFERENCE + "def bic(*args): return 0"})
    run = tightbound("grade", "hw2_em", "zero.py", RIGHT, "--json", cwd=course)
    assert run.returncode == 3 and "typo" in run.stderr
    assert ['"score": null' in line for line in run.stdout.splitlines()] == [True, False]


def test_scores_do_not_depend_on_the_number_of_workers(course, unruly):
    arguments = "grade", "hw2_em", EXAMPLE, *unruly[2:], "--json", "--course", course
    assert json_lines(tightbound(*arguments, "--jobs", 1)) == json_lines(
        tightbound(*arguments, "--jobs", 3)
    )


def family(pid):
    found = []
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            found += map(int, (task / "children").read_text().split())
    return [member for child in found for member in (child, *family(child))]


def is_alive(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_nothing_is_left_behind(course, unruly, tmp_path, ending):
    temporary = write_files(tmp_path / "temporary", {})
    # The first result comes at once, so that the others are sure to be running still.
    command = [*TIGHTBOUND, "grade", "hw2_em", RIGHT, *unruly, "--json", "--jobs", "2"]
    environment = os.environ | {"TMPDIR": str(temporary)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command, cwd=course, env=environment, start_new_session=True, **pipes
    ) as run:
        run.stdout.readline()
        members = family(run.pid)
        assert len(members) >= 4 and list(temporary.iterdir())
        if ending == signal.SIGINT:
            os.killpg(run.pid, ending)
        elif ending:
            run.kill()
        assert b"Traceback" not in run.communicate()[1]
    for _ in range(300 * (ending == signal.SIGKILL)):  # The orphans clean up after the kill.
        time.sleep(0.1 * any(map(is_alive, members)))
    assert not list(filter(is_alive, members))
    assert not list(temporary.iterdir())


def test_hidden_graders_run_under_plain_pytest():
    command = [sys.executable, "-m", "pytest", "-q", "autograder/hidden/hw2_em", "-k", "e_step"]
    right = subprocess.run(command, cwd=BUNDLED, capture_output=True, text=True)
    wrong = subprocess.run(
        [*command, "--submission", EXAMPLE], cwd=BUNDLED, capture_output=True, text=True
    )
    assert (right.returncode, wrong.returncode) == (0, 1)
    assert "[prior-left-out]" in wrong.stdout


def test_another_system_is_told_how_to_grade_safely():
    as_mac = "import sys, tightbound.grading.grader, tightbound.commands.app as cli\n"
    as_mac += "sys.platform = 'darwin'; cli.main()"
    command = [sys.executable, "-c", as_mac, "grade", "hw2_em", EXAMPLE]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 3 and "tightbound gradescope" in refused.stderr
    trusted = subprocess.run([*command, "--trust"], capture_output=True, text=True)
    assert f"{EXAMPLE_SCORE} / 80" in trusted.stdout


@pytest.mark.parametrize(("setting", "score"), [("off", 63.5), ("{slip: 0.25}", 67)])
def test_the_course_sets_the_credit(course, setting, score):
    edit(course / "grading.yml", "seed: 229", f"seed: 229\ncredit: {setting}")
    [result] = json_lines(tightbound("grade", "hw2_em", EXAMPLE, "--json", cwd=course))
    assert result["score"] == score
    assert result["questions"]["m_step_map"]["lines"][0]["line"] == 47
