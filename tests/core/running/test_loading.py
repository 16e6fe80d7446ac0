"""What worked on the student's machine works here, and a fault costs only what it touches."""

import pytest
from support import REFERENCE, STUB, lost, notebook, notes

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
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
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


def test_a_local_name_does_not_make_an_experiment_needed(grade_files):
    code = REFERENCE.replace("k, d = mus.shape", "k, d = shape = mus.shape; shape")
    experiment = "import time\nshape = print('experiment') or time.sleep(0.2)\n"
    assert not grade_files({"hw2_em.py": code + experiment}).questions["bic"].staff_printed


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
