"""kmeans_pp_init, judged on the law of the set of rows that it returns.

The layouts came from a numerical search for the widest gap between the right law and the wrong
ones. conftest.py derives the chance of a false alarm.
"""

import numpy as np
import pytest

from tightbound.checks import RNG_IGNORED, require

FOR_ONE = [[0, 0], [4, 1], [1, 7], [9, 12], [30, 3]]
FOR_TWO = [
    [3, 1, 2, 2, 0, 4],
    [6, 2, -20, 0, -1, 5],
    [4, 4, 6, 0, 2, 4],
    [4, 1, 2, -1, 2, 4],
    [4, 2, 11, 0, 0, 5],
    [5, 2, 7, 0, -1, 4],
    [7, 2, 2, -2, -1, 5],
    [3, 1, -22, 0, 0, 5],
    [-20, 28, -3, -23, -22, -21],
    [5, 2, -14, -1, 1, 4],
]
FOR_TWO_ON_A_LINE = [[8], [10], [12], [16], [18], [19], [40]]
FOR_FOUR = [
    [-1, 1, -9],
    [-1, -3, -9],
    [1, -1, -6],
    [3, -1, -10],
    [-3, 0, -6],
    [-6, 58, 34],
    [-45, 28, 34],
    [-38, 65, 37],
]
BATCH = 50
WRONG_LAW = "Over many calls, the rows are not chosen as often as the k-means++ rule says."


def distances_squared(X, norm=2):
    return np.linalg.norm(X[:, None] - X, norm, axis=2) ** 2


def by_power(power):
    return lambda squares: squares.min(axis=1) ** (power / 2)


def without_repeats(weigh):
    return lambda squares: weigh(squares) * (squares.min(axis=1) > 0)


def farthest(squares):
    return np.eye(squares.shape[2])[squares.min(axis=1).argmax(axis=1)]


def later_by_power(power):
    """Right for the second centre, and wrong in the loop that updates the distances."""
    return lambda squares: by_power(2 if squares.shape[1] == 1 else power)(squares)


def best_of_candidates(between, candidates):
    """As scikit-learn does: draw several rows, and keep the one that leaves the least J."""

    def weigh(squares):
        nearest = squares.min(axis=1)
        chance = nearest / nearest.sum(axis=1, keepdims=True)
        left = np.minimum(nearest[:, None], between).sum(axis=2).round(3)
        worse, equal = (
            np.einsum("hij,hj->hi", compare(left[:, :, None], left[:, None]), chance)
            for compare in (np.less, np.equal)
        )
        wins = (worse + equal) ** candidates - worse**candidates
        return np.divide(wins * chance, equal, out=np.zeros_like(wins), where=chance > 0)

    return weigh


WRONG_WEIGHTS = [
    ("distance-not-squared", by_power(1)),
    ("distance-squared-twice", by_power(4)),
    ("uniform-centres", by_power(0)),
    ("uniform-centres", without_repeats(by_power(0))),
    ("farthest-point", farthest),
    *((None, by_power(power)) for power in (0.5, 1.5, 3)),
]
WRONG_DISTANCES = [
    ("last-centre-only", lambda squares: squares[:, -1]),
    ("first-centre-only", lambda squares: squares[:, 0]),
    ("not-the-nearest-centre", lambda squares: squares.sum(axis=1)),
    ("not-the-nearest-centre", lambda squares: squares.max(axis=1)),
]


@pytest.fixture
def one_centre(disguise):
    X = disguise(FOR_ONE)
    rows = np.eye(2 ** len(X))[1 << np.arange(len(X))]
    wrong = [("fixed-first-centre", row) for row in rows]
    wrong += [("row-never-first", rows[part].mean(axis=0)) for part in (np.s_[1:], np.s_[:-1])]
    return X, 1, rows.mean(axis=0), wrong, (4, 10)


@pytest.fixture(
    params=[
        pytest.param(FOR_TWO, id="d=6"),
        pytest.param(FOR_TWO_ON_A_LINE, id="d=1", marks=pytest.mark.edge("d = 1")),
    ]
)
def two_centres(request, disguise, start_law):
    X = disguise(request.param)
    squares = distances_squared(X)
    wrong = [(cause, start_law(squares, 2, weigh)) for cause, weigh in WRONG_WEIGHTS]
    wrong += [(None, start_law(squares, 2, first=row)) for row in (0, -1)]
    if X.shape[1] == 1:
        # Causes are told apart in six dimensions, so here a short look will do.
        return X, 2, start_law(squares, 2), [(None, law) for _, law in wrong], (2, 2)
    wrong += [("not-euclidean", start_law(distances_squared(X, p), 2)) for p in (1, np.inf)]
    return X, 2, start_law(squares, 2), wrong, (6, 30)


@pytest.fixture
def four_centres(disguise, start_law):
    X = disguise(FOR_FOUR)
    squares = distances_squared(X)
    rules = [*WRONG_DISTANCES, ("distance-not-squared", later_by_power(1))]
    rules += [("far-rows-favoured", later_by_power(4))]
    rules += [("far-rows-favoured", best_of_candidates(squares, count)) for count in (2, 3)]
    rules += [(cause, without_repeats(weigh)) for cause, weigh in WRONG_DISTANCES]
    rules += [(None, without_repeats(by_power(power))) for power in (0, 4)]
    rules += [("distance-not-squared", by_power(1)), (None, by_power(0))]
    wrong = [(cause, start_law(squares, 4, weigh)) for cause, weigh in rules]
    return X, 4, start_law(squares, 4), wrong, (3, 40)


@pytest.fixture
def far_or_near(crowds):
    """The law of whether the far row is one of two centres, and wrong laws."""
    X, far_row = crowds
    squares, far = distances_squared(X), (far_row == X).all(axis=1)

    def law(power):
        weights = squares ** (power / 2)
        chosen = np.mean(np.where(far, 1, weights @ far / weights.sum(axis=1)))
        return np.array([1 - chosen, chosen])

    return law(2), [(None, law(power)) for power in (1, 1.5, 3)]


@pytest.fixture
def scattered(rng):
    """Forty different rows of whole numbers."""
    return 10.0 * np.column_stack([rng.permutation(40) + 20 for _ in range(3)])


def rows_of(X, results):
    """(calls, k): the first row of X that each returned centre equals."""
    equal = np.isclose(np.array(results)[:, :, None], X, rtol=1e-4).all(axis=3)
    require(equal.any(axis=2), "Every centre should be a row of X.")
    return equal.argmax(axis=2)


def require_the_law(student, judge, X, k, right, wrong, batches):
    def draw(generator):
        results = student.kmeans_pp_init.repeat(BATCH, X, k, generator)
        return np.bitwise_or.reduce(1 << rows_of(X, results), axis=1)

    is_right, cause = judge(draw, right, wrong, batches)
    require(is_right, WRONG_LAW, cause)


def test_kmeans_pp_init__picks_different_rows_at_random(student, scattered, rng):
    results = student.kmeans_pp_init.repeat(8, scattered, 6, rng)
    sets = {frozenset(rows) for rows in rows_of(scattered, results)}
    cause = "first-rows" if sets == {frozenset(range(6))} else None
    require(len(sets) > 1, "Every call returns the same centres, though rng has moved on.", cause)
    require([len(rows) == 6 for rows in sets], "A row is returned twice in one call.")


def test_kmeans_pp_init__weighs_rows_by_squared_distance(student, judge, two_centres):
    require_the_law(student, judge, *two_centres)


def test_kmeans_pp_init__measures_from_the_nearest_chosen_centre(student, judge, four_centres):
    require_the_law(student, judge, *four_centres)


@pytest.mark.edge("one far row among many")
def test_kmeans_pp_init__weighs_one_far_row_against_many(student, judge, crowds, far_or_near):
    X, far = crowds

    def draw(generator):
        results = student.kmeans_pp_init.repeat(BATCH, X, 2, generator)
        return np.isclose(results, far).all(axis=2).any(axis=1).astype(int)

    require(judge(draw, *far_or_near, (4, 4))[0], WRONG_LAW)


@pytest.mark.edge("k = 1")
def test_kmeans_pp_init__the_first_centre_is_uniform(student, judge, one_centre):
    require_the_law(student, judge, *one_centre)


@pytest.mark.edge("repeated rows, or a row at the origin")
def test_kmeans_pp_init__never_picks_a_copy_of_a_chosen_centre(student, scattered, rng):
    # One row is the origin, which an unfilled row of zeros among the centres would hide.
    X = rng.permutation(np.repeat(scattered[:7] - scattered[0], [1, 1, 1, 2, 3, 4, 5], axis=0))
    chosen = rows_of(X, student.kmeans_pp_init.repeat(8, X, 7, rng))
    require([len(set(rows)) == 7 for rows in chosen], "Two centres of one call are equal.")


@pytest.mark.invariant
def test_kmeans_pp_init__equal_seeds_give_equal_results(student, scattered, rng):
    once, again = (student.kmeans_pp_init.repeat(8, scattered, 6, rng) for _ in range(2))
    require(np.allclose(once, again), "Equal seeds give different centres.", RNG_IGNORED)


@pytest.mark.edge("repeated rows")
def test_kmeans_pp_init__counts_a_repeated_row_each_time(student, disguise, rng):
    # A right answer draws the lone row over 14 times in 60 with a chance below 1e-10.
    X = np.repeat(disguise([[0, 0], [3, 1]]), [39, 1], axis=0)
    drawn = np.concatenate(student.kmeans_pp_init.repeat(60, X, 1, rng))
    lone = np.isclose(drawn, X[-1]).all(axis=1).sum()
    require(lone <= 14, "A row that stands once is drawn as often as one that stands many times.")
