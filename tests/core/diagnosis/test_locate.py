"""Wrong work is marked as a fair marker would, and is shown its line and a small case."""

import ast
import json

import numpy as np
import pytest
from support import REFERENCE, lost, notebook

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
