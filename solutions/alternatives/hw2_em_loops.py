"""Right, in a beginner's style: loops over samples, lists, guards and a stray print."""

import math
from typing import Any

import numpy as np

Array = np.ndarray
EPS = 1e-10


def log_gaussian(X: Array, mu: Array, Sigma: Array) -> list[float]:
    Sigma = Sigma + 1e-6 * np.eye(len(mu))
    constant = len(mu) * math.log(2 * math.pi) + math.log(np.linalg.det(Sigma) + EPS)
    return [-0.5 * (constant + (x - mu) @ np.linalg.inv(Sigma) @ (x - mu)) for x in X]


def log_joint(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    table = np.zeros((len(X), len(phi)))
    for i in range(len(X)):
        for j in range(len(phi)):
            table[i, j] = math.log(phi[j] + EPS) + log_gaussian(X[i : i + 1], mus[j], Sigmas[j])[0]
    return table


def log_likelihood(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    total = 0.0
    for row in log_joint(X, phi, mus, Sigmas):
        total += max(row) + math.log(sum(math.exp(value - max(row)) for value in row) + EPS)
    return total


def e_step(X: Array, phi: Array, mus: Array, Sigmas: Array) -> list[list[float]]:
    rows = []
    for row in log_joint(X, phi, mus, Sigmas):
        shares = [math.exp(value - max(row)) for value in row]
        rows.append([share / (sum(shares) + EPS) for share in shares])
    return rows


def elbo(log_p: Array, Q: Array) -> float:
    return sum(
        Q[place] * (log_p[place] - math.log(Q[place] + EPS)) for place in np.ndindex(Q.shape)
    )


def kl_divergence(Q: Array, P: Array) -> float:
    return np.sum(Q * (np.log(Q + EPS) - np.log(P + EPS)))


def m_step(X: Array, W: Any) -> list[Any]:
    n, d = X.shape
    phi, mus, Sigmas = [], [], []
    for j in range(len(W[0])):
        count = sum(W[i][j] for i in range(n)) + EPS
        mean = sum(W[i][j] * X[i] for i in range(n)) / count
        spread = sum(W[i][j] * np.outer(X[i] - mean, X[i] - mean) for i in range(n))
        phi.append(count / n)
        mus.append(mean)
        Sigmas.append(spread / count + 1e-6 * np.eye(d))
    return [phi, mus, Sigmas]


def m_step_map(X: Array, W: Array, lam: float) -> list[Any]:
    phi, mus, Sigmas = m_step(X, W)
    for j in range(len(phi)):
        Sigmas[j] = Sigmas[j] + lam / (phi[j] * len(X)) * np.eye(X.shape[1])
    return [phi, mus, Sigmas]


def fit_gmm(
    X: Array, phi: Any, mus: Any, Sigmas: Any, max_iter: int = 100, tol: float = 1e-6
) -> list[Any]:
    history = [log_likelihood(X, phi, mus, Sigmas)]
    while len(history) <= max_iter:
        phi, mus, Sigmas = m_step(X, e_step(X, phi, mus, Sigmas))
        history.append(log_likelihood(X, phi, mus, Sigmas))
        print("round", len(history) - 1, history[-1])
        if history[-1] - history[-2] < tol:
            break
    return [phi, mus, Sigmas, history]


def bic(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    k, d = len(phi), X.shape[1]
    free = k * (1 + d + d * (d + 1) // 2) - 1
    return np.array([[free * math.log(len(X)) - 2 * log_likelihood(X, phi, mus, Sigmas)]])


sc1_log_px = -3.22
sc1_bound = "-3.363"
sc1_tight_q = "3/4, 25%"
sc2_chain = ["Lower bound", " m step", "TIGHTNESS"]
sc2_partial_m_step = True
sc3_w1 = "3/7"
sc3_density_only = "７５%"
sc5_mean = " C "
sc5_phi = "(b)"
