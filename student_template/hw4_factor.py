"""Homework 4: factor analysis.

Replace each `raise NotImplementedError` with your code.

Throughout:
- The model is x = mu + Lambda z + noise, with z ~ N(0, I) and noise ~ N(0, diag(psi)).
- X is (n, d), one sample a row, and d may exceed n. There are k factors: mu is (d,), the
  loadings Lambda are (d, k), and psi (d,) is a vector of positive noise variances.
- Logarithms are natural, and variances divide by n. An axis of length 1 is kept, so d = 1 and
  k = 1 must work too.
- No function changes its arguments. A function may call the ones above it.
- You may use the standard library, NumPy and SciPy, but not sklearn, scipy.cluster or autodiff.
- Data may be in any unit, so do not round, clip, floor or add to a value unless told to.
  Outside the hard cases a small guard costs nothing: up to 1e-10 in a logarithm or a
  denominator, and up to 1e-6 on a covariance's diagonal.
- A hard case asks for the accurate value, not merely a finite one.
"""

import numpy as np


def fa_log_likelihood(X: np.ndarray, mu: np.ndarray, Lambda: np.ndarray, psi: np.ndarray) -> float:
    """The log-likelihood l, summed over the samples, with its constant term.

        l = sum_i log N(x_i; mu, C),  with C = Lambda Lambda^T + diag(psi)

    mu is given, and need not be the mean of X. Returns a float.
    """
    raise NotImplementedError


def fa_e_step(
    X: np.ndarray, mu: np.ndarray, Lambda: np.ndarray, psi: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The posterior over each sample's factors: z_i given x_i is N(Ez[i], Cov).

    With C = Lambda Lambda^T + diag(psi):

        Ez[i] = Lambda^T C^-1 (x_i - mu)
        Cov   = I - Lambda^T C^-1 Lambda

    mu is given, and need not be the mean of X.
    Returns Ez (n, k), and Cov (k, k): one matrix, which all samples share.
    """
    raise NotImplementedError


def fa_m_step(
    X: np.ndarray, mu: np.ndarray, Ez: np.ndarray, Cov: np.ndarray, floor: float = 1e-6
) -> tuple[np.ndarray, np.ndarray]:
    """The EM update, given the posterior means Ez (n, k) and their shared covariance Cov (k, k).

    mu is given and held fixed, and need not be the mean of X. With r_i = x_i - mu, and
    E[z_i z_i^T] = Ez[i] Ez[i]^T + Cov:

        Lambda = (sum_i r_i Ez[i]^T) (sum_i E[z_i z_i^T])^-1
        psi    = the diagonal of sum_i (r_i r_i^T - Lambda Ez[i] r_i^T) / n, with the new Lambda

    Returns Lambda (d, k), exactly this one and no rotation of it, and psi (d,).
    Hard case: each entry of psi that is below floor is raised to floor. The other entries, and
    Lambda, stay as they are.
    """
    raise NotImplementedError


def fit_fa(
    X: np.ndarray, Lambda: np.ndarray, psi: np.ndarray, max_iter: int = 100, tol: float = 1e-6
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[float]]:
    """Run EM from the given Lambda and psi. mu is the mean of X from start to finish.

    A round is fa_e_step, then fa_m_step at its default floor.
    history[t] is the summed log-likelihood after t rounds, so history[0] is that of the start.
    Stop after the first round whose gain, abs(history[t] - history[t - 1]), is below tol, and
    keep that round. Otherwise stop after max_iter rounds, which may be 0.

    Returns mu (d,), Lambda (d, k), psi (d,), history. The parameters are those that history[-1]
    describes. Any rotation of the fitted Lambda is right: Lambda Lambda^T is what counts.
    Hard cases: d > n, where the sample covariance is singular; and a feature that never varies,
    whose psi lands on the default floor.
    """
    raise NotImplementedError


def ppca_fit(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Probabilistic PCA: maximum likelihood in closed form, when all of psi is one number sigma2.

    Takes 1 <= k < min(d, n - 1). The sample covariance, which divides by n, has d eigenvalues.
    With the k largest on the diagonal of L, and their unit eigenvectors in the columns of U:

        mu     = the mean of X
        sigma2 = the mean of the other d - k eigenvalues
        Lambda = U (L - sigma2 I)^(1/2)

    Returns mu (d,), Lambda (d, k), and sigma2 as a float. Any rotation of Lambda is right, and
    so is any order or sign of its columns: Lambda Lambda^T is what counts.
    Hard case: d > n. Some of the d - k eigenvalues are then 0, and they count in the mean.
    """
    raise NotImplementedError
