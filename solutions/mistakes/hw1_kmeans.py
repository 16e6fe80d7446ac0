"""Mistakes that students make in hw1_kmeans."""

from collections.abc import Callable

import hw1_kmeans as ref
import numpy as np

from tightbound.mistakes import mistake

Array = np.ndarray
Rng = np.random.Generator
Run = tuple[Array, Array, list[float]]
Best = tuple[Array, Array, float]

NOT_EUCLIDEAN = (
    "The distance is not the Euclidean one. That is the root of the sum of the squared "
    "differences, over all coordinates."
)
EMPTY_MOVED = (
    "An empty cluster has no mean, and the contract leaves its centre where it was. Yours moves it."
)
STOPS_EARLY = (
    "It stops while labels are still changing. Stop only after a round in which every label is "
    "the same as before that round."
)
HISTORY_SHORT = (
    "history is an entry short. It holds J at the start, and then J after every round, also the "
    "one that changes no label."
)
UNIFORM = (
    "Every row is as likely as any other, however near it is to a chosen centre. Only the first "
    "centre is drawn like that."
)
NOT_NEAREST = (
    "Rows are drawn as if their distances from all chosen centres were summed, or the largest "
    "were taken. Only the nearest centre counts: a row beside it is already served."
)
ONE_RUN = (
    "Many runs do no better than one. Either only the first or the last run is kept, or every run "
    "has the same start. Draw a fresh start inside the loop, and update the best J together with "
    "the best run."
)
TOO_MANY = (
    "With n_init = 1, the results are better than a single run can give. Make exactly n_init "
    "runs, counting any that you make before the loop."
)
MIXED = (
    "centers, labels and J do not all come from the same run. When a run is the best so far, keep "
    "all three together."
)
CUT_SHORT = (
    "The returned centres would still move in another round, so the run is not finished. Let "
    "kmeans use its own default max_iter, and return the centres that it ends with."
)
RNG = "Draw every random number from the `rng` argument, not from np.random or a new generator."
UNDERFLOW = (
    "At a small sigma every exponential in a row underflows to 0. Subtracting a constant from a "
    "row's exponents leaves its shares alone, so choose, row by row, one that makes the largest "
    "exponent 0."
)


def _offsets(X: Array, centers: Array) -> Array:
    return X[:, None] - centers


def _squares(X: Array, centers: Array) -> Array:
    return (_offsets(X, centers) ** 2).sum(axis=2)


def _each_cluster(X: Array, labels: Array, k: int, centre_of: Callable[[Array], Array]) -> Array:
    return np.array([centre_of(X[labels == j]) * np.ones(X.shape[1]) for j in range(k)])


def _empty(labels: Array, centers: Array) -> Array:
    return np.bincount(labels, minlength=len(centers))[:, None] == 0


def _draw(X: Array, k: int, rng: Rng, weigh: Callable[[Array], Array], first: int) -> Array:
    """`weigh` maps the (n, chosen) squared distances to the next draw's weights."""
    chosen = [first]
    for _ in range(k - 1):
        totals = weigh(_squares(X, X[chosen])).cumsum()
        chosen.append(int(totals.searchsorted(rng.random() * totals[-1], side="right")))
    return X[chosen]


def _weighted(X: Array, k: int, rng: Rng, weigh: Callable[[Array], Array]) -> Array:
    return _draw(X, k, rng, weigh, int(rng.integers(len(X))))


def _nearest(squares: Array) -> Array:
    return squares.min(axis=1)


def _run(X: Array, start: Array, max_iter: int = 100) -> Best:
    centers, labels, history = ref.kmeans(X, start, max_iter)
    return centers, labels, history[-1]


def _runs(X: Array, k: int, n_init: int, rng: Rng, max_iter: int = 100) -> list[Best]:
    return [_run(X, _weighted(X, k, rng, _nearest), max_iter) for _ in range(n_init)]


def _lowest(runs: list[Best]) -> Best:
    return min(runs, key=lambda run: run[2])


def _rows_to_one(table: Array) -> Array:
    return table / table.sum(axis=1, keepdims=True)


def _softmax(scores: Array) -> Array:
    return _rows_to_one(np.exp(scores - scores.max(axis=1, keepdims=True)))


@mistake(
    "assign_clusters",
    "farthest-centre",
    "Each sample gets its farthest centre. The nearest is the one at the smallest distance.",
)
def farthest_centre(X: Array, centers: Array) -> Array:
    return _squares(X, centers).argmax(axis=1)


@mistake(
    "assign_clusters",
    "nearest-sample-per-centre",
    "This finds the nearest sample for each centre. You need the nearest centre for each sample, "
    "so search along the other axis.",
)
def nearest_sample(X: Array, centers: Array) -> Array:
    return _squares(X, centers).argmin(axis=0)


@mistake("assign_clusters", "not-euclidean", NOT_EUCLIDEAN)
def manhattan(X: Array, centers: Array) -> Array:
    return np.abs(_offsets(X, centers)).sum(axis=2).argmin(axis=1)


@mistake("assign_clusters", "not-euclidean", NOT_EUCLIDEAN)
def largest_coordinate(X: Array, centers: Array) -> Array:
    return np.abs(_offsets(X, centers)).max(axis=2).argmin(axis=1)


@mistake(
    "assign_clusters",
    "summed-before-squaring",
    "The coordinates' differences are added before they are squared, so opposite signs cancel. "
    "Square each one first.",
)
def square_of_the_sum(X: Array, centers: Array) -> Array:
    return (_offsets(X, centers).sum(axis=2) ** 2).argmin(axis=1)


@mistake(
    "assign_clusters",
    "differences-not-squared",
    "The coordinates' differences are added with their signs, which is not a distance. Square "
    "each one first.",
    credit="partial",
)
def signed_differences(X: Array, centers: Array) -> Array:
    return _offsets(X, centers).sum(axis=2).argmin(axis=1)


@mistake(
    "assign_clusters",
    "centre-length-left-out",
    "This picks the largest inner product, which favours centres far from the origin. The "
    "expanded squared distance also holds the centre's own squared length.",
    credit="partial",
)
def inner_product(X: Array, centers: Array) -> Array:
    return (X @ centers.T).argmax(axis=1)


@mistake(
    "assign_clusters",
    "angle-not-distance",
    "This picks the centre at the smallest angle, as seen from the origin. k-means goes by "
    "distance.",
    credit="idea_missing",
)
def cosine(X: Array, centers: Array) -> Array:
    return (X @ centers.T / np.linalg.norm(centers, axis=1)).argmax(axis=1)


@mistake(
    "assign_clusters",
    "first-coordinates-only",
    "Only the first two coordinates count in your distance. X can have any number of columns.",
)
def two_coordinates(X: Array, centers: Array) -> Array:
    return ref.assign_clusters(X[:, :2], centers[:, :2])


@mistake(
    "assign_clusters",
    "labels-from-one",
    "The labels run from 1 to k. They index centers, so they start at 0.",
    credit="convention",
)
def counted_from_one(X: Array, centers: Array) -> Array:
    return ref.assign_clusters(X, centers) + 1


@mistake(
    "assign_clusters",
    "cross-term-not-doubled",
    "Expanding the square of a difference gives the cross term twice.",
)
def cross_term_not_doubled(X: Array, centers: Array) -> Array:
    return ((centers**2).sum(axis=1) - X @ centers.T).argmin(axis=1)


@mistake(
    "assign_clusters",
    "distance-not-index",
    "These are the squared distances to the nearest centres. Return which centre is nearest.",
    credit="partial",
)
def smallest_distance(X: Array, centers: Array) -> Array:
    return _squares(X, centers).min(axis=1)


@mistake(
    "update_centers",
    "sum-not-mean",
    "Each centre is the sum of its samples. A mean divides by how many there are.",
)
def cluster_sums(X: Array, labels: Array, centers: Array) -> Array:
    return _each_cluster(X, labels, len(centers), lambda rows: rows.sum(axis=0))


@mistake(
    "update_centers",
    "divided-by-n",
    "Each cluster's sum is divided by the number of all samples. Divide by the size of that "
    "cluster.",
)
def divided_by_n(X: Array, labels: Array, centers: Array) -> Array:
    return _each_cluster(X, labels, len(centers), lambda rows: rows.sum(axis=0) / len(X))


@mistake(
    "update_centers",
    "count-off-by-one",
    "Each cluster's sum is divided by one more than its size, which pulls the centre towards the "
    "origin. Treat an empty cluster apart, and leave the others' counts alone.",
)
def count_plus_one(X: Array, labels: Array, centers: Array) -> Array:
    return _each_cluster(X, labels, len(centers), lambda rows: rows.sum(axis=0) / (len(rows) + 1))


@mistake(
    "update_centers",
    "median-not-mean",
    "These are the medians. The point with the least sum of squared distances is the mean.",
    credit="partial",
)
def medians(X: Array, labels: Array, centers: Array) -> Array:
    return np.array(
        [
            np.median(X[labels == j], axis=0) if j in labels else centre
            for j, centre in enumerate(centers)
        ]
    )


@mistake(
    "update_centers",
    "mean-over-all-coordinates",
    "Every coordinate of a centre gets the same number, the mean of all its cluster's entries. "
    "Average over the samples only.",
)
def mean_of_everything(X: Array, labels: Array, centers: Array) -> Array:
    return _each_cluster(X, labels, len(centers), lambda rows: rows.sum() / np.float64(rows.size))


@mistake(
    "update_centers",
    "labels-ignored",
    "The samples are assigned afresh to their nearest centres. Use the labels that you are given.",
)
def reassigns_first(X: Array, labels: Array, centers: Array) -> Array:
    return ref.update_centers(X, ref.assign_clusters(X, centers), centers)


@mistake(
    "update_centers",
    "empty-cluster-nan",
    "The mean of no samples is 0 / 0. Notice an empty cluster before you divide, and keep its "
    "centre.",
    credit="convention",
)
def empty_is_nan(X: Array, labels: Array, centers: Array) -> Array:
    return np.where(_empty(labels, centers), np.nan, ref.update_centers(X, labels, centers))


@mistake(
    "update_centers",
    "empty-cluster-at-origin",
    "An empty cluster's centre lands on the origin. It should stay where it was, which a guard in "
    "the divisor or an array of zeros does not achieve.",
    credit="convention",
)
def empty_is_zero(X: Array, labels: Array, centers: Array) -> Array:
    return ref.update_centers(X, labels, np.zeros_like(centers))


@mistake("update_centers", "empty-cluster-moved", EMPTY_MOVED, credit="convention")
def empty_is_overall_mean(X: Array, labels: Array, centers: Array) -> Array:
    return np.where(_empty(labels, centers), X.mean(axis=0), ref.update_centers(X, labels, centers))


@mistake(
    "update_centers",
    "empty-cluster-dropped",
    "An empty cluster's row is missing. The number of clusters comes from centers, since labels "
    "need not use them all.",
    credit="convention",
)
def empty_is_dropped(X: Array, labels: Array, centers: Array) -> Array:
    return ref.update_centers(X, labels, centers)[np.unique(labels)]


@mistake(
    "update_centers",
    "k-from-labels",
    "The result stops at the largest label, so empty clusters at the end lose their rows. The "
    "number of clusters comes from centers.",
    credit="convention",
)
def k_from_labels(X: Array, labels: Array, centers: Array) -> Array:
    return ref.update_centers(X, labels, centers)[: labels.max() + 1]


@mistake(
    "distortion",
    "mean-not-sum",
    "This is the average over the samples. J is their sum.",
    credit="convention",
)
def averaged(X: Array, labels: Array, centers: Array) -> float:
    return ref.distortion(X, labels, centers) / len(X)


@mistake(
    "distortion",
    "mean-over-entries",
    "This is the average over all samples and coordinates. J is their sum.",
)
def averaged_over_entries(X: Array, labels: Array, centers: Array) -> float:
    return ref.distortion(X, labels, centers) / X.size


@mistake(
    "distortion",
    "distance-not-squared",
    "This adds up the distances themselves. J adds up their squares.",
)
def unsquared(X: Array, labels: Array, centers: Array) -> float:
    return np.linalg.norm(X - centers[labels], axis=1).sum()


@mistake(
    "distortion",
    "root-of-the-sum",
    "This is the square root of J. A norm takes a root, which J does not have.",
)
def root_of_the_total(X: Array, labels: Array, centers: Array) -> float:
    return np.sqrt(ref.distortion(X, labels, centers))


@mistake(
    "distortion",
    "extra-half",
    "This is half of J. Some books put a half in front, but this course does not.",
    credit="convention",
)
def halved(X: Array, labels: Array, centers: Array) -> float:
    return ref.distortion(X, labels, centers) / 2


@mistake(
    "distortion",
    "labels-ignored",
    "This measures each sample from its nearest centre. Measure from the centre that its label "
    "names, near or not.",
)
def to_the_nearest(X: Array, labels: Array, centers: Array) -> float:
    return _squares(X, centers).min(axis=1).sum()


@mistake(
    "distortion",
    "centers-ignored",
    "This measures from the clusters' own means. Measure from the centres that you are given.",
)
def to_the_means(X: Array, labels: Array, centers: Array) -> float:
    return ref.distortion(X, labels, ref.update_centers(X, labels, centers))


@mistake(
    "distortion",
    "all-centres-counted",
    "This adds each sample's squared distance from every centre. Only its own centre counts.",
    credit="idea_missing",
)
def to_every_centre(X: Array, labels: Array, centers: Array) -> float:
    return _squares(X, centers).sum()


@mistake(
    "distortion",
    "spectral-norm",
    "np.linalg.norm(..., 2) of a matrix is its largest singular value, and not the root of "
    "its summed squares.",
)
def spectral_norm(X: Array, labels: Array, centers: Array) -> float:
    return float(np.linalg.norm(X - centers[labels], 2) ** 2)


@mistake(
    "distortion",
    "absolute-not-squared",
    "This adds up absolute differences. J squares each difference.",
)
def absolute_differences(X: Array, labels: Array, centers: Array) -> float:
    return np.abs(X - centers[labels]).sum()


@mistake(
    "kmeans",
    "history-lacks-start",
    "history begins after the first round. history[0] is J of the starting centres and their "
    "labels.",
    credit="convention",
)
def history_without_the_start(X: Array, centers: Array, max_iter: int = 100) -> Run:
    centers, labels, history = ref.kmeans(X, centers, max_iter)
    return centers, labels, history[1:]


@mistake("kmeans", "history-lacks-end", HISTORY_SHORT, credit="convention")
def history_without_the_end(X: Array, centers: Array, max_iter: int = 100) -> Run:
    centers, labels, history = ref.kmeans(X, centers, max_iter)
    return centers, labels, history[:-1]


@mistake("kmeans", "history-lacks-end", HISTORY_SHORT, credit="convention")
def breaks_before_recording(X: Array, centers: Array, max_iter: int = 100) -> Run:
    unfinished = len(ref.kmeans(X, centers, max_iter + 1)[2]) > max_iter + 1
    centers, labels, history = ref.kmeans(X, centers, max_iter)
    return centers, labels, history if unfinished else history[:-1]


@mistake(
    "kmeans",
    "no-early-stop",
    "It goes on to max_iter, though nothing changes any more. Stop after the first round that "
    "changes no label.",
)
def never_stops_early(X: Array, centers: Array, max_iter: int = 100) -> Run:
    centers, labels, history = ref.kmeans(X, centers, max_iter)
    return centers, labels, history + history[-1:] * (max_iter + 1 - len(history))


@mistake(
    "kmeans",
    "round-too-many",
    "It runs one round more than max_iter. The first assignment is not a round, and each move of "
    "the centres is one.",
    credit="convention",
)
def a_round_too_many(X: Array, centers: Array, max_iter: int = 100) -> Run:
    return ref.kmeans(X, centers, max_iter + 1)


@mistake(
    "kmeans",
    "round-too-few",
    "It runs one round fewer than max_iter. The first assignment is not a round, and each move of "
    "the centres is one.",
    credit="convention",
)
def a_round_too_few(X: Array, centers: Array, max_iter: int = 100) -> Run:
    return ref.kmeans(X, centers, max_iter - 1)


@mistake(
    "kmeans",
    "max-iter-ignored",
    "It runs on past max_iter. Stop after that many rounds, even if labels are still changing.",
)
def max_iter_ignored(X: Array, centers: Array, max_iter: int = 100) -> Run:
    return ref.kmeans(X, centers, 1000)


@mistake(
    "kmeans",
    "stops-after-one-round",
    "It always stops after the first round. The test may be comparing the new labels with "
    "themselves, or asking whether any label stayed when it should ask whether all did.",
    credit="partial",
)
def stops_after_one_round(X: Array, centers: Array, max_iter: int = 100) -> Run:
    return ref.kmeans(X, centers, min(max_iter, 1))


@mistake(
    "kmeans",
    "stale-labels",
    "When max_iter cuts the run short, the labels belong to the centres of the round before. A "
    "round ends with assigning the samples again.",
    credit="convention",
)
def stale_labels(X: Array, centers: Array, max_iter: int = 100) -> Run:
    labels = ref.kmeans(X, centers, max_iter - 1)[1]
    centers, _, history = ref.kmeans(X, centers, max_iter)
    return centers, labels, history


@mistake(
    "kmeans",
    "recorded-before-reassigning",
    "history holds J of the new centres with the old labels. Record it at the end of the round, "
    "after assigning again.",
    credit="convention",
)
def recorded_mid_round(X: Array, centers: Array, max_iter: int = 100) -> Run:
    labels = ref.assign_clusters(X, centers)
    history = [ref.distortion(X, labels, centers)]
    for _ in range(max_iter):
        centers = ref.update_centers(X, labels, centers)
        previous, labels = labels, ref.assign_clusters(X, centers)
        history.append(ref.distortion(X, previous, centers))
        if (labels == previous).all():
            break
    return centers, labels, history


@mistake("kmeans", "stops-too-soon", STOPS_EARLY, credit="convention")
def nearly_no_change(X: Array, centers: Array, max_iter: int = 100) -> Run:
    labels = ref.assign_clusters(X, centers)
    history = [ref.distortion(X, labels, centers)]
    for _ in range(max_iter):
        centers = ref.update_centers(X, labels, centers)
        previous, labels = labels, ref.assign_clusters(X, centers)
        history.append(ref.distortion(X, labels, centers))
        if (labels != previous).sum() <= 1:
            break
    return centers, labels, history


@mistake("kmeans", "stops-too-soon", STOPS_EARLY, credit="convention")
def nearly_no_gain(X: Array, centers: Array, max_iter: int = 100) -> Run:
    gains = -np.diff(ref.kmeans(X, centers, max_iter)[2])
    rounds = next((t + 1 for t, gain in enumerate(gains) if gain < 1e-6), max_iter)
    return ref.kmeans(X, centers, rounds)


@mistake(
    "kmeans",
    "start-returned",
    "The centres that come back are the starting ones. Return those of the last round.",
)
def returns_the_start(X: Array, centers: Array, max_iter: int = 100) -> Run:
    _, labels, history = ref.kmeans(X, centers, max_iter)
    return centers, labels, history


@mistake(
    "kmeans_pp_init",
    "distance-not-squared",
    "Rows are drawn in proportion to their distance, so far ones come too seldom. The weight is "
    "the squared distance, for every centre after the first.",
)
def by_distance(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, rng, lambda squares: np.sqrt(_nearest(squares)))


@mistake(
    "kmeans_pp_init",
    "distance-squared-twice",
    "Rows are drawn in proportion to the fourth power of their distance. Did you square something "
    "that was already a squared distance?",
)
def by_fourth_power(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, rng, lambda squares: _nearest(squares) ** 2)


@mistake("kmeans_pp_init", "uniform-centres", UNIFORM, credit="idea_missing")
def uniform_rows(X: Array, k: int, rng: Rng) -> Array:
    return X[rng.permutation(len(X))[:k]]


@mistake(
    "kmeans_pp_init",
    "first-rows",
    "These are the first k rows of X, whatever rng draws. Each centre is a random draw.",
    credit="nothing",
)
def first_rows(X: Array, k: int, rng: Rng) -> Array:
    return X[:k]


@mistake(
    "kmeans_pp_init",
    "farthest-point",
    "The farthest row is always taken, so an outlier is sure to become a centre. Draw at random, "
    "with the squared distances as weights.",
    credit="idea_missing",
)
def farthest_row(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, rng, lambda squares: np.arange(len(X)) == _nearest(squares).argmax())


@mistake(
    "kmeans_pp_init",
    "last-centre-only",
    "Rows are drawn by their distance from the latest centre alone, so the draw can return to an "
    "earlier centre's neighbourhood. Measure from the nearest of all those chosen.",
)
def from_the_last_centre(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, rng, lambda squares: squares[:, -1])


@mistake(
    "kmeans_pp_init",
    "first-centre-only",
    "Rows are drawn by their distance from the first centre alone. The distances must be brought "
    "up to date after every draw.",
)
def from_the_first_centre(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, rng, lambda squares: squares[:, 0])


@mistake("kmeans_pp_init", "not-the-nearest-centre", NOT_NEAREST)
def summed_distances(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, rng, lambda squares: squares.sum(axis=1))


@mistake("kmeans_pp_init", "not-euclidean", NOT_EUCLIDEAN)
def by_manhattan_distance(X: Array, k: int, rng: Rng) -> Array:
    chosen = [int(rng.integers(len(X)))]
    for _ in range(k - 1):
        weights = _nearest(np.abs(_offsets(X, X[chosen])).sum(axis=2)) ** 2
        chosen.append(rng.choice(len(X), p=weights / weights.sum()))
    return X[chosen]


@mistake(
    "kmeans_pp_init",
    "far-rows-favoured",
    "Rows far from the chosen centres come too often. That happens when a squared distance is "
    "squared again, or when several candidates are drawn and the best is kept. Here each centre "
    "is a single draw.",
    credit="convention",
)
def greedy_choice(X: Array, k: int, rng: Rng) -> Array:
    chosen = [int(rng.integers(len(X)))]
    between = _squares(X, X)
    for _ in range(k - 1):
        weights = _nearest(between[:, chosen])
        candidates = rng.choice(len(X), 3, p=weights / weights.sum())
        chosen.append(candidates[np.minimum(weights, between[candidates]).sum(axis=1).argmin()])
    return X[chosen]


@mistake(
    "kmeans_pp_init",
    "fixed-first-centre",
    "With k = 1, every call returns the same row. The first centre is a uniform draw over all n "
    "rows, made with the rng that you are given.",
)
def always_from_row_zero(X: Array, k: int, rng: Rng) -> Array:
    return _draw(X, k, rng, _nearest, 0)


@mistake(
    "kmeans_pp_init",
    "row-never-first",
    "The first or the last row of X is never the first centre. Check your range: rng.integers "
    "includes its lower bound, and already leaves out its upper one.",
    credit="convention",
)
def last_row_never_first(X: Array, k: int, rng: Rng) -> Array:
    return _draw(X, k, rng, _nearest, int(rng.integers(len(X) - 1)))


@mistake("kmeans_pp_init", "rng-ignored", RNG, credit="convention")
def global_generator(X: Array, k: int, rng: Rng) -> Array:
    return _weighted(X, k, np.random.default_rng(np.random.randint(2**31)), _nearest)


@mistake("kmeans_restarts", "one-run-counts", ONE_RUN, credit="idea_missing")
def keeps_one_run(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    # The first run, the last run and n_init runs from one start all have this law.
    return _runs(X, k, 1, rng)[0]


@mistake(
    "kmeans_restarts",
    "highest-distortion",
    "It keeps the run with the highest J. Distortion is a cost, so lower is better.",
)
def keeps_the_worst(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return max(_runs(X, k, n_init, rng), key=lambda run: run[2])


@mistake(
    "kmeans_restarts",
    "chosen-by-start",
    "It keeps the run that starts with the lowest J. A good start can end badly, so compare the "
    "last entries of the histories.",
)
def judged_at_the_start(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    starts = [_weighted(X, k, rng, _nearest) for _ in range(n_init)]
    return _run(X, min(starts, key=lambda start: _nearest(_squares(X, start)).sum()))


@mistake(
    "kmeans_restarts",
    "better-run-lost",
    "Many runs do only as well as two. Compare each run with the best of all so far, not only "
    "with its neighbour, and go on to the last.",
)
def best_of_the_last_two(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest(_runs(X, k, min(n_init, 2), rng))


@mistake("kmeans_restarts", "too-many-runs", TOO_MANY, credit="convention")
def a_run_too_many(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest(_runs(X, k, n_init + 1, rng))


@mistake(
    "kmeans_restarts",
    "too-few-runs",
    "With n_init = 2, the results are those of a single run. Make exactly n_init runs, and let "
    "each one compete.",
    credit="convention",
)
def a_run_too_few(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest(_runs(X, k, max(n_init - 1, 1), rng))


@mistake(
    "kmeans_restarts",
    "uniform-starts",
    "The runs end as if they started from rows drawn uniformly. Start each from kmeans_pp_init.",
)
def uniform_starts(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest([_run(X, X[rng.permutation(len(X))[:k]]) for _ in range(n_init)])


@mistake("kmeans_restarts", "run-cut-short", CUT_SHORT, credit="convention")
def ten_rounds(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest(_runs(X, k, n_init, rng, max_iter=10))


@mistake(
    "kmeans_restarts",
    "kmeans-not-run",
    "The centres that come back are rows of X, as a start is. Return those that kmeans ends with.",
    credit="idea_missing",
)
def only_starts(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest(_runs(X, k, n_init, rng, max_iter=0))


@mistake("kmeans_restarts", "runs-mixed-up", MIXED)
def labels_of_the_last_run(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    runs = _runs(X, k, n_init, rng)
    centers, _, J = _lowest(runs)
    return centers, runs[-1][1], J


@mistake("kmeans_restarts", "runs-mixed-up", MIXED)
def distortion_of_the_last_run(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    runs = _runs(X, k, n_init, rng)
    centers, labels, _ = _lowest(runs)
    return centers, labels, runs[-1][2]


@mistake("kmeans_restarts", "rng-ignored", RNG, credit="convention")
def own_generator(X: Array, k: int, n_init: int, rng: Rng) -> Best:
    return _lowest(_runs(X, k, n_init, np.random.default_rng(0)))


@mistake(
    "soft_assign",
    "two-left-out",
    "The exponent is twice what it should be. Its denominator is 2 sigma^2.",
)
def no_two(X: Array, centers: Array, sigma: float) -> Array:
    return _softmax(-_squares(X, centers) / sigma**2)


@mistake(
    "soft_assign",
    "sigma-not-squared",
    "sigma is used as a variance. It is a standard deviation, so the exponent divides by its "
    "square.",
)
def sigma_unsquared(X: Array, centers: Array, sigma: float) -> Array:
    return _softmax(-_squares(X, centers) / (2 * sigma))


@mistake(
    "soft_assign",
    "two-squared",
    "The exponent is half what it should be. In 2 sigma^2, only sigma is squared, and the 2 comes "
    "in once.",
)
def two_squared(X: Array, centers: Array, sigma: float) -> Array:
    return _softmax(-_squares(X, centers) / (2 * sigma) ** 2)


@mistake(
    "soft_assign",
    "multiplied-by-variance",
    "The exponent is multiplied by sigma^2. It should be divided: check the brackets round the "
    "denominator.",
)
def no_brackets(X: Array, centers: Array, sigma: float) -> Array:
    return _softmax(-_squares(X, centers) / 2 * sigma**2)


@mistake(
    "soft_assign",
    "distance-not-squared",
    "The exponent holds the distance itself. It should hold the squared distance.",
)
def plain_distance(X: Array, centers: Array, sigma: float) -> Array:
    return _softmax(-np.sqrt(_squares(X, centers)) / (2 * sigma**2))


@mistake(
    "soft_assign",
    "farther-gets-more",
    "Farther centres get the larger shares. The exponent has a minus sign.",
)
def no_minus(X: Array, centers: Array, sigma: float) -> Array:
    return _softmax(_squares(X, centers) / (2 * sigma**2))


@mistake(
    "soft_assign",
    "not-normalised",
    "These are the bare exponentials. Each row must be scaled to sum to 1.",
    credit="partial",
)
def not_normalised(X: Array, centers: Array, sigma: float) -> Array:
    return np.exp(-_squares(X, centers) / (2 * sigma**2))


@mistake(
    "soft_assign",
    "columns-normalised",
    "The columns sum to 1. It is each sample that is shared out, so the rows should.",
)
def columns_normalised(X: Array, centers: Array, sigma: float) -> Array:
    return _rows_to_one(np.exp(-_squares(X, centers) / (2 * sigma**2)).T).T


@mistake("soft_assign", "underflow", UNDERFLOW, credit="convention")
def plain_exponentials(X: Array, centers: Array, sigma: float) -> Array:
    return _rows_to_one(np.exp(-_squares(X, centers) / (2 * sigma**2)))


@mistake("soft_assign", "underflow", UNDERFLOW, credit="convention")
def guarded_division(X: Array, centers: Array, sigma: float) -> Array:
    weights = np.exp(-_squares(X, centers) / (2 * sigma**2))
    return weights / (weights.sum(axis=1, keepdims=True) + 1e-12)


@mistake("soft_assign", "underflow", UNDERFLOW, credit="convention")
def one_shift_for_all(X: Array, centers: Array, sigma: float) -> Array:
    scores = -_squares(X, centers) / (2 * sigma**2)
    return _rows_to_one(np.exp(scores - scores.max()))


@mistake(
    "soft_assign",
    "hard-labels-on-underflow",
    "At a small sigma you give each sample wholly to one centre. A sample almost equally far from "
    "two is still shared, so keep the formula and shift each row's exponents.",
    credit="convention",
)
def falls_back_on_labels(X: Array, centers: Array, sigma: float) -> Array:
    weights = _rows_to_one(np.exp(-_squares(X, centers) / (2 * sigma**2)))
    return np.where(
        np.isnan(weights), np.eye(len(centers))[ref.assign_clusters(X, centers)], weights
    )
