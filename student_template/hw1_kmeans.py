"""Homework 1: k-means.

Replace each `raise NotImplementedError` with your code.

Throughout:
- X is (n, d), one sample a row. centers is (k, d). labels is (n,), and holds integers from 0 to
  k - 1. Distances are Euclidean, and coordinates may be large or small.
- X and centers hold floats. In examples of your own, write 1.0 and not 1.
- An axis of length 1 is kept, so n = 1, d = 1 and k = 1 must work too.
- No function changes its arguments, apart from drawing from rng. Every random number comes from
  rng, a numpy.random.Generator. The order in which you draw them is up to you.
- A function may call the ones above it.
- You may use the standard library, NumPy and SciPy, but not sklearn, scipy.cluster or autodiff.
- Data may be in any unit, so do not round, clip, floor or add to a value unless told to.
  Outside the hard cases, a guard of up to 1e-10 in a denominator or under a root costs nothing.
- A hard case asks for the accurate value, not merely a finite one.
"""

import numpy as np


def assign_clusters(X: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """The index of the nearest centre for each row of X.

        labels[i] = argmin_j ||x_i - centers[j]||

    There may be more centres than samples. Where centres tie, any of the nearest will do.
    Returns labels (n,).
    """
    raise NotImplementedError


def update_centers(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Moves each centre to the mean of its cluster.

        new_centers[j] = the mean of the x_i with labels[i] = j

    Take labels as given: they need not name the nearest centres. Returns a new (k, d) array.
    Hard case: a cluster with no samples keeps its row of centers.
    """
    raise NotImplementedError


def distortion(X: np.ndarray, labels: np.ndarray, centers: np.ndarray) -> float:
    """The objective of k-means: a sum of squared distances.

        J = sum_i ||x_i - centers[labels[i]]||^2

    Take both as given: labels need not name the nearest centres or use every centre, and centers
    need not be the means. Returns a float.
    """
    raise NotImplementedError


def kmeans(
    X: np.ndarray, centers: np.ndarray, max_iter: int = 100
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Lloyd's algorithm, from the given centres.

    First assign each sample to its nearest centre. Then a round moves the centres, as
    update_centers does (so an empty cluster keeps its centre), and assigns the samples again.
    Stop after the first round that changes no label, or after max_iter rounds. With
    max_iter = 0, return the starting centres and their labels.

    history[t] is J after t rounds, so history[0] is J at the start, and a run of r rounds has
    r + 1 entries. The round that changes no label counts. One extra copy of the last entry is
    accepted.

    Returns centers (k, d), labels (n,), history. The labels name the nearest of the returned
    centres, and history[-1] is their J.
    """
    raise NotImplementedError


def kmeans_pp_init(X: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """k rows of X to start from, drawn by the k-means++ rule.

    The first is uniform over the rows. Each later one is a single draw, in which row i has the
    probability

        D_i^2 / sum_m D_m^2,  with D_i the distance from x_i to the nearest centre chosen so far.

    X may repeat rows, but has at least k different ones. Equal seeds give equal results.
    Returns (k, d), with its rows in any order.
    """
    raise NotImplementedError


def kmeans_restarts(
    X: np.ndarray, k: int, n_init: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, float]:
    """The best of exactly n_init >= 1 runs of kmeans.

    Each run starts from a fresh kmeans_pp_init, and has kmeans' default max_iter. The best run is
    the one that ends with the lowest J. Equal seeds give equal results.

    Returns centers (k, d), labels (n,) and the final J, a float, all from that run.
    """
    raise NotImplementedError


def soft_assign(X: np.ndarray, centers: np.ndarray, sigma: float) -> np.ndarray:
    """Shares each sample among the centres, the nearer ones getting more.

        W[i, j] is proportional to exp(-||x_i - centers[j]||^2 / (2 sigma^2))

    Each row sums to 1, and sigma > 0. Returns W (n, k).
    Hard case: sigma = 1e-3, where every exponential in a row can underflow to 0. A sample that is
    almost equally far from two centres is still shared between them.
    """
    raise NotImplementedError
