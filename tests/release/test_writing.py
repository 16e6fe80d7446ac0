"""`tightbound release`, and what it will not overwrite."""

import shutil
import zipfile

import pytest

from release.helpers import REFERENCE, on_a_laptop, python
from tightbound.errors import TightboundError
from tightbound.release.writing import write_folder, write_release_zip

OLD = {"hw.py": b"stub", "handout.html": b"old", "data/gone.csv": b"1"}
NEW = {"hw.py": b"stub", "handout.html": b"new"}
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys("otter nbformat IPython sklearn pyseccomp resource".split()))
from tightbound.commands.app import main
main()
"""


def test_a_bare_assignment_is_released_as_a_zip(course_copy, tmp_path):
    """It has no handout, experiments, forms, mistakes or written questions."""
    (course_copy / "grading.yml").write_text(
        "version: 1\nseed: 5\nassignments: {hw2_em: {title: A <b>, questions: {bic: 1}}}"
    )
    shutil.rmtree(course_copy / "solutions/mistakes")
    shutil.rmtree(course_copy / "assignments/hw2_em")
    (course_copy / "assignments/hw2_em").mkdir()
    (course_copy / "assignments/hw2_em/test_public.py").write_text(
        "import numpy as np\nfrom tightbound.checks import expect\n"
        "ARGS = np.eye(2), np.ones(1), np.ones((1, 2)), np.eye(2)[None]\n"
        "def test_bic__small(student, reference):\n"
        "    expect(student.bic(*ARGS)).close_to(reference.bic(*ARGS))\n"
    )
    done = python(course_copy, "-c", WITHOUT_EXTRAS, "release", "hw2_em", "--out", "out/em.zip")
    assert done.returncode == 0, done.stderr
    zipfile.ZipFile(course_copy / "out/em.zip").extractall(tmp_path)
    folder = tmp_path / "hw2_em"
    assert not (folder / "experiments.py").exists() and not (folder / "written.md").exists()
    page = (folder / "handout.html").read_text("utf-8")
    assert "A &lt;b&gt;" in page and "The Bayesian information criterion" in page
    (folder / "hw2_em.py").write_text(REFERENCE)
    assert "Nothing is missing" in on_a_laptop(folder, "pack.py").stdout


def test_an_untouched_release_is_brought_up_to_date(tmp_path):
    write_folder(tmp_path, "hw", OLD)
    (tmp_path / "notes.txt").write_text("mine")
    assert "notes.txt" in write_folder(tmp_path, "hw", NEW)
    assert (tmp_path / "handout.html").read_bytes() == b"new"
    assert (tmp_path / "notes.txt").exists() and not (tmp_path / "data/gone.csv").exists()


@pytest.mark.parametrize("released_before", [True, False])
def test_work_in_a_folder_is_never_overwritten(tmp_path, released_before):
    if released_before:
        write_folder(tmp_path, "hw", OLD)
    (tmp_path / "hw.py").write_text("three hours of work")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(TightboundError, match="would overwrite: hw.py. Nothing was written"):
        write_folder(tmp_path, "hw", NEW)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_course_or_another_release_is_no_place_for_it(tmp_path):
    write_folder(tmp_path, "other", OLD)
    with pytest.raises(TightboundError, match="holds a release of other"):
        write_folder(tmp_path, "hw", NEW)
    (tmp_path / "grading.yml").touch()
    with pytest.raises(TightboundError, match="is a course"):
        write_folder(tmp_path, "other", NEW)


def test_only_an_untouched_zip_is_replaced(tmp_path):
    out = tmp_path / "hw.zip"
    write_release_zip(out, "hw", OLD)
    write_release_zip(out, "hw", NEW)
    with zipfile.ZipFile(out, "a") as archive:
        assert archive.read("hw/handout.html") == b"new"
        archive.writestr("hw/errata.txt", "added by hand")
    with pytest.raises(TightboundError, match="errata.txt"):
        write_release_zip(out, "hw", NEW)
    out.write_text("something else")
    with pytest.raises(TightboundError, match="is not a release"):
        write_release_zip(out, "hw", NEW)
    assert out.read_text() == "something else"
