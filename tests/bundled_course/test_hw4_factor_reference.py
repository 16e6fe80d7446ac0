"""hw4_factor's reference, against SciPy, scikit-learn, Monte Carlo and finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from sklearn.decomposition import PCA, FactorAnalysis

CARS = np.array([[27.0, 32.0], [26.0, 33.0], [23.0, 30.0], [24.0, 29.0]])


@pytest.fixture
def ref(solution):
    return solution("hw4_factor")


@pytest.fixture
def model():
    """(X, mu, Lambda, psi), with X drawn from the model, so that mu is not quite its mean."""
    rng = np.random.default_rng(4)
    mu, Lambda, psi = rng.uniform(3, 6, 6), rng.normal(size=(6, 2)), rng.uniform(0.5, 1.5, 6)
    X = mu + rng.normal(size=(200, 2)) @ Lambda.T + rng.normal(size=(200, 6)) * np.sqrt(psi)
    return X, mu, Lambda, psi


def test_likelihood_is_scipys(ref, model):
    X, mu, Lambda, psi = model
    want = stats.multivariate_normal(mu, Lambda @ Lambda.T + np.diag(psi)).logpdf(X).sum()
    assert ref.fa_log_likelihood(*model) == pytest.approx(want)


def test_posterior_is_the_prior_weighted_by_the_likelihood(ref, model):
    X, mu, Lambda, psi = model
    Z = np.random.default_rng(0).normal(size=(200_000, 2))
    weights = stats.norm(mu + Z @ Lambda.T, np.sqrt(psi)).pdf(X[0]).prod(axis=1)
    Ez, Cov = ref.fa_e_step(*model)
    assert_allclose(Ez[0], np.average(Z, axis=0, weights=weights), atol=0.01)
    assert_allclose(Cov, np.cov(Z.T, aweights=weights), atol=0.01)


def test_m_step_maximises_the_expected_log_joint(ref, model):
    X, mu, Lambda, psi = model
    Ez, Cov = ref.fa_e_step(*model)
    # The log joint is quadratic in z, so four points with the posterior's moments average it.
    offsets = np.sqrt(2) * np.linalg.cholesky(Cov).T
    points = Ez + np.vstack([offsets, -offsets])[:, None, :]

    def loss(flat):
        means = mu + points @ flat[:12].reshape(6, 2).T
        return -stats.norm.logpdf(X, means, np.exp(flat[12:] / 2)).mean()

    best = optimize.minimize(loss, np.r_[Lambda.ravel(), np.log(psi)], tol=1e-7).x
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov)
    assert_allclose(np.r_[Lambda.ravel(), np.log(psi)], best, atol=1e-4)


def test_floor_raises_only_the_entries_below_it(ref, model):
    posterior = *model[:2], *ref.fa_e_step(*model)
    Lambda, psi = ref.fa_m_step(*posterior)
    floor = np.median(psi)
    floored_Lambda, floored = ref.fa_m_step(*posterior, floor)
    assert_allclose(floored, np.where(psi < floor, floor, psi))
    assert_allclose(floored_Lambda, Lambda)


def test_fit_climbs_to_scikit_learns_optimum(ref, model):
    X, _, Lambda, psi = model
    mu, Lambda, psi, history = ref.fit_fa(X, Lambda, psi, 5000, 1e-10)
    theirs = FactorAnalysis(2, tol=1e-10, max_iter=5000, svd_method="lapack").fit(X)
    assert np.diff(history).min() > -1e-9
    assert history[-1] == pytest.approx(theirs.score(X) * len(X))
    assert_allclose(mu, theirs.mean_)
    assert_allclose(psi, theirs.noise_variance_, atol=1e-3)
    assert_allclose(Lambda @ Lambda.T, theirs.components_.T @ theirs.components_, atol=1e-3)


def test_ppca_is_scikit_learns_but_for_its_divisor(ref, model):
    X = model[0]
    _, Lambda, sigma2 = ref.ppca_fit(X, 2)
    want = PCA(2).fit(X).get_covariance() * (len(X) - 1) / len(X)
    assert_allclose(Lambda @ Lambda.T + sigma2 * np.eye(6), want)


def test_ppca_has_a_zero_gradient_with_more_features_than_samples(ref, model):
    X = model[0][:5]
    mu, Lambda, sigma2 = ref.ppca_fit(X, 2)

    def likelihood(flat):
        W = flat[:12].reshape(6, 2)
        return stats.multivariate_normal(mu, W @ W.T + flat[12] * np.eye(6)).logpdf(X).sum()

    gradient = optimize.approx_fprime(np.r_[Lambda.ravel(), sigma2], likelihood, 1e-7)
    assert_allclose(gradient, 0, atol=1e-3)


def test_the_handouts_worked_example(ref):
    mu, Lambda, psi = np.array([25.0, 31.0]), np.ones((2, 1)), np.array([1.0, 0.5])
    Ez, Cov = ref.fa_e_step(CARS, mu, Lambda, psi)
    assert_allclose(Ez.ravel(), [1, 1.25, -1, -1.25])
    assert_allclose(Cov, [[0.25]])
    _, moved, noise, history = ref.fit_fa(CARS, Lambda, psi, 1)
    assert_allclose([*moved.ravel(), *noise], [1.061, 1.143, 0.776, 0.5], atol=5e-4)
    assert_allclose(history, [-13.488, -13.201], atol=5e-4)

    _, Lambda, psi, history = ref.fit_fa(CARS, Lambda, psi)
    assert len(history) - 1 == 27
    assert_allclose([*Lambda.ravel(), *psi], [1.391, 1.436, 0.563, 0.435], atol=5e-4)
    assert history[-1] == pytest.approx(-12.973, abs=5e-4)

    _, Lambda, sigma2 = ref.ppca_fit(CARS, 1)
    assert_allclose([*np.abs(Lambda.ravel()), sigma2], [np.sqrt(2), np.sqrt(2), 0.5])
    best = ref.fa_log_likelihood(CARS, mu, Lambda, np.full(2, sigma2))
    assert best == pytest.approx(-12.973, abs=5e-4)
