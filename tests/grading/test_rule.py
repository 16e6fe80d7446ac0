"""The marking rule, step by step, on the bundled course."""

import pytest
from marks import causes, grader_of, marked, share, shown
from support import REFERENCE, write_files

from tightbound.grading.batch import grade_all

E_STEP = """
def e_step(X, phi, mus, Sigmas):
    log_p = log_joint(X, phi, mus, Sigmas)
    W = np.exp(log_p - log_p.max(axis=1, keepdims=True))
    return W / W.sum(axis=1, keepdims=True)
"""
BIC = "((len(phi) - 1) + mus.size + mus.size * (mus.shape[1] + 1) / 2) * np.log(len(X))"
HEADERS = {
    "log_gaussian": "hw2_em X, mu, Sigma",
    "elbo": "hw2_em log_p, Q",
    "e_step": "hw2_em X, phi, mus, Sigmas",
    "m_step": "hw2_em X, W",
    "kmeans_pp_init": "hw1_kmeans X, k, rng",
    "soft_assign": "hw1_kmeans X, centers, sigma",
    "abs_correlation": "hw5_ica S_hat, S",
    "ica_gradient": "hw5_ica W, X",
    "encoder_gradients": "hw6_vae grad_z, mu, log_var, eps",
    "vae_elbo": "hw6_vae X, X_hat, mu, log_var, sigma2",
}


def with_body(question, body):
    homework, parameters = HEADERS[question].split(" ", 1)
    return marked(question, f"def {question}({parameters}):\n    {body}", homework)


def test_right_on_ordinary_inputs_earns_the_share_for_a_convention():
    result = marked("e_step", E_STEP.replace(" - log_p.max(axis=1, keepdims=True)", ""))
    assert (share(result), result.is_estimate) == (0.75, False)
    assert result.credit == "75% of the points, because it is right on ordinary inputs."


STANDARDIZE = """
def standardize(X):
    mean, scale = X.mean(axis=0), X.std(axis=0)
    scale[np.ptp(X, axis=0) == 0] = 1
    X -= mean
    return X / scale, mean, scale
"""


@pytest.mark.parametrize(
    ("code", "due"),
    [
        (STANDARDIZE, 0.75),
        (STANDARDIZE.replace("scale[np.ptp(X, axis=0) == 0] = 1", ""), 0.5),
        (STANDARDIZE.replace("X / scale,", "X * scale,"), 0.35),
        (STANDARDIZE.replace("X / scale,", "X * scale,").replace("X -=", "X = X -"), 0.5),
    ],
    ids=["alone", "beside a missing guard", "beside a slip", "the slip alone"],
)
def test_a_changed_argument_beside_another_fault_costs_one_level_more(code, due):
    assert share(marked("standardize", code, "hw3_pca")) == due


def test_a_right_first_step_is_no_work_in_a_formula_of_another_form():
    formula = "z = X - X.mean(axis=0); return np.sum(z**2, axis=-1) / np.sqrt(k + 1)"
    assert marked("pca_eig", f"def pca_eig(X, k):\n    {formula}", "hw3_pca").score == 0


def test_right_steps_count_in_short_work_with_the_wrong_sign_and_axis():
    body = "return (0.5 * (1 + log_var - mu**2 - np.exp(log_var))).sum(axis=0)"
    assert share(marked("gaussian_kl", f"def gaussian_kl(mu, log_var): {body}", "hw6_vae")) == 0.35


def test_an_index_that_skips_a_look_up_is_one_slip():
    code = """
        def distortion(X, labels, centers):
            gaps = [X[i] - centers[i] for i in range(len(X))]
            return sum(gap @ gap for gap in gaps)
    """
    result = marked("distortion", code, "hw1_kmeans")
    assert share(result) == 0.5 and "centers[i]" in shown(result)[0]


def test_a_known_mistake_earns_its_own_share_and_a_line():
    last = "return np.eye(len(phi))[log_p.argmax(axis=1)]"
    result = with_body("e_step", f"log_p = log_joint(X, phi, mus, Sigmas)\n    {last}")
    assert (share(result), causes(result), shown(result)) == (0.25, ["hard-assignment"], [last])
    assert not result.is_estimate


@pytest.mark.parametrize(
    "definition",
    [
        "def bic(X, phi, mus, Sigmas):\n    return {}",
        "bic = lambda X, phi, mus, Sigmas: {}",
        "if True:\n    def bic(X, phi, mus, Sigmas):\n        return {}",
        "def helper(X, phi, mus, Sigmas):\n    return {}\nbic = helper",
    ],
    ids=["def", "lambda", "under if", "alias"],
)
def test_one_slip_earns_half_wherever_the_function_is_defined(definition):
    slip = (
        BIC.replace("+ mus.size +", "- mus.size +") + " - 2 * log_likelihood(X, phi, mus, Sigmas)"
    )
    result = marked("bic", definition.format(slip))
    assert (share(result), causes(result), result.is_estimate) == (0.5, ["wrong-sign"], False)
    assert "- mus.size +" in shown(result)[0]


def test_two_slips_earn_the_partial_share_as_an_estimate():
    code = E_STEP.replace("W / W.sum(axis=1", "W * W.sum(axis=0")
    result = marked("e_step", code)
    assert (share(result), result.is_estimate) == (0.35, True)
    assert result.credit.endswith("it works out values that a right solution does.")


def test_an_attempt_with_no_right_value_is_known_by_its_operations():
    result = with_body(
        "log_gaussian",
        "z = (X + mu) @ np.linalg.inv(2 * Sigma @ Sigma)\n"
        "    return np.log(np.linalg.det(3 * Sigma)) - np.sum(z * X, axis=1)",
    )
    assert (share(result), result.is_estimate) == (0.35, True)


@pytest.mark.parametrize(
    ("question", "body", "reason"),
    [
        ("encoder_gradients", "return -mu, 0.5 * (1 - np.exp(log_var)) * mu**2", "right solution"),
        (
            "soft_assign",
            "W = 1 / ((X[:, None] - centers) ** 2).sum(axis=2)\n    return W / W.sum(1)[:, None]",
            "values that a right solution does",
        ),
        (
            "abs_correlation",
            "unit = lambda M: M / np.linalg.norm(M, axis=0)\n    return unit(S_hat).T @ unit(S)",
            "a common attempt",
        ),
    ],
    ids=["half of the sum", "an argument forgotten", "a known mistake on the way"],
)
def test_a_weak_attempt_earns_the_partial_share(question, body, reason):
    result = with_body(question, body)
    assert (share(result), result.is_estimate) == (0.35, True) and reason in result.credit


def test_work_that_stops_half_way_is_an_attempt():
    code = """
        def pca_eig(X, k):
            centred = X - X.mean(axis=0)
            Sigma = centred.T @ centred / len(X)
            values, vectors = np.linalg.eigh(Sigma)
            order = np.argsort(values)
    """
    assert share(marked("pca_eig", code, "hw3_pca")) == 0.35


def test_a_lambda_with_two_faults_is_an_attempt():
    code = "elbo = lambda log_p, Q: np.mean(Q * (log_p + np.log(Q)))"
    assert share(marked("elbo", code)) == 0.35


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("m_step", "pass"),
        ("vae_elbo", '"""The bound."""'),
        ("vae_elbo", "return 0.0"),
        ("m_step", "return X, W, X"),
        ("m_step", "return 3 * X.T @ X, np.sin(W), X + 0.5"),
        ("soft_assign", "return np.mean(X, axis=0)"),
        ("log_gaussian", "return np.sin(X).sum(axis=1)"),
        ("log_gaussian", "z = X - X.mean(0)\n    return (z**2).sum(1) / np.sqrt(Sigma.sum() + 1)"),
        ("e_step", "return np.full((len(X), len(phi)), 1 / len(phi))"),
        ("elbo", "return float(((log_p - log_p.mean(axis=0)) ** 2).sum(axis=1).min())"),
        ("elbo", "return kl_divergence(Q, Q)"),
        ("ica_gradient", "centred = X - X.mean(axis=0)\n    return centred.T @ centred / len(X)"),
        ("kmeans_pp_init", "return np.zeros((k, X.shape[1]))"),
        ("kmeans_pp_init", "return X[:k]"),
        ("encoder_gradients", "return np.maximum(mu, eps), np.sort(np.fmin(grad_z, log_var))"),
        ("vae_elbo", "return np.ptp(np.vstack([X, X_hat])) * np.median([mu, log_var]) + sigma2"),
    ],
)
def test_no_work_earns_nothing_and_gets_no_line_or_praise(question, body):
    result = with_body(question, body)
    assert (result.score, result.lines) == (0, [])
    assert result.credit.startswith("No points") and "right" not in result.credit


def test_work_that_is_right_for_two_features_only_is_an_attempt():
    code = """
        def assign_clusters(X, centers):
            labels = []
            for x, y in X:
                distances = [(x - a) ** 2 + (y - b) ** 2 for a, b in centers]
                labels.append(distances.index(min(distances)))
            return labels
    """
    result = marked("assign_clusters", code, "hw1_kmeans")
    assert (share(result), result.is_estimate) == (0.5, True)


def test_another_questions_solution_earns_nothing():
    result = marked("bic", "def bic(*args):\n    return log_likelihood(*args)")
    assert result.score == 0 and "it gives what log_likelihood gives" in result.credit


def test_a_full_loop_that_stores_a_constant_is_one_slip():
    code = """
        def assign_clusters(X, centers):
            labels = np.zeros(len(X), int)
            for i, x in enumerate(X):
                least = np.inf
                for j, centre in enumerate(centers):
                    distance = np.sum((x - centre) ** 2)
                    if distance < least:
                        least = distance
                        labels[i] = 1
            return labels
    """
    result = marked("assign_clusters", code, "hw1_kmeans")
    assert (share(result), shown(result)) == (0.5, ["labels[i] = 1"])


def test_a_list_that_starts_with_the_old_centre_is_one_slip_at_that_line():
    code = """
        def update_centers(X, labels, centers):
            members = [[centre] for centre in centers]
            for x, label in zip(X, labels):
                members[label].append(x)
            new = centers.astype(float)
            for j, points in enumerate(members):
                if len(points) > 0:
                    new[j] = np.mean(points, axis=0)
            return new
    """
    result = marked("update_centers", code, "hw1_kmeans")
    assert (share(result), shown(result)) == (0.5, ["members = [[centre] for centre in centers]"])


def test_a_whole_em_loop_without_the_prior_is_one_slip():
    code = """
        def fit_gmm(X, phi, mus, Sigmas, max_iter=100, tol=1e-6):
            n, k = len(X), len(phi)
            mus, Sigmas = mus.copy(), Sigmas.copy()
            history = [log_likelihood(X, phi, mus, Sigmas)]
            for _ in range(max_iter):
                W = np.zeros((n, k))
                for j in range(k):
                    W[:, j] = np.exp(log_gaussian(X, mus[j], Sigmas[j]))
                W = W / W.sum(axis=1, keepdims=True)
                phi = W.mean(axis=0)
                for j in range(k):
                    mus[j] = W[:, j] @ X / W[:, j].sum()
                    D = X - mus[j]
                    Sigmas[j] = (W[:, j] * D.T) @ D / W[:, j].sum()
                history.append(log_likelihood(X, phi, mus, Sigmas))
                if history[-1] - history[-2] < tol:
                    break
            return phi, mus, Sigmas, history
    """
    result = marked("fit_gmm", code)
    assert share(result) == 0.5
    assert shown(result)[0] == "W[:, j] = np.exp(log_gaussian(X, mus[j], Sigmas[j]))"


def test_adding_into_unset_memory_gets_one_mark_alone_and_in_a_batch(tmp_path):
    code = """
def m_step(X, W):
    totals, (n, d) = W.sum(axis=0), X.shape
    mus, Sigmas = W.T @ X / totals[:, None], np.empty((len(totals), d, d))
    for j, total in enumerate(totals):
        Sigmas[j] += (W[:, j] * (X - mus[j]).T) @ (X - mus[j]) / total
    return totals / n, mus, Sigmas
"""
    work = write_files(tmp_path, {"hw2_em.py": REFERENCE + code}) / "hw2_em.py"
    in_a_batch = grade_all(grader_of("hw2_em").assignment, [work, work], jobs=1)
    results = [marked("m_step", code), *(each.questions["m_step"] for each in in_a_batch)]
    assert [result.score for result in results] == [5, 5, 5]


def test_of_several_lines_that_an_edit_mends_the_one_with_most_such_edits_is_shown():
    code = """
        def kl_divergence(Q, P):
            kept = Q > 0
            terms = Q[kept] * np.log(Q[kept] / P[kept])
            total = np.sum(terms) * 0.5
            return float(total)
    """
    result = marked("kl_divergence", code)
    assert (share(result), shown(result)) == (0.5, ["total = np.sum(terms) * 0.5"])
