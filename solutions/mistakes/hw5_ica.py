"""Mistakes that students make in hw5_ica."""

from collections.abc import Callable

import hw5_ica as ref
import numpy as np

from tightbound.mistakes import mistake

Array = np.ndarray
Whitening = tuple[Array, Array, Array]
Fit = tuple[Array, list[float]]
OUTSIDE_K = (
    "K whitens the standardised data. It has to act on X - mean itself, so it must undo the "
    "columns' scales too."
)
W_NOT_TRANSPOSED = (
    "Your sources come from the columns of W. Each row of W makes one source, and the samples are "
    "the rows of the data, so check the transpose in Y."
)
WRONG_DIRECTIONS = (
    "K stretches by the right amounts, but along the wrong directions. Are the eigenvectors rows "
    "or columns, is each still paired with its own eigenvalue, and is K the matrix that acts on a "
    "column vector x, or its transpose?"
)
ENTRYWISE_ROOT = (
    "The root is taken entry by entry. The root of a matrix keeps its eigenvectors and takes the "
    "root of each eigenvalue; np.sqrt and ** do not do that."
)
OVERFLOWS = (
    "Far from 0, exp overflows or g(y) rounds to exactly 0 or 1, and the logarithm comes too "
    "late. Simplify log g'(y) on paper first, into a form that is safe for both signs of y."
)
INVERSE_NOT_TRANSPOSED = (
    "The derivative of log |det W| is not the inverse itself. Check its transpose: the two agree "
    "only for a symmetric W."
)
NO_DETERMINANT_TERM = (
    "The term that comes from log |det W| is missing. Without it, the best W is 0."
)
OUTER_REVERSED = "The term with the data is transposed. Entry [a, b] pairs source a with input b."
SCORE_SIGN = (
    "The term with the data has the wrong sign. log g' falls as y grows past 0, so its derivative "
    "is negative there."
)
LAPLACE = (
    "The score is -sign(y), which belongs to a Laplace density. Here a source's density is the "
    "sigmoid's derivative, g'."
)
PLAIN_TANH = "The score is -tanh(y). 1 - 2 g(y) is a tanh too, but compare their slopes at 0."
CDF_SCORE = (
    "1 - g is the derivative of log g. The density is g' = g (1 - g), and both of its factors "
    "have a derivative."
)
DESCENT = "The step goes downhill. A likelihood is maximised, so move with the gradient."
STEP_ONLY = "This is the change in W. Return the new W."
CENTRED = "X is centred inside this function. Use it as it is given: centring is the job of whiten."
SOURCES_CENTRED = (
    "The columns are centred, and perhaps scaled too, before their signs are taken. The test is on "
    "Y as it is given."
)
MIXED_DIVISORS = (
    "The covariance and the deviations use different divisors, n and n - 1. By default np.cov "
    "divides by n - 1 and np.std by n."
)


def _centred(X: Array) -> Array:
    return X - X.mean(axis=0)


def _standardised(X: Array) -> Array:
    return _centred(X) / X.std(axis=0)


def _covariance(X: Array) -> Array:
    return _centred(X).T @ _centred(X) / len(X)


def _power(symmetric: Array, exponent: float) -> Array:
    values, vectors = np.linalg.eigh(symmetric)
    return (vectors * values**exponent) @ vectors.T


def _mapped_by(K: Array, X: Array) -> Whitening:
    return _centred(X) @ K.T, X.mean(axis=0), K


def _sigmoid(Y: Array) -> Array:
    return 1 / (1 + np.exp(-Y))


def _log_density(Y: Array) -> Array:
    return -np.logaddexp(0, Y) - np.logaddexp(0, -Y)


def _log_det(W: Array) -> float:
    return float(np.linalg.slogdet(W)[1])


def _likelihood_from(log_densities: Array, W: Array) -> float:
    return float(log_densities.sum(axis=1).mean()) + _log_det(W)


def _data_term(W: Array, X: Array) -> Array:
    return (1 - 2 * _sigmoid(X @ W.T)).T @ X / len(X)


def _gradient_from(scores: Array, W: Array, X: Array) -> Array:
    return scores.T @ X / len(X) + np.linalg.inv(W).T


def _fit_by(step: Callable[[Array], Array], X: Array, W: Array, n_iter: int) -> Fit:
    history = [ref.mean_log_likelihood(W, X)]
    for _ in range(n_iter):
        W = step(W)
        history.append(ref.mean_log_likelihood(W, X))
    return W, history


def _sech2(Y: Array) -> Array:
    return 1 - np.tanh(Y) ** 2


def _stability(Y: Array, slopes: Array, power: Array | float) -> Array:
    return slopes.mean(axis=0) * power - (Y * np.tanh(Y)).mean(axis=0)


def _mean_square(Y: Array) -> Array:
    return (Y**2).mean(axis=0)


def _kurtosis_signs(Y: Array) -> Array:
    return np.sign((_standardised(Y) ** 4).mean(axis=0) - 3)


def _moments(Y: Array, signs: Array | float | None = None) -> Array:
    """Psi^T Y / n."""
    signs = ref.source_signs(Y) if signs is None else signs
    return (-Y - signs * np.tanh(Y)).T @ Y / len(Y)


def _infomax_from(moments: Array, W: Array, lr: float) -> Array:
    return W + lr * (np.eye(len(W)) + moments) @ W


def _pull(W: Array, Z: Array) -> Array:
    return np.tanh(Z @ W.T).T @ Z / len(Z)


def _slopes(W: Array, Z: Array) -> Array:
    return _sech2(Z @ W.T).mean(axis=0)


def _newton(W: Array, Z: Array) -> Array:
    return _pull(W, Z) - _slopes(W, Z)[:, None] * W


def _decorrelated(V: Array) -> Array:
    left, _, right = np.linalg.svd(V)
    return left @ right


def _unit_rows(V: Array) -> Array:
    return V / np.linalg.norm(V, axis=1, keepdims=True)


def _cross_covariance(S_hat: Array, S: Array) -> Array:
    return _centred(S_hat).T @ _centred(S) / len(S)


@mistake(
    "whiten",
    "unbiased-covariance",
    "The covariance of Z is (n - 1) / n times the identity. Here a covariance divides by n; "
    "np.cov divides by n - 1 unless it is told otherwise.",
    credit="convention",
)
def whiten_unbiased(X: Array) -> Whitening:
    return _mapped_by(_power(_covariance(X) * len(X) / (len(X) - 1), -0.5), X)


@mistake(
    "whiten",
    "scatter-not-covariance",
    "The columns of Z have length 1, not variance 1. A covariance divides by n, and so must a "
    "squared singular value before it is a variance.",
)
def whiten_scatter(X: Array) -> Whitening:
    return _mapped_by(_power(_covariance(X) * len(X), -0.5), X)


@mistake(
    "whiten",
    "root-left-out",
    "Each direction is divided by its variance. What must a variable be divided by to get "
    "variance 1?",
)
def whiten_by_variances(X: Array) -> Whitening:
    return _mapped_by(np.linalg.inv(_covariance(X)), X)


@mistake(
    "whiten",
    "colours-not-whitens",
    "K stretches each direction by its standard deviation, where it should undo that stretch.",
)
def whiten_colours(X: Array) -> Whitening:
    return _mapped_by(_power(_covariance(X), 0.5), X)


@mistake(
    "whiten",
    "only-rotated",
    "K leaves every length as it is, so the total variance is unchanged. Each principal direction "
    "needs rescaling.",
    credit="idea_missing",
)
def whiten_only_rotates(X: Array) -> Whitening:
    return _mapped_by(np.linalg.eigh(_covariance(X))[1].T, X)


@mistake(
    "whiten",
    "only-standardised",
    "Each column has variance 1, but the columns are still correlated. Whitening has to mix them.",
    credit="idea_missing",
)
def whiten_standardises(X: Array) -> Whitening:
    return _mapped_by(np.diag(1 / X.std(axis=0)), X)


@mistake(
    "whiten",
    "covariance-not-centred",
    "K is built from the second moments of X about 0. A covariance is taken about the mean.",
)
def whiten_second_moment(X: Array) -> Whitening:
    return _mapped_by(_power(X.T @ X / len(X), -0.5), X)


@mistake("whiten", "z-not-centred", "K is right, but it is applied to X with the mean still in it.")
def whiten_uncentred_output(X: Array) -> Whitening:
    _, mean, K = ref.whiten(X)
    return X @ K.T, mean, K


@mistake(
    "whiten",
    "mean-after-centring",
    "The mean that you return is 0. Return the mean of X as it was given, before centring.",
    credit="convention",
)
def whiten_zero_mean(X: Array) -> Whitening:
    return ref.whiten(_centred(X))


@mistake("whiten", "correlation-not-covariance", OUTSIDE_K)
def whiten_by_correlation(X: Array) -> Whitening:
    return _mapped_by(_power(_covariance(_standardised(X)), -0.5), X)


@mistake("whiten", "correlation-not-covariance", OUTSIDE_K)
def whiten_scales_outside_k(X: Array) -> Whitening:
    Z, _, K = ref.whiten(_standardised(X))
    return Z, X.mean(axis=0), K


@mistake(
    "whiten",
    "k-transposed",
    "Z is white, but the K that you return is the transpose of the one that makes it. K acts on "
    "a column vector x, so it meets the rows of X transposed.",
    credit="convention",
)
def whiten_k_transposed(X: Array) -> Whitening:
    Z, mean, K = ref.whiten(X)
    return Z, mean, K.T


@mistake(
    "whiten",
    "z-without-transpose",
    "K is right, but Z is made from K where its transpose is due. The samples are rows.",
)
def whiten_applies_k_untransposed(X: Array) -> Whitening:
    _, mean, K = ref.whiten(X)
    return (X - mean) @ K, mean, K


@mistake("whiten", "wrong-directions", WRONG_DIRECTIONS)
def whiten_eigenvectors_as_rows(X: Array) -> Whitening:
    variances, axes = np.linalg.eigh(_covariance(X))
    return _mapped_by(axes / np.sqrt(variances)[:, None], X)


@mistake("whiten", "wrong-directions", WRONG_DIRECTIONS)
def whiten_by_the_wrong_factor(X: Array) -> Whitening:
    return _mapped_by(np.linalg.inv(np.linalg.cholesky(_covariance(X))).T, X)


@mistake("whiten", "entrywise-root", ENTRYWISE_ROOT, credit="partial")
def whiten_entrywise_power(X: Array) -> Whitening:
    return _mapped_by(_covariance(X) ** -0.5, X)


@mistake("whiten", "entrywise-root", ENTRYWISE_ROOT, credit="partial")
def whiten_entrywise_root(X: Array) -> Whitening:
    return _mapped_by(np.linalg.inv(np.sqrt(_covariance(X))), X)


@mistake(
    "whiten",
    "ridge-added",
    "K whitens a covariance with something added to its diagonal, or to each eigenvalue, so Z's "
    "variances fall short of 1. A guard there may be 1e-6 at most.",
    credit="convention",
)
def whiten_with_a_ridge(X: Array) -> Whitening:
    return _mapped_by(_power(_covariance(X) + 1e-2 * np.eye(X.shape[1]), -0.5), X)


@mistake(
    "whiten",
    "small-variance-raised",
    "It is right on ordinary inputs, but not where a variance is very small. Look for a floor, a "
    "threshold or an added constant: a guard on a variance may be 1e-6 at most.",
    credit="convention",
)
def whiten_with_a_floor(X: Array) -> Whitening:
    variances, axes = np.linalg.eigh(_covariance(X))
    return _mapped_by((axes / np.sqrt(np.maximum(variances, 1e-3))).T, X)


@mistake(
    "mean_log_likelihood",
    "determinant-left-out",
    "A change of variables scales a density by the change in volume. Which term accounts for that?",
    credit="partial",
)
def likelihood_without_determinant(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) - _log_det(W)


@mistake(
    "mean_log_likelihood",
    "determinant-sign",
    "log |det W| enters with the wrong sign. It is W, not the mixing matrix, that maps x to the "
    "sources.",
)
def likelihood_determinant_subtracted(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) - 2 * _log_det(W)


@mistake(
    "mean_log_likelihood",
    "absolute-value-left-out",
    "It gives NaN where det W is negative. A reflection changes the sign of a determinant, but "
    "not a volume.",
)
def likelihood_signed_determinant(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) - _log_det(W) + np.log(np.linalg.det(W))


@mistake(
    "mean_log_likelihood",
    "determinant-not-logged",
    "|det W| is a factor of the density, so it enters the log density through its logarithm.",
)
def likelihood_determinant_not_logged(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) - _log_det(W) + abs(np.linalg.det(W))


@mistake(
    "mean_log_likelihood",
    "determinant-over-n",
    "Every sample brings its own log |det W|, so after averaging the term stands whole, not "
    "divided by n.",
)
def likelihood_determinant_once(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) - _log_det(W) * (1 - 1 / len(X))


@mistake(
    "mean_log_likelihood",
    "determinant-times-n",
    "log |det W| is counted n times, beside a term that is already a mean over the samples.",
)
def likelihood_determinant_times_n(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) + _log_det(W) * (len(X) - 1)


@mistake(
    "mean_log_likelihood",
    "determinant-per-source",
    "log |det W| is counted once for each source. It belongs outside the sum over j.",
)
def likelihood_determinant_per_source(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) + _log_det(W) * (len(W) - 1)


@mistake(
    "mean_log_likelihood",
    "sum-not-mean",
    "This is the sum over the samples. Average it.",
    credit="convention",
)
def likelihood_summed(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, X) * len(X)


@mistake(
    "mean_log_likelihood",
    "densities-summed",
    "The log densities are summed over the samples, beside a log |det W| that is counted once. "
    "Average them.",
)
def likelihood_densities_summed(W: Array, X: Array) -> float:
    return _log_density(X @ W.T).sum() + _log_det(W)


@mistake(
    "mean_log_likelihood",
    "mean-over-sources",
    "The log densities are averaged over the sources too. Independent sources multiply their "
    "densities, so sum over j, and average only over the samples.",
)
def likelihood_mean_of_all(W: Array, X: Array) -> float:
    return _log_density(X @ W.T).mean() + _log_det(W)


@mistake(
    "mean_log_likelihood",
    "axes-swapped",
    "The log densities are summed over the samples and averaged over the sources. It is the "
    "other way round.",
)
def likelihood_axes_swapped(W: Array, X: Array) -> float:
    return _log_density(X @ W.T).sum(axis=0).mean() + _log_det(W)


@mistake(
    "mean_log_likelihood",
    "sigmoid-not-its-derivative",
    "The sigmoid is a source's distribution function. Its density is the derivative.",
)
def likelihood_of_the_cdf(W: Array, X: Array) -> float:
    return _likelihood_from(-np.logaddexp(0, -X @ W.T), W)


@mistake(
    "mean_log_likelihood",
    "density-not-logged",
    "The sources' densities are added up without their logarithms.",
)
def likelihood_density_not_logged(W: Array, X: Array) -> float:
    return _likelihood_from(np.exp(_log_density(X @ W.T)), W)


@mistake(
    "mean_log_likelihood",
    "laplace-density",
    "This is the likelihood of Laplace sources. Here a source's density is g'.",
)
def likelihood_for_laplace(W: Array, X: Array) -> float:
    return _likelihood_from(-np.abs(X @ W.T) - np.log(2), W)


@mistake(
    "mean_log_likelihood",
    "softplus-counted-once",
    "The denominator of g' is squared, so its logarithm counts twice.",
)
def likelihood_one_softplus(W: Array, X: Array) -> float:
    size = np.abs(X @ W.T)
    return _likelihood_from(-size - np.log1p(np.exp(-size)), W)


@mistake("mean_log_likelihood", "w-not-transposed", W_NOT_TRANSPOSED)
def likelihood_by_columns(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W.T, X)


@mistake("mean_log_likelihood", "data-centred", CENTRED)
def likelihood_centred(W: Array, X: Array) -> float:
    return ref.mean_log_likelihood(W, _centred(X))


@mistake("mean_log_likelihood", "density-underflows", OVERFLOWS, credit="convention")
def likelihood_log_of_product(W: Array, X: Array) -> float:
    g = _sigmoid(X @ W.T)
    return _likelihood_from(np.log(g * (1 - g)), W)


@mistake("mean_log_likelihood", "density-underflows", OVERFLOWS, credit="convention")
def likelihood_safe_on_one_side(W: Array, X: Array) -> float:
    Y = X @ W.T
    return _likelihood_from(-Y - 2 * np.log1p(np.exp(-Y)), W)


@mistake(
    "mean_log_likelihood",
    "density-floored",
    "A small number inside the logarithm keeps it finite, but not accurate: log g'(y) should go "
    "on falling as |y| grows. Simplify it on paper first.",
    credit="convention",
)
def likelihood_with_a_floor(W: Array, X: Array) -> float:
    g = _sigmoid(X @ W.T)
    return _likelihood_from(np.log(g * (1 - g) + 1e-10), W)


@mistake(
    "mean_log_likelihood",
    "determinant-sign-kept",
    "log |det W| is multiplied by the sign of the determinant. Only its size counts.",
)
def determinant_sign_kept(W: Array, X: Array) -> float:
    sign, log_det = np.linalg.slogdet(W)
    return ref.mean_log_likelihood(W, X) + float((sign - 1) * log_det)


@mistake(
    "mean_log_likelihood",
    "sources-clipped",
    "Clipping y keeps the value finite, but not accurate: log g'(y) should go on falling as |y| "
    "grows. Simplify it on paper first.",
    credit="convention",
)
def likelihood_clipped(W: Array, X: Array) -> float:
    return _likelihood_from(_log_density(np.clip(X @ W.T, -500, 500)), W)


@mistake("ica_gradient", "inverse-not-transposed", INVERSE_NOT_TRANSPOSED)
def gradient_plain_inverse(W: Array, X: Array) -> Array:
    return _data_term(W, X) + np.linalg.inv(W)


@mistake("ica_gradient", "determinant-term-left-out", NO_DETERMINANT_TERM, credit="partial")
def gradient_data_only(W: Array, X: Array) -> Array:
    return _data_term(W, X)


@mistake(
    "ica_gradient",
    "inverse-left-out",
    "W is transposed but not inverted. The two are the same only for an orthogonal matrix.",
)
def gradient_transpose_only(W: Array, X: Array) -> Array:
    return _data_term(W, X) + W.T


@mistake(
    "ica_gradient",
    "entrywise-inverse",
    "W is inverted entry by entry. On an array, ** -1 and 1 / W are not the matrix inverse.",
)
def gradient_reciprocal(W: Array, X: Array) -> Array:
    return _data_term(W, X) + 1 / W.T


@mistake("ica_gradient", "outer-product-reversed", OUTER_REVERSED)
def gradient_outer_reversed(W: Array, X: Array) -> Array:
    return _data_term(W, X).T + np.linalg.inv(W).T


@mistake(
    "ica_gradient", "sum-not-mean", "The term with the data is summed over the samples. Average it."
)
def gradient_data_summed(W: Array, X: Array) -> Array:
    return _data_term(W, X) * len(X) + np.linalg.inv(W).T


@mistake(
    "ica_gradient",
    "inverse-over-n",
    "Every sample brings its own W^-T, so after averaging the term stands whole, not divided by n.",
)
def gradient_inverse_averaged(W: Array, X: Array) -> Array:
    return _data_term(W, X) + np.linalg.inv(W).T / len(X)


@mistake(
    "ica_gradient",
    "divided-by-d",
    "The term with the data is divided by the number of sources, not by the number of samples.",
)
def gradient_over_d(W: Array, X: Array) -> Array:
    return _data_term(W, X) * len(X) / len(W) + np.linalg.inv(W).T


@mistake("ica_gradient", "score-sign", SCORE_SIGN)
def gradient_score_negated(W: Array, X: Array) -> Array:
    return np.linalg.inv(W).T - _data_term(W, X)


@mistake("ica_gradient", "score-of-the-sigmoid", CDF_SCORE)
def gradient_of_log_sigmoid(W: Array, X: Array) -> Array:
    return _gradient_from(1 - _sigmoid(X @ W.T), W, X)


@mistake("ica_gradient", "tanh-not-halved", PLAIN_TANH)
def gradient_plain_tanh(W: Array, X: Array) -> Array:
    return _gradient_from(-np.tanh(X @ W.T), W, X)


@mistake("ica_gradient", "laplace-score", LAPLACE)
def gradient_for_laplace(W: Array, X: Array) -> Array:
    return _gradient_from(-np.sign(X @ W.T), W, X)


@mistake(
    "ica_gradient",
    "sources-for-inputs",
    "The scores are multiplied by the sources y. By the chain rule, the derivative of y = W x "
    "in W brings in x.",
)
def gradient_against_sources(W: Array, X: Array) -> Array:
    return _data_term(W, X) @ W.T + np.linalg.inv(W).T


@mistake("ica_gradient", "w-not-transposed", W_NOT_TRANSPOSED)
def gradient_by_columns(W: Array, X: Array) -> Array:
    return _gradient_from(1 - 2 * _sigmoid(X @ W), W, X)


@mistake("ica_gradient", "data-centred", CENTRED)
def gradient_centred(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, _centred(X))


@mistake("ica_sgd_step", "descent", DESCENT)
def sgd_descends(W: Array, x: Array, lr: float) -> Array:
    return ref.ica_sgd_step(W, x, -lr)


@mistake(
    "ica_sgd_step",
    "inner-product",
    "The scores and x are reduced to one number. On two 1-D arrays, @ is the inner product "
    "whatever .T says, and a (d, d) outer product is due.",
)
def sgd_inner_product(W: Array, x: Array, lr: float) -> Array:
    return W + lr * ((1 - 2 * _sigmoid(W @ x)) @ x + np.linalg.inv(W).T)


@mistake(
    "ica_sgd_step",
    "entrywise-product",
    "The scores and x are multiplied entry by entry. Every score has to meet every entry of x, "
    "in a (d, d) outer product.",
)
def sgd_entrywise_product(W: Array, x: Array, lr: float) -> Array:
    return W + lr * ((1 - 2 * _sigmoid(W @ x)) * x + np.linalg.inv(W).T)


@mistake("ica_sgd_step", "outer-product-reversed", OUTER_REVERSED)
def sgd_outer_reversed(W: Array, x: Array, lr: float) -> Array:
    return W + lr * (_data_term(W, x[None]).T + np.linalg.inv(W).T)


@mistake("ica_sgd_step", "inverse-not-transposed", INVERSE_NOT_TRANSPOSED)
def sgd_plain_inverse(W: Array, x: Array, lr: float) -> Array:
    return W + lr * (_data_term(W, x[None]) + np.linalg.inv(W))


@mistake("ica_sgd_step", "determinant-term-left-out", NO_DETERMINANT_TERM, credit="partial")
def sgd_data_only(W: Array, x: Array, lr: float) -> Array:
    return W + lr * _data_term(W, x[None])


@mistake(
    "ica_sgd_step",
    "lr-on-one-term",
    "lr scales only the term with the data. It multiplies the whole gradient.",
)
def sgd_lr_on_data_only(W: Array, x: Array, lr: float) -> Array:
    return W + lr * _data_term(W, x[None]) + np.linalg.inv(W).T


@mistake(
    "ica_sgd_step",
    "divided-by-d",
    "The term with the data is divided by d. The length of x counts its entries: there is only "
    "one sample.",
)
def sgd_over_d(W: Array, x: Array, lr: float) -> Array:
    return W + lr * (_data_term(W, x[None]) / len(x) + np.linalg.inv(W).T)


@mistake("ica_sgd_step", "score-sign", SCORE_SIGN)
def sgd_score_negated(W: Array, x: Array, lr: float) -> Array:
    return W + lr * (np.linalg.inv(W).T - _data_term(W, x[None]))


@mistake("ica_sgd_step", "laplace-score", LAPLACE)
def sgd_for_laplace(W: Array, x: Array, lr: float) -> Array:
    return W + lr * _gradient_from(-np.sign(x[None] @ W.T), W, x[None])


@mistake("ica_sgd_step", "tanh-not-halved", PLAIN_TANH)
def sgd_plain_tanh(W: Array, x: Array, lr: float) -> Array:
    return W + lr * _gradient_from(-np.tanh(x[None] @ W.T), W, x[None])


@mistake("ica_sgd_step", "score-of-the-sigmoid", CDF_SCORE)
def sgd_of_log_sigmoid(W: Array, x: Array, lr: float) -> Array:
    return W + lr * _gradient_from(1 - _sigmoid(x[None] @ W.T), W, x[None])


@mistake("ica_sgd_step", "w-not-transposed", W_NOT_TRANSPOSED)
def sgd_by_columns(W: Array, x: Array, lr: float) -> Array:
    return W + lr * _gradient_from(1 - 2 * _sigmoid(x[None] @ W), W, x[None])


@mistake("ica_sgd_step", "step-not-new-w", STEP_ONLY)
def sgd_step_only(W: Array, x: Array, lr: float) -> Array:
    return ref.ica_sgd_step(W, x, lr) - W


@mistake(
    "natural_gradient",
    "plain-gradient",
    "This is the plain gradient. The natural one has a further factor, made from W.",
    credit="nothing",
)
def natural_is_plain(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, X)


@mistake(
    "natural_gradient",
    "factor-on-the-left",
    "W^T W multiplies the gradient from the left. Only from the right does it cancel the inverse.",
)
def natural_from_the_left(W: Array, X: Array) -> Array:
    return W.T @ W @ ref.ica_gradient(W, X)


@mistake(
    "natural_gradient",
    "factor-reversed",
    "The factor is W W^T. In which order must W and its transpose stand to cancel W^-T?",
)
def natural_w_wt(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, X) @ W @ W.T


@mistake(
    "natural_gradient",
    "factor-inverted",
    "The gradient is multiplied by the inverse of W^T W. Here W^T W already is the inverse of "
    "the metric.",
)
def natural_by_the_inverse(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, X) @ np.linalg.inv(W.T @ W)


@mistake(
    "natural_gradient",
    "last-w-left-out",
    "This is the gradient times W^T. One more factor is due on the right.",
)
def natural_relative(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, X) @ W.T


@mistake(
    "natural_gradient",
    "first-w-left-out",
    "This is the gradient times W. A factor is missing between them.",
)
def natural_times_w(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, X) @ W


@mistake(
    "natural_gradient",
    "entrywise-product",
    "The gradient and W^T W are multiplied entry by entry. A matrix product is due.",
)
def natural_entrywise(W: Array, X: Array) -> Array:
    return ref.ica_gradient(W, X) * (W.T @ W)


@mistake(
    "natural_gradient",
    "inputs-for-sources",
    "In the form with no inverse, the scores pair with the sources y and not with x, since x^T "
    "W^T = y^T.",
)
def natural_with_inputs(W: Array, X: Array) -> Array:
    return (np.eye(len(W)) + _data_term(W, X)) @ W


@mistake(
    "natural_gradient",
    "outer-product-reversed",
    "The matrix that pairs scores with sources is transposed. Entry [a, b] pairs the score of "
    "source a with source b.",
)
def natural_outer_reversed(W: Array, X: Array) -> Array:
    return (np.eye(len(W)) + W @ _data_term(W, X).T) @ W


@mistake(
    "natural_gradient",
    "sum-not-mean",
    "The term with the data is summed over the samples. Average it.",
)
def natural_data_summed(W: Array, X: Array) -> Array:
    return W + len(X) * _data_term(W, X) @ W.T @ W


@mistake("natural_gradient", "score-sign", SCORE_SIGN)
def natural_score_negated(W: Array, X: Array) -> Array:
    return W - _data_term(W, X) @ W.T @ W


@mistake("natural_gradient", "laplace-score", LAPLACE)
def natural_for_laplace(W: Array, X: Array) -> Array:
    return _gradient_from(-np.sign(X @ W.T), W, X) @ W.T @ W


@mistake("natural_gradient", "tanh-not-halved", PLAIN_TANH)
def natural_plain_tanh(W: Array, X: Array) -> Array:
    return _gradient_from(-np.tanh(X @ W.T), W, X) @ W.T @ W


@mistake(
    "fit_ica",
    "start-not-recorded",
    "history lacks the likelihood of the starting W. With it there are n_iter + 1 entries.",
    credit="convention",
)
def fit_without_the_start(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    W, history = ref.fit_ica(X, W, lr, n_iter)
    return W, history[1:]


@mistake(
    "fit_ica",
    "end-not-recorded",
    "history lacks the likelihood of the W that you return. With it there are n_iter + 1 entries.",
    credit="convention",
)
def fit_without_the_end(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    W, history = ref.fit_ica(X, W, lr, n_iter)
    return W, history[:-1]


@mistake(
    "fit_ica",
    "history-lags",
    "The start is recorded twice and the end never. Record the likelihood after a step, not "
    "before it.",
    credit="convention",
)
def fit_records_before_the_step(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    W, history = ref.fit_ica(X, W, lr, n_iter)
    return W, history[:1] + history[:-1]


@mistake(
    "fit_ica",
    "one-step-too-many",
    "history is right, but W takes one more step after its last entry.",
    credit="convention",
)
def fit_steps_after_the_last_record(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    return ref.fit_ica(X, W, lr, n_iter + 1)[0], ref.fit_ica(X, W, lr, n_iter)[1]


@mistake(
    "fit_ica",
    "one-step-too-few",
    "It takes n_iter - 1 steps. The start is an entry of history, but it is not a step.",
    credit="convention",
)
def fit_counts_the_start(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    return ref.fit_ica(X, W, lr, n_iter - 1)


@mistake(
    "fit_ica", "start-returned", "history is right, but the W that you return is the starting one."
)
def fit_returns_the_start(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    return W, ref.fit_ica(X, W, lr, n_iter)[1]


@mistake("fit_ica", "descent", DESCENT)
def fit_descends(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    return ref.fit_ica(X, W, -lr, n_iter)


@mistake(
    "fit_ica",
    "natural-not-plain",
    "These steps follow the natural gradient. This function asks for the plain one.",
)
def fit_naturally(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    return _fit_by(lambda W: W + lr * ref.natural_gradient(W, X), X, W, n_iter)


@mistake(
    "fit_ica",
    "stochastic-not-batch",
    "W moves after each sample. A batch step takes one gradient, averaged over all of X.",
    credit="partial",
)
def fit_sample_by_sample(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    def epoch(W: Array) -> Array:
        for x in X:
            W = ref.ica_sgd_step(W, x, lr)
        return W

    return _fit_by(epoch, X, W, n_iter)


@mistake(
    "fit_ica",
    "stale-gradient",
    "Every step reuses the gradient at the start. It changes as W moves.",
    credit="partial",
)
def fit_with_one_gradient(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    gradient = ref.ica_gradient(W, X)
    return _fit_by(lambda W: W + lr * gradient, X, W, n_iter)


@mistake("fit_ica", "data-centred", CENTRED)
def fit_centred(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    return ref.fit_ica(_centred(X), W, lr, n_iter)


@mistake(
    "fit_ica",
    "stops-early",
    "It stops once the likelihood no longer rises. There is no stopping test here: take all "
    "n_iter steps.",
    credit="convention",
)
def fit_until_settled(X: Array, W: Array, lr: float, n_iter: int) -> Fit:
    history = ref.fit_ica(X, W, lr, n_iter)[1]
    steps = next((t + 1 for t, gain in enumerate(np.diff(history)) if abs(gain) < 1e-6), n_iter)
    return ref.fit_ica(X, W, lr, steps)


@mistake(
    "source_signs",
    "signs-reversed",
    "Every sign is the opposite one. +1 is for a peaked, heavy-tailed column: check the order "
    "of the difference.",
)
def signs_reversed(Y: Array) -> Array:
    return -ref.source_signs(Y)


@mistake(
    "source_signs",
    "zero-for-minus-one",
    "A sub-Gaussian column gets 0, or False. It should get -1.",
    credit="convention",
)
def signs_as_booleans(Y: Array) -> Array:
    return ref.source_signs(Y) > 0


@mistake("source_signs", "sign-not-taken", "This is the difference itself. Return only its sign.")
def signs_as_statistics(Y: Array) -> Array:
    return _stability(Y, _sech2(Y), _mean_square(Y))


@mistake(
    "source_signs",
    "kurtosis",
    "These are the signs of the excess kurtosis. It often agrees with the docstring's test, but "
    "it is another statistic.",
    credit="idea_missing",
)
def signs_by_kurtosis(Y: Array) -> Array:
    return _kurtosis_signs(Y)


@mistake("source_signs", "sources-centred", SOURCES_CENTRED)
def signs_centred(Y: Array) -> Array:
    return ref.source_signs(_centred(Y))


@mistake("source_signs", "sources-centred", SOURCES_CENTRED)
def signs_standardised(Y: Array) -> Array:
    return ref.source_signs(_standardised(Y))


@mistake(
    "source_signs",
    "variance-for-mean-square",
    "E[y^2] is replaced by the variance. They differ where a column's mean is not 0.",
)
def signs_by_variance(Y: Array) -> Array:
    return np.sign(_stability(Y, _sech2(Y), Y.var(axis=0)))


@mistake(
    "source_signs",
    "mean-square-left-out",
    "The factor E[y^2] is missing. It is 1 only for columns that have been scaled to make it so.",
)
def signs_for_unit_variance(Y: Array) -> Array:
    return np.sign(_stability(Y, _sech2(Y), 1))


@mistake(
    "source_signs", "sech-not-squared", "sech is not squared. The term is the derivative of tanh."
)
def signs_by_sech(Y: Array) -> Array:
    return np.sign(_stability(Y, 1 / np.cosh(Y), _mean_square(Y)))


@mistake(
    "source_signs",
    "always-sub-gaussian",
    "Every column comes out as -1. Is the first term a product of two separate means? As one "
    "mean of a product, it could never exceed the second.",
)
def signs_by_one_mean(Y: Array) -> Array:
    return np.sign(_stability(Y, _sech2(Y) * Y**2, 1))


@mistake(
    "source_signs",
    "signs-by-row",
    "There is one sign for each row. A source is a column, so average over the samples.",
)
def signs_by_row(Y: Array) -> Array:
    return ref.source_signs(Y.T)


@mistake(
    "extended_infomax_step",
    "signs-ignored",
    "Every source is treated as super-Gaussian. Each needs its own sign.",
    credit="idea_missing",
)
def infomax_all_super_gaussian(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W.T, 1), W, lr)


@mistake(
    "extended_infomax_step",
    "signs-reversed",
    "The tanh term has the wrong sign, so each source gets the density meant for the other kind.",
)
def infomax_signs_reversed(W: Array, X: Array, lr: float) -> Array:
    Y = X @ W.T
    return _infomax_from(_moments(Y, -ref.source_signs(Y)), W, lr)


@mistake(
    "extended_infomax_step",
    "signs-of-the-mixtures",
    "The signs are those of X's columns. They should describe the current sources.",
)
def infomax_signs_of_x(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W.T, ref.source_signs(X)), W, lr)


@mistake(
    "extended_infomax_step",
    "kurtosis",
    "The signs come from the excess kurtosis. Use the test of source_signs, which is another "
    "statistic.",
)
def infomax_by_kurtosis(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W.T, _kurtosis_signs(X @ W.T)), W, lr)


@mistake(
    "extended_infomax_step",
    "signs-on-the-wrong-side",
    "The signs scale the columns of tanh(Y)^T Y. A sign belongs to the source inside the tanh, "
    "which indexes the rows.",
)
def infomax_signs_by_column(W: Array, X: Array, lr: float) -> Array:
    Y = X @ W.T
    return _infomax_from(-(Y.T @ Y + np.tanh(Y).T @ Y * ref.source_signs(Y)) / len(Y), W, lr)


@mistake(
    "extended_infomax_step",
    "psi-sign",
    "The term with Psi has the wrong sign. Psi carries its minus signs already.",
)
def infomax_psi_negated(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(-_moments(X @ W.T), W, lr)


@mistake(
    "extended_infomax_step",
    "linear-term-left-out",
    "Psi lacks its term -y. Without it, the density for a sub-Gaussian source would grow "
    "without end.",
)
def infomax_tanh_only(W: Array, X: Array, lr: float) -> Array:
    Y = X @ W.T
    return _infomax_from(_moments(Y) + Y.T @ Y / len(Y), W, lr)


@mistake(
    "extended_infomax_step",
    "outer-product-reversed",
    "Psi^T Y is transposed. Entry [a, b] pairs psi of source a with source b.",
)
def infomax_transposed(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W.T).T, W, lr)


@mistake("extended_infomax_step", "sum-not-mean", "Psi^T Y is summed over the samples. Average it.")
def infomax_summed(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W.T) * len(X), W, lr)


@mistake(
    "extended_infomax_step",
    "inputs-for-sources",
    "Psi is multiplied by X. In a natural-gradient step it pairs with the sources.",
)
def infomax_against_inputs(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W.T) @ np.linalg.inv(W).T, W, lr)


@mistake(
    "extended_infomax_step",
    "ones-for-identity",
    "1 is added to every entry. The identity matrix adds it to the diagonal only.",
)
def infomax_plus_one(W: Array, X: Array, lr: float) -> Array:
    return W + lr * (1 + _moments(X @ W.T)) @ W


@mistake(
    "extended_infomax_step",
    "factor-on-the-left",
    "W multiplies the bracket from the left. It belongs on the right.",
)
def infomax_w_first(W: Array, X: Array, lr: float) -> Array:
    return W + lr * W @ (np.eye(len(W)) + _moments(X @ W.T))


@mistake(
    "extended_infomax_step",
    "last-w-left-out",
    "The bracket is a change relative to W, so it still has to be multiplied by W.",
)
def infomax_without_w(W: Array, X: Array, lr: float) -> Array:
    return W + lr * (np.eye(len(W)) + _moments(X @ W.T))


@mistake("extended_infomax_step", "w-not-transposed", W_NOT_TRANSPOSED)
def infomax_by_columns(W: Array, X: Array, lr: float) -> Array:
    return _infomax_from(_moments(X @ W), W, lr)


@mistake("extended_infomax_step", "descent", DESCENT)
def infomax_descends(W: Array, X: Array, lr: float) -> Array:
    return ref.extended_infomax_step(W, X, -lr)


@mistake("extended_infomax_step", "step-not-new-w", STEP_ONLY)
def infomax_step_only(W: Array, X: Array, lr: float) -> Array:
    return ref.extended_infomax_step(W, X, lr) - W


@mistake(
    "fastica_step",
    "not-decorrelated",
    "This is V. Its rows still have to be made orthonormal, or they may all settle on one source.",
    credit="idea_missing",
)
def fastica_returns_v(W: Array, Z: Array) -> Array:
    return _newton(W, Z)


@mistake(
    "fastica_step",
    "rows-only-normalised",
    "The rows of V are scaled to length 1, but they are not made perpendicular.",
    credit="partial",
)
def fastica_unit_rows(W: Array, Z: Array) -> Array:
    return _unit_rows(_newton(W, Z))


@mistake(
    "fastica_step",
    "rows-scaled-first",
    "The rows of V are scaled to length 1 before the decorrelation. That changes how much each "
    "row counts in it, so leave them as they are.",
    credit="convention",
)
def fastica_scales_first(W: Array, Z: Array) -> Array:
    return _decorrelated(_unit_rows(_newton(W, Z)))


@mistake(
    "fastica_step",
    "gram-schmidt",
    "The rows are made orthogonal one after another, as QR or a Cholesky factor does. The "
    "symmetric root favours no row.",
    credit="partial",
)
def fastica_in_order(W: Array, Z: Array) -> Array:
    return np.linalg.qr(_newton(W, Z).T)[0].T


@mistake(
    "fastica_step",
    "root-left-out",
    "V is multiplied by the inverse of V V^T, not by the square root of that inverse.",
)
def fastica_by_the_inverse(W: Array, Z: Array) -> Array:
    return np.linalg.inv(_newton(W, Z)).T


@mistake(
    "fastica_step",
    "inverse-left-out",
    "V is multiplied by the square root of V V^T, not by the inverse of that root.",
)
def fastica_by_the_root(W: Array, Z: Array) -> Array:
    V = _newton(W, Z)
    return _power(V @ V.T, 0.5) @ V


@mistake(
    "fastica_step",
    "gram-matrix-reversed",
    "The root is that of V^T V. On the left of V belongs the matrix of inner products between "
    "its rows.",
)
def fastica_by_columns_gram(W: Array, Z: Array) -> Array:
    V = _newton(W, Z)
    return _power(V.T @ V, -0.5) @ V


@mistake(
    "fastica_step",
    "root-not-turned-back",
    "The result is orthogonal, but it is left in the eigenbasis of V V^T. A matrix power has "
    "the eigenvectors on both of its sides.",
)
def fastica_in_the_eigenbasis(W: Array, Z: Array) -> Array:
    return np.linalg.svd(_newton(W, Z))[2][::-1]


@mistake("fastica_step", "entrywise-root", ENTRYWISE_ROOT)
def fastica_entrywise_power(W: Array, Z: Array) -> Array:
    V = _newton(W, Z)
    return (V @ V.T) ** -0.5 @ V


@mistake("fastica_step", "entrywise-root", ENTRYWISE_ROOT)
def fastica_entrywise_root(W: Array, Z: Array) -> Array:
    V = _newton(W, Z)
    return np.linalg.inv(np.sqrt(V @ V.T)) @ V


@mistake(
    "fastica_step",
    "slopes-scale-columns",
    "The means of sech^2 scale the columns of W. Each belongs to one source, which is a row: "
    "check the broadcast.",
)
def fastica_slopes_by_column(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W, Z) - _slopes(W, Z) * W)


@mistake(
    "fastica_step",
    "one-slope-for-all",
    "sech^2 is averaged over all of Y. Each source needs its own mean.",
)
def fastica_one_slope(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W, Z) - _slopes(W, Z).mean() * W)


@mistake(
    "fastica_step",
    "second-term-left-out",
    "V lacks its second term, the one with sech^2.",
    credit="partial",
)
def fastica_first_term_only(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W, Z))


@mistake("fastica_step", "tanh-not-squared", "The derivative of tanh lacks its square.")
def fastica_one_minus_tanh(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W, Z) - (1 - np.tanh(Z @ W.T)).mean(axis=0)[:, None] * W)


@mistake(
    "fastica_step",
    "second-term-added",
    "The two terms of V are added. It is their difference that vanishes for a Gaussian source.",
)
def fastica_terms_added(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W, Z) + _slopes(W, Z)[:, None] * W)


@mistake(
    "fastica_step",
    "sum-not-mean",
    "The first term of V is summed over the samples, while the second is averaged.",
)
def fastica_summed(W: Array, Z: Array) -> Array:
    return _decorrelated(len(Z) * _pull(W, Z) - _slopes(W, Z)[:, None] * W)


@mistake(
    "fastica_step",
    "sources-for-inputs",
    "tanh(Y) is multiplied by Y. A row of V lives in the same space as a row of W, so it pairs "
    "with Z.",
)
def fastica_against_sources(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W, Z) @ W.T - _slopes(W, Z)[:, None] * W)


@mistake("fastica_step", "w-not-transposed", W_NOT_TRANSPOSED)
def fastica_by_columns(W: Array, Z: Array) -> Array:
    return _decorrelated(_pull(W.T, Z) - _slopes(W.T, Z)[:, None] * W)


@mistake(
    "fastica_step",
    "result-transposed",
    "The result is the transpose of the new W. Each row should make one source.",
    credit="convention",
)
def fastica_transposed(W: Array, Z: Array) -> Array:
    return ref.fastica_step(W, Z).T


@mistake(
    "abs_correlation",
    "absolute-value-left-out",
    "The signs are still there. A source that comes back upside down is a perfect match.",
)
def correlation_signed(S_hat: Array, S: Array) -> Array:
    return _cross_covariance(_standardised(S_hat), _standardised(S))


@mistake(
    "abs_correlation",
    "rows-and-columns-swapped",
    "The result is transposed. Its rows belong to S_hat, and its columns to S.",
    credit="convention",
)
def correlation_transposed(S_hat: Array, S: Array) -> Array:
    return ref.abs_correlation(S, S_hat)


@mistake(
    "abs_correlation",
    "not-centred",
    "These are cosines between the raw columns. A correlation takes out each column's mean first.",
)
def correlation_as_cosine(S_hat: Array, S: Array) -> Array:
    return np.abs(_unit_rows(S_hat.T) @ _unit_rows(S.T).T)


@mistake(
    "abs_correlation",
    "covariance-not-correlation",
    "These are covariances, which change with the units. A correlation does not.",
    credit="idea_missing",
)
def correlation_unscaled(S_hat: Array, S: Array) -> Array:
    return np.abs(_cross_covariance(S_hat, S))


@mistake(
    "abs_correlation",
    "variances-for-deviations",
    "The covariances are divided by variances, so the result still changes with the units.",
)
def correlation_over_variances(S_hat: Array, S: Array) -> Array:
    return np.abs(_cross_covariance(S_hat, S)) / np.outer(S_hat.var(axis=0), S.var(axis=0))


@mistake(
    "abs_correlation",
    "deviations-mispaired",
    "Entry [i, j] is divided by the deviations of column j of both arrays. That of S_hat should "
    "follow the row, i: check the broadcast.",
)
def correlation_deviations_by_column(S_hat: Array, S: Array) -> Array:
    return np.abs(_cross_covariance(S_hat, S)) / (S_hat.std(axis=0) * S.std(axis=0))


@mistake("abs_correlation", "mixed-divisors", MIXED_DIVISORS, credit="convention")
def correlation_unbiased_covariance(S_hat: Array, S: Array) -> Array:
    return ref.abs_correlation(S_hat, S) * len(S) / (len(S) - 1)


@mistake("abs_correlation", "mixed-divisors", MIXED_DIVISORS, credit="convention")
def correlation_unbiased_deviations(S_hat: Array, S: Array) -> Array:
    return ref.abs_correlation(S_hat, S) * (len(S) - 1) / len(S)


@mistake(
    "abs_correlation",
    "sum-not-mean",
    "The products of the standardised columns are summed over the samples. Average them.",
)
def correlation_summed(S_hat: Array, S: Array) -> Array:
    return ref.abs_correlation(S_hat, S) * len(S)


@mistake(
    "abs_correlation",
    "wrong-block",
    "This compares S_hat with itself. Given two arrays, np.corrcoef returns four blocks, and "
    "only those off the diagonal pair one with the other.",
    credit="partial",
)
def correlation_with_itself(S_hat: Array, S: Array) -> Array:
    return ref.abs_correlation(S_hat, S_hat)


@mistake(
    "abs_correlation",
    "all-four-blocks",
    "The result is (2d, 2d): every column against every other. Keep the block that pairs S_hat "
    "with S.",
)
def correlation_of_everything(S_hat: Array, S: Array) -> Array:
    return np.abs(np.corrcoef(S_hat.T, S.T))


@mistake(
    "abs_correlation",
    "rows-as-variables",
    "These are correlations between samples. Unless it is told otherwise, np.corrcoef takes "
    "each row for a variable.",
    credit="partial",
)
def correlation_of_rows(S_hat: Array, S: Array) -> Array:
    d = S.shape[1]
    return np.abs(np.corrcoef(S_hat, S)[:d, d:])
