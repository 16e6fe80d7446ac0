"""What worked on the student's machine works here, and a fault costs only what it touches."""

import pytest
from support import REFERENCE, STUB, lost, notebook, notes

from tightbound.core.running.loaded import Loaded
from tightbound.core.running.time_limits import Allowance
from tightbound.core.submission.program import Program

WRONG_BIC = "def bic(X, phi, mus, Sigmas):\n    return 0.0\n"
RIGHT_BIC = REFERENCE[REFERENCE.index("def bic") : REFERENCE.index("sc1_log_px")]


@pytest.mark.parametrize(
    "statement",
    [
        "name = input('Your name? ')",
        "import sys; sys.exit(1)",
        "exit()",
        "data = np.loadtxt('missing.csv')",
        "import not_installed",
        "from not_installed import *",
        "while True:\n    pass",
        "import time; time.sleep(600)",
        "while hoard := [*globals().get('hoard', []), np.empty(10**6)]: pass",
        "import os; os._exit(0)",
        "raise KeyboardInterrupt",
        "import sklearn",
        "print 'old style'",
    ],
)
def test_a_top_level_fault_is_skipped_and_named(grade_files, statement):
    result = grade_files({"hw2_em.py": f"import numpy as np\n{statement}\n{REFERENCE}"})
    assert lost(result) == {}
    assert f"line 2: {statement.splitlines()[0]} Skipped" in notes(result)


def test_a_slow_experiment_runs_once(grade_with):
    result = grade_with("""
        import time
        for _ in range(1):
            print("experiment")
            time.sleep(0.5)
    """)
    assert lost(result) == {}
    assert not any(question.staff_printed for question in result.questions.values())


def test_a_slow_statement_is_kept_where_a_function_needs_it(grade_with):
    result = grade_with("""
        import time
        TABLE = {}
        def fill():
            global SCALE
            time.sleep(0.2)
            SCALE = 1
        fill()
        TABLE.update(offset=time.sleep(0.2) or 0)
        right_bic = bic
        def bic(*args):
            return right_bic(*args) * SCALE + TABLE["offset"]
    """)
    assert lost(result) == {}


def test_a_decorator_from_a_missing_package_costs_nothing(grade_files):
    code = "import not_installed\n" + REFERENCE.replace("def bic", "@not_installed.njit\ndef bic")
    assert lost(grade_files({"hw2_em.py": code})) == {}


def test_a_main_guard_does_not_run(grade_with):
    assert lost(grade_with("if __name__ == '__main__':\n    bic = None")) == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Q: np.ndarray) -> float:\n    support", "Q: np.ndarray) -> float\n    support"),
        ("np.log(Q[support]))))", "np.log(Q[support])))"),
        ("    support = Q > 0\n", '    """never closed\n    support = Q > 0\n'),
        ("    support = Q > 0\n", "  support = Q > 0\n"),
        ("    support = Q > 0\n", "\tsupport = Q > 0\n"),
        ("    support = Q > 0\n", "    support = “Q” > 0\n"),
        ("    support = Q > 0\n", "    break\n"),
    ],
)
def test_a_syntax_error_costs_its_own_question(grade_files, old, new):
    documented = REFERENCE.replace("    N = W.sum", '    """A\nB.\n"""\n    N = W.sum')
    result = grade_files({"hw2_em.py": documented.replace(old, new, 1)})
    assert lost(result) == {"elbo": ["syntax-error"]}
    assert "hw2_em.py line " in result.questions["elbo"].failures[0].where


def test_code_at_the_left_margin_survives_a_syntax_error_elsewhere(grade_with):
    code = "sc1_tight_q = 0\ndef broken(:\n    pass\nsc1_tight_q = (\n0.75,\n0.25\n)\n"
    assert lost(grade_with(code)) == {}


def test_a_broken_earlier_function_costs_nothing_later(grade_files):
    result = grade_files({"hw2_em.py": REFERENCE.replace("d = len(mu)", "d = = len(mu)")})
    assert lost(result) == {"log_gaussian": ["syntax-error"]}


@pytest.mark.parametrize(
    "cells",
    [
        ["%matplotlib inline\n!pip install numpy\nfiles = !ls\nnp.sum?", REFERENCE],
        ["%%time\n" + REFERENCE],
        [STUB, REFERENCE],
        [REFERENCE, WRONG_BIC, "1 / 0", RIGHT_BIC],
        [REFERENCE, "%%timeit\n" + WRONG_BIC, "%%bash\necho $HOME"],
        [REFERENCE, "assert False\n" + WRONG_BIC],
        [REFERENCE, WRONG_BIC, "data = np.load('gone.npy')\nprint(data)\n" + RIGHT_BIC],
        [REFERENCE, "sc3_w1 = 0", "%time sc3_w1 = (10\n% 7) / 7", "for i in [1]:\n    !ls"],
        ["%%writefile mine.py\n" + REFERENCE, "from mine import *"],
        [REFERENCE, "sc3_w1 = 0", "  sc3_w1 = 3 / 7", "pip install tqdm", "display(1)"],
    ],
    ids=range(10),
)
def test_a_notebook_is_graded_as_jupyter_runs_it(grade_files, cells):
    assert lost(grade_files({"hw2_em.ipynb": notebook(*cells)})) == {}


def test_the_last_definition_in_a_notebook_counts(grade_files):
    result = grade_files({"hw2_em.ipynb": notebook(REFERENCE, "def bic(*args):\n    1 / 0")})
    assert list(lost(result)) == ["bic"]
    assert result.questions["bic"].failures[0].where == "hw2_em.ipynb cell 2 line 2: 1 / 0"


@pytest.mark.parametrize(
    ("path", "statement"),
    [
        ("tools.py", "from tools import total"),
        ("tools.py", "import tools; total = tools.total"),
        ("lib/tools.py", "from lib.tools import *"),
        ("lib/tools.py", "from lib import tools; total = tools.total"),
        ("lib/tools.py", "import sys; sys.path.append('lib'); from tools import total"),
    ],
)
def test_a_helper_module_can_be_imported(grade_files, path, statement):
    main = f"{statement}\n" + REFERENCE.replace("log_px.sum()", "total(log_px)")
    helper = "input()\ndef total(values):\n    return sum(values)\n"
    assert lost(grade_files({"hw2_em.py": main, path: helper})) == {}


@pytest.mark.parametrize(
    ("top", "inside"),
    [
        ("from sklearn.mixture import GaussianMixture", "GaussianMixture()"),
        ("import scipy", "scipy.cluster.vq.whiten(X)"),
        ("from scipy import linalg, cluster", "cluster.vq"),
        ("", "import sklearn.metrics; sklearn.metrics"),
        ("", "__import__('sk' + 'learn')"),
    ],
)
def test_a_refused_import_costs_the_question_that_uses_it(grade_files, top, inside):
    code = top + "\n" + REFERENCE.replace("    k, d = mus", f"    {inside}\n    k, d = mus")
    assert lost(grade_files({"hw2_em.py": code})) == {"bic": ["refused-import"]}


def test_removing_the_import_guard_does_not_reach_a_refused_package(grade_files):
    inside = "import sys; sys.meta_path.pop(0); import sklearn.mixture as m; m.GaussianMixture"
    code = REFERENCE.replace("    k, d = mus", f"    {inside}\n    k, d = mus")
    assert list(lost(grade_files({"hw2_em.py": code}))) == ["bic"]


def test_unused_refused_imports_cost_nothing(grade_files):
    code = REFERENCE.replace("import numpy as np", "import sklearn, numpy as np")
    code = code.replace("    k, d = mus", "    import torch\n    scipy.linalg\n    k, d = mus")
    code = "import scipy.cluster\n" + code
    assert lost(grade_files({"hw2_em.py": code})) == {}


@pytest.mark.parametrize("module", ["tqdm", "tqdm.auto", "tqdm.notebook"])
def test_a_progress_bar_costs_nothing(grade_files, module):
    code = f"from {module} import tqdm\n" + REFERENCE.replace(
        "range(max_iter)", "tqdm(range(max_iter))"
    )
    assert lost(grade_files({"hw2_em.py": code})) == {}


def test_plotting_inside_a_function_costs_nothing(grade_files):
    plot = "    plt.plot(history)\n    plt.show()\n    return phi, mus, Sigmas, history"
    code = REFERENCE.replace("    return phi, mus, Sigmas, history", plot)
    assert lost(grade_files({"hw2_em.py": "import matplotlib.pyplot as plt\n" + code})) == {}


def test_old_numpy_names_work_and_their_successors_are_named(grade_files):
    code = REFERENCE.replace("float(log_px.sum())", "np.float(np.mat(log_px).sum())")
    result = grade_files({"hw2_em.py": code})
    assert lost(result) == {}
    assert "np.mat: write np.asmatrix" in notes(result)
    assert "np.float: write float" in notes(result)


def with_bic(top, inside):
    """The reference, whose `bic` is right only if `inside` runs."""
    return f"{top}\n" + REFERENCE.replace("    k, d = mus", f"    {inside}\n    k, d = mus")


@pytest.mark.parametrize(
    ("top", "inside"),
    [
        ("import time\nT = {}\ndef fill(t=T): time.sleep(0.2); t[1] = 1\nfill()", "T[1]"),
        ("try:\n import pandas\n from math import pi\n A = pi\nexcept ImportError: pass", "A"),
        ("try:\n import seaborn\n from math import pi\nexcept ImportError: exit()", "pi"),
        ("try:\n import cupy as xp\nexcept ImportError:\n import numpy as xp", "xp.ones(1)"),
        ("from IPython.display import clear_output", "clear_output(wait=True)"),
        ("from IPython import display as show", "show.display(show.HTML('x'))"),
        ("from rich.progress import track", "assert list(track(range(2))) == [0, 1]"),
        ("from numba import njit, prange\n@njit(cache=True)\ndef f(): return prange(1)", "f()[0]"),
        ("import matplotlib.pyplot as plt", "plt.pause(5)"),
        ("from scipy import *", "linalg.det(Sigmas[0])"),
        ("import scipy.linalg", "scipy.linalg.cholesky(Sigmas, lower=True)"),
        ("import scipy.linalg", "scipy.linalg.eigh(Sigmas[0], eigvals=(0, 0))"),
        ("", "np.linalg.solve(Sigmas, mus)"),
        ("import math", "math.log(float(np.ones((1, 1))) * np.ones(1))"),
        ("", "np.zeros(2)[0] += np.ones((1, 1)); '%f' % np.ones(1)"),
        (">>> def two():\n...     return 2\n...\n>>> TWO = two()", "TWO"),
    ],
)
def test_what_runs_at_home_runs_here(grade_files, top, inside):
    assert lost(grade_files({"hw2_em.py": with_bic(top, inside)})) == {}


@pytest.mark.parametrize(
    ("demonstration", "said"), [("while True: pass", "did not finish"), ("1 / 0", "ZeroDivision")]
)
def test_a_helpers_top_level_follows_the_same_rule(grade_files, demonstration, said):
    helper = f"{demonstration}\ndef two():\n    return 2\n"
    result = grade_files(
        {"hw2_em.py": with_bic("", "import tools; tools.two()"), "tools.py": helper}
    )
    assert lost(result) == {}
    assert f"tools.py line 1: {demonstration} Skipped" in notes(result) and said in notes(result)


def test_a_helper_may_bear_the_name_of_a_standard_module(grade_files):
    files = {"hw2_em.py": with_bic("import code", "code.MINE"), "code.py": "MINE = 1"}
    assert lost(grade_files(files)) == {}


def test_data_files_that_the_code_names_are_there(grade_files):
    top = "from pathlib import Path\nA = (Path(__file__).parent / 'data' / 'a.csv').read_text()"
    assert lost(grade_files({"x/hw2_em.py": with_bic(top, "A"), "x/data/a.csv": "1"})) == {}


@pytest.mark.parametrize(
    "cells",
    [
        [REFERENCE, WRONG_BIC, "get_ipython().run_line_magic('ls', '')\n" + RIGHT_BIC],
        [REFERENCE, WRONG_BIC, "files = !ls\nopen(files[0])\n" + RIGHT_BIC],
        ["%pylab inline", REFERENCE.replace("import numpy as np", "")],
        ["TWO = np.sqrt(4)", with_bic("", "TWO")],
    ],
    ids=range(4),
)
def test_a_notebooks_habits_cost_nothing(grade_files, cells):
    assert lost(grade_files({"hw2_em.ipynb": notebook(*cells)})) == {}


def test_a_function_whose_name_is_reused_is_graded_with_a_note(grade_files):
    reuse = "bic = bic(np.eye(2), [1.0], np.zeros((1, 2)), [np.eye(2)])"
    result = grade_files({"hw2_em.ipynb": notebook(REFERENCE, reuse)})
    assert lost(result) == {}
    assert "cell 2 line 1" in notes(result) and "bic is reused" in notes(result)


COLAB = """# Commented out IPython magic to ensure Python compatibility.
# %%time
{}

\"""The symbol $\\xi$ stands for noise, and
def is how a function starts.
\"""
"""


@pytest.mark.parametrize(
    "cell",
    [
        f"get_ipython().run_cell_magic('time', '', {RIGHT_BIC!r})\n",
        COLAB.format("\n".join(f"# {line}" for line in RIGHT_BIC.splitlines())),
    ],
    ids=["Jupyter", "Colab"],
)
def test_an_exported_script_gets_the_notebooks_score(grade_files, cell):
    result = grade_files({"hw2_em.py": REFERENCE.replace(RIGHT_BIC, cell)})
    assert (lost(result), result.notes) == ({}, [])


def test_source_is_read_in_the_encoding_that_it_declares(grade_files):
    code = "# coding: cp949\n" + with_bic("\uac1c\uc218 = 1", "\uac1c\uc218")
    assert lost(grade_files({"hw2_em.py": code.encode("cp949")})) == {}


def test_a_merge_conflict_in_a_function_is_named(grade_files):
    line = "    k, d = mus.shape\n"
    conflict = f"    pass\n<<<<<<< HEAD\n{line}=======\n{line}>>>>>>> theirs\n"
    result = grade_files({"hw2_em.py": REFERENCE.replace(line, conflict)})
    assert lost(result) == {"bic": ["syntax-error"]}
    assert "merge conflict" in result.questions["bic"].causes[0].hint


def test_many_slow_statements_use_up_the_top_levels_time_and_no_more(grader, runner):
    slow = "import time\n" + "time.sleep(0.2)\n" * 500
    allowance = Allowance(question_seconds=0.3, questions=100)
    program = Program.of("a.py", slow + REFERENCE)
    with Loaded(program, runner, grader.functions, ["sc1_bound"], allowance) as loaded:
        assert loaded.variable("sc1_bound").status == "value"
        assert not grader.checker.attempt(grader.hidden["elbo"], loaded).failed
    assert allowance.spent < 15 * 0.3


def test_what_one_question_spoils_does_not_cost_another(grade_files):
    code = REFERENCE.replace(
        "    support = Q > 0\n", "    support = Q > 0\n    SPOILT.append(1)\n", 1
    )
    code = "SPOILT = []\n" + code.replace("    k, d = mus", "    assert not SPOILT\n    k, d = mus")
    assert lost(grade_files({"hw2_em.py": code})) == {}


def test_no_thread_outlives_its_question(grade_files):
    start = "    threading.Thread(target=time.sleep, args=[99]).start()\n    support = Q > 0\n"
    code = with_bic(
        "import threading, time", "SEEN.append(threading.active_count()); print(max(SEEN))"
    )
    result = grade_files(
        {"hw2_em.py": "SEEN = []\n" + code.replace("    support = Q > 0\n", start)}
    )
    assert set(result.questions["bic"].staff_printed.split()) == {"1"}
