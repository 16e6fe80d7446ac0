"""The VAE's bound and its gradients.

Inputs separate wrong answers: n, d and k differ, X and mu are far from centred, sigma2 is away
from 1 and from 1/2, and the decoder's columns are unequal and not orthogonal. They forgive
guards: every variance is above 0.1 and every density above 1e-5.
"""

import numpy as np
import pytest

from tightbound.checks import Cause, draw_until, expect, require

SIZES = [  # (n, d, k, sigma2)
    pytest.param((9, 4, 2, 0.35), id="k=2"),
    pytest.param((6, 5, 3, 1.8), id="k=3"),
    pytest.param((7, 3, 4, 2.7), id="k=4"),
    pytest.param((5, 3, 1, 0.7), id="k=1", marks=pytest.mark.edge("k = 1")),
    pytest.param((1, 3, 2, 1.6), id="n=1", marks=pytest.mark.edge("n = 1")),
]
ONE_FEATURE = pytest.param((5, 1, 2, 0.3), id="d=1", marks=pytest.mark.edge("d = 1"))
WIDE = pytest.mark.edge("codes with very large entries")
OWN_NOISE = Cause(
    "draws-own-noise",
    "It draws random numbers, and must not. Its arguments alone settle the answer.",
)


def signed(rng, low, high, shape):
    return rng.uniform(low, high, shape) * rng.choice([-1, 1], shape)


def is_likely(X, X_hat, sigma2):
    log_densities = -(np.log(2 * np.pi * sigma2) + (X - X_hat) ** 2 / sigma2).sum(axis=1) / 2
    return log_densities.min() > np.log(1e-5)


def mean_log_evidence(X, decoder, sigma2):
    covariance = decoder @ decoder.T + sigma2 * np.eye(len(decoder))
    distances = np.sum(X * np.linalg.solve(covariance, X.T).T, axis=1)
    return -(np.linalg.slogdet(2 * np.pi * covariance)[1] + distances.mean()) / 2


def require_repeatable(function, args):
    message = "Two calls with the same arguments give different results."
    require(np.isclose(function(*args), function(*args), 1e-9, 1e-9), message, OWN_NOISE)


@pytest.fixture
def codes(rng):
    """Makes (grad_z, mu, log_var, eps), with variances on both sides of 1 and no entry near 0."""

    def make(n, k):
        log_var = rng.permutation(np.resize([-1.0, 1.0], n * k)) * rng.uniform(0.4, 2.2, n * k)
        mu = signed(rng, 1.0, 2.0, k) + rng.uniform(-1.5, 1.5, (n, k))
        grad_z, eps = signed(rng, 0.3, 2.0, (2, n, k))
        return grad_z, mu, log_var.reshape(n, k), eps

    return make


@pytest.fixture(params=SIZES)
def any_codes(request, codes):
    n, _, k, _ = request.param
    return codes(n, k)


@pytest.fixture
def one_set_of_codes(codes):
    return codes(8, 3)


@pytest.fixture
def wide_codes(codes):
    """Makes (grad_z, mu, log_var, eps), with a row each of large log_var, eps and mu."""

    def make(largest):
        grad_z, mu, log_var, eps = codes(4, 3)
        log_var[0], eps[1], mu[2] = largest, [4.5, -4.5, 3.5], 15 * mu[2]
        return grad_z, mu, log_var, eps

    return make


@pytest.fixture
def sharp(rng, codes):
    """(X, X_hat, mu, log_var), whose errors are 2.5 deviations at a sigma2 of 5e-5."""
    X = rng.uniform(0.2, 0.8, (4, 2))
    return X, X + np.sqrt(5e-5) * signed(rng, 2.4, 2.6, X.shape), *codes(4, 3)[1:3]


@pytest.fixture
def near_the_prior(rng):
    """(mu, log_var), whose first row is the prior itself."""
    return rng.uniform(-1, 1, (2, 7, 3)) * np.linspace(0, 0.6, 7)[:, None]


@pytest.fixture(params=[*SIZES, ONE_FEATURE])
def decoded(request, rng, codes):
    """(X, X_hat, mu, log_var, sigma2)"""
    n, d, k, sigma2 = request.param

    def draw():
        X = signed(rng, 2, 5, d) + rng.normal(size=(n, d))
        return X, X + np.sqrt(sigma2) * (0.5 + rng.uniform(-1.2, 1.2, (n, d))), sigma2

    X, X_hat, _ = draw_until(is_likely, draw)
    return X, X_hat, *codes(n, k)[1:3], sigma2


@pytest.fixture
def linear_model(rng):
    """Makes (X, encoder, log_var, decoder, sigma2), with an encoder that is only roughly right."""

    def draw(n, d, k, sigma2):
        decoder = rng.uniform(0.3, 1.2, (d, k)) * rng.permutation(np.linspace(0.7, 1.5, k))
        decoder *= rng.choice([-1, 1], (d, 1)) * rng.choice([-1, 1], k)
        Z = signed(rng, 1, 2, k) + rng.uniform(-1, 1, (n, k))
        X = Z @ decoder.T + np.sqrt(sigma2) * rng.uniform(-1, 1, (n, d))
        encoder = np.linalg.solve(decoder.T @ decoder + sigma2 * np.eye(k), decoder.T)
        encoder *= rng.uniform(0.6, 1.3, (k, d))
        log_var = rng.permutation(np.linspace(-1.7, 0.7, k)) + rng.uniform(-0.3, 0.3, k)
        return X, encoder, log_var, decoder, sigma2

    def telling(X, encoder, log_var, decoder, sigma2):
        off_centre = np.linalg.norm(X.mean(axis=0)) > 1
        return off_centre and is_likely(X, X @ encoder.T @ decoder.T, sigma2)

    return lambda *size: draw_until(telling, lambda: draw(*size))


@pytest.fixture(params=[*SIZES, ONE_FEATURE])
def any_linear_model(request, linear_model):
    return linear_model(*request.param)


@pytest.fixture
def one_linear_model(linear_model):
    return linear_model(8, 3, 2, 0.7)


@pytest.fixture
def exact_posterior(rng):
    """A linear model whose q is the posterior, which orthogonal columns make diagonal."""
    sigma2, lengths = rng.uniform(1.5, 2), np.array([1.2, 2.5]) * rng.uniform(0.9, 1.1, 2)
    decoder = np.linalg.qr(rng.normal(size=(4, 2)))[0] * lengths
    X = rng.uniform(0.5, 1.5, (7, 2)) @ decoder.T + rng.uniform(-1, 1, (7, 4))
    variances = sigma2 / (lengths**2 + sigma2)
    return X, (decoder * variances / sigma2).T, np.log(variances), decoder, sigma2


@pytest.fixture
def finite_differences(rng, reference, one_set_of_codes):
    """The arguments for a decoder that is not linear, and the gradients by central differences."""
    _, mu, log_var, eps = one_set_of_codes
    weights, X = rng.normal(size=(3, 4)) / 2, rng.uniform(-1, 1, (len(mu), 4))

    def reconstruction(z):
        return -np.sum((X - np.tanh(z @ weights)) ** 2, axis=1)

    def objective(mu, log_var):
        z = reference.reparameterize(mu, log_var, eps)
        return reconstruction(z) - reference.gaussian_kl(mu, log_var)

    def slopes(function, at, h=1e-5):
        steps = h * np.eye(at.shape[1])
        return np.column_stack([function(at + s) - function(at - s) for s in steps]) / (2 * h)

    grad_z = slopes(reconstruction, reference.reparameterize(mu, log_var, eps))
    grad_mu = slopes(lambda moved: objective(moved, log_var), mu)
    grad_log_var = slopes(lambda moved: objective(mu, moved), log_var)
    return (grad_z, mu, log_var, eps), (grad_mu, grad_log_var)


def test_gaussian_kl__matches_the_formula(student, reference, any_codes):
    args = any_codes[1:3]
    expect(student.gaussian_kl(*args)).close_to(reference.gaussian_kl(*args))


@WIDE
def test_gaussian_kl__clips_nothing(student, reference, wide_codes):
    args = wide_codes(22)[1:3]
    expect(student.gaussian_kl(*args)).close_to(reference.gaussian_kl(*args))


@pytest.mark.invariant
def test_gaussian_kl__is_zero_at_the_prior_and_never_negative(student, near_the_prior):
    kl = student.gaussian_kl(*near_the_prior)
    expect(kl[0], "The KL from the prior to itself").close_to(0, atol=1e-4)
    expect(kl, "A KL near the prior").at_least(0)


def test_reparameterize__shifts_and_scales_the_noise(student, reference, any_codes):
    args = any_codes[1:]
    expect(student.reparameterize(*args)).close_to(reference.reparameterize(*args))


@WIDE
def test_reparameterize__clips_nothing(student, reference, wide_codes):
    args = wide_codes(22)[1:]
    expect(student.reparameterize(*args)).close_to(reference.reparameterize(*args))


@pytest.mark.invariant
def test_reparameterize__draws_no_noise_of_its_own(student, one_set_of_codes):
    require_repeatable(student.reparameterize, one_set_of_codes[1:])


def test_vae_elbo__is_mean_reconstruction_minus_kl(student, reference, decoded):
    expect(student.vae_elbo(*decoded)).close_to(reference.vae_elbo(*decoded))


@WIDE
def test_vae_elbo__clips_nothing(student, reference, sharp, wide_codes):
    args = *sharp[:2], *wide_codes(12)[1:3], 0.8
    expect(student.vae_elbo(*args)).close_to(reference.vae_elbo(*args))


@pytest.mark.edge("a very small sigma2")
def test_vae_elbo__tiny_noise(student, reference, sharp):
    want, guarded = (reference.vae_elbo(*sharp, 5e-5 + guard) for guard in (0, 3e-6))
    expect(student.vae_elbo(*sharp, 5e-5)).close_to(want, atol=abs(guarded - want))


def test_encoder_gradients__follow_the_chain_rule(student, reference, any_codes):
    expect(student.encoder_gradients(*any_codes)).close_to(reference.encoder_gradients(*any_codes))


@WIDE
def test_encoder_gradients__clip_nothing(student, reference, wide_codes):
    # The tolerance is for finite differences, which lose digits beside so large a KL.
    args = wide_codes(11)
    expect(student.encoder_gradients(*args)).close_to(reference.encoder_gradients(*args), atol=1e-2)


@pytest.mark.invariant
def test_encoder_gradients__match_finite_differences(student, finite_differences):
    args, gradients = finite_differences
    expect(student.encoder_gradients(*args)).close_to(gradients, atol=1e-4)


def test_linear_vae_elbo__is_the_exact_expectation(student, reference, any_linear_model):
    args = any_linear_model
    expect(student.linear_vae_elbo(*args)).close_to(reference.linear_vae_elbo(*args))


@WIDE
def test_linear_vae_elbo__clips_nothing(student, reference, one_linear_model):
    X, encoder, log_var, decoder, sigma2 = one_linear_model
    args = X, encoder, np.array([12, log_var[1]]), decoder, sigma2
    expect(student.linear_vae_elbo(*args)).close_to(reference.linear_vae_elbo(*args))


@pytest.mark.invariant
def test_linear_vae_elbo__is_a_fixed_lower_bound(student, one_linear_model):
    X, _, _, decoder, sigma2 = one_linear_model
    require_repeatable(student.linear_vae_elbo, one_linear_model)
    bound = student.linear_vae_elbo(*one_linear_model)
    label = "The ELBO, against the mean log density,"
    expect(bound, label).at_most(mean_log_evidence(X, decoder, sigma2))


@pytest.mark.invariant
def test_linear_vae_elbo__is_tight_at_the_posterior(student, exact_posterior):
    X, _, _, decoder, sigma2 = exact_posterior
    bound = student.linear_vae_elbo(*exact_posterior)
    expect(bound, "The ELBO at the exact posterior").close_to(mean_log_evidence(X, decoder, sigma2))
