"""Homework 6: variational autoencoders and self-supervision.

Replace each `raise NotImplementedError` with your code.

Throughout:
- X is (n, d), one sample a row. It is not centred, and no function centres its inputs.
- The encoder describes sample i by q_i = N(mu[i], diag(exp(log_var[i]))), a Gaussian over a code
  z of length k. So log_var is the logarithm of a variance, not of a standard deviation.
- Logarithms are natural. An axis of length 1 is kept, so n = 1, d = 1 and k = 1 must work too.
- No function changes its arguments or draws random numbers. One may call the ones above it.
- You may use the standard library, NumPy and SciPy, but not sklearn, scipy.cluster or autodiff.
- Data may be in any unit, so do not round, clip, floor or add to a value unless told to.
  Outside the hard cases a small guard costs nothing: up to 1e-10 in a logarithm or a
  denominator, and up to 1e-6 added to a variance.
- A hard case asks for the accurate value, not merely a finite one.
"""

import numpy as np


def gaussian_kl(mu: np.ndarray, log_var: np.ndarray) -> np.ndarray:
    """KL(q_i || N(0, I)) for each sample i. It is never negative, and is 0 at the prior.

        KL[i] = sum_j (exp(log_var[i, j]) + mu[i, j]^2 - 1 - log_var[i, j]) / 2

    Takes mu and log_var (n, k). Returns (n,).
    """
    raise NotImplementedError


def reparameterize(mu: np.ndarray, log_var: np.ndarray, eps: np.ndarray) -> np.ndarray:
    """Turn the given standard normal noise eps into a draw from each q_i.

        z[i, j] = mu[i, j] + exp(log_var[i, j] / 2) eps[i, j]

    Takes mu, log_var and eps (n, k). Returns z (n, k).
    """
    raise NotImplementedError


def vae_elbo(
    X: np.ndarray, X_hat: np.ndarray, mu: np.ndarray, log_var: np.ndarray, sigma2: float
) -> float:
    """The ELBO estimated from one draw a sample, and averaged over the samples.

        ELBO = mean_i (log N(x_i; x_hat_i, sigma2 I) - KL[i])
        log N(x; x_hat, sigma2 I) = -(d log(2 pi sigma2) + |x - x_hat|^2 / sigma2) / 2

    Takes X and the decoder's output X_hat (n, d), mu and log_var (n, k), and the noise variance
    sigma2 > 0. KL is gaussian_kl. Keep the density's constant. Returns a float.
    """
    raise NotImplementedError


def encoder_gradients(
    grad_z: np.ndarray, mu: np.ndarray, log_var: np.ndarray, eps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's gradient of (reconstruction - KL) in its mu and in its log_var.

    The reconstruction is log p(x_i | z_i) at z = reparameterize(mu, log_var, eps), and grad_z[i]
    is its gradient in z_i. KL is gaussian_kl. Hold eps fixed and use the chain rule. The
    gradients point uphill, and are not divided by n.

    Takes grad_z, mu, log_var and eps (n, k). Returns grad_mu (n, k), grad_log_var (n, k).
    """
    raise NotImplementedError


def linear_vae_elbo(
    X: np.ndarray, encoder: np.ndarray, log_var: np.ndarray, decoder: np.ndarray, sigma2: float
) -> float:
    """The exact ELBO of a linear VAE, averaged over the samples. Nothing is sampled.

        q_i = N(encoder x_i, diag(exp(log_var))),   p(x | z) = N(decoder z, sigma2 I)
        ELBO = mean_i (E[log p(x_i | z)] - KL(q_i || N(0, I))),   with z drawn from q_i

    Takes X (n, d), encoder (k, d), log_var (k,), which all samples share, decoder (d, k), whose
    columns need not be orthogonal, and the noise variance sigma2 > 0. Keep the density's
    constant. Returns a float.
    """
    raise NotImplementedError


def info_nce(A: np.ndarray, B: np.ndarray, temperature: float) -> float:
    """The mean cross-entropy of row i of A picking row i out of all the rows of B.

        S[i, j] = (cosine of the angle between A[i] and B[j]) / temperature
        loss = -mean_i log(exp(S[i, i]) / sum_j exp(S[i, j]))

    Takes A and B (n, k), whose rows have any length but 0, and temperature > 0. The loss runs one
    way only, from A to B. Returns a float.
    Hard case: temperature 1e-3, where exp(S) overflows and a probability can underflow to 0.
    """
    raise NotImplementedError


def next_token_loss(logits: np.ndarray, tokens: np.ndarray) -> float:
    """The mean cross-entropy of the T - 1 predictions in which row t predicts token t + 1.

        P[t, v] = exp(logits[t, v]) / sum_u exp(logits[t, u])
        loss = -(log P[0, tokens[1]] + ... + log P[T - 2, tokens[T - 1]]) / (T - 1)

    Takes logits (T, V) and integer tokens (T,) in 0 ... V - 1, with T >= 2. Returns a float.
    Hard case: logits near 1000. They may be tens apart, so a probability may be far below 1e-10.
    """
    raise NotImplementedError


def masked_token_loss(logits: np.ndarray, tokens: np.ndarray, mask: np.ndarray) -> float:
    """The mean cross-entropy over the positions where mask is true. Row t predicts token t.

        loss = -(the mean of log P[t, tokens[t]] over the t where mask[t] is true)

    P is the softmax of each row, as in next_token_loss. Takes logits (T, V), integer tokens (T,)
    in 0 ... V - 1, and a boolean mask (T,) with at least one true entry. Returns a float.
    There is no hard case here: the logits are of moderate size.
    """
    raise NotImplementedError


def linear_probe(F: np.ndarray, y: np.ndarray, F_test: np.ndarray, ridge: float) -> np.ndarray:
    """Fit ridge regression from the features F to the one-hot labels, and classify F_test.

    Append a constant feature 1 to each row of F, which gives Phi (n, d + 1). With Y (n, C) the
    one-hot form of y, the weights W (d + 1, C) minimise

        |Phi W - Y|^2 + ridge |W|^2

    where |.|^2 is the sum of the squares of all entries. So the error is summed, not averaged,
    and the constant's weights are penalised like the rest. Do not centre or scale the features.
    A test row, with its own 1 appended, gets the class whose score under W is largest.

    Takes F (n, d), integer labels y (n,) among which every class 0 ... C - 1 occurs, F_test
    (m, d) and ridge > 0. No scores tie. Returns integer labels (m,).
    """
    raise NotImplementedError
