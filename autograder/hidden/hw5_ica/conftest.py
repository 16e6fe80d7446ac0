"""Inputs for hw5_ica.

They separate wrong answers: n and d differ, means are far from 0, and W is neither symmetric nor
orthogonal, with a determinant that is negative and far from -1. They forgive guards: sources lie
within 10 of 0, and every matrix that is inverted is well conditioned.
"""

import numpy as np
import pytest

from tightbound.checks import draw_until


@pytest.fixture
def rotation(rng):
    """Makes a (d, d) orthogonal matrix, of either determinant."""
    return lambda d: np.linalg.qr(rng.normal(size=(d, d)))[0] * rng.choice([-1, 1], d)


@pytest.fixture
def unmixing(rng, rotation):
    """Makes a W whose determinant has the given sign."""

    def draw(d, sign):
        stretches = np.geomspace(2, 0.8, d) * rng.uniform(0.95, 1.15, d)
        W = (rotation(d) * stretches) @ rotation(d)
        W[0] *= sign * np.sign(np.linalg.det(W))
        return (W,)

    def lopsided(W):
        gaps = W - W.T, W @ W.T - W.T @ W, W * (1 - np.eye(len(W)))
        return len(W) == 1 or min(np.abs(gap).max() for gap in gaps) > 0.3

    return lambda d, sign=-1: draw_until(lopsided, lambda: draw(d, sign))[0]


@pytest.fixture
def model(rng, unmixing):
    """Makes (W, X)."""

    def make(n=11, d=3, sign=-1):
        W = unmixing(d, sign)
        centre = rng.uniform(1.2, 2, d) * rng.choice([-1, 1], d)
        # Evenly spaced, so that every source takes both signs.
        spread = np.linspace(-2.6, 2.6, n) if n > 1 else np.zeros(1)
        Y = centre + rng.permuted(np.tile(spread, (d, 1)), axis=1).T
        return W, (Y + rng.uniform(-0.4, 0.4, (n, d))) @ np.linalg.inv(W).T

    return make


@pytest.fixture
def loud_mixture(model):
    """(W, X), with sources out to 9 and a small W, so that the gradient has entries above 10."""
    W, X = model(6, 3)
    return W / 12, X * 12 * 9 / np.abs(X @ W.T).max()


@pytest.fixture
def independent(rng):
    """Makes two white sources that are exactly independent: each pair of their values occurs."""

    def make(first, second):
        S = np.stack(np.meshgrid(first, second), axis=-1).reshape(-1, 2)
        return rng.permutation((S - S.mean(axis=0)) / S.std(axis=0))

    return make


@pytest.fixture
def turn():
    """Makes the plane's rotation by an angle in radians."""
    return lambda angle: np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
