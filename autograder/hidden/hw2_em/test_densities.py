import numpy as np
import pytest

from tightbound.checks import OVERFLOW, expect, require

SHAPES = [
    pytest.param((14, 2, 3), id="d=2"),
    pytest.param((9, 3, 2), id="d=3"),
    pytest.param((11, 2, 4), id="k=4"),
    pytest.param((7, 1, 3), id="d=1", marks=pytest.mark.edge("d = 1")),
    pytest.param((7, 2, 1), id="k=1", marks=pytest.mark.edge("k = 1")),
    pytest.param((3, 2, 3), id="k=n", marks=pytest.mark.edge("k = n")),
]
THIN = pytest.mark.edge("a very small variance", cause="small-variance-raised")


@pytest.fixture(params=SHAPES)
def any_mixture(request, mixture):
    return mixture(*request.param)


@pytest.fixture
def one_mixture(mixture):
    return mixture()


@pytest.fixture(params=[shape for shape in SHAPES if not shape.id.startswith("k")])
def gaussian(request, mixture):
    X, _, mus, Sigmas = mixture(*request.param)
    return X, mus[0], Sigmas[0]


@pytest.fixture
def contested(one_mixture):
    """An outlier that is about as far from one component as from the other."""
    X, _, (mu, *_), (Sigma, *_) = one_mixture
    L = np.linalg.cholesky(Sigma)
    mus = mu + np.array([[0, -0.4], [0, 0.4]]) @ L.T
    X[5] = mu + L @ [41, 0.3]
    return X, np.array([0.55, 0.45]), mus, np.array([Sigma, Sigma])


@pytest.fixture
def tight(rng):
    """Five small variances, whose determinant is near 2e-5."""
    turn = np.linalg.qr(rng.normal(size=(5, 5)))[0]
    mu, directions = rng.uniform(3, 6, 5), rng.normal(size=(8, 5))
    X = mu + 1.1 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    Sigma = turn * np.linspace(0.105, 0.125, 5) @ turn.T
    return X, mu, (Sigma + Sigma.T) / 2


@pytest.fixture
def thin(rng):
    """A mixture whose first component has a variance of 5e-5, with samples 3 deviations out."""
    mu, deviations = rng.uniform(3, 6, 2), np.sqrt([[5e-5, 1.0], [1e-2, 1.5]])
    X = mu + np.column_stack([np.resize([3, -3], 5), rng.uniform(-1, 1, 5)]) * deviations[0]
    Sigmas = deviations[:, None] ** 2 * np.eye(2)
    return X, np.array([0.7, 0.3]), mu + [[0, 0], [0.02, 0.3]], Sigmas


@pytest.fixture
def rare(rng):
    """One weight is 5e-5, and the samples are so near that every joint is above 1e-5."""
    mus, Sigmas = rng.uniform(3, 6) + np.array([[0.0], [0.2]]), np.array([[[0.3]], [[0.2]]])
    return mus[0] + rng.uniform(-0.3, 0.4, (5, 1)), np.array([1 - 5e-5, 5e-5]), mus, Sigmas


def expect_within_a_guard(function, reference_function, *args):
    """The last argument holds covariances, on whose diagonal a guard is free."""
    want = reference_function(*args)
    guarded = reference_function(*args[:-1], args[-1] + 3e-6 * np.eye(2))
    expect(function(*args)).close_to(want, atol=np.abs(guarded - want).max())


def test_log_gaussian__is_the_log_density(student, reference, gaussian):
    expect(student.log_gaussian(*gaussian)).close_to(reference.log_gaussian(*gaussian))


@pytest.mark.edge("a small determinant")
def test_log_gaussian__tight_covariance(student, reference, tight):
    expect(student.log_gaussian(*tight)).close_to(reference.log_gaussian(*tight))


@THIN
def test_log_gaussian__tiny_variance(student, reference, thin):
    X, _, mus, Sigmas = thin
    expect_within_a_guard(student.log_gaussian, reference.log_gaussian, X, mus[0], Sigmas[0])


@pytest.mark.hard(cause=OVERFLOW)
def test_log_gaussian__fifty_deviations_out(student, reference, one_mixture):
    X, _, (mu, *_), (Sigma, *_) = one_mixture
    directions = (X - mu) / np.linalg.norm(X - mu, axis=1, keepdims=True)
    far = mu + 50 * directions @ np.linalg.cholesky(Sigma).T
    expect(student.log_gaussian(far, mu, Sigma)).close_to(reference.log_gaussian(far, mu, Sigma))


def test_log_joint__is_log_prior_plus_log_density(student, reference, any_mixture):
    expect(student.log_joint(*any_mixture)).close_to(reference.log_joint(*any_mixture))


@THIN
def test_log_joint__tiny_variance(student, reference, thin):
    expect_within_a_guard(student.log_joint, reference.log_joint, *thin)


@pytest.mark.edge("a very small weight")
def test_log_joint__rare_component(student, reference, rare):
    expect(student.log_joint(*rare)).close_to(reference.log_joint(*rare))


def test_log_likelihood__sums_over_the_samples(student, reference, any_mixture):
    expect(student.log_likelihood(*any_mixture)).close_to(reference.log_likelihood(*any_mixture))


@THIN
def test_log_likelihood__tiny_variance(student, reference, thin):
    expect_within_a_guard(student.log_likelihood, reference.log_likelihood, *thin)


@pytest.mark.hard(cause=OVERFLOW)
def test_log_likelihood__far_outlier(student, reference, outlier):
    expect(student.log_likelihood(*outlier)).close_to(reference.log_likelihood(*outlier))


@pytest.mark.hard(cause=OVERFLOW)
def test_log_likelihood__outlier_between_components(student, reference, contested):
    expect(student.log_likelihood(*contested)).close_to(reference.log_likelihood(*contested))


def test_e_step__rows_are_the_posterior(student, reference, any_mixture):
    expect(student.e_step(*any_mixture)).close_to(reference.e_step(*any_mixture))


@THIN
def test_e_step__tiny_variance(student, reference, thin):
    expect_within_a_guard(student.e_step, reference.e_step, *thin)


@pytest.mark.invariant
def test_e_step__rows_sum_to_one(student, one_mixture):
    W = student.e_step(*one_mixture)
    require(W >= 0, "A responsibility is negative.")
    expect(W.sum(axis=1), "The sum of a row").close_to(np.ones(len(W)))


@pytest.mark.invariant
def test_e_step__makes_the_bound_tight(student, reference, one_mixture):
    bound = reference.elbo(reference.log_joint(*one_mixture), student.e_step(*one_mixture))
    expect(bound, "The ELBO at your W").close_to(reference.log_likelihood(*one_mixture))


@pytest.mark.hard(cause=OVERFLOW)
def test_e_step__far_outlier(student, reference, outlier):
    expect(student.e_step(*outlier)).close_to(reference.e_step(*outlier))


@pytest.mark.hard(cause=OVERFLOW)
def test_e_step__outlier_between_components(student, reference, contested):
    expect(student.e_step(*contested)).close_to(reference.e_step(*contested))


def test_bic__charges_for_each_parameter(student, reference, any_mixture):
    expect(student.bic(*any_mixture)).close_to(reference.bic(*any_mixture))
