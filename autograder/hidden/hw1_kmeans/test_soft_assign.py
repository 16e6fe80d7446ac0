import numpy as np
import pytest

from tightbound.checks import OVERFLOW, expect, require_unrounded


@pytest.fixture(
    params=[
        pytest.param((13, 2, 4, 0.7), id="narrow"),
        pytest.param((9, 5, 3, 1.7), id="wide"),
        pytest.param((4, 3, 6, 3.1), id="more centres than samples"),
        pytest.param((8, 1, 3, 1.4), id="d=1", marks=pytest.mark.edge("d = 1")),
        pytest.param((6, 2, 1, 0.8), id="k=1", marks=pytest.mark.edge("k = 1")),
        pytest.param((1, 2, 3, 1.3), id="n=1", marks=pytest.mark.edge("n = 1")),
        pytest.param((3, 2, 3, 1.1), id="k=n", marks=pytest.mark.edge("k = n")),
    ]
)
def overlapping(request, cloud):
    """Scaled so that no exponential is below exp(-6), which leaves room for a guard."""
    *sizes, sigma = request.param
    X, centers = cloud(*sizes)
    scale = sigma * np.sqrt(12) / np.linalg.norm(X[:, None] - centers, axis=2).max()
    return scale * X, scale * centers, sigma


@pytest.fixture
def huddled(rng):
    """Each sample is so near a centre that a modest sigma is small, and nothing underflows."""
    centers = rng.uniform(3, 6, 2) + rng.permutation([[0, 0], [2, 0.5], [0.5, -2]])
    return centers[rng.permutation(11) % 3] + rng.uniform(-0.2, 0.2, (11, 2)), centers


@pytest.fixture
def apart(cloud):
    X, centers = cloud(15, 2, 4)
    X[4] += 30
    return X, centers


@pytest.fixture
def on_the_border(rng, huddled):
    """Samples whose two nearest squared distances differ by about 2 sigma^2, at sigma = 1e-3."""
    X, centers = huddled
    a, b = centers[np.argsort(centers[:, 1])[1:]]
    gaps = 2e-6 * rng.uniform(0.4, 1.2, (4, 1)) * [[1], [-1], [1], [-1]]
    return np.r_[X[:3], (a + b) / 2 + gaps * (b - a) / (2 * (b - a) @ (b - a))], centers


def test_soft_assign__shares_by_distance(student, reference, overlapping):
    expect(student.soft_assign(*overlapping)).close_to(reference.soft_assign(*overlapping))


@pytest.mark.edge("large coordinates")
def test_soft_assign__works_in_a_small_unit(student, reference, huddled):
    args = huddled[0] * 1e5, huddled[1] * 1e5, 1.3e5
    got = student.soft_assign(*args)
    expect(got).close_to(reference.soft_assign(*args))
    require_unrounded(got)


@pytest.mark.invariant
def test_soft_assign__rows_sum_to_one(student, huddled):
    expect(student.soft_assign(*huddled, 1.2).sum(axis=1), "A row's sum").close_to(np.ones(11))


@pytest.mark.invariant
def test_soft_assign__tends_to_the_hard_labels(student, reference, huddled):
    hard = np.eye(3)[reference.assign_clusters(*huddled)]
    expect(student.soft_assign(*huddled, 0.25)).close_to(hard)


@pytest.mark.hard(cause=OVERFLOW)
def test_soft_assign__survives_a_tiny_sigma(student, reference, apart):
    expect(student.soft_assign(*apart, 1e-3)).close_to(reference.soft_assign(*apart, 1e-3))


@pytest.mark.hard(cause=OVERFLOW)
def test_soft_assign__shares_a_near_tie_at_a_tiny_sigma(student, reference, on_the_border):
    args = (*on_the_border, 1e-3)
    expect(student.soft_assign(*args)).close_to(reference.soft_assign(*args))
