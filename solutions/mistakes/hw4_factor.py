"""Mistakes that students make in hw4_factor."""

from collections.abc import Callable

import hw4_factor as ref
import numpy as np

from tightbound.mistakes import mistake

Array = np.ndarray
Pair = tuple[Array, Array]
Fit = tuple[Array, Array, Array, list[float]]
Ppca = tuple[Array, Array, float]
LOG_2PI = np.log(2 * np.pi)
OWN_MEAN = (
    "The samples are measured from their own mean. Measure them from the mu that is given, which "
    "need not be that mean."
)
NOT_CENTRED = "mu is never taken off the samples. The factors explain how a sample departs from mu."
PSI_SQUARED = "psi already holds variances, so it enters the covariance without a square."
PSI_BROADCAST = (
    "psi is added to every row of the covariance. The features' noises are independent, so their "
    "variances belong on the diagonal alone."
)
SCALED_TOLERANCE = (
    "It stops too soon. tol bounds the gain of the summed likelihood itself: not the gain per "
    "sample, nor the gain as a share of the likelihood."
)
FLOOR_IGNORED = (
    "An entry of psi stays below the floor that was passed in. Use that argument, and not a fixed"
    " number."
)
TIGHT = (
    "It is right on ordinary inputs, but not where a noise variance is very small. Look for a "
    "floor, a threshold or an added constant: a guard on a variance may be 1e-6 at most."
)
UNSORTED = (
    "The eigenpairs that you keep are not those with the k largest eigenvalues. eigh lists the "
    "smallest first, and eig promises no order at all."
)
NOISE_SUMMED = (
    "sigma2 is the dropped variance in total. The model spreads that total evenly over the d - k "
    "dropped directions."
)
ZEROS_LEFT_OUT = (
    "sigma2 is averaged over too few eigenvalues. Where d > n some are 0, and a thin SVD does not"
    " list them all, but each of the d - k dropped directions counts."
)


def _covariance(Lambda: Array, psi: Array) -> Array:
    return Lambda @ Lambda.T + np.diag(psi)


def _log_det(C: Array) -> float:
    return float(np.linalg.slogdet(C)[1])


def _likelihood_with(R: Array, precision: Array, log_det: float) -> float:
    return float(-(R.size * LOG_2PI + len(R) * log_det + (R @ precision * R).sum()) / 2)


def _posterior_with(R: Array, Lambda: Array, precision: Array) -> Pair:
    return R @ precision @ Lambda, np.eye(Lambda.shape[1]) - Lambda.T @ precision @ Lambda


def _update_with(R: Array, Ez: Array, summed_moment: Array, floor: float) -> Pair:
    Lambda = R.T @ Ez @ np.linalg.inv(summed_moment)
    return Lambda, np.maximum(((R - Ez @ Lambda.T) * R).mean(axis=0), floor)


def _run(
    X: Array,
    start: tuple[Array, Array, Array],
    max_iter: int,
    stop: Callable[[float, float], bool],
    step: Callable[[Array, Array, Array, Array], Pair],
) -> Fit:
    mu, Lambda, psi = start
    history = [ref.fa_log_likelihood(X, mu, Lambda, psi)]
    for _ in range(max_iter):
        Lambda, psi = step(X, mu, Lambda, psi)
        history.append(ref.fa_log_likelihood(X, mu, Lambda, psi))
        if stop(history[-2], history[-1]):
            break
    return mu, Lambda, psi, history


def _round(X: Array, mu: Array, Lambda: Array, psi: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, mu, *ref.fa_e_step(X, mu, Lambda, psi), floor)


def _below(tol: float) -> Callable[[float, float], bool]:
    return lambda old, new: abs(new - old) < tol


def _scatter(X: Array) -> Array:
    return np.cov(X.T, bias=True)


def _descending(S: Array) -> Pair:
    values, vectors = np.linalg.eigh(S)
    return values[::-1], vectors[:, ::-1]


def _closed_form(X: Array, k: int, values: Array, vectors: Array) -> Ppca:
    return _given_noise(X, values[:k], vectors[:, :k], values[k:].mean())


def _given_noise(X: Array, kept: Array, U: Array, sigma2: float) -> Ppca:
    return X.mean(axis=0), U * np.sqrt(kept - sigma2), sigma2


def _clipped(X: Array, kept: Array, U: Array, sigma2: float) -> Ppca:
    return _given_noise(X, np.maximum(kept, sigma2), U, sigma2)


@mistake(
    "fa_log_likelihood",
    "mean-not-sum",
    "This is the average over the samples. The log-likelihood is their sum.",
    credit="convention",
)
def mean_not_sum(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, mu, Lambda, psi) / len(X)


@mistake("fa_log_likelihood", "mu-ignored", OWN_MEAN)
def likelihood_about_own_mean(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, X.mean(axis=0), Lambda, psi)


@mistake("fa_log_likelihood", "not-centred", NOT_CENTRED)
def likelihood_not_centred(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, 0 * mu, Lambda, psi)


@mistake(
    "fa_log_likelihood",
    "constant-left-out",
    "The term with 2 pi is missing. It moves no maximum, but a density must integrate to 1.",
)
def constant_left_out(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, mu, Lambda, psi) + X.size * LOG_2PI / 2


@mistake(
    "fa_log_likelihood",
    "constant-counts-factors",
    "The term with 2 pi counts the k factors. This is a density over x, which has d dimensions.",
)
def constant_counts_factors(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    d, k = Lambda.shape
    return ref.fa_log_likelihood(X, mu, Lambda, psi) + len(X) * (d - k) * LOG_2PI / 2


@mistake(
    "fa_log_likelihood",
    "constant-lacks-d",
    "The term with 2 pi comes once a sample. Each of a sample's d dimensions brings one.",
)
def constant_lacks_d(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, mu, Lambda, psi) + (X.size - len(X)) * LOG_2PI / 2


@mistake(
    "fa_log_likelihood",
    "normaliser-counted-once",
    "The 2 pi and the determinant are counted once in all. Each of the n samples has its own "
    "density, and so its own share of both.",
)
def normaliser_counted_once(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    C = _covariance(Lambda, psi)
    return ref.fa_log_likelihood(X, mu, Lambda, psi) + (len(X) - 1) * _log_det(2 * np.pi * C) / 2


@mistake(
    "fa_log_likelihood",
    "log-det-counted-once",
    "The log determinant is counted once, but each of the n samples pays it.",
)
def log_det_counted_once(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    C = _covariance(Lambda, psi)
    return _likelihood_with(X - mu, np.linalg.inv(C), _log_det(C) / len(X))


@mistake(
    "fa_log_likelihood",
    "log-det-halved",
    "The log determinant counts half as much as it should. A Cholesky factor's determinant is "
    "only the square root of C's, and the formula's half applies once.",
)
def log_det_halved(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    C = _covariance(Lambda, psi)
    return _likelihood_with(X - mu, np.linalg.inv(C), _log_det(C) / 2)


@mistake(
    "fa_log_likelihood",
    "log-det-of-noise",
    "The determinant is that of the noise alone. The factors widen the distribution too.",
)
def log_det_of_noise(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    C = _covariance(Lambda, psi)
    return _likelihood_with(X - mu, np.linalg.inv(C), np.log(psi).sum())


@mistake(
    "fa_log_likelihood",
    "covariance-not-inverted",
    "The quadratic form uses C itself. A direction of large variance should make a departure "
    "cheaper, not dearer.",
)
def covariance_not_inverted(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    C = _covariance(Lambda, psi)
    return _likelihood_with(X - mu, C, _log_det(C))


@mistake("fa_log_likelihood", "psi-squared", PSI_SQUARED)
def likelihood_psi_squared(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, mu, Lambda, psi**2)


@mistake("fa_log_likelihood", "psi-broadcast", PSI_BROADCAST)
def likelihood_psi_broadcast(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    C = Lambda @ Lambda.T + psi
    return _likelihood_with(X - mu, np.linalg.inv(C), _log_det(C))


@mistake(
    "fa_log_likelihood",
    "all-pairs-summed",
    "The quadratic term pairs every sample with every other. Only each sample with itself "
    "belongs in it.",
)
def all_pairs_summed(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    products = (X - mu) @ np.linalg.solve(Lambda @ Lambda.T + np.diag(psi), (X - mu).T)
    return ref.fa_log_likelihood(X, mu, Lambda, psi) - (products.sum() - products.trace()) / 2


@mistake(
    "fa_log_likelihood",
    "features-independent",
    "Only the diagonal of C is used. The features are independent given z, but once z is "
    "averaged out they are correlated.",
    credit="idea_missing",
)
def features_independent(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, mu, 0 * Lambda, np.diag(_covariance(Lambda, psi)))


@mistake("fa_log_likelihood", "small-variance-raised", TIGHT, credit="convention")
def likelihood_with_a_floor(X: Array, mu: Array, Lambda: Array, psi: Array) -> float:
    return ref.fa_log_likelihood(X, mu, Lambda, np.maximum(psi, 1e-3))


@mistake("fa_e_step", "mu-ignored", OWN_MEAN)
def posterior_about_own_mean(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return ref.fa_e_step(X, X.mean(axis=0), Lambda, psi)


@mistake("fa_e_step", "not-centred", NOT_CENTRED)
def posterior_not_centred(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return ref.fa_e_step(X, 0 * mu, Lambda, psi)


@mistake("fa_e_step", "psi-squared", PSI_SQUARED)
def posterior_psi_squared(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return ref.fa_e_step(X, mu, Lambda, psi**2)


@mistake("fa_e_step", "psi-broadcast", PSI_BROADCAST)
def posterior_psi_broadcast(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return _posterior_with(X - mu, Lambda, np.linalg.inv(Lambda @ Lambda.T + psi))


@mistake(
    "fa_e_step",
    "precision-not-covariance",
    "Cov is the posterior's precision, the inverse of what is asked. Seeing a sample should "
    "leave less variance than the prior's 1, not more.",
)
def precision_not_covariance(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    Ez, Cov = ref.fa_e_step(X, mu, Lambda, psi)
    return Ez, np.linalg.inv(Cov)


@mistake(
    "fa_e_step",
    "explained-not-remaining",
    "Cov is the variance that the sample explains. The posterior keeps what is left of the "
    "prior's.",
)
def explained_not_remaining(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    Ez, Cov = ref.fa_e_step(X, mu, Lambda, psi)
    return Ez, np.eye(len(Cov)) - Cov


@mistake(
    "fa_e_step",
    "one-for-identity",
    "Cov is too large by 1 off its diagonal. The prior's covariance is the identity matrix, "
    "whereas the number 1 reaches every entry.",
)
def one_for_identity(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    Ez, Cov = ref.fa_e_step(X, mu, Lambda, psi)
    return Ez, Cov + 1 - np.eye(len(Cov))


@mistake(
    "fa_e_step",
    "second-moment-returned",
    "Cov includes the outer products of the means, which makes it a second moment. The M-step "
    "adds those; the E-step returns the covariance alone.",
)
def second_moment_returned(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    Ez, Cov = ref.fa_e_step(X, mu, Lambda, psi)
    return Ez, Cov + Ez.T @ Ez / len(X)


@mistake(
    "fa_e_step",
    "prior-left-out",
    "This is a weighted least-squares fit of z. The posterior also counts the prior N(0, I), "
    "which pulls z towards 0.",
    credit="partial",
)
def prior_left_out(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    Cov = np.linalg.inv(Lambda.T / psi @ Lambda)
    return (X - mu) / psi @ Lambda @ Cov, Cov


@mistake(
    "fa_e_step",
    "noise-weights-left-out",
    "Cov is right, but Ez trusts all features alike. In the k x k form, the mean weights each "
    "feature by its noise precision too.",
)
def noise_weights_left_out(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    Cov = ref.fa_e_step(X, mu, Lambda, psi)[1]
    return (X - mu) @ Lambda @ Cov, Cov


@mistake(
    "fa_e_step",
    "noise-for-covariance",
    "The noise covariance stands where C is due. Conditioning on x uses the whole covariance of"
    " x, factors included.",
    credit="partial",
)
def noise_for_covariance(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return _posterior_with(X - mu, Lambda, np.diag(1 / psi))


@mistake(
    "fa_e_step",
    "psi-inverted",
    "The noise variances stand where their inverses are due, or the reverse. A noisier feature "
    "should count for less.",
)
def psi_inverted(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return ref.fa_e_step(X, mu, Lambda, 1 / psi)


@mistake("fa_e_step", "small-variance-raised", TIGHT, credit="convention")
def posterior_with_a_floor(X: Array, mu: Array, Lambda: Array, psi: Array) -> Pair:
    return ref.fa_e_step(X, mu, Lambda, np.maximum(psi, 1e-3))


@mistake(
    "fa_m_step",
    "cov-left-out",
    "The posterior means are treated as if they were the true factors. E[z z^T] is more than "
    "E[z] E[z]^T: what is the difference?",
    credit="partial",
)
def cov_left_out(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, mu, Ez, 0 * Cov, floor)


@mistake(
    "fa_m_step",
    "cov-counted-once",
    "Cov enters the sum of second moments once. The samples share it, but each of the n "
    "contributes it.",
)
def cov_counted_once(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, mu, Ez, Cov / len(X), floor)


@mistake(
    "fa_m_step",
    "cov-diagonal-only",
    "Only the diagonal of Cov is used. The factors are independent in the prior, but not once a"
    " sample has been seen.",
)
def cov_diagonal_only(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, mu, Ez, np.diag(np.diag(Cov)), floor)


@mistake("fa_m_step", "mu-ignored", OWN_MEAN)
def update_about_own_mean(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, X.mean(axis=0), Ez, Cov, floor)


@mistake("fa_m_step", "not-centred", NOT_CENTRED)
def update_not_centred(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, 0 * mu, Ez, Cov, floor)


@mistake(
    "fa_m_step",
    "inner-for-outer",
    "z z^T has become one number, an inner product, where a k x k matrix is due. Transposing an "
    "array with one axis does nothing.",
)
def inner_for_outer(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return _update_with(X - mu, Ez, (Ez**2).sum() + len(X) * Cov, floor)


@mistake(
    "fa_m_step",
    "moment-centred",
    "The second moment of z is taken about the average of Ez. It is a plain second moment, "
    "about 0.",
)
def moment_centred(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    spread = Ez - Ez.mean(axis=0)
    return _update_with(X - mu, Ez, spread.T @ spread + len(X) * Cov, floor)


@mistake(
    "fa_m_step",
    "psi-from-residuals-alone",
    "psi is the squared error of the reconstruction from Ez. The expected squared error is "
    "larger, since z is uncertain too.",
)
def psi_from_residuals_alone(
    X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6
) -> Pair:
    Lambda, _ = ref.fa_m_step(X, mu, Ez, Cov)
    return Lambda, np.maximum(((X - mu - Ez @ Lambda.T) ** 2).mean(axis=0), floor)


@mistake(
    "fa_m_step",
    "psi-from-prior-moment",
    "psi is the variance less the diagonal of Lambda Lambda^T. That holds once EM has "
    "converged, but not before, when the average E[z z^T] is not yet I.",
)
def psi_from_prior_moment(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    Lambda, _ = ref.fa_m_step(X, mu, Ez, Cov)
    return Lambda, np.maximum(((X - mu) ** 2).mean(axis=0) - (Lambda**2).sum(axis=1), floor)


@mistake(
    "fa_m_step",
    "psi-about-own-mean",
    "Lambda is right, but psi starts from the variance of X about its own mean. np.var and "
    "np.cov know nothing of the given mu.",
)
def psi_about_own_mean(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov, -np.inf)
    return Lambda, np.maximum(psi - (X.mean(axis=0) - mu) ** 2, floor)


@mistake(
    "fa_m_step",
    "psi-divides-by-n-minus-1",
    "psi divides by n - 1. Maximum likelihood divides by n.",
    credit="convention",
)
def psi_divides_by_n_minus_1(
    X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6
) -> Pair:
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov, -np.inf)
    return Lambda, np.maximum(psi * len(X) / (len(X) - 1), floor)


@mistake(
    "fa_m_step", "psi-not-averaged", "psi is a sum over the samples. A variance is their average."
)
def psi_not_averaged(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov, floor)
    return Lambda, psi * len(X)


@mistake(
    "fa_m_step",
    "psi-as-matrix",
    "psi comes back as a diagonal matrix. Return the vector of its d variances.",
    credit="convention",
)
def psi_as_matrix(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov, floor)
    return Lambda, np.diag(psi)


@mistake(
    "fa_m_step",
    "psi-shared",
    "All features get one noise variance, as in PPCA. In factor analysis each keeps its own.",
)
def psi_shared(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov, floor)
    return Lambda, np.full_like(psi, psi.mean())


@mistake("fa_m_step", "floor-ignored", FLOOR_IGNORED, credit="convention")
def floor_left_out(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, mu, Ez, Cov, -np.inf)


@mistake("fa_m_step", "floor-ignored", FLOOR_IGNORED, credit="convention")
def floor_fixed(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    return ref.fa_m_step(X, mu, Ez, Cov)


@mistake(
    "fa_m_step",
    "floor-added",
    "floor is added to every entry of psi. It is a lower limit, which leaves larger entries alone.",
    credit="convention",
)
def floor_added(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-6) -> Pair:
    Lambda, psi = ref.fa_m_step(X, mu, Ez, Cov, -np.inf)
    return Lambda, psi + floor


@mistake(
    "fa_m_step",
    "default-floor",
    "With no floor given, a psi that would be 0 must come back as 1e-6. Keep the stub's "
    "default, and make sure that it is applied.",
    credit="convention",
)
def default_floor(X: Array, mu: Array, Ez: Array, Cov: Array, floor: float = 1e-8) -> Pair:
    return ref.fa_m_step(X, mu, Ez, Cov, floor)


@mistake(
    "fit_fa",
    "history-lacks-start",
    "history[0] is the likelihood before any round, so t rounds give t + 1 entries.",
    credit="convention",
)
def history_lacks_start(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    mu, Lambda, psi, history = ref.fit_fa(X, Lambda, psi, max_iter, tol)
    return mu, Lambda, psi, history[1:]


@mistake(
    "fit_fa",
    "history-lacks-end",
    "The last round's likelihood is missing from history, so history[-1] does not describe the "
    "parameters that you return.",
    credit="convention",
)
def history_lacks_end(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    mu, Lambda, psi, history = ref.fit_fa(X, Lambda, psi, max_iter, tol)
    return mu, Lambda, psi, history[:-1]


@mistake(
    "fit_fa",
    "history-per-sample",
    "history holds the average likelihood. It should hold the sum.",
    credit="convention",
)
def history_per_sample(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    mu, Lambda, psi, history = ref.fit_fa(X, Lambda, psi, max_iter, tol)
    return mu, Lambda, psi, [value / len(X) for value in history]


@mistake(
    "fit_fa",
    "one-round-short",
    "One round too few is run. max_iter counts rounds, not entries of history.",
    credit="convention",
)
def one_round_short(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_fa(X, Lambda, psi, max_iter - 1, tol)


@mistake("fit_fa", "one-round-extra", "One round more than max_iter is run.", credit="convention")
def one_round_extra(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_fa(X, Lambda, psi, max_iter + 1, tol)


@mistake("fit_fa", "tol-ignored", "It runs on after the gain has fallen below tol.")
def tol_ignored(X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6) -> Fit:
    return ref.fit_fa(X, Lambda, psi, max_iter, -1.0)


@mistake("fit_fa", "scaled-tolerance", SCALED_TOLERANCE, credit="convention")
def relative_tolerance(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _run(
        X,
        (X.mean(axis=0), Lambda, psi),
        max_iter,
        lambda old, new: abs(1 - new / old) < tol,
        _round,
    )


@mistake("fit_fa", "scaled-tolerance", SCALED_TOLERANCE, credit="convention")
def tolerance_per_sample(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return ref.fit_fa(X, Lambda, psi, max_iter, tol * len(X))


@mistake(
    "fit_fa",
    "hidden-relative-tolerance",
    "It stops too soon when tol is small, as if a share of the likelihood were added to tol. "
    "np.isclose does that unless it is told otherwise.",
    credit="convention",
)
def hidden_relative_tolerance(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    def stop(old: float, new: float) -> bool:
        return bool(np.isclose(new, old, atol=tol))

    return _run(X, (X.mean(axis=0), Lambda, psi), max_iter, stop, _round)


@mistake(
    "fit_fa",
    "gain-backwards",
    "It always stops after one round. Is the gain the wrong way round, or the return inside the"
    " loop?",
)
def gain_backwards(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _run(
        X, (X.mean(axis=0), Lambda, psi), max_iter, lambda old, new: old - new < tol, _round
    )


@mistake(
    "fit_fa",
    "last-round-dropped",
    "The round whose gain falls below tol is kept: its parameters are returned, and its "
    "likelihood ends history.",
    credit="convention",
)
def last_round_dropped(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    history = ref.fit_fa(X, Lambda, psi, max_iter, tol)[3]
    stopped = len(history) > 1 and abs(history[-1] - history[-2]) < tol
    return ref.fit_fa(X, Lambda, psi, len(history) - 1 - stopped, tol)


@mistake(
    "fit_fa",
    "first-round-not-tested",
    "The first round's gain is never compared with tol. history[0] gives it something to be "
    "measured from.",
    credit="convention",
)
def first_round_not_tested(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    fit = ref.fit_fa(X, Lambda, psi, max_iter, tol)
    return ref.fit_fa(X, Lambda, psi, min(max_iter, 2), -1.0) if len(fit[3]) == 2 else fit


@mistake(
    "fit_fa",
    "parameters-lag",
    "history is right, but the parameters are those from before the last round.",
    credit="convention",
)
def parameters_lag(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    history = ref.fit_fa(X, Lambda, psi, max_iter, tol)[3]
    return *ref.fit_fa(X, Lambda, psi, len(history) - 2, tol)[:3], history


@mistake(
    "fit_fa",
    "mu-is-zero",
    "mu comes back as 0. It is the mean of the X that was passed in, before any centring.",
)
def mu_is_zero(X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6) -> Fit:
    mu, Lambda, psi, history = ref.fit_fa(X, Lambda, psi, max_iter, tol)
    return 0 * mu, Lambda, psi, history


@mistake(
    "fit_fa",
    "not-centred",
    "EM runs about the origin, so the factors are spent on explaining the mean. mu is the mean "
    "of X throughout.",
)
def fit_not_centred(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _run(X, (np.zeros(len(psi)), Lambda, psi), max_iter, _below(tol), _round)


@mistake(
    "fit_fa",
    "psi-not-updated",
    "psi keeps its starting value. Each round replaces both Lambda and psi.",
)
def psi_not_updated(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _run(
        X, (X.mean(axis=0), Lambda, psi), max_iter, _below(tol), lambda *now: (_round(*now)[0], psi)
    )


@mistake(
    "fit_fa",
    "posterior-not-refreshed",
    "Every round uses the posterior of the starting parameters, so nothing moves after the "
    "first. Each round needs an E-step under the newest ones.",
    credit="partial",
)
def posterior_not_refreshed(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    start = (X.mean(axis=0), Lambda, psi)
    return _run(X, start, max_iter, _below(tol), lambda *now: _round(X, *start))


@mistake(
    "fit_fa",
    "floor-not-default",
    "A psi that would be 0 must come back as 1e-6, the M-step's default floor. That floor has "
    "nothing to do with tol.",
    credit="convention",
)
def floor_not_default(
    X: Array, Lambda: Array, psi: Array, max_iter: int = 100, tol: float = 1e-6
) -> Fit:
    return _run(
        X,
        (X.mean(axis=0), Lambda, psi),
        max_iter,
        _below(tol),
        lambda X, mu, Lambda, psi: _round(X, mu, Lambda, psi, tol),
    )


@mistake(
    "ppca_fit",
    "divides-by-n-minus-1",
    "The covariance divides by n - 1, as np.cov does by default. Maximum likelihood divides by n.",
    credit="convention",
)
def divides_by_n_minus_1(X: Array, k: int) -> Ppca:
    return _closed_form(X, k, *_descending(np.cov(X.T)))


@mistake(
    "ppca_fit",
    "scatter-not-averaged",
    "The eigenvalues are n times too large. A squared singular value of the centred data is a "
    "sum over the samples, and a variance is an average.",
)
def scatter_not_averaged(X: Array, k: int) -> Ppca:
    return _closed_form(X, k, *_descending(len(X) * _scatter(X)))


@mistake(
    "ppca_fit",
    "not-centred",
    "The eigenpairs come from second moments about the origin, so the first one mostly points "
    "at the mean. A covariance is taken about the mean.",
)
def ppca_not_centred(X: Array, k: int) -> Ppca:
    return _closed_form(X, k, *_descending(X.T @ X / len(X)))


@mistake(
    "ppca_fit",
    "singular-values-not-squared",
    "Singular values stand where variances are due. A singular value is a length, and a "
    "variance is a mean square.",
)
def singular_values_not_squared(X: Array, k: int) -> Ppca:
    _, lengths, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return _closed_form(X, k, lengths, Vt.T)


@mistake("ppca_fit", "eigenvalues-unsorted", UNSORTED)
def smallest_kept(X: Array, k: int) -> Ppca:
    return _closed_form(X, k, *np.linalg.eigh(_scatter(X)))


@mistake("ppca_fit", "eigenvalues-unsorted", UNSORTED)
def order_of_eig_trusted(X: Array, k: int) -> Ppca:
    values, vectors = np.linalg.eig(_scatter(X))
    return _closed_form(X, k, values.real, vectors.real)


@mistake(
    "ppca_fit",
    "eigenvectors-not-reordered",
    "The largest eigenvalues are paired with the directions of least variance. When you reorder"
    " the eigenvalues, their eigenvectors must go with them.",
)
def eigenvectors_not_reordered(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return _closed_form(X, k, values, vectors[:, ::-1])


@mistake(
    "ppca_fit",
    "noise-not-subtracted",
    "Lambda carries the whole of each kept eigenvalue. The noise adds sigma2 in every "
    "direction, the kept ones too, so that part is counted twice.",
)
def noise_not_subtracted(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return X.mean(axis=0), vectors[:, :k] * np.sqrt(values[:k]), values[k:].mean()


@mistake(
    "ppca_fit",
    "square-root-left-out",
    "Lambda's columns have variances for lengths. Lambda enters the covariance twice.",
)
def square_root_left_out(X: Array, k: int) -> Ppca:
    mu, Lambda, sigma2 = ref.ppca_fit(X, k)
    return mu, Lambda * np.linalg.norm(Lambda, axis=0), sigma2


@mistake(
    "ppca_fit",
    "deviations-subtracted",
    "The noise's standard deviation is taken off each direction's. Independent parts add in "
    "variance, so subtract first and take the root afterwards.",
)
def deviations_subtracted(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    sigma2 = values[k:].mean()
    return X.mean(axis=0), vectors[:, :k] * (np.sqrt(values[:k]) - np.sqrt(sigma2)), sigma2


@mistake(
    "ppca_fit",
    "loadings-not-scaled",
    "Lambda's columns have length 1, as PCA's components do. z has unit variance, so the "
    "loadings must carry the scale.",
    credit="partial",
)
def loadings_not_scaled(X: Array, k: int) -> Ppca:
    mu, Lambda, sigma2 = ref.ppca_fit(X, k)
    return mu, Lambda / np.linalg.norm(Lambda, axis=0), sigma2


@mistake("ppca_fit", "noise-summed", NOISE_SUMMED)
def noise_summed(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return _given_noise(X, values[:k], vectors[:, :k], values[k:].sum())


@mistake("ppca_fit", "noise-summed", NOISE_SUMMED)
def noise_summed_and_clipped(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return _clipped(X, values[:k], vectors[:, :k], values[k:].sum())


@mistake(
    "ppca_fit",
    "noise-over-all-directions",
    "The dropped variance is shared among all d directions. It was measured in only d - k of them.",
)
def noise_over_all_directions(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return _given_noise(X, values[:k], vectors[:, :k], values[k:].sum() / len(values))


@mistake(
    "ppca_fit",
    "deviation-not-variance",
    "The third value is the noise's standard deviation. sigma2 is its variance.",
    credit="convention",
)
def deviation_not_variance(X: Array, k: int) -> Ppca:
    mu, Lambda, sigma2 = ref.ppca_fit(X, k)
    return mu, Lambda, np.sqrt(sigma2)


@mistake("ppca_fit", "zero-eigenvalues-left-out", ZEROS_LEFT_OUT, credit="convention")
def thin_svd_averaged(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return _closed_form(X, k, values[: len(X)], vectors)


@mistake(
    "ppca_fit",
    "features-reversed",
    "The rows of Lambda are in reverse order. To put the largest eigenvalue first, reverse "
    "only the columns of the eigenvectors.",
)
def features_reversed(X: Array, k: int) -> tuple[Array, Array, float]:
    mu, Lambda, sigma2 = ref.ppca_fit(X, k)
    return mu, Lambda[::-1], sigma2


@mistake("ppca_fit", "zero-eigenvalues-left-out", ZEROS_LEFT_OUT, credit="convention")
def positive_eigenvalues_averaged(X: Array, k: int) -> Ppca:
    values, vectors = _descending(_scatter(X))
    return _closed_form(X, k, values[: len(X) - 1], vectors)


@mistake("ppca_fit", "small-variance-raised", TIGHT, credit="convention")
def noise_floored(X: Array, k: int) -> Ppca:
    mu, Lambda, sigma2 = ref.ppca_fit(X, k)
    return mu, Lambda, max(sigma2, 1e-3)
