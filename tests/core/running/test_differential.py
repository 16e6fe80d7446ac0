"""Generated scripts and notebooks give the same answers as CPython and a real kernel give."""

import itertools
import json
import os
import subprocess
import sys
import tempfile

import nbformat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from support import notebook, write_files

from tightbound.core.running.loaded import Loaded
from tightbound.core.submission.choose_file import choose_file
from tightbound.core.submission.unpacking import Upload

generated = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 20)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
START = """import numpy as np
table, grid, log, scale = {}, np.zeros(3), [], 1
class Box:
    size = 0
def term(): return 0
"""
ANSWER = """def answer():
    return [sum(table.values()), *grid.tolist(), Box.size, scale, term(), *log]
"""
MODULES = {
    "tools.py": "calls = []\ndef bump(n):\n    calls.append(n)\n    return sum(calls)\nbump(1)\n",
    "pkg/__init__.py": "from .inner import BASE\nfrom . import other\n",
    "pkg/inner.py": "import tools\nBASE = tools.bump(10)\n",
    "pkg/other.py": "from .inner import *\nNAME = len(__name__) + BASE\n",
    "loose/deep/leaf.py": "LEAF = 7\nif __name__ == '__main__':\n    LEAF = 8\n",
    "numbers.txt": "3 4 5",
}
SET_UP = [
    "alias = table\nalias[{n}] = {n}",
    "def fill(into=table):\n    into[len(into)] = {n}\nfill()",
    "np.add(grid, {n}, out=grid)",
    "view = grid[1:]\nview *= {n}",
    "class Child(Box):\n    Box.size += {n}",
    "setattr(Box, 'size', Box.size * {n} + 1)",
    "def rescale():\n    global scale\n    scale += {n}\nrescale()",
    "globals()['sca' + 'le'] = {n}",
    "[log.append(i) for i in range({n})]",
    "def term():\n    return {n}",
    "before = term\ndef term(before=before):\n    return before() + {n}",
    "import functools\nterm = functools.lru_cache(term)",
    "if scale > {n}:\n    def term(): return -1\nelse:\n    scale *= 2",
    "try:\n    import not_installed\n    scale = 0\nexcept ImportError:\n    log.append({n})",
    "import tools\nlog.append(tools.bump({n}))",
    "from tools import *\nlog.append(bump({n}))",
    "import pkg.other as other\nlog.append(other.NAME)",
    "from pkg import BASE as base, other\nlog.append(base)",
    "from loose.deep import leaf\nlog.append(leaf.LEAF)",
    "import importlib\nlog.append(importlib.import_module('tools').bump({n}))",
    "grid += np.loadtxt('numbers.txt')",
    "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int = {n}\nlog.append(P().x)",
    "if __name__ == '__main__':\n    scale += {n}",
]
MAGICS = [
    "%%time\nscale += {n}",
    "%%capture shown\nlog.append({n})",
    "%time log.append({n})",
    "scale = %time scale + {n}",
    "for i in range(2):\n    %time grid[i] += {n}",
    "%precision 3\nnames = %who_ls\nlog.append({n} % 2)",
    "%%html\nscale = 0",
    "  log.append({n})",
    "%run loose/deep/leaf.py\nlog.append(LEAF)",
    "%%writefile made.py\nMADE = 5\n\f\nimport made\nlog.append(made.MADE)",
    "log.append({n})\n1 / 0\nscale = 0\nlog.append(0)\ndef term(): return 99",
]


def programs(pieces):
    piece = st.builds(lambda text, n: text.replace("{n}", str(n)), pieces, st.integers(1, 5))
    return st.lists(piece, min_size=3, max_size=12)


@pytest.fixture
def folder_with(tmp_path):
    numbers = itertools.count()
    return lambda files: write_files(tmp_path / str(next(numbers)), MODULES | files)


def as_graded(folder, runner):
    program = choose_file(Upload.read(folder), "main", ["answer"], lambda program: 0)
    with Loaded(program, runner, ["answer"]) as loaded:
        return loaded.start().call("answer", ()).value


@generated
@given(programs(st.sampled_from(SET_UP)))
def test_a_script_answers_as_in_cpython(folder_with, runner, pieces):
    folder = folder_with({"main.py": "\n".join([START, ANSWER, *pieces])})
    graded = as_graded(folder, runner)
    command = [sys.executable, "-c", "import main; print(main.answer())"]
    assert graded == json.loads(subprocess.check_output(command, cwd=folder))


@pytest.fixture(scope="module")
def run_in_kernel():
    # Jupyter frees the TCP ports that it picks, so another test could take one first.
    sockets = tempfile.TemporaryDirectory()
    manager = AsyncKernelManager(transport="ipc", ip=f"{sockets.name}/kernel")
    client = NotebookClient(nbformat.v4.new_notebook(), manager, allow_errors=True)

    def run(code):
        client.nb.cells = [nbformat.v4.new_code_cell(code)]
        return client.execute_cell(client.nb.cells[0], 0).outputs

    with sockets, client.setup_kernel(cleanup_kc=True):
        yield run


AFRESH = """%reset -f
import importlib, os, sys
os.chdir({folder!r})
sys.path_importer_cache.clear()
for name in [n for n in sys.modules if n.split(".")[0] in ("tools", "pkg", "loose", "made")]:
    del sys.modules[name]
"""


@generated
@given(programs(st.sampled_from(SET_UP) | st.sampled_from(MAGICS)))
def test_a_notebook_answers_as_in_a_kernel(folder_with, runner, run_in_kernel, pieces):
    cells = [START, ANSWER, *(cell for piece in pieces for cell in piece.split("\f\n"))]
    folder = folder_with({"main.ipynb": notebook(*cells)})
    graded = as_graded(folder, runner)
    for cell in [AFRESH.format(folder=str(folder)), *cells]:
        run_in_kernel(cell)
    assert graded == json.loads(run_in_kernel("print(answer())")[0].text)
