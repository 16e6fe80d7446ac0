"""The reference of hw1_kmeans against scikit-learn, SciPy and plain sums."""

import collections
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from scipy.cluster.vq import vq
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import load_iris

LINE = np.array([[1.0], [2.0], [4.0], [9.0], [11.0]])


@pytest.fixture
def hw(solution):
    return solution("hw1_kmeans")


@pytest.fixture(params=[(60, 1, 3), (80, 2, 5), (50, 6, 4), (20, 3, 1)])
def problem(request):
    n, d, k = request.param
    X = np.random.default_rng(n).normal(4, 2, (n, d))
    return X, X[:k] + 0.01


def test_labels_and_distortion_match_scipy(hw, problem):
    X, centers = problem
    labels, distances = vq(X, centers)
    assert_array_equal(hw.assign_clusters(X, centers), labels)
    assert hw.distortion(X, labels, centers) == pytest.approx(distances @ distances)


@pytest.mark.parametrize("max_iter", [1, 2, 100])
def test_kmeans_matches_scikit_learn(hw, problem, max_iter):
    X, start = problem
    theirs = KMeans(len(start), init=start, n_init=1, max_iter=max_iter, tol=0).fit(X)
    centers, labels, history = hw.kmeans(X, start, max_iter)
    assert_allclose(centers, theirs.cluster_centers_)
    assert_array_equal(labels, theirs.labels_)
    assert history[-1] == pytest.approx(theirs.inertia_)
    assert np.all(np.diff(history) < 0)


def test_worked_example(hw):
    centers, labels, history = hw.kmeans(LINE, LINE[:2])
    assert_allclose(centers, [[7 / 3], [10]])
    assert_array_equal(labels, [0, 0, 0, 1, 1])
    assert_allclose(history, [4 + 49 + 81, 33.75, 16.75, 20 / 3])


def test_an_empty_cluster_keeps_its_centre(hw):
    centers = np.array([[-5.0], [0.0], [7.0], [30.0]])
    moved = hw.update_centers(LINE, np.array([1, 1, 2, 2, 2]), centers)
    assert_allclose(moved, [[-5], [1.5], [8], [30]])


def test_starts_follow_the_law_of_scikit_learns_plain_kmeans_plusplus(hw):
    rng, state = np.random.default_rng(0), np.random.RandomState(0)
    draws = (
        (hw.kmeans_pp_init(LINE, 3, rng) for _ in range(3000)),
        (kmeans_plusplus(LINE, 3, random_state=state, n_local_trials=1)[0] for _ in range(1500)),
    )
    counts = [collections.Counter(frozenset(start.flat) for start in each) for each in draws]
    sets = [frozenset(rows) for rows in itertools.combinations(LINE.flat, 3)]
    table = np.array([[count[rows] for rows in sets] for count in counts])
    assert_array_equal(table.sum(axis=1), [3000, 1500])
    assert stats.chi2_contingency(table[:, table.sum(axis=0) > 15]).pvalue > 1e-3


def test_restarts_find_scikit_learns_optimum_on_iris(hw):
    X = load_iris().data
    centers, labels, J = hw.kmeans_restarts(X, 3, 20, np.random.default_rng(0))
    assert pytest.approx(KMeans(3, n_init=20, random_state=0).fit(X).inertia_) == J
    assert pytest.approx(np.linalg.norm(X - centers[labels]) ** 2) == J


@pytest.mark.parametrize("sigma", [3.0, 0.6, 1e-3])
def test_soft_assign_is_the_posterior_of_equal_round_gaussians(hw, problem, sigma):
    X, centers = problem
    log_p = np.column_stack([stats.norm(mu, sigma).logpdf(X).sum(axis=1) for mu in centers])
    assert_allclose(hw.soft_assign(X, centers, sigma), special.softmax(log_p, axis=1), atol=1e-9)
