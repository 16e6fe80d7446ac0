"""hw3_pca's reference against scikit-learn, SciPy, exact arithmetic and the worked example."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard, subspace_angles
from sklearn.decomposition import PCA
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import StandardScaler

CARS = np.array([[27.0, 32.0], [26.0, 33.0], [23.0, 30.0], [24.0, 29.0]])


@pytest.fixture
def hw(solution):
    return solution("hw3_pca")


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture(params=[(30, 6, 3), (5, 12, 4), (9, 1, 1)], ids=["tall", "wide", "d=1"])
def fitted(request, rng):
    n, d, k = request.param
    X = rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.uniform(3, 9, d)
    return X, PCA(k, svd_solver="full").fit(X)


def orthonormal_rows(rng, k, d):
    return np.linalg.qr(rng.normal(size=(d, k)))[0].T


def test_standardize_matches_scikit_learn_on_constant_and_faint_columns(hw, rng):
    X = rng.normal(size=(7, 5)) * [3, 0, 0, 1e-6, 40] + [5, 0.1, 97.1, 1, -8]
    assert X[:, 1:3].std(axis=0).min() > 0
    scaler = StandardScaler().fit(X)
    Z, mean, scale = hw.standardize(X)
    assert_allclose(Z, scaler.transform(X), atol=1e-8)
    assert_allclose(mean, scaler.mean_)
    assert_allclose(scale, scaler.scale_)


@pytest.mark.parametrize("route", ["pca_eig", "pca_svd"])
def test_components_match_scikit_learn(hw, fitted, route):
    X, pca = fitted
    components, variances = getattr(hw, route)(X, pca.n_components)
    assert_allclose(np.abs(components @ pca.components_.T), np.eye(pca.n_components), atol=1e-9)
    assert_allclose(variances, pca.explained_variance_ * (len(X) - 1) / len(X))


def test_only_the_svd_keeps_a_variance_1e18_times_below_the_largest(hw):
    X = hadamard(4)[:, 1:] * [1e9, 2, 1] @ np.array([[1, 2, 2], [2, 1, -2], [2, -2, 1]])
    exact = np.array([9e18, 36, 9])
    assert_allclose(hw.pca_svd(X, 3)[1], exact, rtol=1e-5)
    assert not np.allclose(hw.pca_eig(X, 3)[1], exact, rtol=0.1)


def test_new_data_goes_there_and_back_as_in_scikit_learn(hw, fitted, rng):
    X, pca = fitted
    new, model = rng.normal(size=(4, X.shape[1])), (pca.mean_, pca.components_)
    Z = pca.transform(new)
    error = mean_squared_error(new, pca.inverse_transform(Z)) * X.shape[1]
    assert_allclose(hw.project(new, *model), Z)
    assert_allclose(hw.reconstruct(Z, *model), pca.inverse_transform(Z))
    assert hw.reconstruction_error(new, *model) == pytest.approx(error)
    assert_allclose(hw.explained_variance_ratio(X, pca.components_), pca.explained_variance_ratio_)


@pytest.mark.parametrize("threshold", [0.2, 0.6, 0.9, 0.99])
def test_choose_k_matches_scikit_learn(hw, rng, threshold):
    X = rng.normal(size=(40, 9)) * np.arange(1, 10)
    want = PCA(threshold, svd_solver="full").fit(X).n_components_
    assert hw.choose_k(hw.pca_eig(X, 9)[1], threshold) == want


def test_both_rules_for_k_match_exact_arithmetic_where_ties_abound(hw, rng):
    for _ in range(200):
        whole = sorted(rng.integers(1, 9, rng.integers(2, 12)).tolist(), reverse=True)
        ratios = [Fraction(a, b) for a, b in zip(whole, whole[1:], strict=False)]
        assert hw.choose_k_by_gap(np.array(whole, float)) == ratios.index(max(ratios)) + 1
        for k in range(1, len(whole) + 1):
            assert hw.choose_k(np.array([*whole, 0]) / 10, sum(whole[:k]) / sum(whole)) == k


def test_power_iteration_matches_its_closed_form(hw, rng):
    axes, variances = orthonormal_rows(rng, 4, 4), np.array([5.0, 4.0, 2.0, 1.0])
    start = np.array([-3.0, 8.0, 5.0, 1.0])
    v, eigenvalue = hw.power_iteration(axes.T * variances @ axes, start @ axes, 6)
    weights = start * variances**6 / np.linalg.norm(start * variances**6)
    assert_allclose(v, weights @ axes)
    assert eigenvalue == pytest.approx(weights**2 @ variances)


@pytest.mark.parametrize(("k", "d"), [(1, 3), (3, 8), (4, 6)])
def test_subspace_cosines_match_scipy(hw, rng, k, d):
    A, B = orthonormal_rows(rng, k, d), orthonormal_rows(rng, k, d)
    assert_allclose(hw.subspace_cosines(A, B), np.cos(subspace_angles(A.T, B.T))[::-1])


def test_the_worked_example(hw):
    components, variances = hw.pca_eig(CARS, 2)
    assert_allclose(variances, [4.5, 0.5])
    assert_allclose(np.abs(components[0]), [0.7071, 0.7071], atol=1e-4)
    assert_allclose(hw.explained_variance_ratio(CARS, components), [0.9, 0.1])
    assert hw.reconstruction_error(CARS, np.array([25, 31]), components[:1]) == pytest.approx(0.5)
    for direction, variance in [((1, 0), 2.5), ((0.75**0.5, 0.5), 4.23)]:
        share = hw.explained_variance_ratio(CARS, np.array([direction]))
        assert_allclose(5 * share, variance, atol=5e-3)
    assert_allclose(np.abs(hw.pca_eig(CARS * [10, 1], 1)[0]), [[0.997, 0.080]], atol=5e-4)
    # With its mirror image the data has mean 0, so this is PCA without centring.
    uncentred = hw.pca_eig(np.vstack([CARS, -CARS]), 1)[0]
    assert_allclose(np.abs(uncentred), [[0.628, 0.778]], atol=5e-4)


def test_the_self_check_keys(hw):
    values, vectors = np.linalg.eigh([[5, 3], [3, 5]])
    assert abs(vectors[:, -1] @ hw.sc4_direction) == pytest.approx(1)
    assert hw.sc4_share == pytest.approx(values[-1] / values.sum())
    assert hw.sc4_unique == ("yes" if np.ptp(np.linalg.eigvalsh(4 * np.eye(2))) else "no")
