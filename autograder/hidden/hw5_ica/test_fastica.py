import numpy as np
import pytest

from tightbound.checks import draw_until, expect

# (n, d, whether W is orthogonal)
SHAPES = [
    pytest.param((14, 2, False), id="d=2"),
    pytest.param((19, 3, True), id="d=3"),
    pytest.param((17, 3, False), id="W not orthogonal"),
    pytest.param((30, 4, True), id="d=4"),
    # Any orthogonal result is right here, so passing must not be read as "right only at d = 1".
    pytest.param((8, 1, False), id="d=1", marks=pytest.mark.edge("d = 1, a single source")),
]


def nearest_orthogonal(matrix):
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def newton_step(W, Z):
    Y = Z @ W.T
    return np.tanh(Y).T @ Z / len(Z) - np.mean(np.cosh(Y) ** -2, 0)[:, None] * W


@pytest.fixture
def start(rng, rotation):
    """Makes (W, Z). V is well conditioned only for far from Gaussian sources, nearly unmixed."""

    def draw(n, d, orthogonal):
        S = rng.normal(scale=0.12, size=(n, d))
        S[:, 0] += rng.permutation(np.resize([-1, 1], n))
        S[rng.choice(n, d - 1, replace=False), np.arange(1, d)] += 3
        S = nearest_orthogonal(S - S.mean(axis=0)) * np.sqrt(n)
        W = np.eye(d) + rng.uniform(-0.35, 0.35, (d, d))
        W = nearest_orthogonal(W) if orthogonal else W * rng.uniform(1.2, 1.6, (d, 1))
        W, R = rng.permutation(W) * rng.choice([-1, 1], (d, 1)), rotation(d)
        R[:, 0] *= -np.sign(np.linalg.det(W @ R))
        return W @ R, S @ R

    def telling(W, Z):
        V = newton_step(W, Z)
        if np.linalg.eigvalsh(V @ V.T).min() < 0.06 or np.abs(Z @ W.T).max() > 9:
            return False
        # In the plane V V^T is positive, so a power taken entry by entry is finite and is named.
        if len(W) == 2 and V[0] @ V[1] < 0.01:
            return False
        unit_rows = V / np.linalg.norm(V, axis=1, keepdims=True)
        rescaling = nearest_orthogonal(unit_rows) - nearest_orthogonal(V)
        return len(W) == 1 or (np.abs(rescaling).max() > 5e-3 and np.abs(W - W.T).max() > 0.3)

    return lambda *shape: draw_until(telling, lambda: draw(*shape))


@pytest.fixture(params=SHAPES)
def any_start(request, start):
    return start(*request.param)


@pytest.fixture
def one_start(start):
    return start(16, 3, False)


@pytest.fixture
def faint(start):
    """W is shrunk until the least eigenvalue of V V^T is near 5e-5, as for Gaussian sources."""
    W, Z = start(14, 2, False)
    while np.linalg.norm(newton_step(W, Z), -2) ** 2 > 6e-5:
        W = 0.95 * W
    return W, Z


@pytest.fixture
def party(rng, independent, turn):
    """(S, W, Z): one source is flat and one peaked, and W is about 20 degrees off."""
    flat = np.array([-1.1, -0.9, 0.9, 1.1])
    peaked = np.array([-3.0, -0.2, -0.15, -0.1, -0.05, 0.05, 0.1, 0.15, 0.2, 3.0])
    S, angle = independent(flat, peaked), rng.uniform(0.7, 1.2)
    return S, turn(rng.uniform(0.3, 0.35) - angle), S @ turn(angle).T


def test_fastica_step__follows_the_formula(student, reference, any_start):
    got, want = student.fastica_step(*any_start), reference.fastica_step(*any_start)
    flipped = np.sum(got * want, axis=1, keepdims=True) < 0
    expect(got, "The result, with either sign for a row,").close_to(np.where(flipped, -want, want))


@pytest.mark.edge("a V with small entries")
def test_fastica_step__is_orthogonal_however_small_v_is(student, faint):
    # An allowed guard takes about 2% off the diagonal.
    W = student.fastica_step(*faint)
    expect(W @ W.T, "The result times its transpose").close_to(np.eye(2), atol=0.07)


@pytest.mark.invariant
def test_fastica_step__is_orthogonal(student, one_start):
    W = student.fastica_step(*one_start)
    expect(W @ W.T, "The result times its transpose").close_to(np.eye(len(W)), atol=1e-4)


@pytest.mark.invariant
def test_fastica_step__brings_the_sources_back(student, reference, party):
    S, W, Z = party
    for _ in range(3):
        W = student.fastica_step(W, Z)
    matches = reference.abs_correlation(Z @ W.T, S).max(axis=0)
    expect(matches, "The best correlation with a true source").at_least(0.999)
