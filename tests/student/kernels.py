"""A real kernel, driven as a student drives one."""

import contextlib
import textwrap
from types import SimpleNamespace

import nbformat
from nbclient import NotebookClient
from release.helpers import ENVIRONMENT

from tightbound.release.stub import read_stub

# Colab has no Otter and no tightbound, and the notebook must not need a network.
ON_COLAB = """
import socket, sys, types
sys.modules["otter"] = None
sys.path[:] = [path for path in sys.path if not path.endswith("autograder")]
socket.socket.connect = None
downloads = []
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab.files"] = types.SimpleNamespace(download=downloads.append)
"""


@contextlib.contextmanager
def kernel_in(folder):
    """Gives a function that runs a cell and returns what it shows, errors included."""
    resources = {"metadata": {"path": str(folder)}}
    notebook = nbformat.v4.new_notebook()
    client = NotebookClient(notebook, timeout=600, allow_errors=True, resources=resources)

    def run(code, kind="text/plain"):
        notebook.cells.append(nbformat.v4.new_code_cell(textwrap.dedent(code)))
        outputs = client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1).outputs
        return "".join(_text_of(output, kind) for output in outputs)

    with client.setup_kernel(env=ENVIRONMENT):
        yield run


def _text_of(output, kind):
    if output.output_type == "error":
        return "ERROR " + "\n".join(output.traceback)
    return output.get("text") or output.get("data", {}).get(kind, "")


def code_cells(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def notebook_of(files, homework):
    return nbformat.reads(files[f"{homework}.ipynb"].decode(), 4)


def solved(notebook, sources):
    """With each of the reference's pieces in the cell of its stub."""
    solution = SimpleNamespace(stub=sources.assignment.reference, settings=sources.settings)
    reference, stub = read_stub(solution, sources.forms), sources.stub
    answers = {stub.pieces[name]: reference.pieces[name] for name in stub.pieces}
    answers[stub.preamble] = f"{stub.preamble}\n{reference.preamble}"
    for cell in notebook.cells:
        cell.source = answers.pop(cell.source, cell.source)
    assert not answers
    return notebook
