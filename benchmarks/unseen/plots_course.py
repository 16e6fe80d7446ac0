"""Plotting homework for a data-analysis and machine-learning course."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def plot_losses(train: list[float], val: list[float]) -> None:
    """Plot the training and validation loss against the epoch (the first is epoch 1).

    Label the axes "Epoch" and "Loss", and add a legend with "Train" and "Validation".
    """
    epochs = np.arange(1, len(train) + 1)
    plt.plot(epochs, train, label="Train")
    plt.plot(epochs, val, label="Validation")
    plt.xlabel("Epoch")
    plt.ylabel("Loss")
    plt.legend()


def inputs_for_plot_losses(rng: np.random.Generator) -> tuple[object, ...]:
    t = np.arange(rng.integers(8, 30))
    train = 2 * np.exp(-t / rng.uniform(3, 8)) + rng.uniform(0.05, 0.15, t.size)
    return train.tolist(), (train + 0.02 * t + rng.uniform(0.05, 0.2, t.size)).tolist()


def plot_ages(ages: Floats, bins: int) -> None:
    """Draw a histogram of the ages with `bins` equal bins, and a vertical line at the mean.

    Label the axes "Age" and "Count".
    """
    plt.hist(ages, bins=bins)
    plt.axvline(float(ages.mean()), color="red")
    plt.xlabel("Age")
    plt.ylabel("Count")


def inputs_for_plot_ages(rng: np.random.Generator) -> tuple[object, ...]:
    return 18 + rng.gamma(2, 8, rng.integers(80, 200)), int(rng.integers(6, 21))


def plot_classes(X: Floats, y: Ints, names: list[str]) -> None:
    """Scatter the first column of X (horizontal) against the second, one colour per class.

    Class k is called names[k]; show the names in a legend.
    Label the axes "Feature 1" and "Feature 2".
    """
    for k, name in enumerate(names):
        plt.scatter(X[y == k, 0], X[y == k, 1], label=name)
    plt.xlabel("Feature 1")
    plt.ylabel("Feature 2")
    plt.legend()


def _blobs(rng: np.random.Generator, k: int) -> tuple[Floats, Ints]:
    y = rng.permutation(np.repeat(np.arange(k), rng.integers(10, 25, k)))
    return rng.uniform(-6, 6, (k, 2))[y] + rng.normal(0, 0.8, (y.size, 2)), y


def inputs_for_plot_classes(rng: np.random.Generator) -> tuple[object, ...]:
    k = int(rng.integers(2, 5))
    return *_blobs(rng, k), rng.permutation(["oak", "birch", "pine", "elm"])[:k].tolist()


def plot_fit(x: Floats, y: Floats) -> None:
    """Show the data as points with the least-squares line across them.

    Label the axes "Area" (x) and "Price" (y).
    """
    ends = np.array([x.min(), x.max()])
    plt.scatter(x, y)
    plt.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), color="red")
    plt.xlabel("Area")
    plt.ylabel("Price")


def inputs_for_plot_fit(rng: np.random.Generator) -> tuple[object, ...]:
    x = rng.uniform(30, 150, rng.integers(20, 50))
    return x, rng.uniform(1.5, 4) * x + rng.uniform(60, 150) + rng.normal(0, 30, x.size)


def plot_confusion(cm: Ints, names: list[str]) -> None:
    """Show the confusion matrix (rows are true classes) as a heatmap with a colour bar.

    Write the count in each cell and put the class names on both axes.
    Label the x axis "Predicted" and the y axis "True".
    """
    plt.imshow(cm, cmap="Blues")
    plt.colorbar()
    for (i, j), count in np.ndenumerate(cm):
        plt.text(j, i, str(count), ha="center", va="center")
    plt.xticks(range(len(names)), names)
    plt.yticks(range(len(names)), names)
    plt.xlabel("Predicted")
    plt.ylabel("True")


def inputs_for_plot_confusion(rng: np.random.Generator) -> tuple[object, ...]:
    k = int(rng.integers(3, 6))
    cm = rng.integers(0, 12, (k, k)) + np.diag(rng.integers(20, 50, k))
    return cm, ["cat", "dog", "bird", "fish", "frog"][:k]


def plot_roc(fpr: Floats, tpr: Floats) -> None:
    """Plot the ROC curve together with the diagonal of a random classifier.

    Label the axes "False positive rate" (x) and "True positive rate" (y); title "ROC curve".
    """
    plt.plot(fpr, tpr)
    plt.plot([0, 1], [0, 1], "k--")
    plt.xlabel("False positive rate")
    plt.ylabel("True positive rate")
    plt.title("ROC curve")


def inputs_for_plot_roc(rng: np.random.Generator) -> tuple[object, ...]:
    y = np.repeat([0, 1], rng.integers(20, 40, 2))
    y = y[np.argsort(-rng.normal(1.5 * y, 1))]
    return np.r_[0, np.cumsum(1 - y) / (1 - y).sum()], np.r_[0, np.cumsum(y) / y.sum()]


def plot_importances(names: list[str], scores: Floats) -> None:
    """Draw a horizontal bar chart of the feature importances, the largest at the top.

    The bars are sorted, each named after its feature. Label the x axis "Importance".
    """
    order = np.argsort(scores)
    plt.barh([names[i] for i in order], scores[order])
    plt.xlabel("Importance")


def inputs_for_plot_importances(rng: np.random.Generator) -> tuple[object, ...]:
    k = int(rng.integers(4, 8))
    names = ["age", "income", "tenure", "debt", "visits", "region", "plan"]
    return rng.permutation(names)[:k].tolist(), rng.dirichlet(np.full(k, 2.0))


def plot_explained(eigenvalues: Floats) -> None:
    """Plot the cumulative fraction of variance explained by the first 1, 2, ... components.

    The PCA eigenvalues are given largest first. Add a horizontal line at 0.9.
    Label the axes "Components" and "Explained variance".
    """
    plt.plot(np.arange(1, eigenvalues.size + 1), eigenvalues.cumsum() / eigenvalues.sum(), "o-")
    plt.axhline(0.9, color="grey", linestyle="--")
    plt.xlabel("Components")
    plt.ylabel("Explained variance")


def inputs_for_plot_explained(rng: np.random.Generator) -> tuple[object, ...]:
    return (np.sort(rng.exponential(3, rng.integers(5, 13)))[::-1].copy(),)


def plot_clusters(X: Floats, labels: Ints) -> None:
    """Scatter the 2-D points coloured by cluster (0, 1, ...), and mark each cluster's mean.

    The means must stand out from the points. Use the title "K-means clusters".
    """
    means = np.array([X[labels == k].mean(axis=0) for k in np.unique(labels)])
    plt.scatter(X[:, 0], X[:, 1], c=labels)
    plt.scatter(means[:, 0], means[:, 1], c="red", marker="x", s=150)
    plt.title("K-means clusters")


def inputs_for_plot_clusters(rng: np.random.Generator) -> tuple[object, ...]:
    return _blobs(rng, int(rng.integers(3, 6)))


def plot_boundary(X: Floats, y: Ints, w: Floats, b: float) -> None:
    """Scatter the 2-D points coloured by class (0 or 1) and draw the boundary w . x + b = 0.

    Label the axes "x1" and "x2".
    """
    ends = np.array([X[:, 0].min(), X[:, 0].max()])
    plt.scatter(X[:, 0], X[:, 1], c=y)
    plt.plot(ends, -(w[0] * ends + b) / w[1], "k")
    plt.xlabel("x1")
    plt.ylabel("x2")


def inputs_for_plot_boundary(rng: np.random.Generator) -> tuple[object, ...]:
    X = rng.normal(0, 2, (rng.integers(40, 80), 2))
    w = rng.uniform([0.4, 1.3], [1.2, 2.5]) * rng.choice([-1, 1], 2)
    b = float(rng.uniform(0.7, 1.5) * rng.choice([-1, 1]))
    return X, (X @ w + b + rng.normal(0, 0.5, len(X)) > 0).astype(int), w, b


def plot_cv_scores(scores: dict[str, list[float]]) -> None:
    """Draw one vertical box plot per model of its cross-validation scores, side by side.

    Keep the order given, put the model's name under its box, and label the y axis "Accuracy".
    """
    plt.boxplot(list(scores.values()))
    plt.xticks(range(1, len(scores) + 1), list(scores))
    plt.ylabel("Accuracy")


def inputs_for_plot_cv_scores(rng: np.random.Generator) -> tuple[object, ...]:
    names = rng.permutation(["SVM", "KNN", "Tree", "Forest", "Logistic"])[: rng.integers(3, 6)]
    return ({str(n): rng.normal(rng.uniform(0.7, 0.88), 0.03, 10).tolist() for n in names},)


def plot_residuals(actual: Floats, predicted: Floats) -> None:
    """Draw two panels side by side, each with "Predicted" on the x axis.

    Left: a scatter of actual against predicted values, y label "Actual".
    Right: a scatter of the residuals (actual - predicted), y label "Residual", with a line at 0.
    """
    _, (left, right) = plt.subplots(1, 2)
    left.scatter(predicted, actual)
    left.set(xlabel="Predicted", ylabel="Actual")
    right.scatter(predicted, actual - predicted)
    right.axhline(0, color="black")
    right.set(xlabel="Predicted", ylabel="Residual")


def inputs_for_plot_residuals(rng: np.random.Generator) -> tuple[object, ...]:
    predicted = rng.uniform(10, 60, rng.integers(25, 60))
    return predicted + rng.normal(0, 5, predicted.size), predicted
