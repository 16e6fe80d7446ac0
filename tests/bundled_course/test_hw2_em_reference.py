"""The reference for hw2_em against scikit-learn, SciPy and the worked example."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize_scalar
from scipy.stats import entropy, multivariate_normal
from sklearn.mixture import GaussianMixture

LINE = np.array([[0.0], [1.0], [2.0], [5.0]])
WORKED = np.array([0.5, 0.5]), np.array([[1.0], [3.0]]), np.ones((2, 1, 1))


@pytest.fixture
def em(solution):
    return solution("hw2_em")


@pytest.fixture
def start():
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(3, 2, 2))
    X = rng.normal(size=(80, 2)) @ [[2, 1], [0, 1]] + [5, -3]
    return X, np.array([0.2, 0.3, 0.5]), X[:3], roots @ roots.transpose(0, 2, 1) + np.eye(2)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("rounds", [1, 6])
def test_em_agrees_with_scikit_learn(em, start, rounds):
    X, phi, mus, Sigmas = start
    theirs = GaussianMixture(3, max_iter=rounds, tol=0, reg_covar=0, random_state=0)
    theirs.set_params(weights_init=phi, means_init=mus, precisions_init=np.linalg.inv(Sigmas)).fit(
        X
    )
    *fitted, history = em.fit_gmm(*start, max_iter=rounds)
    for ours, want in zip(
        fitted, (theirs.weights_, theirs.means_, theirs.covariances_), strict=True
    ):
        assert_allclose(ours, want)
    assert_allclose(history[-1], theirs.score_samples(X).sum())
    assert_allclose(em.e_step(X, *fitted), theirs.predict_proba(X))
    assert_allclose(em.bic(X, *fitted), theirs.bic(X))


def test_the_density_and_the_bound_agree_with_scipy(em, start):
    X, _, mus, Sigmas = start
    far = 60 * X
    want = multivariate_normal(mus[0], Sigmas[0]).logpdf(far)
    assert_allclose(em.log_gaussian(far, mus[0], Sigmas[0]), want)
    P, Q = em.e_step(*start), np.tile([0.3, 0.7, 0], (len(X), 1))
    kl = entropy(Q, P, axis=1).sum()
    assert_allclose(em.kl_divergence(Q, P), kl)
    assert_allclose(em.elbo(em.log_joint(*start), Q), em.log_likelihood(*start) - kl)


def test_the_map_step_maximises_the_penalised_bound(em):
    W = np.ones((4, 1))
    phi, mus, Sigmas = em.m_step_map(LINE, W, 1.7)

    def loss(variance):
        bound = em.elbo(em.log_joint(LINE, phi, mus, np.full((1, 1, 1), variance)), W)
        return 1.7 / 2 / variance - bound

    assert_allclose(Sigmas.item(), minimize_scalar(loss, bounds=(0.1, 20)).x, rtol=1e-5)


def test_the_worked_example(em):
    W = em.e_step(LINE, *WORKED)
    assert_allclose(W[:, 0], [0.982, 0.881, 0.500, 0.002], atol=5e-4)
    *moved, history = em.fit_gmm(LINE, *WORKED, max_iter=1)
    assert_allclose(history, [-8.608, -7.335], atol=5e-4)
    figures = [0.591, 0.409, 0.800, 3.736, 0.603, 2.596]
    assert_allclose(np.concatenate([part.ravel() for part in moved]), figures, atol=5e-4)
    assert_allclose(em.elbo(em.log_joint(LINE, *moved), W), -7.398, atol=5e-4)
    assert_allclose(em.fit_gmm(LINE, *WORKED, max_iter=7)[2][1].item(), 4e-9, rtol=0.15)


def test_the_keys(em):
    log_p = np.log([[0.03, 0.01]])
    assert_allclose(em.elbo(log_p, np.array([em.sc1_tight_q])), em.sc1_log_px)
    keys = [em.sc1_log_px, em.sc1_bound, em.sc3_w1, em.sc3_density_only]
    assert_allclose(keys, [-3.219, -3.363, 0.429, 0.75], atol=5e-4)
