"""Homework 2: EM and the ELBO.

Replace each `raise NotImplementedError` with your code, and each `...` with your answer.

Throughout:
- X is (n, d), one sample a row. A mixture of k Gaussians has positive weights phi (k,), means
  mus (k, d) and covariances Sigmas (k, d, d).
- Logarithms are natural. An axis of length 1 is kept, so d = 1 and k = 1 must work too.
- No function changes its arguments. A function may call the ones above it.
- You may use the standard library, NumPy and SciPy, but not sklearn, scipy.cluster or autodiff.
- Data may be in any unit, so do not round, clip, floor or add to a value unless told to.
  Outside the hard cases a small guard costs nothing: up to 1e-10 in a logarithm or a
  denominator, and up to 1e-6 on a covariance's diagonal.
- A hard case asks for the accurate value, not merely a finite one.
"""

import numpy as np


def log_gaussian(X: np.ndarray, mu: np.ndarray, Sigma: np.ndarray) -> np.ndarray:
    """The log density of N(mu, Sigma) at each row of X.

        log N(x) = -(d log(2 pi) + log det Sigma + (x - mu)^T Sigma^-1 (x - mu)) / 2

    Takes X (n, d), mu (d,) and a positive definite Sigma (d, d). Returns (n,).
    Hard case: a point 50 standard deviations out, whose density underflows to 0.
    """
    raise NotImplementedError


def log_joint(X: np.ndarray, phi: np.ndarray, mus: np.ndarray, Sigmas: np.ndarray) -> np.ndarray:
    """log p(x_i, z_i = j) for every sample i and component j.

        log_p[i, j] = log phi[j] + log N(x_i; mus[j], Sigmas[j])

    Returns (n, k).
    """
    raise NotImplementedError


def log_likelihood(X: np.ndarray, phi: np.ndarray, mus: np.ndarray, Sigmas: np.ndarray) -> float:
    """The mixture's log-likelihood l, summed over the samples.

        l = sum_i log sum_j p(x_i, z_i = j)

    Returns a float.
    Hard case: an outlier so far out that its density under every component underflows to 0.
    """
    raise NotImplementedError


def e_step(X: np.ndarray, phi: np.ndarray, mus: np.ndarray, Sigmas: np.ndarray) -> np.ndarray:
    """The responsibilities: the posterior over components for each sample.

        W[i, j] = p(z_i = j | x_i)

    Returns W (n, k), whose rows sum to 1.
    Hard case: an outlier so far out that its density under every component underflows to 0.
    """
    raise NotImplementedError


def elbo(log_p: np.ndarray, Q: np.ndarray) -> float:
    """The evidence lower bound, summed over the samples.

        ELBO = sum_i sum_j Q[i, j] (log_p[i, j] - log Q[i, j])

    Takes the finite log joint log_p (n, k), and Q (n, k) whose rows are distributions.
    Returns a float.
    Hard case: Q has entries that are exactly 0, and 0 log 0 counts as 0.
    """
    raise NotImplementedError


def kl_divergence(Q: np.ndarray, P: np.ndarray) -> float:
    """KL(Q_i || P_i), summed over the rows i.

        KL = sum_i sum_j Q[i, j] log(Q[i, j] / P[i, j])

    Takes Q and P (n, k), whose rows are distributions, with P > 0 wherever Q > 0. Returns a float.
    Hard case: a term with Q[i, j] = 0 is 0, even where P[i, j] = 0 too.
    """
    raise NotImplementedError


def m_step(X: np.ndarray, W: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The parameters that maximise the ELBO, given the responsibilities W (n, k).

    With N_j = sum_i W[i, j], which is positive:

        phi[j]    = N_j / n
        mus[j]    = sum_i W[i, j] x_i / N_j
        Sigmas[j] = sum_i W[i, j] (x_i - mus[j]) (x_i - mus[j])^T / N_j

    Returns phi (k,), mus (k, d), Sigmas (k, d, d).
    """
    raise NotImplementedError


def m_step_map(
    X: np.ndarray, W: np.ndarray, lam: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The M-step for the penalised objective l - (lam / 2) sum_j trace(Sigmas[j]^-1), lam >= 0.

    phi and mus are those of m_step. With S_j the covariance from m_step and N_j = sum_i W[i, j]:

        Sigmas[j] = S_j + (lam / N_j) I

    Returns phi (k,), mus (k, d), Sigmas (k, d, d).
    """
    raise NotImplementedError


def fit_gmm(
    X: np.ndarray,
    phi: np.ndarray,
    mus: np.ndarray,
    Sigmas: np.ndarray,
    max_iter: int = 100,
    tol: float = 1e-6,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[float]]:
    """Run EM from the given parameters. A round is e_step, then m_step.

    history[t] is the log-likelihood after t rounds, so history[0] is that of the start.
    Stop after the first round whose gain, abs(history[t] - history[t - 1]), is below tol, and
    keep that round. Otherwise stop after max_iter rounds; max_iter = 0 returns the start.

    Returns phi, mus, Sigmas, history. The parameters are those that history[-1] describes.
    """
    raise NotImplementedError


def bic(X: np.ndarray, phi: np.ndarray, mus: np.ndarray, Sigmas: np.ndarray) -> float:
    """The Bayesian information criterion. Lower is better.

        BIC = -2 l + p log n,  with p = (k - 1) + k d + k d (d + 1) / 2 free parameters

    Returns a float.
    """
    raise NotImplementedError


# Self-check sc1. A sample has the joint probabilities p(x, z = 1) = 0.03 and p(x, z = 2) = 0.01.
# Give each number to three significant figures or more, or as an expression.
sc1_log_px = ...  # log p(x)
sc1_bound = ...  # the ELBO at Q = (0.5, 0.5)
sc1_tight_q = ...  # the Q that makes the bound tight, as a pair of numbers

# Self-check sc2. L_t is the ELBO with Q set to the posterior under theta_t, and
#     l(theta_t+1) >= L_t(theta_t+1) >= L_t(theta_t) = l(theta_t).
# Give the reason for each of the three links, from left to right, as three strings out of
# "convexity", "lower bound", "tightness", "independence" and "M-step".
sc2_chain = ...
# If the M-step only improves L_t and does not maximise it, does l still rise? "yes" or "no".
sc2_partial_m_step = ...

# Self-check sc3. At a point, two components have densities 0.3 and 0.1, and phi = (0.2, 0.8).
sc3_w1 = ...  # the first component's responsibility
sc3_density_only = ...  # the share that it would get from the densities alone

# Self-check sc5. Answer with a letter in quotes.
# Solving for a mean gives Sigma^-1 sum_i w_i (x_i - mu) = 0. Why does Sigma^-1 cancel?
#     "a": it is symmetric      "b": it is diagonal
#     "c": it has full rank     "d": its determinant is 1
sc5_mean = ...
# Why is a zero derivative in phi not enough to find phi?
#     "a": the ELBO is not differentiable in phi
#     "b": the sum-to-1 constraint needs a Lagrange multiplier
#     "c": phi depends on the new covariances
#     "d": the ELBO has several local maxima in phi
sc5_phi = ...
