import numpy as np
import pytest

from tightbound.checks import expect

SHAPES = [
    pytest.param((14, 3), id="k=3"),
    pytest.param((9, 2), id="k=2"),
    pytest.param((6, 4), id="k=4"),
    pytest.param((1, 3), id="n=1", marks=pytest.mark.edge("n = 1")),
    pytest.param((7, 1), id="k=1", marks=pytest.mark.edge("k = 1")),
]


@pytest.fixture(params=SHAPES)
def tables(request, distributions, rng):
    """(log_p, Q, P)"""
    n, k = request.param
    return rng.uniform(-9, -1, (n, k)), distributions(n, k), distributions(n, k)


@pytest.fixture
def model(mixture, distributions, reference):
    """(log_p, the posterior, another Q, the log-likelihood)"""
    drawn = mixture()
    log_p, posterior = reference.log_joint(*drawn), reference.e_step(*drawn)
    return log_p, posterior, distributions(), reference.log_likelihood(*drawn)


@pytest.fixture
def with_zeros(distributions):
    """(Q, P), where Q has zeros, and P has some of the same."""
    Q, P = distributions(), distributions()
    Q[::2, 0] = Q[::3, 2] = P[::4, 0] = 0
    return Q / Q.sum(axis=1, keepdims=True), P / P.sum(axis=1, keepdims=True)


@pytest.fixture
def lopsided(rng):
    """(log_p, Q, P), with densities above 1, and with probabilities just above 1e-5."""
    q, p = rng.uniform(3e-4, 6e-4), rng.uniform(2e-5, 3e-5)
    Q = np.array([[q, 1 - 2 * q, q], [0.5, q, 0.5 - q]])
    P = np.array([[0.4, 0.3, 0.3], [p, 0.3, 0.7 - p]])
    return rng.uniform(0.5, 2, (2, 3)), Q, P


def test_elbo__matches_the_formula(student, reference, tables):
    log_p, Q, _ = tables
    expect(student.elbo(log_p, Q)).close_to(reference.elbo(log_p, Q))


@pytest.mark.edge("small probabilities, or densities above 1")
def test_elbo__clips_nothing(student, reference, lopsided):
    log_p, Q, _ = lopsided
    expect(student.elbo(log_p, Q)).close_to(reference.elbo(log_p, Q))


@pytest.mark.invariant
def test_elbo__is_a_lower_bound_that_the_posterior_makes_tight(student, model):
    log_p, posterior, Q, likelihood = model
    expect(student.elbo(log_p, Q), "The ELBO, against the likelihood,").at_most(likelihood)
    expect(student.elbo(log_p, posterior), "The ELBO at the posterior").close_to(likelihood)


@pytest.mark.hard
def test_elbo__zero_log_zero_is_zero(student, reference, model, with_zeros):
    log_p, Q = model[0], with_zeros[0]
    expect(student.elbo(log_p, Q)).close_to(reference.elbo(log_p, Q))


def test_kl_divergence__matches_the_formula(student, reference, tables):
    _, Q, P = tables
    expect(student.kl_divergence(Q, P)).close_to(reference.kl_divergence(Q, P))


@pytest.mark.edge("small probabilities")
def test_kl_divergence__clips_nothing(student, reference, lopsided):
    _, Q, P = lopsided
    expect(student.kl_divergence(Q, P)).close_to(reference.kl_divergence(Q, P))


@pytest.mark.invariant
def test_kl_divergence__is_the_gap_below_the_likelihood(student, reference, model):
    log_p, posterior, Q, likelihood = model
    gap = likelihood - reference.elbo(log_p, Q)
    expect(student.kl_divergence(Q, posterior), "The KL to the posterior").close_to(gap)
    expect(student.kl_divergence(Q, Q), "The KL from Q to itself").close_to(0)


@pytest.mark.hard
def test_kl_divergence__terms_with_zero_q_are_zero(student, reference, with_zeros):
    expect(student.kl_divergence(*with_zeros)).close_to(reference.kl_divergence(*with_zeros))
