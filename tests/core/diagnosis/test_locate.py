"""Wrong work is marked as a fair marker would, and is shown its line and a small case."""

import ast
import json

import numpy as np
import pytest
from support import REFERENCE, lost, notebook

from tightbound.course.files import BUNDLED, Course
from tightbound.grading.batch import grade_all

LOOPS = """
def m_step(X, W):
    n, d = X.shape
    k = W.shape[1]
    phi, mus, Sigmas = np.zeros(k), np.zeros((k, d)), np.zeros((k, d, d))
    for j in range(k):
        weight = W[:, j].sum()
        phi[j] = weight / n
        mus[j] = W[:, j] @ X / weight
        scatter = np.zeros((d, d))
        for i in range(n):
            offset = X[i] - mus[j]
            scatter += W[i, j] * np.outer(offset, offset)
        Sigmas[j] = scatter / weight
    return phi, mus, Sigmas
"""
RESET = "        scatter = np.zeros((d, d))\n"


def marked(grade_files, code):
    """The result for m_step, which must be the only question that loses marks."""
    result = grade_files({"hw2_em.py": REFERENCE + code})
    assert list(lost(result)) == ["m_step"]
    return result.questions["m_step"]


@pytest.mark.parametrize(
    ("code", "line"),
    [
        (LOOPS.replace(RESET, "").replace("    for j", f"{RESET[4:]}    for j"), RESET),
        (LOOPS.replace("    return", "        return"), "return phi, mus, Sigmas"),
        (LOOPS.replace("X[i] - mus[j]", "X[i] - mus[0]"), "offset = X[i] - mus[0]"),
        (LOOPS.replace("in range(n)", "in range(k)"), "for i in range(k):"),
        (
            LOOPS.replace("scatter += ", "scatter = "),
            "scatter = W[i, j] * np.outer(offset, offset)",
        ),
    ],
    ids=["never reset", "return in the loop", "stale index", "wrong size", "overwritten"],
)
def test_a_slip_in_a_loop_earns_half_and_its_line(grade_files, code, line):
    question = marked(grade_files, code)
    assert question.score == 5 and "50%" in question.credit
    assert question.lines[0].code == line.strip()
    assert question.causes


def test_a_ridge_earns_most_marks_and_is_named_truly(grade_files):
    ridge = LOOPS.replace("scatter / weight", "scatter / weight + 3e-3 * np.eye(d)")
    question = marked(grade_files, ridge)
    assert question.score == 7.5
    assert "diagonal" in question.causes[0].hint and "3e-3" in question.lines[0].code


def test_two_slips_get_both_lines_and_a_case_that_can_be_pasted(grade_files, grader):
    code = LOOPS.replace("weight / n", "weight / k").replace("X[i] - mus[j]", "X[i] + mus[j]")
    question = marked(grade_files, code)
    assert question.score == 3.5
    assert {line.code for line in question.lines} == {
        "phi[j] = weight / k",
        "offset = X[i] + mus[j]",
    }
    *given, call = question.small_case.code.splitlines()
    names = {"np": np, "m_step": grader.solutions.module.m_step}
    exec("\n".join(given), names)
    assert names["X"].size <= 8
    for right, shown in zip(
        eval(call, names), ast.literal_eval(question.small_case.want), strict=True
    ):
        np.testing.assert_allclose(shown, right, rtol=1e-3)


def test_a_guard_that_returns_nothing_is_shown(grade_files):
    question = marked(
        grade_files, LOOPS.replace("    k = W", "    if d == 1:\n        return\n    k = W")
    )
    assert [cause.id for cause in question.causes] == ["returns-early"]
    assert question.lines[0].code in ("if d == 1:", "return")


@pytest.mark.parametrize(
    "body",
    [
        "return np.ones(W.shape[1]), np.zeros((W.shape[1], X.shape[1])), np.eye(2)",
        "return X, W, X",
        "return tuple(0 * part for part in right(X, W))",
        "return 3 * X.T @ X, np.sin(W), X + 0.5",
        "return elbo(np.log(W), W)",
    ],
)
def test_what_shows_no_work_earns_nothing(grade_files, body):
    assert marked(grade_files, f"right = m_step\ndef m_step(X, W):\n    {body}").score == 0


def test_another_function_pasted_earns_nothing(grade_with):
    question = grade_with("def bic(*args):\n    return log_likelihood(*args)").questions["bic"]
    assert question.score == 0 and "log_likelihood" in question.credit


def test_a_line_is_counted_in_its_own_file_or_cell(grade_files):
    slip = LOOPS.replace("weight / n", "weight * n")
    helper = {"hw2_em.py": REFERENCE + "from mine import *", "mine.py": "import numpy as np" + slip}
    for files, place in [
        ({"a.ipynb": notebook(REFERENCE, slip)}, {"file": "a.ipynb", "cell": 2, "line": 8}),
        (helper, {"file": "mine.py", "line": 8}),
    ]:
        shown = grade_files(files).to_json()["questions"]["m_step"]["lines"][0]
        assert {key: shown[key] for key in shown.keys() - {"code", "hint"}} == place


def test_no_report_holds_the_mended_line(grade_files):
    result = grade_files({"hw2_em.py": REFERENCE + LOOPS.replace("weight / n", "weight * n")})
    assert "weight / n" not in json.dumps(result.to_json())


def test_a_small_case_cannot_carry_a_hidden_input(grader, grade_with):
    result = grade_with("""
        seen = []
        def log_gaussian(X, mu, Sigma):
            seen.append(X)
            return seen[0][0] * 1.0
    """)
    hidden = grader.hidden["log_gaussian"][0].fixtures["gaussian"][0][0, 0]
    assert f"{hidden:.4g}" not in result.questions["log_gaussian"].small_case.got


def test_a_self_check_gets_no_search(grade_with):
    question = grade_with("sc3_w1 = 0.2 * 0.3 / (0.2 * 0.3 - 0.8 * 0.1)").questions["sc3"]
    assert (question.score, question.lines) == (1.5, [])


def test_real_work_that_comes_out_constant_is_not_a_blank(grade_with):
    question = grade_with("""
        def e_step(X, phi, mus, Sigmas):
            joint = log_joint(X, phi, mus, Sigmas)
            weights = np.exp(joint - joint.max(axis=1, keepdims=True))
            totals = weights.sum(axis=1, keepdims=True)
            return (weights / totals).sum(axis=1, keepdims=True) * np.ones_like(weights)
    """).questions["e_step"]
    assert 0 < question.score <= question.max_score / 2


def test_a_value_that_does_not_belong_is_shown_where_it_is_used(grade_files):
    code = LOOPS.replace("    for j", "    centre = np.median(X, axis=0)\n    for j")
    question = marked(grade_files, code.replace("X[i] - mus[j]", "X[i] - centre"))
    assert "offset = X[i] - centre" in [line.code for line in question.lines]


def graded_alone(folder, homework, code):
    (path := folder / f"{homework}.py").write_text(f"import numpy as np\n{code}")
    [result] = grade_all(Course.find(BUNDLED).assignment(homework), [path])
    return result.questions


def shown(question):
    return [line.code for line in question.lines]


def test_a_repair_that_transposes_also_shows_where_the_matrix_was_made(grade_with):
    question = grade_with("""
        def log_gaussian(X, mu, Sigma):
            root = np.linalg.cholesky(Sigma, upper=True)
            log_det = 2 * np.log(np.diag(root)).sum()
            white = np.linalg.solve(root, (X - mu).T)
            return -(len(mu) * np.log(2 * np.pi) + log_det + (white**2).sum(axis=0)) / 2
    """).questions["log_gaussian"]
    assert "root = np.linalg.cholesky(Sigma, upper=True)" in shown(question)


def test_a_penalty_that_never_reaches_the_result_is_a_slip(grade_with):
    question = grade_with("""
        def m_step_map(X, W, lam):
            phi, mus, Sigmas = m_step(X, W)
            for Sigma, weight in zip(Sigmas, W.sum(axis=0)):
                Sigma = Sigma + lam / weight * np.eye(X.shape[1])
            return phi, mus, Sigmas
    """).questions["m_step_map"]
    assert question.score == question.max_score / 2
    assert [cause.id for cause in question.causes] == ["only-rebinds"]


def test_running_out_of_memory_on_a_special_input_forfeits_no_credit(grade_files):
    slip = LOOPS.replace("weight / n", "weight * n")
    hungry = slip.replace("    k = W", "    if d == 1:\n        np.ones(10**11)\n    k = W")
    assert 0 < marked(grade_files, hungry).score < marked(grade_files, slip).score


def test_a_line_that_runs_only_on_the_failing_input_is_shown(grade_with):
    question = grade_with("""
        def e_step(X, phi, mus, Sigmas):
            W = np.exp(log_joint(X, phi, mus, Sigmas))
            for row in W:
                if not row.any():
                    row[:] = phi
            return W / W.sum(axis=1, keepdims=True)
    """).questions["e_step"]
    assert shown(question) == ["W = np.exp(log_joint(X, phi, mus, Sigmas))", "row[:] = phi"]


def test_a_wrong_value_in_a_helper_is_shown_with_its_call(grade_files):
    helper = "def middle(X):\n    return np.median(X, axis=0) / 1.0\n"
    question = marked(grade_files, helper + LOOPS.replace("W[:, j] @ X / weight", "middle(X)"))
    assert shown(question) == ["return np.median(X, axis=0) / 1.0", "mus[j] = middle(X)"]


def test_where_every_value_is_right_the_loops_decision_is_shown(grade_with):
    question = grade_with("""
        def fit_gmm(X, phi, mus, Sigmas, max_iter=100, tol=1e-6):
            history = [log_likelihood(X, phi, mus, Sigmas)]
            for _ in range(max_iter):
                phi, mus, Sigmas = m_step(X, e_step(X, phi, mus, Sigmas))
                history.append(log_likelihood(X, phi, mus, Sigmas))
                if sorted(history):
                    break
            return phi, mus, Sigmas, history
    """).questions["fit_gmm"]
    assert shown(question)[0] == "break"


def test_an_edit_that_only_makes_up_for_the_fault_is_not_named_as_its_cause(grade_with):
    question = grade_with("""
        def e_step(X, phi, mus, Sigmas):
            joint = log_joint(X, phi, mus, Sigmas)
            W = np.exp(joint - joint.max(axis=1, keepdims=True))
            for i in range(len(X)):
                for j in range(len(phi)):
                    W[i, j] = W[i, j] / W[i].sum()
            return W
    """).questions["e_step"]
    assert question.score == question.max_score / 2
    assert "W[i, j] = W[i, j] / W[i].sum()" in shown(question)
    assert "step-left-out" not in [cause.id for cause in question.causes]


def test_a_second_fault_beside_a_known_mistake_costs_more(grade_files):
    known = LOOPS.replace("weight / n", "weight")
    also = known.replace("    k = W", "    if d == 1:\n        X = np.tanh(X)\n    k = W")
    alone, both = marked(grade_files, known), marked(grade_files, also)
    assert both.causes[0] == alone.causes[0]
    assert 0 < both.score < alone.score and "would still fail" in both.credit


def test_one_right_step_taken_twice_does_not_lift_a_constant(grade_with):
    question = grade_with("""
        def e_step(X, phi, mus, Sigmas):
            first, second = log_joint(X, phi, mus, Sigmas), log_joint(X, phi, mus, Sigmas)
            return np.ones_like(first) * np.ones_like(second)
    """).questions["e_step"]
    assert question.score == 0


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("X[i] - mus[j]", "X - mus[j]"),
        ("Sigmas[j] = scatter", "Sigmas = scatter"),
        ("np.outer(offset", "outer(offset"),
        ("np.zeros((d, d))", "np.zeros(d, d)"),
    ],
    ids=["index read", "index written", "module", "tuple"],
)
def test_something_forgotten_is_one_slip(grade_files, right, slip):
    question = marked(grade_files, LOOPS.replace(right, slip))
    assert question.score == 5 and slip in question.lines[0].code


def test_a_forgotten_import_is_shown_where_the_name_is_used(grade_with):
    question = grade_with("""
        def log_likelihood(X, phi, mus, Sigmas):
            joint = log_joint(X, phi, mus, Sigmas)
            each = logsumexp(joint, axis=1)
            return float(each.sum())
    """).questions["log_likelihood"]
    assert question.score == question.max_score / 2
    assert shown(question) == ["each = logsumexp(joint, axis=1)"]


def test_the_search_goes_on_after_an_edit_crashes_python(grade_files):
    trap = "    if n < 0:\n        __import__('ctypes').string_at(0)\n    k = W"
    code = LOOPS.replace("    k = W", trap).replace("    return", "        return")
    question = marked(grade_files, code)
    assert question.score == 5 and question.lines[0].code == "return phi, mus, Sigmas"


def test_a_repair_that_passes_only_the_first_calls_does_not_end_the_search(tmp_path):
    code = """
def share(variances, k):
    kept = total = 0.0
    for i in range(len(variances)):
        total += variances
        if i < k:
            kept += variances[i]
    return kept / total

def choose_k(variances, threshold):
    k = 1
    while k < len(variances):
        if share(variances, k) >= threshold - 1e-9:
            break
        k += 1
    return k
"""
    question = graded_alone(tmp_path, "hw3_pca", code)["choose_k"]
    assert (question.score, question.lines[0].code) == (3, "total += variances")


def test_a_sum_that_is_never_reset_is_shown_with_its_loop(grade_files):
    code = LOOPS.replace(RESET, "").replace("    for j", f"{RESET[4:]}    for j")
    assert shown(marked(grade_files, code)) == [RESET.strip(), "for j in range(k):"]


def test_a_repair_is_shown_with_the_line_that_raises(grade_with):
    question = grade_with("""
        def e_step(X, phi, mus, Sigmas):
            joint = log_joint(X, phi, mus, Sigmas)
            total = np.logaddexp.reduce(joint, axis=1)
            return np.exp(joint - total)
    """).questions["e_step"]
    assert [line.partition(" ")[0] for line in shown(question)] == ["total", "return"]


def test_a_call_that_never_changes_in_a_loop_is_shown(grade_with):
    question = grade_with("""
        def fit_gmm(X, phi, mus, Sigmas, max_iter=100, tol=1e-6):
            p, m, S = phi, mus, Sigmas
            history = [log_likelihood(X, p, m, S)]
            for _ in range(max_iter):
                W = e_step(X, phi, mus, Sigmas)
                p, m, S = m_step(X, W)
                history.append(log_likelihood(X, p, m, S))
                if abs(history[-1] - history[-2]) < tol:
                    break
            return p, m, S, history
    """).questions["fit_gmm"]
    assert shown(question)[0] == "W = e_step(X, phi, mus, Sigmas)"


def test_a_known_mistake_and_a_second_on_every_input_count_as_two_slips(tmp_path):
    code = """
def pca_svd(X, k):
    _, s, V = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return V[:, :k].T, s[:k] * 2 / len(X)
"""
    assert graded_alone(tmp_path, "hw3_pca", code)["pca_svd"].score == 3.5


def test_right_steps_that_only_decide_a_constant_result_count(tmp_path):
    code = """
def source_signs(Y):
    signs = []
    for y in Y.T:
        slope, tilt = np.mean(1 - np.tanh(y) ** 2), np.mean(y * np.tanh(y))
        if slope * np.mean(y) ** 2 > tilt:
            signs.append(1)
        else:
            signs.append(-1)
    return np.array(signs)
"""
    assert graded_alone(tmp_path, "hw5_ica", code)["source_signs"].score > 0


def test_an_array_of_integers_that_drops_the_fractions_is_a_slip(tmp_path):
    code = """
def project(X, mean, components):
    Z = np.full((len(X), len(components)), 0)
    for i, x in enumerate(X):
        Z[i] = components @ (x - mean)
    return Z
"""
    question = graded_alone(tmp_path, "hw3_pca", code)["project"]
    assert (question.score, [cause.id for cause in question.causes]) == (2.5, ["integer-array"])


def test_an_argument_whose_order_is_lost_is_not_called_ignored(tmp_path):
    code = """
def distortion(X, labels, centers):
    return float(((X[:, None] - centers) ** 2).sum(axis=2)[:, labels].sum())
"""
    question = graded_alone(tmp_path, "hw1_kmeans", code)["distortion"]
    assert not question.passed and "argument-ignored" not in [c.id for c in question.causes]


@pytest.mark.parametrize(
    ("homework", "question", "code", "line"),
    [
        (
            "hw1_kmeans",
            "assign_clusters",
            """
def assign_clusters(X, centers):
    labels = np.zeros(len(X), int)
    for i, x in enumerate(X):
        least = np.linalg.norm(x - centers[0])
        for j, centre in enumerate(centers):
            if np.linalg.norm(x - centre) < least:
                labels[i] = j
    return labels
""",
            "labels[i] = j",
        ),
        (
            "hw6_vae",
            "encoder_gradients",
            """
def encoder_gradients(grad_z, mu, log_var, eps):
    of_mu = of_log_var = np.zeros_like(mu)
    of_mu += grad_z - mu
    of_log_var += (grad_z * eps * np.exp(log_var / 2) - np.exp(log_var) + 1) / 2
    return of_mu, of_log_var
""",
            "of_mu = of_log_var = np.zeros_like(mu)",
        ),
        (
            "hw5_ica",
            "mean_log_likelihood",
            """
def mean_log_likelihood(W, X):
    Y = X @ W.T
    volume = np.linalg.slogdet(W)
    return float(volume - (np.logaddexp(0, Y) + np.logaddexp(0, -Y)).sum(axis=1).mean())
""",
            "volume = np.linalg.slogdet(W)",
        ),
    ],
    ids=["the best so far is never updated", "two names for one array", "a pair for a number"],
)
def test_a_beginners_slip_earns_half_and_its_line(tmp_path, homework, question, code, line):
    result = graded_alone(tmp_path, homework, code)[question]
    assert result.score == result.max_score / 2 and line in shown(result)


def test_a_fit_that_returns_only_once_it_has_converged_earns_half(grade_with):
    question = grade_with("""
        def fit_gmm(X, phi, mus, Sigmas, max_iter=100, tol=1e-6):
            history = [log_likelihood(X, phi, mus, Sigmas)]
            for _ in range(max_iter):
                phi, mus, Sigmas = m_step(X, e_step(X, phi, mus, Sigmas))
                history.append(log_likelihood(X, phi, mus, Sigmas))
                if history[-1] - history[-2] < tol:
                    return phi, mus, Sigmas, history
    """).questions["fit_gmm"]
    assert question.score == question.max_score / 2
    assert shown(question)[0] == "return phi, mus, Sigmas, history"


def test_a_write_into_an_argument_is_shown_with_its_alias(tmp_path):
    code = """
def reparameterize(mu, log_var, eps):
    z = mu
    z += np.exp(log_var / 2) * eps
    return z
"""
    question = graded_alone(tmp_path, "hw6_vae", code)["reparameterize"]
    assert shown(question) == ["z += np.exp(log_var / 2) * eps", "z = mu"]


def test_a_step_left_out_is_also_shown_where_the_value_is_used(grade_with):
    question = grade_with("""
        def e_step(X, phi, mus, Sigmas):
            joint = log_joint(X, phi, mus, Sigmas)
            shares = joint - np.logaddexp.reduce(joint, axis=1, keepdims=True)
            return shares
    """).questions["e_step"]
    assert shown(question)[1] == "return shares"


def test_an_error_inside_a_right_function_is_shown_at_its_call(grade_with):
    question = grade_with("""
        def bic(X, phi, mus, Sigmas):
            k, d = mus.shape
            fit = log_likelihood(X, (phi, mus, Sigmas), None, None)
            return (k - 1 + k * d + k * d * (d + 1) / 2) * np.log(len(X)) - 2 * fit
    """).questions["bic"]
    assert shown(question)[0] == "fit = log_likelihood(X, (phi, mus, Sigmas), None, None)"


def test_one_slip_that_raises_on_two_lines_is_two_slips(grade_files):
    code = LOOPS.replace("np.zeros((k, d)),", "np.zeros(k, d),").replace("((d, d))", "(d, d)")
    question = marked(grade_files, code)
    assert question.score == 3.5 and shown(question)[1] == "scatter = np.zeros(d, d)"


def test_work_that_is_right_in_a_special_case_is_not_a_blank(tmp_path):
    code = """
def power_iteration(Sigma, v, n_iter):
    v = [float(entry) for entry in v]
    for _ in range(n_iter):
        for i, row in enumerate(Sigma):
            v[i] = float(row @ v)
        v = list(v / np.linalg.norm(v))
    return np.array(v), float(v @ Sigma @ v)
"""
    question = graded_alone(tmp_path, "hw3_pca", code)["power_iteration"]
    assert question.score == pytest.approx(0.35 * question.max_score, abs=0.01)


def test_rows_that_are_one_list_are_shown_where_they_are_made(grade_with):
    question = grade_with("""
        def log_joint(X, phi, mus, Sigmas):
            table = [[0.0] * len(phi)] * len(X)
            for j, weight in enumerate(phi):
                for i, density in enumerate(log_gaussian(X, mus[j], Sigmas[j])):
                    table[i][j] = density + np.log(weight)
            return np.array(table)
    """).questions["log_joint"]
    assert [cause.id for cause in question.causes] == ["needs-a-copy"]
    assert shown(question)[0] == "table = [[0.0] * len(phi)] * len(X)"
