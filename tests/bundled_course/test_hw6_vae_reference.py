"""The reference of hw6_vae against quadrature, sampling, SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import cosine_similarity


@pytest.fixture
def ref(solution):
    return solution("hw6_vae")


@pytest.fixture
def rng():
    return np.random.default_rng(6)


def test_kl_is_the_integral_that_defines_it(ref, rng):
    def integral(mean, log_var):
        def integrand(z):
            log_q = stats.norm.logpdf(z, mean, np.exp(log_var / 2))
            return np.exp(log_q) * (log_q - stats.norm.logpdf(z))

        return integrate.fixed_quad(integrand, -20, 20, n=400)[0]

    mu, log_var = rng.uniform(-1.5, 1.5, (2, 2, 3))
    want = np.vectorize(integral)(mu, log_var).sum(axis=1)
    assert ref.gaussian_kl(mu, log_var) == pytest.approx(want)


def test_reparameterize_carries_each_quantile_to_that_of_q(ref, rng):
    mu, log_var, eps = rng.normal(size=(3, 5, 2))
    z = ref.reparameterize(mu, log_var, eps)
    assert stats.norm.cdf(z, mu, np.sqrt(np.exp(log_var))) == pytest.approx(stats.norm.cdf(eps))


def test_vae_elbo_uses_the_gaussian_density(ref, rng):
    (X, X_hat), (mu, log_var) = rng.normal(3, 1, (2, 6, 4)), rng.normal(size=(2, 6, 2))
    reconstruction = stats.multivariate_normal(np.zeros(4), 0.3).logpdf(X - X_hat)
    want = np.mean(reconstruction - ref.gaussian_kl(mu, log_var))
    assert ref.vae_elbo(X, X_hat, mu, log_var, 0.3) == pytest.approx(want)


def test_gradients_match_finite_differences_of_the_summed_elbo(ref, rng):
    X, decoder = rng.normal(2, 1, (3, 4)), rng.normal(size=(4, 2))
    mu, log_var, eps = rng.normal(size=(3, 3, 2))

    def total(flat):
        mu, log_var = flat.reshape(2, 3, 2)
        X_hat = ref.reparameterize(mu, log_var, eps) @ decoder.T
        return len(X) * ref.vae_elbo(X, X_hat, mu, log_var, 1.7)

    grad_z = (X - ref.reparameterize(mu, log_var, eps) @ decoder.T) @ decoder / 1.7
    want = optimize.approx_fprime(np.ravel([mu, log_var]), total)
    got = np.ravel(ref.encoder_gradients(grad_z, mu, log_var, eps))
    assert got == pytest.approx(want, abs=1e-4)


def test_linear_elbo_is_the_monte_carlo_mean_of_log_p_over_q(ref, rng):
    X, encoder, decoder = rng.normal(2, 1, (3, 4)), rng.normal(size=(2, 4)), rng.normal(size=(4, 2))
    log_var, mu = np.array([-1.0, 0.4]), X @ encoder.T
    z = rng.normal(mu, np.exp(log_var / 2), (50_000, 3, 2))
    log_joint = stats.norm.logpdf(X, z @ decoder.T, 1.7**0.5).sum(2) + stats.norm.logpdf(z).sum(2)
    draws = np.mean(log_joint - stats.norm.logpdf(z, mu, np.exp(log_var / 2)).sum(2), axis=1)
    got = ref.linear_vae_elbo(X, encoder, log_var, decoder, 1.7)
    assert got == pytest.approx(draws.mean(), abs=4 * stats.sem(draws))


@pytest.mark.parametrize("tilt", [0.0, 0.8])
def test_best_linear_elbo_falls_short_by_the_posterior_correlation(ref, rng, tilt):
    X, decoder = rng.normal(2, 1, (9, 3)), np.array([[2.0, tilt], [0.0, 1.0], [0.0, -0.5]])
    precision = decoder.T @ decoder / 0.6 + np.eye(2)
    encoder = np.linalg.solve(precision, decoder.T / 0.6)
    bound = ref.linear_vae_elbo(X, encoder, -np.log(np.diag(precision)), decoder, 0.6)
    evidence = stats.multivariate_normal(cov=decoder @ decoder.T + 0.6 * np.eye(3)).logpdf(X).mean()
    gap = np.log(np.diag(precision).prod() / np.linalg.det(precision)) / 2
    assert evidence - bound == pytest.approx(gap, abs=1e-10)


@pytest.mark.parametrize("temperature", [2.0, 0.2, 1e-3])
def test_info_nce_matches_scipy(ref, rng, temperature):
    A, B = rng.normal(size=(2, 7, 3))
    want = -np.diag(special.log_softmax(cosine_similarity(A, B) / temperature, axis=1)).mean()
    assert ref.info_nce(A, B, temperature) == pytest.approx(want)


@pytest.mark.parametrize("offset", [0, 1000])
def test_token_losses_match_scikit_learn(ref, rng, offset):
    logits, tokens, mask = rng.normal(size=(9, 4)), rng.integers(4, size=9), np.arange(9) % 3 == 0
    P = special.softmax(logits, axis=1)
    ahead = log_loss(tokens[1:], P[:-1], labels=range(4))
    masked = log_loss(tokens, P, sample_weight=mask, labels=range(4))
    assert ref.next_token_loss(logits + offset, tokens) == pytest.approx(ahead)
    assert ref.masked_token_loss(logits + offset, tokens, mask) == pytest.approx(masked)


@pytest.mark.parametrize("classes", [2, 5])
def test_probe_matches_scikit_learn(ref, rng, classes):
    y = np.arange(23) % classes
    F, F_test = rng.normal(1, 1, (23, 3)) + np.eye(5, 3)[y], rng.normal(1, 2, (400, 3))
    Phi, Phi_test = (np.insert(rows, 0, 1, axis=1) for rows in (F, F_test))
    want = RidgeClassifier(alpha=4.0, fit_intercept=False).fit(Phi, y).predict(Phi_test)
    assert np.array_equal(ref.linear_probe(F, y, F_test, 4.0), want)
