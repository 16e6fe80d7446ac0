"""hw6_vae with SciPy, and by other routes: entropies, differences, quadrature and a kernel."""

import numpy as np
from scipy import linalg, special, stats
from scipy.spatial.distance import cdist

Array = np.ndarray


def gaussian_kl(mu: Array, log_var: Array) -> Array:
    sd = np.exp(0.5 * log_var)
    cross_entropy = sd**2 / 2 - stats.norm.logpdf(mu)
    return (cross_entropy - stats.norm.entropy(scale=sd)).sum(axis=1)


def reparameterize(mu: Array, log_var: Array, eps: Array) -> Array:
    return stats.norm.ppf(stats.norm.cdf(eps), loc=mu, scale=np.sqrt(np.exp(log_var)))


def vae_elbo(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> Array:
    noise = stats.multivariate_normal(np.zeros(X.shape[1]), sigma2)
    return np.array([[np.mean(noise.logpdf(X - X_hat)) - gaussian_kl(mu, log_var).mean()]])


def encoder_gradients(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Array:
    def objective(m: Array, v: Array) -> Array:
        return grad_z * (m + np.exp(v / 2) * eps) + (1 + v - m**2 - np.exp(v)) / 2

    h = 1e-20  # A complex step differentiates without cancellation.
    return np.stack([objective(mu + h * 1j, log_var), objective(mu, log_var + h * 1j)]).imag / h


def linear_vae_elbo(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> np.floating:
    mu = np.einsum("kd,nd->nk", encoder, X)
    logs, k = np.tile(log_var, (len(X), 1)), len(log_var)
    # These 2k points have the mean and covariance of N(0, I), so they integrate a quadratic.
    points = np.sqrt(k) * np.vstack([np.eye(k), -np.eye(k)])
    decoded = [(mu + np.exp(logs / 2) * eps) @ decoder.T for eps in points]
    reconstruction = stats.norm.logpdf(X, np.array(decoded), np.sqrt(sigma2)).sum(axis=2)
    return reconstruction.mean() - gaussian_kl(mu, logs).mean()


def info_nce(A: Array, B: Array, temperature: float) -> np.floating:
    return -np.diag(special.log_softmax(-cdist(A, B, "cosine") / temperature, axis=1)).mean()


def next_token_loss(logits: Array, tokens: Array) -> np.floating:
    log_p = np.log(special.softmax(logits, axis=1))
    return -np.take_along_axis(log_p[:-1], tokens[1:, None], axis=1).mean()


def masked_token_loss(logits: Array, tokens: Array, mask: Array) -> np.floating:
    one_hot, p = np.eye(logits.shape[1])[tokens], np.exp(special.log_softmax(logits, axis=1))
    return np.average(stats.entropy(one_hot, p, axis=1), weights=mask)


def linear_probe(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    classes = np.unique(y)
    kernel = F @ F.T + 1 + ridge * np.identity(len(F))
    dual = linalg.cho_solve(linalg.cho_factor(kernel), 1.0 * (y[:, None] == classes))
    return classes[((F_test @ F.T + 1) @ dual).argmax(axis=1)]
