"""Reference solutions for the NumPy homework of an introductory data-science course."""

import numpy as np


def _ratings(rng: np.random.Generator) -> np.ndarray:
    shape = (rng.integers(2, 6), rng.integers(2, 6))
    return rng.integers(1, 6, shape) * (rng.random(shape) < 0.65).astype(float)


def _counts(rng: np.random.Generator) -> np.ndarray:
    return rng.poisson(1.0, (rng.integers(2, 6), rng.integers(3, 6)))


def center_ratings(ratings: np.ndarray) -> np.ndarray:
    """Subtract each user's mean rating from the ratings that the user gave.

    ratings is users x items, and 0 means "not rated". The mean is over rated items only.
    Unrated entries stay 0, so a user with no ratings keeps a row of zeros.
    """
    rated = ratings != 0
    means = ratings.sum(axis=1) / np.maximum(rated.sum(axis=1), 1)
    return np.where(rated, ratings - means[:, None], 0.0)


def inputs_for_center_ratings(rng: np.random.Generator) -> tuple[object, ...]:
    return (_ratings(rng),)


def item_similarity(ratings: np.ndarray) -> np.ndarray:
    """Return the items x items cosine similarities of the columns of a users x items matrix.

    Zeros count as ordinary values. An item whose column is all zero has similarity 0 with
    every item, itself included.
    """
    norms = np.linalg.norm(ratings, axis=0)
    unit = ratings / np.where(norms == 0, 1.0, norms)
    return unit.T @ unit


def inputs_for_item_similarity(rng: np.random.Generator) -> tuple[object, ...]:
    return (_ratings(rng),)


def predict_rating(sims: np.ndarray, ratings: np.ndarray, k: int) -> float:
    """Predict a rating from the k most similar users who rated the item.

    sims[i] is user i's similarity (all distinct, none zero) and ratings[i] is their rating,
    or NaN if missing. Among users with a rating take the k with the largest sims (all of them
    if there are fewer) and return sum(sim * rating) / sum(|sim|). Return 0.0 if nobody rated.
    """
    known = ~np.isnan(ratings)
    if not known.any():
        return 0.0
    s, r = sims[known], ratings[known]
    top = np.argsort(-s)[:k]
    return float(s[top] @ r[top] / np.abs(s[top]).sum())


def inputs_for_predict_rating(rng: np.random.Generator) -> tuple[object, ...]:
    n = rng.integers(3, 8)
    ratings = rng.integers(1, 6, n).astype(float)
    ratings[rng.random(n) < 0.35] = np.nan
    return rng.uniform(-0.4, 1.0, n), ratings, int(rng.integers(1, 5))


def tfidf(counts: np.ndarray) -> np.ndarray:
    """Return tf * idf for a documents x terms count matrix.

    tf is the count over the document's length; an empty document gives a row of zeros.
    idf = ln((1 + N) / (1 + df)) + 1, for N documents of which df contain the term.
    """
    tf = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    df = (counts > 0).sum(axis=0)
    return tf * (np.log((1 + len(counts)) / (1 + df)) + 1)


def inputs_for_tfidf(rng: np.random.Generator) -> tuple[object, ...]:
    return (_counts(rng),)


def ppmi(counts: np.ndarray) -> np.ndarray:
    """Return the positive pointwise mutual information of a words x contexts count matrix.

    Entry (w, c) is max(0, log2(P(w, c) / (P(w) P(c)))), with probabilities estimated from
    the counts. It is 0 wherever the count is 0.
    """
    out = np.zeros(counts.shape)
    seen = counts > 0
    margins = np.outer(counts.sum(axis=1), counts.sum(axis=0))
    out[seen] = np.log2(counts[seen] * counts.sum() / margins[seen])
    return np.maximum(out, 0.0)


def inputs_for_ppmi(rng: np.random.Generator) -> tuple[object, ...]:
    return (_counts(rng),)


def word_log_probs(counts: np.ndarray, labels: np.ndarray, alpha: float) -> np.ndarray:
    """Return the 2 x V table of ln P(word | class) for multinomial naive Bayes.

    counts is documents x V and labels holds each document's class, 0 or 1. Add alpha > 0 to
    each word's total in each class before normalising. A class with no documents is uniform.
    """
    totals = np.stack([counts[labels == c].sum(axis=0) for c in (0, 1)]) + alpha
    return np.log(totals / totals.sum(axis=1, keepdims=True))


def inputs_for_word_log_probs(rng: np.random.Generator) -> tuple[object, ...]:
    counts = _counts(rng)
    return counts, rng.integers(0, 2, len(counts)), float(rng.choice([0.1, 0.5, 1.0, 2.0]))


def max_drawdown(prices: np.ndarray) -> float:
    """Return the largest fall from a peak to a later price, as a positive fraction of that peak.

    Prices are positive. If the price never falls, return 0.0.
    """
    return float(np.max(1 - prices / np.maximum.accumulate(prices)))


def inputs_for_max_drawdown(rng: np.random.Generator) -> tuple[object, ...]:
    steps = rng.normal(0.02, 0.1, rng.integers(3, 11))
    return (np.round(100 * np.exp(np.cumsum(steps)), 2),)


def sharpe_ratio(prices: np.ndarray, annual_rate: float, periods: int) -> float:
    """Return the annualised Sharpe ratio of a price series with `periods` prices a year.

    Excess returns are the simple returns minus annual_rate / periods. Divide their mean by
    their sample standard deviation (ddof=1, never zero here) and multiply by sqrt(periods).
    """
    excess = np.diff(prices) / prices[:-1] - annual_rate / periods
    return float(excess.mean() / excess.std(ddof=1) * np.sqrt(periods))


def inputs_for_sharpe_ratio(rng: np.random.Generator) -> tuple[object, ...]:
    prices = 50 * np.cumprod(1 + rng.normal(0.005, 0.03, rng.integers(5, 12)))
    return prices, float(rng.choice([0.0, 0.02, 0.05])), int(rng.choice([12, 52, 252]))


def huber_gradient(X: np.ndarray, y: np.ndarray, w: np.ndarray, delta: float) -> np.ndarray:
    """Return the gradient in w of the mean Huber loss of the residuals r = X @ w - y.

    The loss is r**2 / 2 where |r| <= delta and delta * (|r| - delta / 2) elsewhere.
    """
    return X.T @ np.clip(X @ w - y, -delta, delta) / len(y)


def inputs_for_huber_gradient(rng: np.random.Generator) -> tuple[object, ...]:
    n, d = rng.integers(3, 8), rng.integers(1, 4)
    delta = float(rng.choice([0.5, 1.0, 1.35, 2.0]))
    return rng.normal(size=(n, d)), rng.normal(size=n), rng.normal(size=d), delta


def masked_cross_entropy(logits: np.ndarray, labels: np.ndarray) -> float:
    """Return the mean softmax cross-entropy, in nats, over the rows whose label is not -1.

    logits is n x classes. Return 0.0 if every label is -1. Logits may be as large as 1000,
    so your code must not overflow.
    """
    keep = labels != -1
    if not keep.any():
        return 0.0
    z = logits[keep] - logits[keep].max(axis=1, keepdims=True)
    return float(np.mean(np.log(np.exp(z).sum(axis=1)) - z[np.arange(len(z)), labels[keep]]))


def inputs_for_masked_cross_entropy(rng: np.random.Generator) -> tuple[object, ...]:
    n, c = rng.integers(2, 6), rng.integers(2, 5)
    logits = rng.normal(0, 2, (n, c))
    if rng.random() < 0.15:
        logits += 900
    return logits, rng.integers(-1, c, n)


def svm_subgradient(X: np.ndarray, y: np.ndarray, w: np.ndarray, lam: float) -> np.ndarray:
    """Return a subgradient in w of mean(max(0, 1 - y * (X @ w))) + lam / 2 * ||w||**2.

    Labels are -1 or +1. A point whose margin is exactly 1 contributes nothing.
    """
    active = y * (X @ w) < 1
    return lam * w - X.T @ (y * active) / len(y)


def inputs_for_svm_subgradient(rng: np.random.Generator) -> tuple[object, ...]:
    n, d = rng.integers(3, 8), rng.integers(2, 4)
    X = rng.integers(-3, 4, (n, d)).astype(float)
    return X, rng.choice([-1, 1], n), rng.integers(-3, 4, d) / 2, float(rng.choice([0, 0.1, 1]))


def responsibilities(
    x: np.ndarray, weights: np.ndarray, means: np.ndarray, variances: np.ndarray
) -> np.ndarray:
    """Do the E-step for a one-dimensional Gaussian mixture.

    Return the n x K matrix whose entry (i, k) is the posterior probability that x[i] came
    from component k.
    """
    joint = np.exp(-((x[:, None] - means) ** 2) / (2 * variances))
    joint *= weights / np.sqrt(2 * np.pi * variances)
    return joint / joint.sum(axis=1, keepdims=True)


def inputs_for_responsibilities(rng: np.random.Generator) -> tuple[object, ...]:
    k = rng.integers(2, 4)
    x = rng.normal(0, 2, rng.integers(3, 7))
    return x, rng.dirichlet(np.full(k, 3.0)), rng.normal(0, 2, k), rng.uniform(0.5, 3, k)


def kmeans_step(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return the centers after one step of k-means, leaving the arguments unchanged.

    Assign each row of points to its nearest center (Euclidean; ties go to the lowest index),
    then move each center to the mean of its points. A center with no points stays put.
    """
    nearest = ((points[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
    new = centers.astype(float)
    for j in np.unique(nearest):
        new[j] = points[nearest == j].mean(axis=0)
    return new


def inputs_for_kmeans_step(rng: np.random.Generator) -> tuple[object, ...]:
    points = rng.integers(-4, 5, (rng.integers(4, 10), 2)).astype(float)
    return points, rng.integers(-4, 5, (rng.integers(2, 4), 2)).astype(float)


def explained_variance_ratio(X: np.ndarray, k: int) -> np.ndarray:
    """Return the share of total variance along each of the first k principal components.

    X is samples x features, with more samples than features. Center the features but do not
    scale them. The largest share comes first.
    """
    s = np.linalg.svd(X - X.mean(axis=0), compute_uv=False)
    return s[:k] ** 2 / np.sum(s**2)


def inputs_for_explained_variance_ratio(rng: np.random.Generator) -> tuple[object, ...]:
    d = rng.integers(2, 5)
    X = rng.normal(1, 1, (rng.integers(6, 10), d)) * rng.uniform(0.5, 3, d)
    return X, int(rng.integers(1, d + 1))


def ridge_fit(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """Return [b, w_1, ..., w_d] minimising ||y - b - X @ w||**2 + lam * ||w||**2.

    The intercept b is not penalised. lam >= 0, and the minimiser is unique.
    """
    A = np.column_stack([np.ones(len(y)), X])
    penalty = lam * np.eye(A.shape[1])
    penalty[0, 0] = 0
    return np.linalg.solve(A.T @ A + penalty, A.T @ y)


def inputs_for_ridge_fit(rng: np.random.Generator) -> tuple[object, ...]:
    n, d = rng.integers(6, 10), rng.integers(1, 4)
    X = rng.normal(0.5, 1, (n, d))
    y = 2 + X @ rng.normal(size=d) + rng.normal(0, 0.5, n)
    return X, y, float(rng.choice([0.0, 0.1, 1.0, 2.5, 10.0]))


def loo_mse(X: np.ndarray, y: np.ndarray) -> float:
    """Return the leave-one-out mean squared error of ordinary least squares of y on X.

    Do not add an intercept. X keeps full column rank when any one row is removed.
    """
    hat = X @ np.linalg.pinv(X)
    return float(np.mean(((y - hat @ y) / (1 - np.diag(hat))) ** 2))


def inputs_for_loo_mse(rng: np.random.Generator) -> tuple[object, ...]:
    n, d = rng.integers(6, 11), rng.integers(1, 4)
    X = rng.normal(size=(n, d))
    return X, X @ rng.normal(size=d) + rng.normal(size=n)


def autocorrelation(x: np.ndarray, max_lag: int) -> np.ndarray:
    """Return the sample autocorrelation at lags 0, ..., max_lag, where max_lag < len(x).

    With d = x - mean(x), the value at lag h is sum_t d[t] * d[t + h] / sum_t d[t]**2, with no
    wrap-around. For a constant signal return all zeros.
    """
    if np.all(x == x[0]):
        return np.zeros(max_lag + 1)
    d = x - x.mean()
    return np.array([d[: len(d) - h] @ d[h:] for h in range(max_lag + 1)]) / (d @ d)


def inputs_for_autocorrelation(rng: np.random.Generator) -> tuple[object, ...]:
    n = rng.integers(5, 12)
    x = rng.normal(1, 2, n) if rng.random() < 0.92 else np.full(n, float(rng.integers(0, 4)))
    return x, int(rng.integers(1, 5))


def zero_crossings(signal: np.ndarray) -> int:
    """Count how many times the signal changes sign.

    Samples that are exactly 0 are skipped: [1, 0, -1] has one crossing and [1, 0, 1] has none.
    """
    signs = np.sign(signal[signal != 0])
    return int(np.sum(signs[1:] != signs[:-1]))


def inputs_for_zero_crossings(rng: np.random.Generator) -> tuple[object, ...]:
    return (np.round(rng.normal(0, 0.5, rng.integers(4, 13)), 1),)


def segment_distances(points: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return the Euclidean distance from each row of points (n x 2) to the segment from a to b.

    If a equals b, the segment is that single point.
    """
    v = b - a
    t = np.clip((points - a) @ v / (v @ v), 0, 1) if v.any() else np.zeros(len(points))
    return np.linalg.norm(points - a - t[:, None] * v, axis=1)


def inputs_for_segment_distances(rng: np.random.Generator) -> tuple[object, ...]:
    a = rng.uniform(-3, 3, 2)
    b = a.copy() if rng.random() < 0.1 else rng.uniform(-3, 3, 2)
    return rng.uniform(-4, 4, (rng.integers(2, 7), 2)), a, b


def polygon_centroid(vertices: np.ndarray) -> np.ndarray:
    """Return the centroid [x, y] of the region inside a simple polygon.

    vertices is n x 2, in clockwise or anticlockwise order. The first is not repeated at the end.
    """
    following = np.roll(vertices, -1, axis=0)
    cross = vertices[:, 0] * following[:, 1] - following[:, 0] * vertices[:, 1]
    return cross @ (vertices + following) / (3 * cross.sum())


def inputs_for_polygon_centroid(rng: np.random.Generator) -> tuple[object, ...]:
    n = rng.integers(3, 8)
    angles = 2 * np.pi * (np.arange(n) + rng.uniform(0, 0.4, n)) / n
    vertices = rng.uniform(1, 3, (n, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    vertices += rng.uniform(-3, 3, 2)
    return (vertices[::-1].copy() if rng.random() < 0.3 else vertices,)


def ndcg_at_k(relevance: np.ndarray, scores: np.ndarray, k: int) -> float:
    """Return the NDCG of the top k items, ranked by descending score (scores are distinct).

    The item at rank i = 1, 2, ... adds (2**relevance - 1) / log2(i + 1) to the DCG. Divide by
    the best possible DCG at k, or return 0.0 if that is 0. If k exceeds the number of items,
    use them all.
    """
    gains = 2.0**relevance - 1
    discounts = 1 / np.log2(np.arange(min(k, len(gains))) + 2)
    ideal = np.sort(gains)[::-1][:k] @ discounts
    return float(gains[np.argsort(-scores)][:k] @ discounts / ideal) if ideal else 0.0


def inputs_for_ndcg_at_k(rng: np.random.Generator) -> tuple[object, ...]:
    n = rng.integers(3, 9)
    return rng.choice(4, n, p=[0.5, 0.25, 0.15, 0.1]), rng.random(n), int(rng.integers(1, 6))


def roc_auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """Return the area under the ROC curve for 0/1 labels.

    This is the share of (positive, negative) pairs in which the positive has the higher score,
    with a tie counting as half. Return 0.5 if only one class is present.
    """
    gaps = scores[labels == 1][:, None] - scores[labels == 0]
    return float(np.mean((gaps > 0) + 0.5 * (gaps == 0))) if gaps.size else 0.5


def inputs_for_roc_auc(rng: np.random.Generator) -> tuple[object, ...]:
    labels = rng.integers(0, 2, rng.integers(4, 11))
    return labels, np.round(0.2 * labels + rng.uniform(0, 0.8, len(labels)), 1)
