"""A wheel and a git URL each install into an empty environment, and work outside the checkout."""

import json
import shutil
import subprocess
import sys

import pytest
from support import REFERENCE

from tightbound.course.files import BUNDLED

UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_main_job(source, tmp_path):
    requirement = f"git+{BUNDLED.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, BUNDLED, cwd=tmp_path)
        (requirement,) = tmp_path.glob("*.whl")
    run(*UV, "venv", "--python", sys.executable, cwd=tmp_path)
    pins = ["-c", BUNDLED / "constraints.txt", "--python", ".venv"]
    run(*UV, "pip", "install", *pins, requirement, cwd=tmp_path)
    (packages,) = tmp_path.glob(".venv/lib/*/site-packages")
    assert not [*packages.glob("otter*"), *packages.glob("jupyter*"), *packages.glob("sklearn")]

    shutil.copy(BUNDLED / "examples" / "hw2_em.py", tmp_path)
    solution = packages / "tightbound" / "bundled" / "solutions" / "hw2_em.py"
    assert solution.is_file()
    peek = REFERENCE.replace(
        "    k, d = mus", f"    open({str(solution)!r}).read()\n    k, d = mus"
    )
    (tmp_path / "peek.py").write_text(peek)

    def tightbound(*arguments):
        return run(tmp_path / ".venv" / "bin" / "tightbound", *arguments, cwd=tmp_path)

    graded = tightbound("grade", "hw2_em", "hw2_em.py", "peek.py", "--json").splitlines()
    example, peeker = map(json.loads, graded)
    assert example["score"] == 63.5
    assert peeker["questions"]["bic"]["diagnoses"] == ["sandbox-refused"]
    tightbound("gradescope", "hw2_em", "--out", "autograder.zip")
    tightbound("release", "hw2_em", "--out", "release")
    tightbound("init", "course")
    tightbound("new", "hw7", "--course", "course")
    for made in ("autograder.zip", "release/handout.html", "course/solutions/hw7.py"):
        assert (tmp_path / made).stat().st_size
