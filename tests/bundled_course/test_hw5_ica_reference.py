"""hw5_ica's reference against SciPy, scikit-learn, finite differences and the known figures."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, optimize, stats
from sklearn.decomposition import PCA, FastICA

MIXING = np.array([[1.0, 0.7, -0.4], [-0.5, 1.2, 0.8], [0.9, -0.3, 1.1]])
W = np.array([[0.5, -0.9, 0.2], [0.8, 0.1, -0.4], [-0.3, -0.6, -1.1]])


@pytest.fixture
def ica(solution):
    return solution("hw5_ica")


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def X(rng):
    return rng.laplace(size=(60, 3)) @ MIXING.T + [2, -1, 3]


@pytest.fixture
def both_kinds(rng):
    n = 3000
    return np.column_stack([rng.laplace(size=n), rng.uniform(-2, 2, n), np.sin(np.arange(n))])


def slopes(function, at):
    flat = optimize.approx_fprime(at.ravel(), lambda w: function(w.reshape(at.shape)), 1e-7)
    return flat.reshape(at.shape)


def unit_sources(kind, rng, n=200_000):
    t = np.arange(n) / 37.3
    S = {
        "laplace": lambda: rng.laplace(size=(n, 2)),
        "gaussian": lambda: rng.normal(size=(n, 2)),
        "waves": lambda: np.column_stack([np.sin(2 * np.pi * t), np.sqrt(2) * t % 1]),
    }[kind]()
    return stats.zscore(S)


def test_whitening_inverts_scikit_learns_covariance(ica, X):
    Z, mean, K = ica.whiten(X)
    pca = PCA().fit(X)
    assert_allclose(mean, pca.mean_)
    assert_allclose(K.T @ K, pca.get_precision() * len(X) / (len(X) - 1))
    assert_allclose(np.cov(Z.T, bias=True), np.eye(3), atol=1e-12)
    assert_allclose(linalg.solve(K, Z.T).T + mean, X)


@pytest.mark.parametrize("loudness", [1, 300])
def test_likelihood_is_that_of_logistic_sources(ica, X, loudness):
    log_densities = stats.logistic.logpdf(loudness * X @ W.T).sum(axis=1)
    due = log_densities.mean() + np.log(abs(linalg.det(W)))
    assert ica.mean_log_likelihood(W, loudness * X) == pytest.approx(due)


def test_density_of_a_mixture_integrates_to_one(ica):
    unmixing, grid = np.array([[0.4, 2.0], [1.5, -0.7]]), np.arange(-12, 12, 0.5)
    points = [np.array([[a, b]]) for a in grid for b in grid]
    mass = sum(np.exp(ica.mean_log_likelihood(unmixing, x)) for x in points) * 0.5**2
    assert mass == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("kind", "aligned", "turned"),
    [("laplace", -2.74, -2.79), ("gaussian", -2.86, -2.86), ("waves", -2.96, -2.90)],
)
def test_likelihood_before_and_after_a_turn_of_45_degrees(ica, rng, kind, aligned, turned):
    S, scale = unit_sources(kind, rng), np.pi / np.sqrt(3)
    turn = np.array([[1, -1], [1, 1]]) / np.sqrt(2)
    assert ica.mean_log_likelihood(scale * np.eye(2), S) == pytest.approx(aligned, abs=0.01)
    assert ica.mean_log_likelihood(scale * turn, S) == pytest.approx(turned, abs=0.01)


def test_gradients_match_finite_differences(ica, X):
    gradient = slopes(lambda at: ica.mean_log_likelihood(at, X), W)
    assert_allclose(ica.ica_gradient(W, X), gradient, atol=1e-5)
    on_one = slopes(lambda at: ica.mean_log_likelihood(at, X[:1]), W)
    assert_allclose(ica.ica_sgd_step(W, X[0], 0.3), W + 0.3 * on_one, atol=1e-5)


def test_natural_gradient_is_steepest_among_relative_changes(ica, X):
    relative = slopes(lambda E: ica.mean_log_likelihood(W + E @ W, X), np.zeros((3, 3)))
    assert_allclose(ica.natural_gradient(W, X), relative @ W, atol=1e-5)


def test_fit_climbs_to_scipys_optimum(ica, rng):
    Z = ica.whiten(rng.laplace(size=(800, 3)) @ MIXING.T)[0]
    fitted, history = ica.fit_ica(Z, np.eye(3), 0.5, 1000)
    best = optimize.minimize(lambda w: -ica.mean_log_likelihood(w.reshape(3, 3), Z), fitted.ravel())
    assert len(history) == 1001
    assert np.diff(history).min() > -1e-12
    assert_allclose(fitted.ravel(), best.x, atol=1e-3)


@pytest.mark.parametrize("scale", [0.5, 1, 3])
def test_signs_agree_with_kurtosis_on_textbook_sources(ica, both_kinds, scale):
    assert_array_equal(ica.source_signs(scale * both_kinds), np.sign(stats.kurtosis(both_kinds)))


def test_extended_infomax_climbs_its_own_likelihood(ica, both_kinds):
    X = both_kinds @ linalg.inv(W).T

    def likelihood(E):
        Y = X @ (W + E @ W).T
        log_densities = -(Y**2) / 2 - [1, -1, -1] * np.log(np.cosh(Y))
        return log_densities.sum(axis=1).mean() + np.log(abs(linalg.det(W + E @ W)))

    due = W + 0.2 * slopes(likelihood, np.zeros((3, 3))) @ W
    assert_allclose(ica.extended_infomax_step(W, X, 0.2), due, atol=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_fastica_step_is_scikit_learns(ica, both_kinds):
    Z, start = ica.whiten(both_kinds @ MIXING.T)[0], linalg.qr(W)[0]
    theirs = FastICA(whiten=False, w_init=start, max_iter=1).fit(Z).components_
    assert_allclose(ica.fastica_step(start, Z), theirs, atol=1e-9)


def test_correlations_are_pearsons(ica, X, rng):
    S = rng.normal(size=X.shape) - X[:, ::-1]
    due = [[abs(stats.pearsonr(a, b)[0]) for b in S.T] for a in X.T]
    assert_allclose(ica.abs_correlation(X, S), due)
