"""Mistakes that students make in hw3_pca.

`verify` runs these with no memory limit, so none of pca_svd's may build a (d, d) array from wide
data. The check on wide data names that mistake itself.
"""

import hw3_pca as ref
import numpy as np

from tightbound.mistakes import WrongAnswer, mistake

Array = np.ndarray
Scaled = tuple[Array, Array, Array]
Axes = tuple[Array, Array]
Eigenpair = tuple[Array, float]

UNBIASED = (
    "This divides by n - 1, as np.cov, pandas and the statistics module do by default. Here every "
    "variance divides by n."
)
NOT_CENTRED = (
    "This measures spread about the origin, so the first direction mostly points at the mean. "
    "PCA measures it about the mean."
)
SCATTER = "The variances are n times too large: these are sums of squares, not their averages."
STANDARDISED = (
    "These are the components of the standardised data. Centre the columns and leave their scales "
    "alone: whether to standardise is the caller's choice."
)
TRANSPOSED = "The directions are right, but stand in columns. components holds one direction a row."
ROWS_FOR_COLUMNS = (
    "Your rows cut across the directions: each holds one entry of every eigenvector. eig and eigh "
    "give one eigenvector a column, while the last value of svd has one a row."
)
SMALLEST = (
    "These are the directions of least variance. Check in which order your solver lists its "
    "values, and which end you keep."
)
LEFT_BEHIND = "The variances are sorted, but the eigenvectors did not move with them."
NOT_CUT = "The components are right, but variances holds the whole spectrum. Keep only the top k."
SHARES = "These are shares of a total. variances holds the eigenvalues themselves."
SAMPLES_AS_FEATURES = (
    "This is a covariance between samples, (n, n), and not between features. np.cov takes each row "
    "for a variable unless it is told otherwise."
)
WRONG_CENTRE = "The data is not centred on its mean sample. Each column has a mean of its own."
NO_VARIANCE = (
    "It is right on ordinary inputs, but not where the data span fewer than k directions. The rest "
    "have variance 0, and their rows are still orthonormal. Do not divide by a variance or a "
    "singular value, drop it, or raise it to a floor."
)
OWN_MEAN = (
    "This centres on X's own mean. New data must be measured from the mean that is given, or it "
    "lands in another coordinate system than the data that was fitted."
)
NO_SLACK = (
    "A share that falls short of the threshold by less than 1e-9 must count. Rounding alone can "
    "leave a share just under the threshold, even the last share at threshold 1."
)
SIGN_CHANGED = "v is right but for its sign. Keep the sign that the steps give: -v must lead to -v."
PAIRED_ROWS = (
    "This compares row j of A with row j of B only, so it depends on the bases. Principal angles "
    "belong to the subspaces, and need every row of A against every row of B."
)
NOT_SINGULAR = (
    "These come from the eigenvalues of the table of dot products. That table is not symmetric, so "
    "they are not its singular values."
)


def _centred(X: Array) -> Array:
    return X - X.mean(axis=0)


def _covariance(X: Array) -> Array:
    return _centred(X).T @ _centred(X) / len(X)


def _scaled(X: Array, scale: Array) -> Scaled:
    return _centred(X) / scale, X.mean(axis=0), scale


def _top(matrix: Array, k: int) -> Axes:
    values, vectors = np.linalg.eigh(matrix)
    return vectors.T[::-1][:k], values[::-1][:k]


def _right_singular(table: Array, k: int) -> Axes:
    _, s, Vt = np.linalg.svd(table, full_matrices=False)
    return Vt[:k], s[:k] ** 2 / len(table)


def _residuals(X: Array, mean: Array, components: Array) -> Array:
    return X - mean - (X - mean) @ components.T @ components


def _variances_along(X: Array, components: Array) -> Array:
    return (X @ components.T).var(axis=0)


def _shares(variances: Array) -> Array:
    return np.cumsum(variances) / variances.sum()


def _first(reached: Array) -> int:
    return int(np.argmax(reached)) + 1


def _ratios(variances: Array) -> Array:
    return variances[:-1] / variances[1:]


def _stepped(Sigma: Array, v: Array, steps: int) -> Array:
    return ref.power_iteration(Sigma, v, steps)[0] if steps else v / np.linalg.norm(v)


def _with_quotient(Sigma: Array, v: Array) -> Eigenpair:
    return v, float(v @ Sigma @ v)


def _descending(values: Array) -> Array:
    return np.sort(values)[::-1]


@mistake("standardize", "divides-by-n-minus-1", UNBIASED, credit="convention")
def sample_deviation(X: Array) -> Scaled:
    return _scaled(X, X.std(axis=0, ddof=1))


@mistake(
    "standardize",
    "variance-not-deviation",
    "This divides by the variance. Dividing a column by c divides its variance by c squared.",
)
def divided_by_variance(X: Array) -> Scaled:
    return _scaled(X, X.var(axis=0))


@mistake(
    "standardize",
    "variance-returned",
    "Z is right, but scale holds the variances. It should hold what each column was divided by.",
    credit="convention",
)
def variance_returned(X: Array) -> Scaled:
    Z, mean, scale = ref.standardize(X)
    return Z, mean, scale**2


@mistake("standardize", "not-centred", "Z is scaled, but its columns still have their means.")
def only_scaled(X: Array) -> Scaled:
    _, mean, scale = ref.standardize(X)
    return X / scale, mean, scale


@mistake(
    "standardize",
    "scaled-before-centring",
    "Only the mean is divided by the scale. The whole difference should be: check your brackets.",
)
def brackets_left_out(X: Array) -> Scaled:
    _, mean, scale = ref.standardize(X)
    return X - mean / scale, mean, scale


@mistake(
    "standardize",
    "spread-about-zero",
    "scale is the root mean square of the raw entries. A deviation is measured from the mean.",
)
def root_mean_square(X: Array) -> Scaled:
    return _scaled(X, np.sqrt((X**2).mean(axis=0)))


@mistake(
    "standardize",
    "range-not-deviation",
    "scale is each column's range. Only the standard deviation gives Z a variance of 1.",
    credit="partial",
)
def divided_by_range(X: Array) -> Scaled:
    return _scaled(X, np.ptp(X, axis=0))


@mistake(
    "standardize",
    "one-scale-for-all",
    "Every column gets the deviation of the whole table. Each feature needs one of its own.",
)
def one_scale(X: Array) -> Scaled:
    return _scaled(X, np.full(X.shape[1], X.std()))


@mistake(
    "standardize",
    "rows-standardised",
    "This standardises each sample. The features are the columns, so average down the rows.",
)
def rows_standardised(X: Array) -> Scaled:
    Z, mean, scale = ref.standardize(X.T)
    return Z.T, mean, scale


@mistake(
    "standardize",
    "constant-column-unhandled",
    "A column of equal entries has deviation 0, and this divides by it. Its scale should be 1.",
    credit="convention",
)
def no_guard(X: Array) -> Scaled:
    return _scaled(X, X.std(axis=0))


@mistake(
    "standardize",
    "rounding-taken-for-spread",
    "The computed mean of equal entries can be off in its last digit. Their deviation is then tiny "
    "but not 0, and dividing by it blows the rounding up. Ask the entries whether they are equal.",
    credit="convention",
)
def compared_with_zero(X: Array) -> Scaled:
    return _scaled(X, np.where(X.std(axis=0) == 0, 1, X.std(axis=0)))


@mistake(
    "standardize",
    "constant-scale-not-1",
    "For a column of equal entries, Z is right but scale comes back as about 0. It should be 1.",
    credit="convention",
)
def epsilon_instead(X: Array) -> Scaled:
    return _scaled(X, X.std(axis=0) + 1e-8)


@mistake(
    "standardize",
    "small-spread-taken-for-constant",
    "A column that varies only a little is treated as constant. A small spread may just mean a "
    "large unit, so a wide tolerance throws real features away.",
    credit="convention",
)
def wide_tolerance(X: Array) -> Scaled:
    return _scaled(X, np.where(X.std(axis=0) < 1e-4, 1, X.std(axis=0)))


@mistake("pca_eig", "divides-by-n-minus-1", UNBIASED, credit="convention")
def eig_unbiased(X: Array, k: int) -> Axes:
    return _top(_covariance(X) * len(X) / (len(X) - 1), k)


@mistake("pca_eig", "not-centred", NOT_CENTRED)
def eig_not_centred(X: Array, k: int) -> Axes:
    return _top(X.T @ X / len(X), k)


@mistake("pca_eig", "wrong-centre", WRONG_CENTRE)
def eig_grand_mean(X: Array, k: int) -> Axes:
    return _top((X - X.mean()).T @ (X - X.mean()) / len(X), k)


@mistake("pca_eig", "wrong-centre", WRONG_CENTRE)
def eig_rows_centred(X: Array, k: int) -> Axes:
    return _top(_centred(X.T) @ _centred(X.T).T / len(X), k)


@mistake("pca_eig", "not-divided-by-n", SCATTER)
def eig_scatter(X: Array, k: int) -> Axes:
    return _top(_covariance(X) * len(X), k)


@mistake("pca_eig", "standardised", STANDARDISED)
def eig_standardised(X: Array, k: int) -> Axes:
    return ref.pca_eig(ref.standardize(X)[0], k)


@mistake("pca_eig", "smallest-kept", SMALLEST)
def eig_ascending(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eigh(_covariance(X))
    return vectors.T[:k], values[:k]


@mistake(
    "pca_eig",
    "top-k-ascending",
    "These are the top k components, but with the smallest variance first.",
    credit="convention",
)
def eig_top_ascending(X: Array, k: int) -> Axes:
    components, variances = ref.pca_eig(X, k)
    return components[::-1], variances[::-1]


@mistake(
    "pca_eig",
    "not-sorted",
    "These are eigenpairs, in the order that np.linalg.eig happens to give. It does not sort them.",
)
def eig_unsorted(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eig(_covariance(X))
    return vectors.T[:k].real, values[:k].real


@mistake("pca_eig", "vectors-not-reordered", LEFT_BEHIND)
def eig_general_only_values_sorted(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eig(_covariance(X))
    return vectors.T[:k].real, _descending(values.real)[:k]


@mistake("pca_eig", "vectors-not-reordered", LEFT_BEHIND)
def eig_only_values_sorted(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eigh(_covariance(X))
    return vectors.T[:k], values[::-1][:k]


@mistake(
    "pca_eig",
    "values-not-reordered",
    "The components are right, but variances holds the smallest eigenvalues. Sort both together.",
)
def eig_only_vectors_sorted(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eigh(_covariance(X))
    return vectors.T[::-1][:k], values[:k]


@mistake("pca_eig", "rows-for-columns", ROWS_FOR_COLUMNS)
def eig_rows_picked(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eigh(_covariance(X))
    return vectors[::-1][:k], values[::-1][:k]


@mistake("pca_eig", "rows-for-columns", ROWS_FOR_COLUMNS)
def eig_columns_sorted_rows_cut(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eigh(_covariance(X))
    return vectors[:, ::-1][:k], values[::-1][:k]


@mistake("pca_eig", "rows-for-columns", ROWS_FOR_COLUMNS)
def eig_general_rows_picked(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eig(_covariance(X))
    top = np.argsort(-values.real)[:k]
    return vectors[top].real, values[top].real


@mistake("pca_eig", "components-in-columns", TRANSPOSED, credit="convention")
def eig_in_columns(X: Array, k: int) -> Axes:
    components, variances = ref.pca_eig(X, k)
    return components.T, variances


@mistake("pca_eig", "components-in-columns", TRANSPOSED, credit="convention")
def eig_general_in_columns(X: Array, k: int) -> Axes:
    values, vectors = np.linalg.eig(_covariance(X))
    top = np.argsort(-values.real)[:k]
    return vectors[:, top].real, values[top].real


@mistake("pca_eig", "samples-as-features", SAMPLES_AS_FEATURES, credit="partial")
def eig_between_samples(X: Array, k: int) -> Axes:
    return _top(np.cov(X, bias=True), k)


@mistake("pca_eig", "samples-as-features", SAMPLES_AS_FEATURES, credit="partial")
def eig_between_centred_samples(X: Array, k: int) -> Axes:
    return _top(np.cov(_centred(X), bias=True), k)


@mistake(
    "pca_eig",
    "covariance-not-a-matrix",
    "At d = 1 your covariance is a bare number, as np.cov's is. The solver needs a (1, 1) matrix.",
    credit="convention",
)
def eig_of_a_bare_number(X: Array, k: int) -> Axes:
    return _top(np.cov(X.T, bias=True), k)


@mistake("pca_eig", "variances-not-cut", NOT_CUT, credit="convention")
def eig_whole_spectrum(X: Array, k: int) -> Axes:
    return ref.pca_eig(X, k)[0], ref.pca_eig(X, X.shape[1])[1]


@mistake("pca_eig", "shares-not-variances", SHARES, credit="convention")
def eig_shares(X: Array, k: int) -> Axes:
    return _top(_covariance(X) / X.var(axis=0).sum(), k)


@mistake("pca_eig", "zero-variance-mishandled", NO_VARIANCE, credit="convention")
def eig_floored(X: Array, k: int) -> Axes:
    components, variances = ref.pca_eig(X, k)
    return components, np.maximum(variances, 1e-4)


@mistake("pca_svd", "divides-by-n-minus-1", UNBIASED, credit="convention")
def svd_unbiased(X: Array, k: int) -> Axes:
    components, variances = ref.pca_svd(X, k)
    return components, variances * len(X) / (len(X) - 1)


@mistake("pca_svd", "not-centred", NOT_CENTRED)
def svd_not_centred(X: Array, k: int) -> Axes:
    return _right_singular(X, k)


@mistake("pca_svd", "not-divided-by-n", SCATTER)
def svd_scatter(X: Array, k: int) -> Axes:
    components, variances = ref.pca_svd(X, k)
    return components, variances * len(X)


@mistake(
    "pca_svd",
    "singular-values-returned",
    "These are the singular values. Each is the length of a whole column of coordinates, and a "
    "variance is the mean of their squares.",
)
def svd_singular_values(X: Array, k: int) -> Axes:
    components, variances = ref.pca_svd(X, k)
    return components, np.sqrt(variances * len(X))


@mistake(
    "pca_svd",
    "not-squared",
    "The singular values are divided by n but not squared. A variance is a mean of squares.",
)
def svd_not_squared(X: Array, k: int) -> Axes:
    components, variances = ref.pca_svd(X, k)
    return components, np.sqrt(variances / len(X))


@mistake("pca_svd", "rows-for-columns", ROWS_FOR_COLUMNS)
def svd_columns_picked(X: Array, k: int) -> Axes:
    Vt, variances = _right_singular(_centred(X), min(X.shape))
    return Vt.T[:k], variances[:k]


@mistake(
    "pca_svd",
    "left-singular-vectors",
    "These are the left singular vectors, with one entry a sample. A direction has one a feature.",
    credit="partial",
)
def svd_left_vectors(X: Array, k: int) -> Axes:
    U, s, _ = np.linalg.svd(_centred(X), full_matrices=False)
    return U.T[:k], s[:k] ** 2 / len(X)


@mistake(
    "pca_svd",
    "small-variances-lost",
    "It is right on ordinary inputs, but loses variances that are tiny beside the largest. A "
    "product of the data with itself, as in pca_eig, squares the span of 1e9 past the 16 digits of "
    "a float. Decompose the centred data itself, in full precision, and cut nothing off.",
    credit="convention",
)
def svd_of_a_product(X: Array, k: int) -> Axes:
    if X.shape[1] <= len(X):
        return ref.pca_eig(X, k)
    weights, variances = _top(_centred(X) @ _centred(X).T / len(X), k)
    return weights @ _centred(X) / np.sqrt(len(X) * variances)[:, None], variances


@mistake("pca_svd", "zero-variance-mishandled", NO_VARIANCE, credit="convention")
def svd_divided_by_singular_values(X: Array, k: int) -> Axes:
    U, s, _ = np.linalg.svd(_centred(X), full_matrices=False)
    return (U.T @ _centred(X) / (s[:, None] + 1e-10))[:k], s[:k] ** 2 / len(X)


@mistake("project", "own-mean", OWN_MEAN)
def project_about_own_mean(X: Array, mean: Array, components: Array) -> Array:
    return _centred(X) @ components.T


@mistake("project", "not-centred", "These coordinates are measured from the origin, not from mean.")
def project_about_origin(X: Array, mean: Array, components: Array) -> Array:
    return X @ components.T


@mistake("project", "mean-added", "The mean is added. Adding it belongs to the way back.")
def project_mean_added(X: Array, mean: Array, components: Array) -> Array:
    return (X + mean) @ components.T


@mistake(
    "project",
    "points-not-coordinates",
    "These are the projected points, in the data's d dimensions. Return their k coordinates.",
    credit="partial",
)
def project_to_points(X: Array, mean: Array, components: Array) -> Array:
    return (X - mean) @ components.T @ components


@mistake(
    "project",
    "rescaled",
    "The columns are divided by their deviations first. A projection only shifts and turns.",
)
def project_standardised(X: Array, mean: Array, components: Array) -> Array:
    return (X - mean) / X.std(axis=0) @ components.T


@mistake(
    "project",
    "samples-in-columns",
    "The numbers are right. Z holds one sample a row.",
    credit="convention",
)
def project_transposed(X: Array, mean: Array, components: Array) -> Array:
    return components @ (X - mean).T


@mistake(
    "reconstruct",
    "mean-left-out",
    "These points lie about the origin. The coordinates were measured from the mean.",
)
def mean_left_out(Z: Array, mean: Array, components: Array) -> Array:
    return Z @ components


@mistake(
    "reconstruct", "mean-subtracted", "The mean is taken off again. This step should undo project."
)
def mean_subtracted(Z: Array, mean: Array, components: Array) -> Array:
    return Z @ components - mean


@mistake(
    "reconstruct",
    "mean-added-k-times",
    "The mean is added once for every component. It stands outside the sum.",
)
def mean_in_the_loop(Z: Array, mean: Array, components: Array) -> Array:
    return Z @ components + len(components) * mean


@mistake(
    "reconstruct",
    "mean-projected",
    "Only the part of the mean that lies along the components comes back. Add it whole, in the "
    "data's space.",
)
def mean_projected(Z: Array, mean: Array, components: Array) -> Array:
    return (Z + components @ mean) @ components


@mistake(
    "reconstruct",
    "one-component-only",
    "Only the last component counts. Every component adds its part to the point.",
    credit="partial",
)
def last_component_only(Z: Array, mean: Array, components: Array) -> Array:
    return mean + Z[:, -1:] @ components[-1:]


@mistake(
    "reconstruction_error",
    "sum-not-mean",
    "This is the total over the samples. Average it.",
    credit="convention",
)
def error_summed(X: Array, mean: Array, components: Array) -> float:
    return float((_residuals(X, mean, components) ** 2).sum())


@mistake(
    "reconstruction_error",
    "mean-over-entries",
    "This averages over the features too. A squared length sums over them, and only the samples "
    "are averaged.",
)
def error_per_entry(X: Array, mean: Array, components: Array) -> float:
    return float((_residuals(X, mean, components) ** 2).mean())


@mistake(
    "reconstruction_error",
    "wrong-axis",
    "This sums over the samples and averages over the features. It should be the other way round.",
)
def error_per_feature(X: Array, mean: Array, components: Array) -> float:
    return float((_residuals(X, mean, components) ** 2).sum(axis=0).mean())


@mistake(
    "reconstruction_error",
    "not-squared",
    "This averages the lengths of the residuals. Only their squares add up to a variance.",
)
def error_not_squared(X: Array, mean: Array, components: Array) -> float:
    return float(np.linalg.norm(_residuals(X, mean, components), axis=1).mean())


@mistake("reconstruction_error", "own-mean", OWN_MEAN)
def error_about_own_mean(X: Array, mean: Array, components: Array) -> float:
    return ref.reconstruction_error(X, X.mean(axis=0), components)


@mistake(
    "reconstruction_error",
    "not-centred",
    "This is the distance to a subspace through the origin. It should pass through mean.",
)
def error_about_origin(X: Array, mean: Array, components: Array) -> float:
    return ref.reconstruction_error(X, 0 * mean, components)


@mistake(
    "reconstruction_error",
    "mean-on-one-side",
    "Of the sample and its reconstruction, one is centred and the other is not.",
)
def error_mean_not_restored(X: Array, mean: Array, components: Array) -> float:
    return float(((_residuals(X, mean, components) + mean) ** 2).sum() / len(X))


@mistake(
    "reconstruction_error",
    "dropped-eigenvalues",
    "This is the sum of the dropped eigenvalues. That equals the error only for X's own mean and "
    "top components, and the given ones may be any.",
    credit="idea_missing",
)
def error_from_the_spectrum(X: Array, mean: Array, components: Array) -> float:
    return float(_top(_covariance(X), X.shape[1])[1][len(components) :].sum())


@mistake(
    "reconstruction_error",
    "spectral-norm",
    "np.linalg.norm(..., 2) of a matrix is its largest singular value, and not the root of "
    "its summed squares.",
)
def spectral_norm(X: Array, mean: Array, components: Array) -> float:
    residuals = X - mean - (X - mean) @ components.T @ components
    return float(np.linalg.norm(residuals, 2) ** 2 / len(X))


@mistake(
    "reconstruction_error",
    "mean-then-square",
    "The lengths are averaged and then squared. Square first.",
)
def mean_then_square(X: Array, mean: Array, components: Array) -> float:
    residuals = X - mean - (X - mean) @ components.T @ components
    return float(np.linalg.norm(residuals, axis=1).mean() ** 2)


@mistake(
    "reconstruction_error",
    "divides-by-n-minus-1",
    "A plain average divides by n, not n - 1.",
    credit="convention",
)
def error_unbiased(X: Array, mean: Array, components: Array) -> float:
    return float((_residuals(X, mean, components) ** 2).sum() / (len(X) - 1))


@mistake(
    "explained_variance_ratio",
    "share-of-kept-variance",
    "These shares always sum to 1. The total is X's whole variance, dropped directions included.",
)
def share_of_kept(X: Array, components: Array) -> Array:
    return _variances_along(X, components) / _variances_along(X, components).sum()


@mistake(
    "explained_variance_ratio",
    "eigenvalues-assumed",
    "These are the shares of X's own top components. The given rows may point anywhere.",
    credit="idea_missing",
)
def share_of_eigenvalues(X: Array, components: Array) -> Array:
    return ref.pca_eig(X, len(components))[1] / X.var(axis=0).sum()


@mistake(
    "explained_variance_ratio",
    "not-centred",
    "Both the parts and the total are measured about the origin. Variance is about X's mean.",
)
def share_about_origin(X: Array, components: Array) -> Array:
    return ((X @ components.T) ** 2).sum(axis=0) / (X**2).sum()


@mistake(
    "explained_variance_ratio",
    "coordinates-not-centred",
    "The total is right, but the spread along each row is measured about the origin.",
)
def share_with_raw_coordinates(X: Array, components: Array) -> Array:
    return ((X @ components.T) ** 2).mean(axis=0) / X.var(axis=0).sum()


@mistake(
    "explained_variance_ratio",
    "mixed-divisors",
    "The total divides by n - 1 and the parts by n. np.cov and np.var have different defaults.",
    credit="convention",
)
def share_of_unbiased_total(X: Array, components: Array) -> Array:
    return _variances_along(X, components) / X.var(axis=0, ddof=1).sum()


@mistake(
    "explained_variance_ratio",
    "mixed-divisors-reversed",
    "The parts divide by n - 1 and the total by n. np.cov and np.var have different defaults.",
    credit="convention",
)
def unbiased_share_of_total(X: Array, components: Array) -> Array:
    return (X @ components.T).var(axis=0, ddof=1) / X.var(axis=0).sum()


@mistake(
    "explained_variance_ratio",
    "total-of-flattened-table",
    "The total is the variance of all entries taken together. The trace adds up the variance of "
    "each column about its own mean.",
)
def share_of_pooled_variance(X: Array, components: Array) -> Array:
    return _variances_along(X, components) / X.var()


@mistake(
    "explained_variance_ratio",
    "total-of-all-covariances",
    "The total adds every entry of the covariance. The trace takes only its diagonal.",
)
def share_of_all_entries(X: Array, components: Array) -> Array:
    return _variances_along(X, components) / _covariance(X).sum()


@mistake(
    "explained_variance_ratio",
    "not-a-share",
    "These are the variances along the rows. They still have to be compared with the total.",
    credit="partial",
)
def variances_not_shares(X: Array, components: Array) -> Array:
    return _variances_along(X, components)


@mistake(
    "explained_variance_ratio",
    "length-not-variance",
    "The length of Sigma u is the variance along u only for an eigenvector. These rows need "
    "not be eigenvectors.",
)
def length_not_variance(X: Array, components: Array) -> Array:
    Sigma = np.atleast_2d(np.cov(X.T))
    return np.linalg.norm(components @ Sigma, axis=1) / np.trace(Sigma)


@mistake(
    "explained_variance_ratio",
    "sorted",
    "The shares are sorted. Entry j belongs to row j.",
    credit="convention",
)
def shares_sorted(X: Array, components: Array) -> Array:
    return _descending(ref.explained_variance_ratio(X, components))


@mistake(
    "choose_k",
    "index-not-count",
    "This is one too few: the index of the last component that is needed, not their number.",
)
def index_not_count(variances: Array, threshold: float) -> int:
    return ref.choose_k(variances, threshold) - 1


@mistake(
    "choose_k",
    "stops-below-threshold",
    "This is the most components that stay under the threshold. One more is needed to reach it.",
)
def stays_below(variances: Array, threshold: float) -> int:
    return max(1, int((_shares(variances) <= threshold).sum()))


@mistake(
    "choose_k",
    "total-not-share",
    "The running total is compared with the threshold as it is. The threshold is a share.",
    credit="partial",
)
def total_not_share(variances: Array, threshold: float) -> int:
    return _first(np.cumsum(variances) >= threshold - 1e-9)


@mistake(
    "choose_k",
    "variances-squared",
    "These are the shares of the squares. The entries are variances already, not singular values.",
)
def shares_of_squares(variances: Array, threshold: float) -> int:
    return ref.choose_k(variances**2, threshold)


@mistake(
    "choose_k",
    "nearest-share",
    "This picks the share nearest to the threshold, which may fall short of it.",
    credit="partial",
)
def nearest_share(variances: Array, threshold: float) -> int:
    return int(np.argmin(np.abs(_shares(variances) - threshold))) + 1


@mistake(
    "choose_k",
    "smallest-first",
    "This adds up the variances from the smallest. They arrive with the largest first.",
)
def smallest_first(variances: Array, threshold: float) -> int:
    return ref.choose_k(variances[::-1], threshold)


@mistake("choose_k", "slack-missing", NO_SLACK, credit="convention")
def no_slack(variances: Array, threshold: float) -> int:
    return _first(_shares(variances) >= threshold)


@mistake("choose_k", "slack-missing", NO_SLACK, credit="convention")
def strictly_above(variances: Array, threshold: float) -> int:
    return _first(_shares(variances) > threshold)


@mistake("choose_k", "slack-missing", NO_SLACK, credit="convention")
def narrow_slack(variances: Array, threshold: float) -> int:
    return ref.choose_k(variances, threshold + 1e-9 - 1e-12)


@mistake(
    "choose_k",
    "slack-too-wide",
    "A share that is short by more than 1e-9 is accepted. The default tolerance of np.isclose, for "
    "one, is far wider than that.",
    credit="convention",
)
def wide_slack(variances: Array, threshold: float) -> int:
    return ref.choose_k(variances, threshold - 1e-5)


@mistake(
    "choose_k",
    "keeps-zero-variances",
    "At threshold 1 this keeps every component. One with no variance adds nothing to the share.",
    credit="convention",
)
def all_at_one(variances: Array, threshold: float) -> int:
    return len(variances) if threshold == 1 else ref.choose_k(variances, threshold)


@mistake(
    "choose_k_by_gap",
    "index-not-count",
    "This is one too few. k counts the components before the gap, so the first gap is k = 1.",
)
def gap_index(variances: Array) -> int:
    return ref.choose_k_by_gap(variances) - 1


@mistake(
    "choose_k_by_gap",
    "past-the-gap",
    "This is one too many: it also keeps the component that comes after the gap.",
)
def past_the_gap(variances: Array) -> int:
    return ref.choose_k_by_gap(variances) + 1


@mistake(
    "choose_k_by_gap",
    "difference-not-ratio",
    "This k is not where the ratio is largest, but where the difference is. Differences favour the "
    "start of the spectrum, where all the numbers are large.",
    credit="partial",
)
def largest_difference(variances: Array) -> int:
    return int(np.argmax(-np.diff(variances))) + 1


@mistake(
    "choose_k_by_gap",
    "smallest-ratio",
    "This finds where the spectrum is flattest. Check which of two neighbours is divided by which.",
)
def smallest_ratio(variances: Array) -> int:
    return int(np.argmin(_ratios(variances))) + 1


@mistake(
    "choose_k_by_gap",
    "last-on-a-tie",
    "On a tie this takes the largest k. A later ratio should win only if it is strictly larger.",
    credit="convention",
)
def last_on_a_tie(variances: Array) -> int:
    return len(variances) - 1 - int(np.argmax(_ratios(variances)[::-1]))


@mistake(
    "choose_k_by_gap",
    "last-ratio-skipped",
    "The last pair of variances is never compared. d variances have d - 1 ratios.",
    credit="convention",
)
def last_ratio_skipped(variances: Array) -> int:
    return ref.choose_k_by_gap(variances[:-1]) if len(variances) > 2 else 1


@mistake(
    "power_iteration",
    "norm-not-rayleigh",
    "The eigenvalue is the length of the last product. That meets the Rayleigh quotient of the "
    "returned v only in the limit.",
)
def norm_of_last_product(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    product = Sigma @ (_stepped(Sigma, v, n_iter - 1) if n_iter > 1 else v)
    return product / np.linalg.norm(product), float(np.linalg.norm(product))


@mistake(
    "power_iteration",
    "norm-of-next-product",
    "The eigenvalue is the length of Sigma v. That equals the Rayleigh quotient only once v is an "
    "eigenvector.",
)
def norm_of_next_product(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    v = _stepped(Sigma, v, n_iter)
    return v, float(np.linalg.norm(Sigma @ v))


@mistake(
    "power_iteration",
    "stale-eigenvalue",
    "The eigenvalue belongs to the vector before the last step. Take it from the v you return.",
    credit="convention",
)
def stale_eigenvalue(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    before = _stepped(Sigma, v, n_iter - 1)
    return _stepped(Sigma, v, n_iter), _with_quotient(Sigma, before)[1]


@mistake(
    "power_iteration",
    "one-step-short",
    "This multiplies by Sigma only n_iter - 1 times.",
    credit="convention",
)
def one_step_short(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    return _with_quotient(Sigma, _stepped(Sigma, v, n_iter - 1))


@mistake(
    "power_iteration",
    "one-step-extra",
    "This multiplies v by Sigma n_iter + 1 times.",
    credit="convention",
)
def one_step_extra(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    return ref.power_iteration(Sigma, v, n_iter + 1)


@mistake(
    "power_iteration",
    "normalised-too-soon",
    "v points the right way but is not a unit vector. Normalise after multiplying, not before.",
)
def normalised_first(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    return _with_quotient(Sigma, Sigma @ _stepped(Sigma, v, n_iter - 1))


@mistake(
    "power_iteration",
    "wrong-norm",
    "v is scaled so that its largest entry has size 1. Its Euclidean length should be 1.",
)
def largest_entry_norm(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    v = _stepped(Sigma, v, n_iter)
    return _with_quotient(Sigma, v / np.abs(v).max())


@mistake("power_iteration", "sign-changed", SIGN_CHANGED, credit="convention")
def largest_entry_positive(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    v = _stepped(Sigma, v, n_iter)
    return _with_quotient(Sigma, v * np.sign(v[np.argmax(np.abs(v))]))


@mistake("power_iteration", "sign-changed", SIGN_CHANGED, credit="convention")
def first_entry_positive(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    v = _stepped(Sigma, v, n_iter)
    return _with_quotient(Sigma, v * np.sign(v[0]))


@mistake(
    "power_iteration",
    "exact-eigenvector",
    "This is the exact top eigenpair, whatever v and n_iter are. Return where the steps lead.",
    credit="nothing",
)
def solved_directly(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    return _with_quotient(Sigma, _top(Sigma, 1)[0][0])


@mistake(
    "power_iteration",
    "stops-early",
    "It stops once v hardly moves. Near a lesser eigenvector v also stalls, and then moves on. "
    "Take all n_iter steps.",
    credit="convention",
)
def stops_when_still(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    for _ in range(n_iter):
        before, v = v, _stepped(Sigma, v, 1)
        if np.linalg.norm(v - before) < 1e-8:
            break
    return _with_quotient(Sigma, v)


@mistake(
    "power_iteration",
    "overflow",
    "It is right for a few steps and overflows over many. Each product stretches v by about the "
    "top eigenvalue, so normalise in every step.",
    credit="convention",
)
def normalised_at_the_end(Sigma: Array, v: Array, n_iter: int) -> Eigenpair:
    v = np.linalg.matrix_power(Sigma, n_iter) @ v
    return _with_quotient(Sigma, v / np.linalg.norm(v))


@mistake("subspace_cosines", "rows-paired", PAIRED_ROWS, credit="idea_missing")
def paired_rows(A: Array, B: Array) -> Array:
    return np.sum(A * B, axis=1)


@mistake("subspace_cosines", "rows-paired", PAIRED_ROWS, credit="idea_missing")
def paired_rows_unsigned(A: Array, B: Array) -> Array:
    return np.abs(np.sum(A * B, axis=1))


@mistake("subspace_cosines", "rows-paired", PAIRED_ROWS, credit="idea_missing")
def paired_rows_sorted(A: Array, B: Array) -> Array:
    return _descending(np.abs(np.sum(A * B, axis=1)))


@mistake("subspace_cosines", "eigenvalues-not-singular-values", NOT_SINGULAR, credit="partial")
def eigenvalue_sizes(A: Array, B: Array) -> Array:
    return _descending(np.abs(np.linalg.eigvals(A @ B.T)))


@mistake("subspace_cosines", "eigenvalues-not-singular-values", NOT_SINGULAR, credit="partial")
def eigenvalue_real_parts(A: Array, B: Array) -> Array:
    return _descending(np.linalg.eigvals(A @ B.T).real)


@mistake(
    "subspace_cosines",
    "squared-cosines",
    "These are the squares of the cosines, which is what the eigenvalues of M M^T are to the "
    "singular values of M.",
)
def squared_cosines(A: Array, B: Array) -> Array:
    return ref.subspace_cosines(A, B) ** 2


@mistake("subspace_cosines", "angles-not-cosines", "These are the angles. Return their cosines.")
def angles(A: Array, B: Array) -> Array:
    return np.arccos(np.minimum(ref.subspace_cosines(A, B), 1))


@mistake(
    "subspace_cosines",
    "smallest-first",
    "The cosines are right, in ascending order. The largest cosine belongs to the smallest angle.",
    credit="convention",
)
def ascending_cosines(A: Array, B: Array) -> Array:
    return ref.subspace_cosines(A, B)[::-1]


@mistake(
    "subspace_cosines",
    "columns-compared",
    "There are d values here, because the product pairs columns. The directions are the rows.",
)
def columns_compared(A: Array, B: Array) -> Array:
    return ref.subspace_cosines(A.T, B.T)


WRONG_ANSWERS = [
    WrongAnswer(
        "sc4_direction", (1, -1), "smallest-kept", "This direction has the least variance."
    ),
    WrongAnswer(
        "sc4_direction",
        (5, 3),
        "row-not-eigenvector",
        "This is a row of the covariance. Does multiplying by the covariance keep its direction?",
    ),
    WrongAnswer("sc4_direction", (1, 0), "covariance-ignored", "The features are correlated."),
    WrongAnswer("sc4_direction", (8, 2), "eigenvalues-not-direction", "These are the eigenvalues."),
    WrongAnswer("sc4_share", 8, "not-a-share", "This is a variance. Compare it with the total."),
    WrongAnswer("sc4_share", 0.2, "smallest-kept", "This is the second direction's share."),
    WrongAnswer(
        "sc4_share",
        0.5,
        "diagonal-not-eigenvalue",
        "This is the share of one feature. The first direction does better than either.",
    ),
    WrongAnswer(
        "sc4_share", 64 / 68, "variances-squared", "Eigenvalues of a covariance need no squaring."
    ),
    WrongAnswer(
        "sc4_unique",
        "yes",
        "repeated-eigenvalue",
        "Work out the variance along a few different unit vectors. Which is the largest?",
    ),
]

REASONING = {
    "sc4": "The covariance sends (1, 1) to (8, 8) and (1, -1) to (2, -2), so these are its "
    "eigenvectors, with variances 8 and 2. The first direction is (1, 1), and its share is "
    "8 / 10 = 0.8. The second covariance gives every unit vector a variance of 4, so any of them "
    "is a first direction: it is not unique.",
}
