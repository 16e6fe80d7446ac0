"""Mistakes that students make in hw2_em."""

from collections.abc import Callable

import hw2_em as ref
import numpy as np

from tightbound.mistakes import WrongAnswer, mistake

Array = np.ndarray
Mixture = tuple[Array, Array, Array]
Fit = tuple[Array, Array, Array, list[float]]
LOG_2PI = np.log(2 * np.pi)
UNDERFLOW = (
    "Far from a mean the density underflows to 0, and nothing can bring it back. Stay with "
    "logarithms, and take out the largest before you call exp."
)
UNBIASED = (
    "Maximum likelihood divides by the effective count itself, with no correction for bias. "
    "np.cov corrects by default."
)
TIGHT = (
    "It is right on ordinary inputs, but not where a variance is very small. Look for a floor, a "
    "threshold or an added constant: a guard on a covariance's diagonal may be 1e-6 at most."
)
RIDGE = (
    "Something extra is added to the diagonal of the covariance. A guard there may be 1e-6 at most."
)
SCALED_TOLERANCE = (
    "It stops too soon. tol bounds the gain of the summed likelihood itself: not the gain per "
    "sample, nor the gain as a share of the likelihood."
)


def _distances(X: Array, mu: Array, precision: Array) -> Array:
    return np.einsum("id,de,ie->i", X - mu, precision, X - mu)


def _mahalanobis(X: Array, mu: Array, Sigma: Array) -> Array:
    return _distances(X, mu, np.linalg.inv(Sigma))


def _log_det(Sigma: Array) -> float:
    return float(np.linalg.slogdet(Sigma)[1])


def _log_densities(X: Array, mus: Array, Sigmas: Array) -> Array:
    return ref.log_joint(X, np.ones(len(mus)), mus, Sigmas)


def _rows_to_one(table: Array) -> Array:
    return table / table.sum(axis=1, keepdims=True)


def _scatter(X: Array, W: Array, centres: Array) -> Array:
    offsets = X[:, None, :] - centres
    return np.einsum("ij,ijd,ije->jde", W, offsets, offsets)


def _with_covariances(X: Array, W: Array, scatter: Array, divisors: Array) -> Mixture:
    phi, mus, _ = ref.m_step(X, W)
    return phi, mus, scatter / divisors[:, None, None]


def _with_ridge(X: Array, W: Array, amounts: Array) -> Mixture:
    phi, mus, S = ref.m_step(X, W)
    return phi, mus, S + amounts[:, None, None] * np.eye(X.shape[1])


def _floored(Sigmas: Array) -> Array:
    return np.where(np.eye(Sigmas.shape[-1]), np.maximum(Sigmas, 1e-3), Sigmas)


def _fit_until(X: Array, start: Mixture, rounds: int, done: Callable[[float, float], bool]) -> Fit:
    history = [ref.log_likelihood(X, *start)]
    for _ in range(rounds):
        start = ref.m_step(X, ref.e_step(X, *start))
        history.append(ref.log_likelihood(X, *start))
        if done(history[-2], history[-1]):
            break
    return *start, history


def _bic_with(X: Array, mixture: Mixture, parameters: float) -> float:
    return -2 * ref.log_likelihood(X, *mixture) + parameters * np.log(len(X))


def _parameter_count(mus: Array) -> float:
    k, d = mus.shape
    return k - 1 + k * d + k * d * (d + 1) / 2


@mistake(
    "log_gaussian",
    "constant-left-out",
    "The density must integrate to 1, and the term in 2 pi is part of what makes it so.",
)
def constant_left_out(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) + len(mu) * LOG_2PI / 2


@mistake(
    "log_gaussian",
    "constant-not-per-dimension",
    "Each of the d dimensions brings its own factor of 2 pi.",
)
def constant_not_per_dimension(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) + (len(mu) - 1) * LOG_2PI / 2


@mistake(
    "log_gaussian",
    "determinant-left-out",
    "A wider Gaussian is lower at its peak. Which term accounts for that?",
)
def determinant_left_out(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) + _log_det(Sigma) / 2


@mistake(
    "log_gaussian",
    "determinant-not-halved",
    "The normaliser holds the square root of the determinant.",
)
def determinant_not_halved(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) - _log_det(Sigma) / 2


@mistake(
    "log_gaussian",
    "determinant-sign",
    "A larger determinant spreads the mass out, so it should lower the density.",
)
def determinant_sign(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) + _log_det(Sigma)


@mistake(
    "log_gaussian",
    "determinant-not-logged",
    "The determinant is a factor of the density, so it enters the log density through its "
    "logarithm.",
)
def determinant_not_logged(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) + (_log_det(Sigma) - np.linalg.det(Sigma)) / 2


@mistake(
    "log_gaussian",
    "cholesky-determinant",
    "The log determinant counts half as much as it should. If you take it from a Cholesky factor, "
    "mind that the factor's determinant is only the square root of Sigma's.",
)
def cholesky_determinant(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) + _log_det(Sigma) / 4


@mistake(
    "log_gaussian",
    "covariance-not-inverted",
    "Distance is measured in deviations: a larger variance should make a point less surprising.",
)
def covariance_not_inverted(X: Array, mu: Array, Sigma: Array) -> Array:
    return (
        ref.log_gaussian(X, mu, Sigma) + (_mahalanobis(X, mu, Sigma) - _distances(X, mu, Sigma)) / 2
    )


@mistake(
    "log_gaussian", "elementwise-inverse", "One over each entry is not the inverse of a matrix."
)
def elementwise_inverse(X: Array, mu: Array, Sigma: Array) -> Array:
    return (
        ref.log_gaussian(X, mu, Sigma)
        + (_mahalanobis(X, mu, Sigma) - _distances(X, mu, 1 / Sigma)) / 2
    )


@mistake(
    "log_gaussian", "distance-not-halved", "The factor 1/2 applies to the squared distance too."
)
def distance_not_halved(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma) - _mahalanobis(X, mu, Sigma) / 2


@mistake(
    "log_gaussian",
    "correlations-ignored",
    "Only the diagonal of Sigma is used. The other entries tilt the ellipse.",
    credit="partial",
)
def correlations_ignored(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, np.diag(np.diag(Sigma)))


@mistake(
    "log_gaussian",
    "density-not-log",
    "This is the density. Its logarithm is asked for.",
    credit="partial",
)
def density_not_log(X: Array, mu: Array, Sigma: Array) -> Array:
    return np.exp(ref.log_gaussian(X, mu, Sigma))


@mistake("log_gaussian", "underflow", UNDERFLOW, credit="convention")
def log_of_density(X: Array, mu: Array, Sigma: Array) -> Array:
    return np.log(np.exp(ref.log_gaussian(X, mu, Sigma)))


@mistake(
    "log_gaussian",
    "cholesky-transposed",
    "The Cholesky factor is used transposed. NumPy's is lower triangular, and SciPy's is "
    "upper by default.",
)
def cholesky_transposed(X: Array, mu: Array, Sigma: Array) -> Array:
    L = np.linalg.cholesky(Sigma)
    return ref.log_gaussian(X, mu, L.T @ L)


@mistake("log_gaussian", "underflow", UNDERFLOW, credit="convention")
def log_of_guarded_density(X: Array, mu: Array, Sigma: Array) -> Array:
    return np.log(np.exp(ref.log_gaussian(X, mu, Sigma)) + 1e-300)


@mistake("log_gaussian", "small-variance-raised", TIGHT, credit="convention")
def density_with_a_floor(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, _floored(Sigma))


@mistake("log_gaussian", "ridge-added", RIDGE, credit="convention")
def density_with_a_ridge(X: Array, mu: Array, Sigma: Array) -> Array:
    return ref.log_gaussian(X, mu, Sigma + 1e-3 * np.eye(len(mu)))


@mistake(
    "log_joint",
    "prior-left-out",
    "This is log p(x | z). The joint also holds the chance of picking the component.",
    credit="idea_missing",
)
def joint_without_prior(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return _log_densities(X, mus, Sigmas)


@mistake(
    "log_joint",
    "prior-not-logged",
    "A product becomes a sum of logarithms, so phi needs its logarithm too.",
)
def prior_not_logged(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return phi + _log_densities(X, mus, Sigmas)


@mistake(
    "log_joint",
    "prior-multiplies-log",
    "The weight multiplies the density. What does a product become under a logarithm?",
)
def prior_multiplies_log(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return phi * _log_densities(X, mus, Sigmas)


@mistake(
    "log_joint",
    "logs-multiplied",
    "The logarithm of a product is the sum of the logarithms, not their product.",
)
def logs_multiplied(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return np.log(phi) * _log_densities(X, mus, Sigmas)


@mistake(
    "log_joint",
    "joint-normalised",
    "These rows are normalised, which gives the log posterior. The joint is what comes before "
    "that.",
    credit="partial",
)
def joint_normalised(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return np.log(ref.e_step(X, phi, mus, Sigmas))


@mistake(
    "log_joint",
    "one-covariance-for-all",
    "Every component is given the first covariance. Each has its own.",
)
def one_covariance_for_all(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return ref.log_joint(X, phi, mus, Sigmas[[0] * len(phi)])


@mistake("log_joint", "small-variance-raised", TIGHT, credit="convention")
def joint_with_a_floor(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return ref.log_joint(X, phi, mus, _floored(Sigmas))


@mistake(
    "log_likelihood",
    "mean-not-sum",
    "This is the average over the samples. The likelihood of the data set sums over them.",
    credit="convention",
)
def mean_not_sum(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return ref.log_likelihood(X, phi, mus, Sigmas) / len(X)


@mistake(
    "log_likelihood",
    "log-inside-sum",
    "The sum over components belongs inside the logarithm. That is why there is no closed "
    "form, and why EM exists.",
    credit="idea_missing",
)
def log_inside_sum(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(ref.log_joint(X, phi, mus, Sigmas).sum())


@mistake(
    "log_likelihood",
    "best-component-only",
    "Only the likeliest component is counted. p(x) adds up all the ways in which x can arise.",
    credit="idea_missing",
)
def best_component_only(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(ref.log_joint(X, phi, mus, Sigmas).max(axis=1).sum())


@mistake("log_likelihood", "prior-left-out", "The densities are added without their weights phi.")
def likelihood_without_prior(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(np.logaddexp.reduce(_log_densities(X, mus, Sigmas), axis=1).sum())


@mistake(
    "log_likelihood",
    "one-log-for-all",
    "Independent samples multiply, so each has a logarithm of its own. Only the components "
    "are added inside it.",
)
def one_log_for_all(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(np.logaddexp.reduce(ref.log_joint(X, phi, mus, Sigmas), axis=None))


@mistake(
    "log_likelihood",
    "summed-over-samples-first",
    "The sum inside the logarithm runs down the samples. It should run across the components.",
)
def summed_over_samples_first(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(np.logaddexp.reduce(ref.log_joint(X, phi, mus, Sigmas), axis=0).sum())


@mistake(
    "log_likelihood",
    "maximum-not-restored",
    "Each sample's largest log joint is missing. If you take it out before exp, put it back.",
)
def maximum_not_restored(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    log_p = ref.log_joint(X, phi, mus, Sigmas)
    return ref.log_likelihood(X, phi, mus, Sigmas) - float(log_p.max(axis=1).sum())


@mistake(
    "log_likelihood",
    "expected-log-joint",
    "This is the expected log joint under the posterior. The likelihood exceeds it by the "
    "posterior's entropy.",
    credit="partial",
)
def expected_log_joint(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(np.sum(ref.e_step(X, phi, mus, Sigmas) * ref.log_joint(X, phi, mus, Sigmas)))


@mistake("log_likelihood", "underflow", UNDERFLOW, credit="convention")
def likelihood_underflows(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return float(np.log(np.exp(ref.log_joint(X, phi, mus, Sigmas)).sum(axis=1)).sum())


@mistake("log_likelihood", "small-variance-raised", TIGHT, credit="convention")
def likelihood_with_a_floor(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return ref.log_likelihood(X, phi, mus, _floored(Sigmas))


@mistake(
    "e_step",
    "prior-left-out",
    "These shares come from the densities alone. By Bayes' rule, a rare component needs more "
    "evidence than a common one.",
)
def prior_left_out(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return _rows_to_one(np.exp(_log_densities(X, mus, Sigmas)))


@mistake("e_step", "prior-counted-twice", "phi comes in twice. The joint already holds it.")
def prior_counted_twice(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return _rows_to_one(phi * ref.e_step(X, phi, mus, Sigmas))


@mistake(
    "e_step",
    "not-normalised",
    "This is the joint p(x, z). The posterior divides it by p(x).",
    credit="idea_missing",
)
def not_normalised(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return np.exp(ref.log_joint(X, phi, mus, Sigmas))


@mistake(
    "e_step",
    "normalised-over-samples",
    "The columns sum to 1. It is each sample that must be shared out among the components.",
)
def normalised_over_samples(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return _rows_to_one(np.exp(ref.log_joint(X, phi, mus, Sigmas)).T).T


@mistake(
    "e_step",
    "logs-normalised",
    "Logarithms are divided by their sum. It is the probabilities that must sum to 1.",
    credit="partial",
)
def logs_normalised(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return _rows_to_one(ref.log_joint(X, phi, mus, Sigmas))


@mistake("e_step", "left-in-logs", "These are the logarithms of the responsibilities.")
def left_in_logs(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return np.log(ref.e_step(X, phi, mus, Sigmas))


@mistake(
    "e_step",
    "hard-assignment",
    "Each sample goes wholly to one component, as in k-means. EM shares it out.",
    credit="idea_missing",
)
def hard_assignment(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return np.eye(len(phi))[ref.log_joint(X, phi, mus, Sigmas).argmax(axis=1)]


@mistake("e_step", "underflow", UNDERFLOW, credit="convention")
def posterior_underflows(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return _rows_to_one(np.exp(ref.log_joint(X, phi, mus, Sigmas)))


@mistake(
    "e_step",
    "determinants-cancelled",
    "Each component has its own determinant, so unlike 2 pi it does not cancel between them.",
)
def determinants_cancelled(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return ref.e_step(X, phi * np.sqrt(np.linalg.det(Sigmas)), mus, Sigmas)


@mistake("e_step", "underflow", UNDERFLOW, credit="convention")
def guarded_posterior_underflows(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    joint = np.exp(ref.log_joint(X, phi, mus, Sigmas))
    return joint / (joint.sum(axis=1, keepdims=True) + 1e-300)


@mistake("e_step", "small-variance-raised", TIGHT, credit="convention")
def posterior_with_a_floor(X: Array, phi: Array, mus: Array, Sigmas: Array) -> Array:
    return ref.e_step(X, phi, mus, _floored(Sigmas))


@mistake(
    "elbo",
    "entropy-left-out",
    "This is the expected log joint alone. The bound also holds the entropy of Q, without "
    "which it is not tight.",
    credit="idea_missing",
)
def entropy_left_out(log_p: Array, Q: Array) -> float:
    return float(np.sum(Q * log_p))


@mistake("elbo", "entropy-sign", "Entropy is minus the expected log Q, and it raises the bound.")
def entropy_sign(log_p: Array, Q: Array) -> float:
    return float(2 * np.sum(Q * log_p) - ref.elbo(log_p, Q))


@mistake(
    "elbo",
    "not-weighted-by-q",
    "The bound is an expectation under Q, so each term is weighted.",
    credit="idea_missing",
)
def not_weighted_by_q(log_p: Array, Q: Array) -> float:
    return float(np.sum(log_p - np.log(Q)))


@mistake("elbo", "entropy-not-weighted", "Q weights both logarithms. Check your brackets.")
def entropy_not_weighted(log_p: Array, Q: Array) -> float:
    return float(np.sum(Q * log_p - np.log(Q)))


@mistake(
    "elbo",
    "mean-not-sum",
    "This is the average over the samples. The bound on the whole likelihood sums over them.",
    credit="convention",
)
def mean_elbo(log_p: Array, Q: Array) -> float:
    return ref.elbo(log_p, Q) / len(Q)


@mistake(
    "elbo",
    "entropy-of-columns",
    "The columns are treated as the distributions. It is the rows that are: "
    "scipy.stats.entropy normalises along axis 0 unless told otherwise.",
)
def entropy_of_columns(log_p: Array, Q: Array) -> float:
    return float(np.sum(Q * log_p)) + ref.elbo(0 * log_p, Q / Q.sum(axis=0))


@mistake(
    "elbo",
    "zero-log-zero",
    "In floating point 0 * log 0 is NaN. Leave out the terms where Q is 0.",
    credit="convention",
)
def zero_log_zero(log_p: Array, Q: Array) -> float:
    return float(np.sum(Q * (log_p - np.log(Q))))


@mistake(
    "kl_divergence",
    "kl-reversed",
    "This is KL(P || Q). KL is not symmetric: the expectation is under its first argument.",
)
def kl_reversed(Q: Array, P: Array) -> float:
    return ref.kl_divergence(P, Q)


@mistake(
    "kl_divergence",
    "ratio-upside-down",
    "A KL divergence is never negative. Which distribution goes on top?",
)
def ratio_upside_down(Q: Array, P: Array) -> float:
    return -ref.kl_divergence(Q, P)


@mistake(
    "kl_divergence",
    "cross-entropy",
    "This is the cross-entropy. KL is its excess over the entropy of Q, so it is 0 at P = Q.",
    credit="idea_missing",
)
def cross_entropy(Q: Array, P: Array) -> float:
    return float(-np.sum(Q * np.log(P)))


@mistake(
    "kl_divergence",
    "mean-not-sum",
    "This is the average over the rows. Their sum is asked for.",
    credit="convention",
)
def mean_kl(Q: Array, P: Array) -> float:
    return ref.kl_divergence(Q, P) / len(Q)


@mistake(
    "kl_divergence",
    "bits-not-nats",
    "This is in bits. All logarithms here are natural.",
    credit="convention",
)
def bits_not_nats(Q: Array, P: Array) -> float:
    return ref.kl_divergence(Q, P) / np.log(2)


@mistake(
    "kl_divergence",
    "kl-of-columns",
    "The columns are treated as the distributions. It is the rows that are: "
    "scipy.stats.entropy normalises along axis 0 unless told otherwise.",
)
def kl_of_columns(Q: Array, P: Array) -> float:
    return ref.kl_divergence(Q / Q.sum(axis=0), P / P.sum(axis=0))


@mistake(
    "kl_divergence",
    "zero-log-zero",
    "A term with Q = 0 counts as 0, but in floating point it gives NaN. Leave those terms out "
    "before you divide.",
    credit="convention",
)
def kl_with_zeros(Q: Array, P: Array) -> float:
    return float(np.sum(Q * np.log(Q / P)))


@mistake(
    "m_step",
    "covariance-over-n",
    "A component's covariance averages over its own share of the samples, not over all n.",
)
def covariance_over_n(X: Array, W: Array) -> Mixture:
    scatter = _scatter(X, W, ref.m_step(X, W)[1])
    return _with_covariances(X, W, scatter, np.full(W.shape[1], len(X)))


@mistake("m_step", "unbiased-covariance", UNBIASED, credit="convention")
def unbiased_covariance(X: Array, W: Array) -> Mixture:
    scatter = _scatter(X, W, ref.m_step(X, W)[1])
    return _with_covariances(X, W, scatter, W.sum(axis=0) - 1)


@mistake("m_step", "unbiased-covariance", UNBIASED, credit="convention")
def np_cov_with_weights(X: Array, W: Array) -> Mixture:
    scatter = _scatter(X, W, ref.m_step(X, W)[1])
    N = W.sum(axis=0)
    return _with_covariances(X, W, scatter, N - (W**2).sum(axis=0) / N)


@mistake(
    "m_step",
    "covariance-not-centred",
    "This is the second moment about 0. A covariance is taken about the component's mean.",
)
def covariance_not_centred(X: Array, W: Array) -> Mixture:
    return _with_covariances(X, W, _scatter(X, W, np.zeros((W.shape[1], 1))), W.sum(axis=0))


@mistake(
    "m_step",
    "covariance-about-global-mean",
    "Each covariance is taken about its own component's new mean, not the mean of all the data.",
)
def covariance_about_global_mean(X: Array, W: Array) -> Mixture:
    centres = np.tile(X.mean(axis=0), (W.shape[1], 1))
    return _with_covariances(X, W, _scatter(X, W, centres), W.sum(axis=0))


@mistake(
    "m_step",
    "weights-squared",
    "Each weight enters the covariance squared, as when both factors of the outer product are "
    "weighted.",
)
def weights_squared(X: Array, W: Array) -> Mixture:
    scatter = _scatter(X, W**2, ref.m_step(X, W)[1])
    return _with_covariances(X, W, scatter, W.sum(axis=0))


@mistake(
    "m_step",
    "covariance-unweighted",
    "Every sample counts fully towards every covariance. It should count by its responsibility.",
    credit="partial",
)
def covariance_unweighted(X: Array, W: Array) -> Mixture:
    scatter = _scatter(X, np.ones_like(W), ref.m_step(X, W)[1])
    return _with_covariances(X, W, scatter, W.sum(axis=0))


@mistake(
    "m_step",
    "diagonal-covariance",
    "Only the variances are kept. An outer product gives the covariances between features too.",
    credit="partial",
)
def diagonal_covariance(X: Array, W: Array) -> Mixture:
    phi, mus, Sigmas = ref.m_step(X, W)
    return phi, mus, Sigmas * np.eye(X.shape[1])


@mistake(
    "m_step",
    "counts-not-shares",
    "phi holds the effective counts. As probabilities they must sum to 1.",
)
def counts_not_shares(X: Array, W: Array) -> Mixture:
    phi, mus, Sigmas = ref.m_step(X, W)
    return phi * len(X), mus, Sigmas


@mistake("m_step", "mean-over-n", "A weighted mean divides by the sum of its weights, not by n.")
def mean_over_n(X: Array, W: Array) -> Mixture:
    N, mus = W.sum(axis=0), W.T @ X / len(X)
    return N / len(X), mus, _scatter(X, W, mus) / N[:, None, None]


@mistake("m_step", "ridge-added", RIDGE, credit="convention")
def ridge_added(X: Array, W: Array) -> Mixture:
    return _with_ridge(X, W, np.full(W.shape[1], 1e-3))


@mistake("m_step", "small-variance-raised", TIGHT, credit="convention")
def variances_floored(X: Array, W: Array) -> Mixture:
    phi, mus, Sigmas = ref.m_step(X, W)
    return phi, mus, _floored(Sigmas)


@mistake(
    "m_step_map",
    "penalty-ignored",
    "This is the plain M-step. The penalty must widen each covariance.",
    credit="nothing",
)
def penalty_ignored(X: Array, W: Array, lam: float) -> Mixture:
    return ref.m_step(X, W)


@mistake(
    "m_step_map",
    "penalty-not-shared",
    "The penalty is weighed against a component's data: the more samples it has, the less the "
    "penalty moves it.",
)
def penalty_not_shared(X: Array, W: Array, lam: float) -> Mixture:
    return _with_ridge(X, W, np.full(W.shape[1], lam))


@mistake(
    "m_step_map",
    "penalty-over-n",
    "The penalty is weighed against the component's own effective count, not against all n "
    "samples.",
)
def penalty_over_n(X: Array, W: Array, lam: float) -> Mixture:
    return _with_ridge(X, W, np.full(W.shape[1], lam / len(X)))


@mistake(
    "m_step_map", "penalty-over-phi", "phi is a share. The penalty is weighed against a count."
)
def penalty_over_phi(X: Array, W: Array, lam: float) -> Mixture:
    return _with_ridge(X, W, lam / W.mean(axis=0))


@mistake(
    "m_step_map",
    "penalty-halved",
    "The penalty widens each covariance by half as much as it should. The log density has a "
    "factor 1/2 as well, and the two cancel.",
)
def penalty_halved(X: Array, W: Array, lam: float) -> Mixture:
    return ref.m_step_map(X, W, lam / 2)


@mistake(
    "m_step_map",
    "penalty-on-every-entry",
    "Adding a number to a matrix adds it to every entry. The penalty belongs on the diagonal.",
)
def penalty_on_every_entry(X: Array, W: Array, lam: float) -> Mixture:
    phi, mus, Sigmas = ref.m_step(X, W)
    return phi, mus, Sigmas + (lam / W.sum(axis=0))[:, None, None]


@mistake("m_step_map", "ridge-added", RIDGE, credit="convention")
def ridge_beside_the_penalty(X: Array, W: Array, lam: float) -> Mixture:
    return _with_ridge(X, W, lam / W.sum(axis=0) + 1e-3)


@mistake("m_step_map", "small-variance-raised", TIGHT, credit="convention")
def penalised_variances_floored(X: Array, W: Array, lam: float) -> Mixture:
    phi, mus, Sigmas = ref.m_step_map(X, W, lam)
    return phi, mus, _floored(Sigmas)


@mistake(
    "fit_gmm",
    "history-lacks-start",
    "history[0] is the likelihood before any round, so t rounds give t + 1 entries.",
    credit="convention",
)
def history_lacks_start(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    phi, mus, Sigmas, history = ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol)
    return phi, mus, Sigmas, history[1:]


@mistake(
    "fit_gmm",
    "history-lacks-end",
    "The last round's likelihood is missing from history, so history[-1] does not describe "
    "the parameters that you return.",
    credit="convention",
)
def history_lacks_end(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    phi, mus, Sigmas, history = ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol)
    return phi, mus, Sigmas, history[:-1]


@mistake(
    "fit_gmm",
    "one-round-short",
    "One round too few is run. max_iter counts rounds, not entries of history.",
    credit="convention",
)
def one_round_short(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_gmm(X, phi, mus, Sigmas, max_iter - 1, tol)


@mistake("fit_gmm", "one-round-extra", "One round more than max_iter is run.", credit="convention")
def one_round_extra(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_gmm(X, phi, mus, Sigmas, max_iter + 1, tol)


@mistake("fit_gmm", "tol-ignored", "It runs on after the gain has fallen below tol.")
def tol_ignored(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_gmm(X, phi, mus, Sigmas, max_iter, -1.0)


@mistake("fit_gmm", "scaled-tolerance", SCALED_TOLERANCE, credit="convention")
def relative_tolerance(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _fit_until(X, (phi, mus, Sigmas), max_iter, lambda old, new: abs(1 - new / old) < tol)


@mistake("fit_gmm", "scaled-tolerance", SCALED_TOLERANCE, credit="convention")
def tolerance_per_sample(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol * len(X))


@mistake(
    "fit_gmm",
    "gain-backwards",
    "It always stops after one round. Is the gain the wrong way round, or the return inside the "
    "loop?",
)
def gain_backwards(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _fit_until(X, (phi, mus, Sigmas), max_iter, lambda old, new: old - new < tol)


@mistake(
    "fit_gmm",
    "last-round-dropped",
    "The round whose gain falls below tol is kept: its parameters are returned, and its "
    "likelihood ends history.",
    credit="convention",
)
def last_round_dropped(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    history = ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol)[3]
    stopped = len(history) > 1 and abs(history[-1] - history[-2]) < tol
    return ref.fit_gmm(X, phi, mus, Sigmas, len(history) - 1 - stopped, tol)


@mistake(
    "fit_gmm",
    "stale-parameters",
    "When it stops at tol, the parameters are those from before the last round. They must be "
    "the ones that history[-1] describes.",
    credit="convention",
)
def stale_parameters(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    history = ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol)[3]
    stopped = len(history) > 1 and abs(history[-1] - history[-2]) < tol
    return *ref.fit_gmm(X, phi, mus, Sigmas, len(history) - 1 - stopped, tol)[:3], history


@mistake(
    "fit_gmm",
    "history-per-sample",
    "history holds the average likelihood. It should hold the sum.",
    credit="convention",
)
def history_per_sample(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    phi, mus, Sigmas, history = ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol)
    return phi, mus, Sigmas, [value / len(X) for value in history]


@mistake("fit_gmm", "small-variance-raised", TIGHT, credit="convention")
def fit_with_a_floor(
    X: Array, phi: Array, mus: Array, Sigmas: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    phi, mus, Sigmas, history = ref.fit_gmm(X, phi, mus, Sigmas, max_iter, tol)
    return phi, mus, _floored(Sigmas), history


@mistake(
    "bic",
    "weights-all-free",
    "One parameter too many is counted. The weights sum to 1, so are all k of them free?",
    credit="convention",
)
def weights_all_free(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return _bic_with(X, (phi, mus, Sigmas), _parameter_count(mus) + 1)


@mistake(
    "bic",
    "covariance-entries-all-free",
    "A covariance is symmetric, so the entries below its diagonal are not free.",
)
def covariance_entries_all_free(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    k, d = mus.shape
    return _bic_with(X, (phi, mus, Sigmas), k - 1 + k * d + k * d * d)


@mistake("bic", "covariance-counted-once", "Each of the k components has a covariance of its own.")
def covariance_counted_once(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    k, d = mus.shape
    return _bic_with(X, (phi, mus, Sigmas), k - 1 + k * d + d * (d + 1) / 2)


@mistake(
    "bic",
    "aic-not-bic",
    "This is the AIC. BIC's charge for a parameter grows with the number of samples.",
    credit="idea_missing",
)
def aic_not_bic(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return -2 * ref.log_likelihood(X, phi, mus, Sigmas) + 2 * _parameter_count(mus)


@mistake("bic", "likelihood-sign", "A better fit must lower the BIC.")
def likelihood_sign(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return ref.bic(X, phi, mus, Sigmas) + 4 * ref.log_likelihood(X, phi, mus, Sigmas)


@mistake(
    "bic", "n-counts-entries", "n is the number of samples, and not the number of entries of X."
)
def n_counts_entries(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return ref.bic(X, phi, mus, Sigmas) + _parameter_count(mus) * np.log(X.shape[1])


@mistake(
    "bic",
    "likelihood-not-doubled",
    "The likelihood and the penalty are on different scales: check the factor on the first.",
)
def likelihood_not_doubled(X: Array, phi: Array, mus: Array, Sigmas: Array) -> float:
    return ref.bic(X, phi, mus, Sigmas) + ref.log_likelihood(X, phi, mus, Sigmas)


WRONG_ANSWERS = [
    WrongAnswer("sc1_log_px", 0.04, "probability-not-log", "This is p(x) itself."),
    WrongAnswer("sc1_log_px", -1.398, "log-base-10", "All logarithms here are natural."),
    WrongAnswer("sc1_log_px", -8.112, "log-inside-sum", "Add the joints, then take the logarithm."),
    WrongAnswer("sc1_bound", -4.056, "entropy-left-out", "The bound holds the entropy of Q too."),
    WrongAnswer("sc1_bound", -3.219, "bound-not-tight", "The bound is tight for one Q only."),
    WrongAnswer("sc1_tight_q", (0.03, 0.01), "not-normalised", "Q is a distribution."),
    WrongAnswer(
        "sc2_partial_m_step",
        "no",
        "maximum-not-needed",
        "Go through the chain again. How much does its middle link need?",
    ),
    WrongAnswer("sc3_w1", 0.75, "prior-left-out", "The weights phi count too."),
    WrongAnswer("sc3_w1", 0.06, "not-normalised", "This is the joint. Divide by p(x)."),
    WrongAnswer("sc5_mean", "a", "symmetry-not-enough", "The zero matrix is symmetric too."),
    WrongAnswer("sc5_mean", "b", "not-diagonal", "A covariance need not be diagonal."),
    WrongAnswer("sc5_mean", "d", "not-unit-determinant", "Its determinant can be any size."),
    WrongAnswer("sc5_phi", "a", "is-differentiable", "log phi has a derivative wherever phi > 0."),
    WrongAnswer("sc5_phi", "c", "terms-separate", "No term of the bound holds phi and Sigma both."),
    WrongAnswer("sc5_phi", "d", "one-maximum", "With Q fixed, the bound is concave in phi."),
    WrongAnswer("sc3_density_only", 3 / 7, "prior-counted", "This share has the weights in it."),
    WrongAnswer("sc1_tight_q", (0.5, 0.5), "uniform-not-tight", "Q must follow the joints."),
]

REASONING = {
    "sc1": "p(x) is the sum of the joints, 0.04, and its logarithm is -3.219. The bound is the sum "
    "of Q log(joint / Q): 0.5 log 0.06 + 0.5 log 0.02 = -3.363. It is tight when Q is the "
    "posterior, which is each joint over p(x): (0.75, 0.25).",
    "sc2": "The likelihood at the new parameters is at least the bound there, since it is a lower "
    "bound. The M-step makes the bound no lower than it was at the old parameters. There, "
    "tightness makes it equal to the old likelihood. The middle link needs only that the bound "
    "does not fall, so an M-step that merely improves it still raises the likelihood.",
    "sc3": "The joints are weight times density: 0.2 * 0.3 = 0.06 and 0.8 * 0.1 = 0.08. So the "
    "responsibility is 0.06 / 0.14 = 0.429. The densities alone give 0.3 / 0.4 = 0.75. The first "
    "component fits the point better, but it is four times as rare.",
    "sc5": "The gradient in the mean is the inverse covariance times a weighted sum of offsets. A "
    "matrix of full rank sends only the zero vector to zero, so that sum must be zero: (c). The "
    "derivative in each weight is N_j / phi_j, which is never zero. Only the rule that the "
    "weights sum to 1 stops them from growing, and a Lagrange multiplier brings it in: (b).",
}
