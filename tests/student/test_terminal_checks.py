"""`pytest` in a release, as a student meets it."""

import json
import subprocess
import sys

import pytest
from release.helpers import (
    ENVIRONMENT,
    REFERENCE,
    grade,
    on_a_laptop,
    python,
    words,
    write_notebook,
)
from support import zipped

from tightbound.core.submission.unpacking import Unreadable
from tightbound.student.release import Release

MIXED = (
    REFERENCE.replace("def kl_divergence(", "def kl_divergence(,")
    + """
def log_gaussian(X, mu, Sigma):
    print("debugging \\x1b[2J \\u03c3")
    return np.zeros(len(X))

def elbo(log_p, Q):
    raise NotImplementedError

def m_step(X, W):
    raise NotImplementedError

sc5_mean = "a"
sc5_phi = "b"
sc3_w1 = "about half"
data = open("missing.csv")
"""
)


def test_the_untouched_release_is_unwritten_and_not_wrong(em):
    done = on_a_laptop(em, "pytest")
    assert done.returncode == 1
    assert "public checks of hw2_em.py" in done.stdout
    assert "Questions: 14 still to write." in done.stdout
    assert "wrong" not in done.stdout and "Traceback" not in done.stdout


def test_each_question_gets_its_state(em):
    (em / "hw2_em.py").write_text(MIXED)
    (em / "test_mine.py").write_text("def test_my_own_idea():\n    assert 1 + 1 == 3\n")
    done = on_a_laptop(em, "pytest", PYTHONIOENCODING="cp1252")
    said = words(done.stdout)
    assert "log_gaussian wrong on 3 of 3 public checks" in said
    assert "It printed: debugging" in said and "\x1b" not in said
    assert "elbo not written yet" in said
    assert "kl_divergence has a syntax error" in said
    assert "m_step_map m_step, which m_step_map calls, is not written yet" in said
    assert "sc3_w1 could not be read" in said
    assert "sc5 can be read" in said  # Although "a" is wrong.
    assert 'data = open("missing.csv")' in said
    assert "Hidden checks remain" in said
    assert "assert (1 + 1) == 3" in said


def test_one_question_points_to_the_earlier_function_at_fault(em):
    wrong = REFERENCE.replace("return np.log(phi) + ", "return ")
    write_notebook(em / "hw2_em.ipynb", "%matplotlib inline", wrong)
    said = words(on_a_laptop(em, "pytest", "-k", "e_step").stdout)
    assert "public checks of hw2_em.ipynb" in said
    assert "It calls log_joint, which is wrong too" in said
    assert "Questions: 1 wrong." in said and "Cause:" not in said


def test_k_selects_the_question_and_file_the_file(em):
    (em / "attempt 2.py").write_text(REFERENCE)
    (em / "hw2_em.py").write_text(MIXED)
    done = on_a_laptop(em, "pytest", "-k", "m_step", "--file", "attempt 2.py")
    assert done.returncode == 0
    assert "Questions: 1 passing." in done.stdout and "m_step_map" not in done.stdout


def test_an_endless_loop_costs_only_its_question(em):
    facts = em / "tightbound/assignment/facts.json"
    facts.write_text(json.dumps(json.loads(facts.read_text()) | {"seconds": 2}))
    (em / "hw2_em.py").write_text(REFERENCE + "\ndef elbo(log_p, Q):\n    while True: pass\n")
    said = on_a_laptop(em, "pytest", "-k", "elbo or kl_").stdout
    assert "[timeout]" in said and "Questions: 1 passing, 1 wrong." in said


CRASHES = """
import ctypes, os
def elbo(log_p, Q): return ctypes.string_at(0)
def m_step_map(*args): os._exit(0)
os.write(1, b"from C")
os.abort()
"""


def test_code_that_crashes_python_costs_only_its_question(em):
    (em / "hw2_em.py").write_text(REFERENCE + CRASHES)
    said = words(on_a_laptop(em, "pytest").stdout)
    assert "[crashed]" in said and "[exits]" in said
    assert "Skipped: it crashed the interpreter" in said and "os.abort()" in said
    assert "Questions: 8 passing, 4 answered but not marked here, 2 wrong." in said
    said = on_a_laptop(em, "pack.py").stdout
    assert "Your code crashed the interpreter" in said and (em / "hw2_em_upload.zip").is_file()


def test_a_breakpoint_stops_in_the_students_function(em):
    (em / "hw2_em.py").write_text(REFERENCE + "def bic(*args):\n    n = 6\n    breakpoint()\n    n")
    command = [sys.executable, "-m", "pytest", "-s", "-k", "bic"]
    done = subprocess.run(
        command, cwd=em, env=ENVIRONMENT, input=b"p n * 7\nq\n", capture_output=True
    )
    assert b"(Pdb) 42" in done.stdout


def work_in(folder):
    return Release(folder).find_work().program


def test_the_fuller_file_is_chosen_and_the_other_is_mentioned(em):
    write_notebook(em / "hw2_em.ipynb", "sc3_w1 = 0.5")
    (em / "hw2_em.py").write_text("def elbo(a, b): return 1\ndef bic(): return 2\n")
    work = work_in(em)
    assert work.name == "hw2_em.py"
    assert "Work is also in hw2_em.ipynb" in work.notes[0].text


def test_the_checks_and_the_grader_choose_alike_among_equals(em):
    write_notebook(em / "hw2_em (1).ipynb", REFERENCE)
    (em / "hw2_em.py").write_text(REFERENCE + "def bic(*args): return 0.0")
    [result] = grade("hw2_em", em)
    assert work_in(em).name == result["file"] == "hw2_em (1).ipynb"


def test_an_earlier_upload_is_no_candidate(em):
    (em / "hw2_em_upload.zip").write_bytes(zipped({"hw2_em.py": REFERENCE}))
    (em / "hw2_em.py").write_text("sc3_w1 = 0.5")
    assert work_in(em).name == "hw2_em.py"


def test_a_package_that_grading_lacks_fails_here_too(em):
    uses = REFERENCE.replace("k, d = mus.shape", "k, d = pd.DataFrame(mus).shape")
    (em / "hw2_em.py").write_text("import pandas as pd\nimport sklearn\n" + uses)
    said = words(python(em, "-m", "pytest").stdout)
    assert "pd comes from pandas, which grading does not have" in said
    assert "Questions: 9 passing, 4 answered but not marked here, 1 wrong." in said


def test_a_printed_greek_letter_has_no_effect_in_an_ascii_locale(em):
    (em / "hw2_em.py").write_text(
        REFERENCE.replace("    k, d =", "    print('\\u03c6')\n    k, d =")
    )
    done = on_a_laptop(em, "pytest", "-s", "-k", "bic", PYTHONIOENCODING="ascii")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_renamed_file_in_any_encoding_is_found(em, encoding):
    (em / "mine (1).py").write_bytes("# \u4f5c\u4e1a\r\nsc3_w1 = 0.5\r\n".encode(encoding))
    assert work_in(em).name == "mine (1).py"


def test_a_corrupt_notebook_is_not_passed_over_for_the_blank_stub(em):
    (em / "hw2_em.ipynb").write_text('{"cells": [')
    with pytest.raises(Unreadable, match=r"hw2_em.ipynb \(a corrupt notebook"):
        work_in(em)
