"""Release, solve, check, pack or export, and grade: with real pytest, Otter and Jupyter."""

import shutil
import zipfile
from types import SimpleNamespace

import nbformat
from nbclient import NotebookClient
from release.helpers import ENVIRONMENT, REFERENCE, grade, on_a_laptop

from tightbound.release.stub import read_stub


def kernel_in(folder, notebook):
    client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": str(folder)}})
    return client, client.setup_kernel(env=ENVIRONMENT)


def run(client, code):
    cell = nbformat.v4.new_code_cell(code)
    client.nb.cells.append(cell)
    return client.execute_cell(cell, len(client.nb.cells) - 1).outputs


def text_of(outputs, kind="text/plain"):
    return "".join(each.get("text") or each.get("data", {}).get(kind, "") for each in outputs)


def solve(notebook, sources):
    """Puts each of the reference's pieces in the cell of its stub."""
    solved = SimpleNamespace(stub=sources.assignment.reference, settings=sources.settings)
    reference, stub = read_stub(solved, sources.forms), sources.stub
    answers = {stub.pieces[name]: reference.pieces[name] for name in stub.pieces}
    answers[stub.preamble] = f"{stub.preamble}\n{reference.preamble}"
    for cell in notebook.cells:
        cell.source = answers.pop(cell.source, cell.source)
    assert not answers


def test_file_and_notebook_both_earn_full_marks(homework, sources_of, folder_of, tmp_path):
    sources, folder = sources_of(homework), folder_of(homework)
    path = folder / f"{homework}.ipynb"
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    client, kernel = kernel_in(folder, nbformat.v4.new_notebook())
    with kernel:
        untouched = {cell.source: text_of(run(client, cell.source)) for cell in code[:-1]}
        solve(notebook, sources)
        nbformat.write(notebook, path)
        cells = [cell.source for cell in code if not cell.source.startswith("experiments.")]
        solved = {source: text_of(run(client, source)) for source in cells}
    for name in sources.settings.questions:
        assert "not written yet" in untouched[f'grader.check("{name}")']
        assert "All test cases passed" in solved[f'grader.check("{name}")']
    for name in sources.experiments:
        assert "which is not written yet" in untouched[f"experiments.{name}(globals())"]
    assert f"Checking {homework}.ipynb" in solved[code[-1].source]
    [exported] = folder.glob("*.zip")
    assert set(zipfile.ZipFile(exported).namelist()) == {path.name, "__zip_filename__"}
    exported = shutil.move(exported, tmp_path)

    path.unlink()
    shutil.copy(sources.assignment.reference, folder)
    checked = on_a_laptop(folder, "pytest")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    assert f"Questions: {len(sources.settings.questions)} passing." in checked.stdout
    assert on_a_laptop(folder, "pack.py").returncode == 0
    packed = shutil.move(folder / f"{homework}_upload.zip", tmp_path)

    for result in grade(homework, exported, packed, folder):
        assert result["score"] == result["max_score"] > 0
        assert result["notes"] == []


WRONG_E_STEP = """
def e_step(X, phi, mus, Sigmas):
    p = np.exp(log_joint(X, np.ones(len(phi)), mus, Sigmas))
    return p / p.sum(axis=1, keepdims=True)
"""
RAISING = """
def bic(X, phi, mus, Sigmas):
    raise ValueError("<img src=x>")
"""
REFUSED = """
from scipy.cluster.vq import whiten
def spread(X):
    return whiten(X)
right_m_step = m_step
def m_step(X, W):
    spread(X)
    return right_m_step(X, W)
"""


def test_feedback_in_a_kernel(em):
    client, kernel = kernel_in(em, nbformat.v4.new_notebook())
    cells = [c.source for c in nbformat.read(em / "hw2_em.ipynb", 4).cells if c.cell_type == "code"]
    with kernel:
        run(client, cells[0])
        assert "Has the cell that defines it been run?" in text_of(
            run(client, 'grader.check("bic")')
        )
        run(client, REFERENCE + "\nimport experiments")
        shown = run(client, "experiments.strips(globals())")
        assert "Seen: The mixture finds the two strips." in text_of(shown)
        assert text_of(shown, "image/png").count("iVBOR") == 1

        run(client, WRONG_E_STEP)
        assert "[prior-left-out]" in text_of(run(client, 'grader.check("e_step")'))
        assert "It calls e_step" in text_of(run(client, 'grader.check("fit_gmm")'))
        run(client, RAISING)
        page = text_of(run(client, 'grader.check("bic")'), "text/html")
        assert 'line 2: raise ValueError("&lt;img src=x&gt;")' in page
        assert "<img" not in page and "ipykernel" not in page
        run(client, REFUSED)
        assert "uses scipy.cluster" in text_of(run(client, 'grader.check("m_step")'))
        assert "elbo results: All test" in text_of(run(client, "grader.check_all()"))

        # Someone who works in the .py file may still press the notebook's last cell.
        (em / "hw2_em.py").write_text(REFERENCE)
        (em / "written.pdf").write_bytes(b"%PDF-1.4")
        run(client, cells[-1])
    [exported] = em.glob("*.zip")
    assert {"hw2_em.py", "written.pdf"} < set(zipfile.ZipFile(exported).namelist())
