"""Homework 5: independent component analysis.

Replace each `raise NotImplementedError` with your code.

Throughout:
- X is (n, d), one sample a row. The unmixing matrix W is (d, d) and invertible. It need not be
  symmetric or orthogonal, and its determinant may be negative.
- The sources are y = W x, so for all the samples at once Y = X @ W.T, one source a column.
- g(y) = 1 / (1 + exp(-y)) is the sigmoid, and a source's density is g'(y) = g(y) (1 - g(y)).
  sech^2 y = 1 / cosh^2 y = 1 - tanh^2 y. All of these act entry by entry.
- Use the data as it is given: do not centre, scale or whiten it unless the docstring says so.
- Logarithms are natural. Means, variances and covariances divide by n. An axis of length 1 is
  kept, so d = 1 must work too, and so must n = 1 for the likelihood and its gradients.
- No function changes its arguments. A function may call the ones above it.
- You may use the standard library, NumPy and SciPy, but not sklearn, scipy.cluster or autodiff.
- Data may be in any unit, so do not round, clip, floor or add to a value unless told to.
  Outside the hard cases a small guard costs nothing: up to 1e-10 in a logarithm or a
  denominator, and up to 1e-6 on a covariance's diagonal.
- A hard case asks for the accurate value, not merely a finite one.
"""

import numpy as np


def whiten(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Centre X, and map it linearly to uncorrelated columns of variance 1.

    With mean the column means of X, find a matrix K such that

        Z = (X - mean) @ K.T   has the covariance   Z.T @ Z / n = I

    Takes X (n, d), whose covariance has full rank. Returns Z (n, d), mean (d,), K (d, d).
    Many K do this (PCA, ZCA, Cholesky, and any rotation of them), and all of them are right.
    """
    raise NotImplementedError


def mean_log_likelihood(W: np.ndarray, X: np.ndarray) -> float:
    """The log-likelihood of W, averaged over the samples.

        L(W) = (1 / n) sum_i sum_j log g'(Y[i, j]) + log |det W|

    Returns a float.
    Hard case: sources of either sign as large as |y| = 1000, where g'(y) underflows to 0.
    """
    raise NotImplementedError


def ica_gradient(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The gradient of mean_log_likelihood in W: entry [a, b] is the derivative in W[a, b].

        gradient = (1 / n) sum_i (1 - 2 g(y_i)) x_i^T + W^-T

    Here x_i and y_i = W x_i are column vectors, and W^-T is the transpose of W's inverse.
    Returns (d, d).
    """
    raise NotImplementedError


def ica_sgd_step(W: np.ndarray, x: np.ndarray, lr: float) -> np.ndarray:
    """One step of stochastic gradient ascent, on the single sample x (d,).

        new W = W + lr ((1 - 2 g(W x)) x^T + W^-T)

    Returns the new W (d, d).
    """
    raise NotImplementedError


def natural_gradient(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The natural gradient of mean_log_likelihood.

        natural gradient = G W^T W,  where G is the gradient from ica_gradient

    Returns (d, d).
    """
    raise NotImplementedError


def fit_ica(X: np.ndarray, W: np.ndarray, lr: float, n_iter: int) -> tuple[np.ndarray, list[float]]:
    """Batch gradient ascent from the given W. Mind the order: X comes first here.

    A step adds lr times the plain gradient on all of X, that of ica_gradient, to W. Take exactly
    n_iter >= 0 steps, even where the likelihood has settled or falls.
    history[t] is mean_log_likelihood after t steps, so history[0] is that of the start.

    Returns the last W (d, d), and history, which has n_iter + 1 entries.
    """
    raise NotImplementedError


def source_signs(Y: np.ndarray) -> np.ndarray:
    """+1 for each column of Y that is super-Gaussian, and -1 for each that is sub-Gaussian.

        sign of  E[sech^2 y] E[y^2] - E[y tanh y]

    E is the mean down a column of Y as it is given, neither centred nor scaled. You may assume
    that the difference is never 0.
    Takes Y (n, d), for any n and d. Returns (d,).
    """
    raise NotImplementedError


def extended_infomax_step(W: np.ndarray, X: np.ndarray, lr: float) -> np.ndarray:
    """One natural-gradient step in which each source gets the density that suits its sign.

    With Y = X @ W.T, and signs those that source_signs gives for this Y:

        Psi[i, j] = -Y[i, j] - signs[j] tanh Y[i, j]
        new W     = W + lr (I + Psi^T Y / n) W

    Returns the new W (d, d).
    """
    raise NotImplementedError


def fastica_step(W: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """One step of symmetric FastICA on whitened data Z (n, d). W need not be orthogonal.

    With Y = Z @ W.T, and m[j] the mean of sech^2 down column j of Y:

        V     = tanh(Y)^T Z / n - diag(m) W
        new W = (V V^T)^(-1/2) V

    V is invertible, and its rows are not rescaled between the two lines. The power is a matrix
    power: the symmetric positive definite matrix whose square is the inverse of V V^T.
    Returns the new W (d, d), which is orthogonal. Either sign of each of its rows is right.
    """
    raise NotImplementedError


def abs_correlation(S_hat: np.ndarray, S: np.ndarray) -> np.ndarray:
    """How well each recovered source matches each true one, whatever their signs and scales.

        result[i, j] = |Pearson correlation of column i of S_hat with column j of S|

    Takes S_hat and S (n, d), whose columns have any means and are not constant. Returns (d, d).
    """
    raise NotImplementedError
