"""The notebook in a real kernel: alone as on Colab, and in its folder with Otter."""

import base64
import io
import os
import re
import shutil
import zipfile

import nbformat
import pytest
from release.helpers import HOMEWORKS, REFERENCE, grade, python

from student.kernels import ON_COLAB, code_cells, kernel_in, notebook_of, solved
from tightbound.classroom.marking.written import Prompts, answers_to
from tightbound.core.submission.source import read_source
from tightbound.release import embedded


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def is_perfect(result):
    return result["score"] == result["max_score"] > 0 and result["notes"] == []


def test_it_carries_only_files_of_the_release_folded_away_and_ungraded(homework, files_of):
    files = files_of(homework)
    notebook = notebook_of(files, homework)
    nbformat.validate(notebook)
    opening, set_up = notebook.cells[:2]
    assert len(opening.source) < 3000 and len(set_up.source.splitlines()) < 20
    assert set_up.metadata.jupyter.source_hidden and set_up.metadata.cellView == "form"
    carried = members(io.BytesIO(base64.b64decode(re.search(r"[\w+/=]{999,}", set_up.source)[0])))
    assert "test_public.py" in carried and carried.items() < files.items()
    for name, text in {
        "a.ipynb": files[f"{homework}.ipynb"],
        "a.py": set_up.source.encode(),
    }.items():
        assert sum(len(part.text) for part in read_source(name, text).parts) < 20_000


def test_large_data_stays_in_the_folder():
    files = {"data/big.csv": bytes(embedded.MAX_DATA_BYTES + 1), "data/small.csv": b"1"}
    packed, left_out = embedded.embed("hw", files)
    assert left_out == ["data/big.csv"] and list(members(io.BytesIO(packed))) == ["data/small.csv"]


@pytest.mark.parametrize("homework", HOMEWORKS)
def test_alone_it_goes_from_stubs_to_full_marks(homework, sources_of, files_of, tmp_path):
    sources, notebook = sources_of(homework), notebook_of(files_of(homework), homework)
    (colab := tmp_path / "content").mkdir()
    with kernel_in(colab) as run:
        run(ON_COLAB)
        cells = [cell for cell in code_cells(notebook) if not cell.startswith("grader.")]
        blank = {cell: run(cell) for cell in cells}
        assert f"{len(sources.settings.questions)} still to write" in run("grader.check_all()")
        for cell in code_cells(solved(notebook, sources))[:-1]:
            if not cell.startswith(("experiments.", "grader.")):
                run(cell.replace("Your answer here.", f"About $x$: {cell.split()[1]}"))
        said = run(code_cells(notebook)[-1])
        assert f"{homework}_upload.zip" in run("downloads")
    assert not any("ERROR" in shown for shown in blank.values())
    for name in sources.experiments:
        assert "which is not written yet" in blank[f"experiments.{name}(globals())"]
    assert "Nothing is missing" in said
    upload = colab / f"{homework}_upload.zip"
    assert set(members(upload)) == {f"{homework}.ipynb", "written.md"}
    nbformat.validate(nbformat.reads(members(upload)[f"{homework}.ipynb"].decode(), 4))

    nbformat.write(notebook, tmp_path / "itself.ipynb")
    assert [
        r for r in grade(homework, upload, tmp_path / "itself.ipynb") if not is_perfect(r)
    ] == []
    (answers := tmp_path / "written.md").write_bytes(members(upload)["written.md"])
    prompts = Prompts(dict.fromkeys(sources.settings.written, ""))
    for name in sources.settings.written:
        assert [a.text for a in answers_to(name, [answers], prompts)] == [f"About $x$: {name}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("alone")


@pytest.fixture(scope="module")
def kernel(folder, files_of):
    with kernel_in(folder) as run:
        run('import sys; sys.modules["otter"] = None')
        run(code_cells(notebook_of(files_of("hw2_em"), "hw2_em"))[0])
        assert "Has the cell that defines it been run?" in run('grader.check("bic")')
        assert "no answer has been run" in run("grader.export()")
        yield run


@pytest.fixture
def run(kernel):
    """In a kernel that holds the right answers, and every earlier test's cells as its history."""
    kernel(REFERENCE)
    return kernel


def test_a_check_shows_the_cause_the_line_and_a_small_case(run):
    run("""
        def e_step(X, phi, mus, Sigmas):
            log_p = log_joint(X, phi, mus, Sigmas)
            return np.exp(log_p - np.logaddexp.reduce(log_p, axis=0, keepdims=True))
    """)
    said = run('grader.check("e_step")')
    assert re.search(r"Look at cell \[\d+\] line 4: return np.exp", said)
    assert "Cause:" in said and "# yours:" in said
    assert "It calls e_step" in run('grader.check("fit_gmm")')
    cell = 'def bic(*args):\n    raise ValueError("<img src=x>")\ngrader.check("bic")'
    page = run(cell, "text/html")
    assert "ValueError(&quot;&lt;img src=x&gt;&quot;)" in page and "<img" not in page


def test_an_experiment_shows_its_picture(run):
    run("import experiments")
    shown = run("experiments.strips(globals())", "image/png")
    assert "Seen: The mixture finds the two strips." in shown and shown.count("iVBOR") == 1


USES = "right = bic\ndef bic(*args):\n    {}\n    return right(*args)"
PACKAGES = {
    "import pandas, sklearn\n" + USES.format("pass"): "passes",
    USES.format("import pandas"): "passes",
    "import pandas as pd\n" + USES.format("if not args: pd.Series()"): "passes",
    "import pandas as pd\n" + USES.format("pd.Series([1])"): "grading does not have",
    "import pandas as pd\nONE = int(pd.Series([1])[0])\n" + USES.format("ONE + 1"): "not be run",
    "from scipy.cluster.vq import whiten\n" + USES.format("whiten([1.0, 2])"): "not allowed",
}


def test_a_check_and_the_grader_agree_on_packages(run, folder, tmp_path):
    for number, (cell, verdict) in enumerate(PACKAGES.items()):
        run(REFERENCE)
        assert run(cell) == ""
        assert verdict in run('grader.check("bic")'), cell
        (tmp_path / f"{number}.py").write_text(REFERENCE + cell)
    results = grade("hw2_em", *sorted(tmp_path.iterdir()))
    assert [r["score"] == r["max_score"] for r in results] == [
        verdict == "passes" for verdict in PACKAGES.values()
    ]


def test_a_crash_spares_the_kernel(run):
    run("import os\ndef elbo(log_p, Q): os._exit(3)")
    assert "elbo: wrong" in (said := run("grader.check_all()")) and "1 wrong" in said


MESSY = [
    "import time; TABLE = {}; calls = 0",
    "def fill():\n    global calls\n    calls += 1\n    TABLE['half'] = np.float64(0.5)",
    "fill()",
    "fill()",
    "class Scale:\n    pass\nscale = Scale()",
    "alias = scale\nalias.by = 1",
    "%%writefile tools.py\ndef same(x): return -x",
    "%%writefile tools.py\nimport numpy as np",
    "%%writefile -a tools.py\ndef same(x): return x * np.loadtxt('one.txt')",
    "%%writefile one.txt\n1",
    "import tools",
    "import os, sys; os.makedirs('lib/parts'); sys.path.append(os.path.abspath('lib'))",
    "for name in 'ab': open(f'lib/parts/{name}.py', 'w').write('ONE = 1')",
    "import parts.a",
    "import parts.b",
    "right_bic = bic",
    "def table(): return time.sleep(0.01) or np.ones(2)\nONES = table()",
    "class Ones:\n    def first(self): return ONES[0]\nfirst = lambda: Ones().first()",
    "same = first",
    "\n\n%%time\ndef bic(*args):\n"
    "    return tools.same(right_bic(*args)) * TABLE['half'] * calls * scale.by * parts.a.ONE"
    " * same()\n"
    "1 / 0\ndef bic(*args): return 'never defined'",
    "def elbo(log_p, Q:\n    return 'a syntax error'",
    "x = sc3_w1; sc3_w1 = 0\nsc3_w1 += x; x = 'used again'",
    "raise KeyboardInterrupt\ndef m_step(X, W): return 'interrupted'",
    "for trial in range(2):\n    time.sleep(0.01), 'a slow trial', log_gaussian",
    "kl_divergence = 0.25",
]


def test_the_upload_grades_as_the_kernel_would_and_holds_no_trials(run, folder):
    for cell in MESSY:
        run(cell)
    assert "Download hw2_em_upload.zip" in run("grader.export()", "text/html")
    upload = members(folder / "hw2_em_upload.zip")
    assert set(upload) == {"hw2_em.ipynb", "one.txt", "lib/parts/a.py", "lib/parts/b.py"}
    code = upload["hw2_em.ipynb"].decode()
    assert not re.search("never defined|syntax error|interrupted|slow trial|sleep|pandas", code)
    [result] = grade("hw2_em", folder / "hw2_em_upload.zip")
    assert is_perfect(result), result["notes"]


def test_with_otter_unsaved_work_is_packed_and_unrun_work_is_not_lost(em, sources_of, tmp_path):
    path = em / "hw2_em.ipynb"
    notebook = nbformat.read(path, 4)
    with kernel_in(em) as run:
        run(code_cells(notebook)[0])
        assert run("import otter; isinstance(grader, otter.Notebook)") == "True"

        # Someone who works in the .py file may still run the notebook's last cell.
        stub = (em / "hw2_em.py").read_text()
        (em / "hw2_em.py").write_text(REFERENCE)
        run("grader.export(export_path='from_file.zip')")
        assert members(shutil.move(em / "from_file.zip", tmp_path))["hw2_em.py"]
        (em / "hw2_em.py").write_text(stub)

        run(REFERENCE + "\nright, sc3_w1 = sc3_w1, 0.9")
        assert run("grader.check('bic').passed_all") == "True"
        for kind in ("text/plain", "text/html"):
            assert "pass" not in (said := run("grader.check('sc3')", kind)) and "hidden" in said
        run("plain = otter.Notebook('hw2_em.ipynb', tests_dir='tightbound/assignment/otter')")
        assert "bic results: All test cases passed" in run("plain.check('bic')")
        assert "The form of sc3, not its value," in run("plain.check('sc3')")

        run("sc3_w1 = right")
        (em / "written.pdf").write_bytes(b"%PDF-1.4")
        (em / "notes.txt").write_text("mine")
        run("grader.export(pdf=False, ignore_log=True, files=['notes.txt'])")
        [exported] = em.glob("*.zip")
        assert {"__zip_filename__", "written.pdf", "notes.txt"} < set(members(exported))
        exported = shutil.move(exported, tmp_path)

        edits = ["def bic(*args): return 1.0", "%%written collapse\nSaved, and never run."]
        notebook.cells += map(nbformat.v4.new_code_cell, edits)
        nbformat.write(notebook, path)
        assert "has work on bic that has not been run" in run("grader.export()")
        assert not list(em.glob("*.zip"))
        os.utime(path, (1e9, 1e9))  # Now the kernel's bic is the newer one.
        run("grader.export()")
        assert b"Saved, and never run." in members(*em.glob("*.zip"))["written.md"]
    assert is_perfect(*grade("hw2_em", exported))
    assert "collapse" not in python(em, "pack.py", "--dry-run").stdout
