import re
import shutil
import zipfile

import pytest
import yaml
from packaging.requirements import Requirement
from support import tightbound, write_files

from platforms.tiny import HIDDEN, PUBLIC, RIGHT, Container, scores, tiny
from tightbound.course.files import BUNDLED, ENGINE, Course
from tightbound.course.settings import read_settings
from tightbound.errors import TightboundError
from tightbound.grading.batch import grade_all
from tightbound.grading.solutions import Solutions
from tightbound.platforms import bundle, gradescope
from tightbound.verification.samples import with_mistake

COURSE = Course.find(BUNDLED)


@pytest.mark.parametrize("name", COURSE.settings.assignments)
def test_the_zip_holds_one_assignment_and_grades_it_the_same(name, tmp_path):
    assignment = COURSE.assignment(name)
    gradescope.build(assignment, tmp_path / "out.zip")
    solutions = Solutions(assignment)
    code = with_mistake(solutions, next(iter(solutions.mistakes)))
    zipfile.ZipFile(tmp_path / "out.zip").extractall(tmp_path / "autograder/source")
    container = Container(tmp_path / "autograder")
    results = container.run({f"{name}.py": code})
    (local,) = grade_all(assignment, [container.root / "submission"])

    assert 0 < results["score"] == local.score < local.max_score
    assert scores(results) == {key: question.score for key, question in local.questions.items()}
    packed = zipfile.ZipFile(tmp_path / "out.zip").namelist()
    assert {file for file in packed if re.search(r"hw\d_", file)} == {
        path.relative_to(BUNDLED).as_posix() for path in assignment.grader_files()
    }
    cut_down = read_settings(container.root / "source/grading.yml")
    assert cut_down == COURSE.settings.model_copy(
        update={"assignments": {name: assignment.settings}}
    )


def test_the_command_writes_the_zip_and_warns_of_the_public_seed(tmp_path):
    tiny(tmp_path, seed=229)
    run = tightbound("gradescope", "tiny", "--out", "new/tiny.zip", "--minutes", 20, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert "public seed" in run.stderr and "10 points" in run.stdout
    assert b"deadline=1155\n" in zipfile.ZipFile(tmp_path / "new/tiny.zip").read("run_autograder")


def test_limits_that_the_default_container_cannot_meet_are_warned_of(tmp_path):
    assert gradescope.build(tiny(tmp_path), tmp_path / "out.zip") == []
    assignment = tiny(tmp_path, limits={"cpu_seconds": 300, "memory_mb": 700})
    time, memory = gradescope.build(assignment, tmp_path / "out.zip")
    assert "750 s" in time and "950 MB" in memory


def test_a_wheels_course_stays_out_and_windows_line_ends_are_undone(tmp_path, monkeypatch):
    engine = write_files(tmp_path / "engine", {"cli.py": "", "bundled/solutions/hw1.py": "KEY"})
    scripts = shutil.copytree(ENGINE / "platforms/gradescope_files", tmp_path / "scripts")
    for path in scripts.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr(gradescope, "ENGINE", engine)
    monkeypatch.setattr(gradescope, "_SCRIPTS", scripts)
    gradescope.build(tiny(tmp_path / "course"), tmp_path / "out.zip")
    archive = zipfile.ZipFile(tmp_path / "out.zip")
    assert [name for name in archive.namelist() if "tightbound" in name] == [
        "autograder/tightbound/cli.py"
    ]
    for name in ("setup.sh", "run_autograder"):
        assert archive.read(name).startswith(b"#!/usr/bin/env bash\n")
        assert archive.getinfo(name).external_attr >> 16 == 0o100755


def test_every_dependency_has_one_version_and_no_address(tiny_zip):
    lines = zipfile.ZipFile(tiny_zip).read("requirements.txt").decode().splitlines()
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    assert all(re.fullmatch(r"==[\d.]+", str(pin.specifier)) and not pin.url for pin in pins)
    assert {"numpy", "scipy", "matplotlib", "tqdm"} <= {pin.name for pin in pins}


def test_dates_and_ids_survive_the_cut(tmp_path):
    block = yaml.safe_load(
        "{due: 2031-02-10, extensions: {'0071': 2031-02-12 09:30, a@b.c: 2031-02-13 10:00 -08:00}}"
    )
    assignment = tiny(tmp_path / "course", block=block, policy={"time_zone": "Asia/Tokyo"})
    copy = write_files(tmp_path / "copy", bundle.course_files(assignment))
    assert Course.find(copy).settings == assignment.course.settings


LEFT_BEHIND = "from pathlib import Path\nopen(Path(__file__).parents[3] / ('data' + '.csv'))\n"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"files": {"assignments/tiny/test_public.py": PUBLIC.replace("6.0", "7.0")}}, "three"),
        ({"files": {"student_template/tiny.py": RIGHT}}, "template earns 10 points"),
        ({"block": {"questions": {"double": 7, "sc2": 3}}}, "lists sc2"),
        ({"block": {"due": "2031-02-10"}}, "no time zone"),
        (
            {
                "files": {
                    "data.csv": "",
                    "autograder/hidden/tiny/test_tiny.py": LEFT_BEHIND + HIDDEN,
                }
            },
            "data.csv",
        ),
    ],
)
def test_broken_graders_are_refused_and_the_old_zip_is_kept(tmp_path, changes, message):
    (tmp_path / "out.zip").write_text("old")
    with pytest.raises(TightboundError, match=message):
        gradescope.build(tiny(tmp_path, **changes), tmp_path / "out.zip")
    assert (tmp_path / "out.zip").read_text() == "old"


def test_a_bad_destination_is_refused(tmp_path):
    with pytest.raises(TightboundError, match=r"ends in \.zip"):
        gradescope.build(tiny(tmp_path), tmp_path / "grading.yml")
    with pytest.raises(TightboundError, match="cannot be written"):
        bundle.write_zip(tmp_path / "grading.yml" / "out.zip", {})
