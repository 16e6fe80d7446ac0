"""The notebook in a real kernel: alone as on Colab, and in its folder with Otter."""

import base64
import io
import re

import nbformat
import pytest
from release.helpers import HOMEWORKS, REFERENCE, grade, python

from student import small_course
from student.kernels import (
    NO_OTTER,
    Colab,
    Editor,
    code_cells,
    kernel_in,
    members,
    notebook_of,
    solved,
)
from tightbound.classroom.marking.written import Prompts, answers_to
from tightbound.core.submission.source import read_source
from tightbound.release import embedded


def is_perfect(result):
    return result["score"] == result["max_score"] > 0 and result["notes"] == []


def test_it_carries_only_files_of_the_release_folded_away_and_ungraded(homework, files_of):
    files = files_of(homework)
    notebook = notebook_of(files, homework)
    nbformat.validate(notebook)
    opening, set_up = notebook.cells[:2]
    assert len(opening.source) < 3000 and len(set_up.source.splitlines()) < 30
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
    (folder := tmp_path / "content").mkdir()
    with Colab(folder, notebook) as colab:
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        blank = {c.source: colab.run(c) for c in cells if not c.source.startswith("grader.")}
        assert f"{len(sources.settings.questions)} still to write" in colab.run(
            "grader.check_all()"
        )
        solved(notebook, sources)
        said = colab.export()
        assert f"{homework}_upload.zip" in colab.run("downloads")
    assert not any("ERROR" in shown for shown in blank.values())
    for name in sources.experiments:
        assert "which is not written yet" in blank[f"experiments.{name}(globals())"]
    assert "Nothing is missing" in said
    upload = folder / f"{homework}_upload.zip"
    assert set(members(upload)) == {f"{homework}.ipynb", "written.md"}
    nbformat.validate(nbformat.reads(members(upload)[f"{homework}.ipynb"].decode(), 4))

    assert is_perfect(*grade(homework, upload))
    (answers := tmp_path / "written.md").write_bytes(members(upload)["written.md"])
    prompts = Prompts(dict.fromkeys(sources.settings.written, ""))
    for name in sources.settings.written:
        assert [a.text for a in answers_to(name, [answers], prompts)] == [f"About $x$: {name}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("alone")


@pytest.fixture(scope="module")
def kernel(folder, files_of):
    with kernel_in(folder, NO_OTTER) as run:
        run(code_cells(notebook_of(files_of("hw2_em"), "hw2_em"))[0])
        assert "No work on hw2_em" in run("grader.export()")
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
    "import time; TABLE = {}",
    "def fill():\n    TABLE['half'] = np.float64(0.5)",
    "fill()",
    "class Scale:\n    pass\nscale = Scale()",
    "alias = scale\nalias.by = 2",
    "\n\n%%time\ndef double(x):\n    return x * TABLE['half'] * scale.by * 2\n"
    "1 / 0\ndef double(x): return 'never defined'",
    "%%capture\nprint(double(1))",
    "x = sc1_value; sc1_value = 0\nsc1_value += x; x = 'used again'",
]


@pytest.fixture(scope="module")
def small_kernel(tmp_path_factory):
    with Editor(tmp_path_factory.mktemp("lab") / "hw.ipynb", None) as editor:
        editor.notebook = small_course.solved_notebook()
        editor.run(editor.cell("def _set_up"))
        yield editor


@pytest.fixture
def lab(small_kernel):
    """The small assignment, with the set-up cell as the only one that has run."""
    small_kernel.notebook, small_kernel.is_a_program = small_course.solved_notebook(), False
    small_kernel.run("del grader._history.runs[3:-1]")
    return small_kernel


def check(lab, question="double"):
    return lab.run(f"grader.check({question!r})")


def test_a_check_follows_what_the_cells_did(lab):
    lab.run_all()
    for cell in MESSY:
        lab.run(cell)
    assert "1 passing, 1 answered" in lab.run("grader.check_all()")


def test_a_cell_that_is_run_again_still_serves_the_cells_below_it(lab):
    lab.run_all()
    lab.run("BY = {}\nBY['two'] = np.float64(2)\ndef double(x): return BY['two'] * x")
    (imports := lab.cell("import numpy")).source += "\nimport math"
    lab.run(imports)
    assert "passes" in check(lab)


def test_a_cell_that_has_not_been_run_is_not_called_wrong(lab):
    for question in ("double", "sc1"):
        assert check(lab, question).startswith(f"{question}: not run")
    lab.run(lab.cell("def double"))
    assert "1 passing. Not run: 1." in lab.run("grader.check_all()")
    assert lab.run("grader.check_all().passed_all") == "False"


def test_a_self_check_with_one_part_blank_names_that_part(lab):
    lab.run('sc1_which = "c"\nsc1_value = ...')
    assert "sc1_value" in (said := check(lab, "sc1")) and "sc1_which" not in said


@pytest.mark.parametrize("has_cell_ids", [True, False])
def test_after_a_syntax_error_a_check_says_which_version_it_used(lab, has_cell_ids):
    lab.is_a_program = not has_cell_ids
    lab.run(cell := lab.cell("def double"))
    earlier, cell.source = cell.execution_count, "def double(x):\n    return (2 * x"
    assert "SyntaxError" in lab.run(cell)
    said = check(lab)
    assert f"Cell [{cell.execution_count}] failed with SyntaxError" in said
    if has_cell_ids:
        assert "double has a syntax error" in said and "passes" not in said
    else:
        assert f"used double as cell [{earlier}] defines it" in said


def test_a_slow_trial_is_not_run_again_by_a_check(lab):
    lab.run("import time\ndef double(x): return 3 * x\nprint(time.sleep(1.1), 1 / 0)")
    said = check(lab)
    assert "left out the slow trials" in said and "it raised ZeroDivisionError" not in said


def test_a_check_says_nothing_of_a_failed_cell_that_the_answer_does_not_use(lab):
    for cell in ["print(a_trial)", "BY = {}", "BY.update(a_typo)", "def double(x): return BY[x]"]:
        lab.run(cell)
    assert "a_typo" in (said := check(lab)) and "a_trial" not in said


def test_a_check_leaves_the_students_files_alone(lab):
    (log := lab.path.with_name("log.txt")).write_text("")
    lab.run(f"with open({str(log)!r}, 'a') as file: file.write('once')")
    lab.run(lab.cell("def double"))
    assert "passes" in check(lab) and log.read_text() == "once"


ENDLESS = "def double(x):\n    x = 0\n    while True: x += 1"


def test_a_check_that_runs_out_of_time_shows_the_students_line(lab):
    lab.run(ENDLESS)
    said = check(lab)
    assert "did not finish within" in said and "line 3: while True: x += 1" in said


def test_so_does_one_that_is_interrupted(lab):
    check(lab)  # So there is a child to end, whichever tests have used this kernel.
    lab.run(ENDLESS.replace("x += 1", "__import__('time').sleep(0.01)"))
    # The kernel interrupts itself once the child has been seen in the student's code.
    lab.run("""
        import signal, threading, time
        def interrupt(runner):
            from tightbound.student.child_watch import last_running_line
            while not (runner._child and (last_running_line(runner._child.folder) or "--")[1] == 3):
                time.sleep(0.05)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        grader.release.runner._child.end()
        threading.Thread(target=interrupt, args=[grader.release.runner]).start()
    """)
    lab.run("del grader._history.runs[-2]")
    said = check(lab)
    assert re.fullmatch(r"ERROR Interrupted.* Your code was at cell \[\d+\] line 3: while .*", said)


@pytest.mark.parametrize("package", ["pytest", "tqdm"])
def test_alone_without_a_package_it_works_or_says_what_to_install(package, tmp_path):
    prelude = f"{NO_OTTER}; sys.modules[{package!r}] = None"
    with kernel_in(tmp_path, prelude) as run:
        said = run(code_cells(small_course.solved_notebook())[0])
        if package == "pytest":
            assert "%pip install numpy scipy pytest" in said and len(said) < 200
            return
        run("from tightbound.lab import experiment")
        steps = "experiment(lambda hw, lab: lab.say(str([*lab.progress(range(2), '')])))({})"
        assert run(steps).strip() == "[0, 1]"
        lacking = "experiment(lambda hw, lab: __import__('otter'))({})"
        assert "Run: %pip install otter" in run(lacking)


def test_with_otter_the_zip_is_otters_and_holds_what_is_on_screen(em, sources_of):
    notebook = solved(nbformat.read(em / "hw2_em.ipynb", 4), sources_of("hw2_em"))
    with Editor(em / "mine.ipynb", notebook, prelude="pass") as lab:
        run = lab.run
        lab.run_all()
        assert run("import otter; isinstance(grader, otter.Notebook)") == "True"
        assert run("grader.check('bic').passed_all") == "True"
        for kind in ("text/plain", "text/html"):
            assert "pass" not in (said := run("grader.check('sc3')", kind)) and "hidden" in said
        run("plain = otter.Notebook('hw2_em.ipynb', tests_dir='tightbound/assignment/otter')")
        assert "bic results: All test cases passed" in run("plain.check('bic')")
        assert "The form of sc3, not its value," in run("plain.check('sc3')")

        (em / "written.pdf").write_bytes(b"%PDF-1.4")
        (em / "notes.txt").write_text("mine")
        said = lab.export("grader.export(pdf=False, ignore_log=True, files=['notes.txt'])")
    [exported] = em.glob("*.zip")
    own = {"mine.ipynb", "written.md", "written.pdf", "notes.txt"}
    assert set(members(exported)) == {"__zip_filename__", *own} and "Nothing is missing" in said
    assert is_perfect(*grade("hw2_em", exported))
    assert "collapse: 3 words" in python(em, "pack.py", "--dry-run").stdout
