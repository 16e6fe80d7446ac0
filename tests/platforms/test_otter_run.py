"""Runs the real Otter."""

import json
import os
import pickle
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from support import json_lines, notebook, tightbound, write_files, zipped

from platforms.tiny import HIDDEN, RIGHT, scores, seen_at_once, tiny
from tightbound.errors import KitFault
from tightbound.platforms.otter import build

HALF_RIGHT = "def double(x):\n    print('saw', x)\n    return 2 * abs(x)\n\nsc1 = 4242\n"
# As a notebook or a prompt would call Otter: with the working directory on sys.path.
FROM_A_PROMPT = """
import json, sys
import tightbound.platforms.otter_plugin
from otter.api import grade_submission
results = grade_submission(sys.argv[1], sys.argv[2], quiet=True)
print(json.dumps([results.total, results.possible, results.output]))
"""


def run_here(submission, archive):
    """What `otter run` calls, without the seconds that a new process takes to import Otter."""
    from otter.run import main

    with mock.patch.dict(os.environ), warnings.catch_warnings():  # Otter changes PATH.
        warnings.simplefilter("ignore")
        main(str(submission), autograder=str(archive), output_dir=str(submission.parent))


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    tiny(folder)
    run = tightbound("otter", "tiny", "--out", "tiny.zip", cwd=folder)
    assert run.returncode == 0, run.stderr
    return folder / "tiny.zip"


def test_a_script_gets_the_engines_score_which_needs_no_otter(archive, tmp_path):
    script = write_files(tmp_path, {"otter.py": HALF_RIGHT}) / "otter.py"
    otter = Path(sys.executable).with_name("otter")
    subprocess.run([otter, "run", "-a", archive, "-o", tmp_path, script], check=True)
    results = json.loads((tmp_path / "results.json").read_text())
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    grading = tightbound("grade", "tiny", script, "--json", cwd=archive.parent, env=environment)
    (local,) = json_lines(grading)

    assert scores(results) == {name: q["score"] for name, q in local["questions"].items()}
    assert scores(results) == {"double": 3.5, "sc1": 3}
    assert "negative" in json.dumps(results) and "negative" not in seen_at_once(results)
    assert "saw" not in json.dumps(results)
    assert " numpy\n" in grading.stderr and " otter\n" not in grading.stderr


class Touch:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


def test_nothing_in_an_export_runs_outside_the_sandbox(archive, tmp_path):
    mark = tmp_path / "mark"
    code = f"import os\nos.mkdir({str(mark)!r})\n"
    log = pickle.dumps(Touch(mark))
    exec(code)
    mark.rmdir()
    pickle.loads(log)
    mark.rmdir()  # Either would have left the mark, had it run.
    files = {
        "tiny.ipynb": notebook("%matplotlib inline", code, "raise ValueError('<b>')", RIGHT),
        ".OTTER_LOG": log,
        "__zip_filename__": "tiny.zip",
    }
    shadows = "__init__ otter ipykernel_launcher sitecustomize tightbound/__init__ tests/q pytest"
    shadows += " nbformat nbconvert nbclient fastjsonschema jsonschema dill yaml numpy conftest"
    files |= {f"{name}.py": code for name in shadows.split()}
    export = write_files(tmp_path, {"export.zip": zipped(files)}) / "export.zip"
    printed = subprocess.check_output([sys.executable, "-c", FROM_A_PROMPT, export, archive])
    total, possible, output = json.loads(printed)

    assert not mark.exists()
    assert (total, possible) == (10, 10)
    assert "PermissionError" in output or "FileNotFoundError" in output
    assert "&lt;b&gt;" in output


def test_hidden_results_can_be_shown_at_once_for_a_notebook(tmp_path):
    build(tiny(tmp_path / "course", hidden_results="visible"), tmp_path / "tiny.zip")
    write_files(tmp_path, {"work.ipynb": notebook(HALF_RIGHT)})
    run_here(tmp_path / "work.ipynb", tmp_path / "tiny.zip")
    results = json.loads((tmp_path / "results.json").read_text())
    assert scores(results) == {"double": 3.5, "sc1": 3}
    assert {test["visibility"] for test in results["tests"]} == {"visible"}


def test_a_fault_of_the_kit_is_an_error_and_not_a_zero(archive, tmp_path):
    files = zipfile.ZipFile(archive)
    files = {name: files.read(name) for name in files.namelist()}
    files["course/autograder/hidden/tiny/test_tiny.py"] = HIDDEN.replace("7000", "1 / 0")
    write_files(tmp_path, {"broken.zip": zipped(files), "tiny.py": RIGHT})
    with pytest.raises(KitFault, match="ZeroDivisionError"):
        run_here(tmp_path / "tiny.py", tmp_path / "broken.zip")
    assert not (tmp_path / "results.json").exists()
