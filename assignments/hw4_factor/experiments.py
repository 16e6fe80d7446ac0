"""Experiments for hw4_factor. They run on your functions: `python experiments.py --help`."""

from typing import Any

import numpy as np

from tightbound.lab import COLOURS, Lab, experiment, main

BLUE, RED = COLOURS[:2]


def fit_from_random(hw: Any, X: np.ndarray, k: int, seed: int, rounds: int = 500) -> Any:
    """fit_fa, from a start that is in each feature's own units."""
    loadings = np.random.default_rng(seed).normal(0, 0.5, (X.shape[1], k))
    return hw.fit_fa(X, X.std(axis=0)[:, None] * loadings, X.var(axis=0), rounds)


def warn_of_a_guard(hw: Any, lab: Lab) -> None:
    """A constant inside a logarithm passes the checks, but swamps a density in many dimensions."""
    far_out = hw.fa_log_likelihood(np.full((1, 1), 10.0), np.zeros(1), np.zeros((1, 1)), np.ones(1))
    if -40 < far_out < -10:
        lab.say(
            "Your fa_log_likelihood is too high for a very unlikely sample, which will spoil this "
            "experiment. If it adds a small constant to a density, compute in logarithms instead."
        )


def wines() -> tuple[np.ndarray, list[str]]:
    from sklearn.datasets import load_wine

    wine = load_wine()
    names = [name.replace("_", " ").replace(" of diluted wines", "") for name in wine.feature_names]
    return wine.data, names


@experiment
def few_samples(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Thirty features, twenty samples.

    Synthetic sensors follow three factors, each sensor with its own noise. We fit Gaussians to 20
    samples and score them on 500 new ones. *Shrinkage* blends the sample covariance with its
    diagonal, as $(1 - \alpha) S + \alpha \operatorname{diag} S$, so the full Gaussian is its limit
    at $\alpha = 0$. We let it peek at the new samples to choose $\alpha$, which makes it hard to
    beat. Each of these models is low rank plus diagonal, so your `fa_log_likelihood` scores them
    all. Why do the two curves part as $\alpha$ falls? What does factor analysis tell you about the
    sensors that shrinkage does not?
    """
    warn_of_a_guard(hw, lab)
    rng, n, d, k = np.random.default_rng(0), 20, 30, 3
    truth = rng.normal(size=(d, k)), rng.permutation(np.geomspace(0.1, 3, d))
    X = rng.normal(size=(n + 500, k)) @ truth[0].T
    X += rng.normal(size=X.shape) * np.sqrt(truth[1])
    train, new = X[:n], X[n:]
    mu, variances = train.mean(axis=0), train.var(axis=0)

    def score(samples: np.ndarray, Lambda: np.ndarray, psi: np.ndarray) -> float:
        return np.asarray(hw.fa_log_likelihood(samples, mu, Lambda, psi)).item() / len(samples)

    alphas = np.geomspace(1e-3, 1, 25)
    blends = [(np.sqrt((1 - a) / n) * (train - mu).T, a * variances) for a in alphas]
    seen, unseen = np.transpose(
        [(score(train, *blend), score(new, *blend)) for blend in lab.progress(blends, "blends")]
    )
    _, Lambda, sigma2 = hw.ppca_fit(train, k)
    models = {
        "diagonal": blends[-1],
        "best shrinkage": blends[unseen.argmax()],
        "PPCA": (Lambda, np.full(d, sigma2)),
        "factor analysis": fit_from_random(hw, train, k, seed=1)[1:3],
        "the truth": truth,
    }
    scores = {name: score(new, *model) for name, model in models.items()}

    figure, (left, right) = lab.subplots(1, 2, size=(10, 3.8))
    left.semilogx(alphas, seen, "--", color=BLUE, label="the 20 training samples")
    left.semilogx(alphas, unseen, color=RED, label="new samples")
    left.set(xlabel=r"$\alpha$, from nearly full to diagonal", ylim=(-140, 10))
    left.set(ylabel="mean log-likelihood", title="shrinkage")
    left.legend(loc="upper right")
    right.plot(list(scores.values()), list(scores), "o", color=RED)
    for name, value in scores.items():
        right.annotate(f"{value:.1f}", (value, name), (7, -3), textcoords="offset points")
    right.set(xlabel="mean log-likelihood of new samples", title="higher is better")
    right.margins(0.15)
    lab.show(figure)

    rank = np.linalg.matrix_rank(train - mu)
    lab.say(f"The {d} x {d} sample covariance has rank {rank}, so a full Gaussian has no density.")
    lab.claim(
        seen.argmax() == 0 and unseen[0] < 10 * scores["diagonal"],
        f"A nearly full Gaussian is best in training, and scores {unseen[0]:.0f} on new samples.",
    )
    fa, shrinkage = scores["factor analysis"], scores["best shrinkage"]
    lab.claim(min(fa, shrinkage) > scores["diagonal"] + 8, "The diagonal model is far too simple.")
    lab.claim(fa > scores["PPCA"] + 1, "The noises are unequal, so factor analysis beats PPCA.")
    lab.claim(abs(fa - shrinkage) < 2.5, "It comes close to the best shrinkage without peeking.")
    return {"scores": scores, "nearly_full": unseen[0], "rank": rank}


@experiment
def heywood(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""A noise variance that wants to be negative.

    Three synthetic features have variance 1 and the correlations $c_{12} = 0.8$ and
    $c_{13} = 0.7$. One factor reproduces them only if $\Lambda_{11}^2 = c_{12} c_{13} / c_{23}$.
    At $c_{23} = 0.7$ that is 0.8, which leaves $\psi_1 = 0.2$. At $c_{23} = 0.4$ it is 1.4, more
    than the feature's whole variance, and EM pushes $\psi_1$ towards 0 for ever. How does this
    differ from a mixture's collapse? Watch the likelihood.
    """
    noise = np.random.default_rng(0).normal(size=(100, 3))
    white = 10 * np.linalg.qr(noise - noise.mean(axis=0))[0]
    rounds = 2 ** np.arange(9)
    figure, (left, right) = lab.subplots(1, 2)
    psis, ells = {}, {}
    for c23, colour in [(0.7, BLUE), (0.4, RED)]:
        X = white @ np.linalg.cholesky([[1, 0.8, 0.7], [0.8, 1, c23], [0.7, c23, 1]]).T
        Lambda, psi, path = np.full((3, 1), 0.5), np.ones(3), []
        for more in lab.progress(np.diff(rounds, prepend=0).tolist(), f"c23 = {c23}"):
            _, Lambda, psi, history = hw.fit_fa(X, Lambda, psi, more, 0.0)
            path.append((psi[0], history[-1]))
        psis[c23], ells[c23] = np.transpose(path)
        style = {"color": colour, "markersize": 4, "label": f"$c_{{23}}$ = {c23}"}
        left.loglog(rounds, psis[c23], "o-", **style)
        right.semilogx(rounds, ells[c23], "o-", **style)
    left.set(xlabel="round", ylabel=r"$\psi_1$", title="the first feature's noise")
    right.set(xlabel="round", ylabel=r"$\ell$", title="the log-likelihood")
    left.legend()
    lab.show(figure)

    sinking = psis[0.4]
    lab.claim(abs(psis[0.7][-1] - 0.2) < 0.01, "With c23 = 0.7, psi[0] settles at 0.2.")
    lab.claim(
        sinking[-1] < 0.01 and 1.7 < sinking[-2] / sinking[-1] < 2.3,
        f"With c23 = 0.4 it is down to {sinking[-1]:.4f}, and halves each time the rounds double.",
    )
    lab.claim(abs(ells[0.4][-1] - ells[0.4][-2]) < 0.5, "Yet the likelihood levels off.")
    return {"healthy": psis[0.7], "sinking": sinking, "ell": ells[0.4]}


@experiment
def two_starts(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Two fits that look different and are the same.

    We fit two factors to 13 standardised chemical measurements of 178 Italian wines, from two
    random starts. Try to name the factors of the first fit, and then those of the second. The data
    are S. Aeberhard and M. Forina's *Wine*, from the UCI Machine Learning Repository (CC BY 4.0);
    the copy is scikit-learn's.
    """
    from scipy.linalg import orthogonal_procrustes

    warn_of_a_guard(hw, lab)
    X, names = wines()
    X = X / X.std(axis=0)
    fits = [fit_from_random(hw, X, 2, seed) for seed in lab.progress([1, 2], "starts")]
    first, second = (fit[1] for fit in fits)
    turned = second @ orthogonal_procrustes(second, first)[0]
    figure, axes = lab.subplots(1, 3, size=(9, 4.4), sharey=True)
    titles = ["first start", "second start", "second start, rotated"]
    for ax, loadings, title in zip(axes, [first, second, turned], titles, strict=True):
        image = ax.imshow(loadings, aspect="auto", cmap="RdBu_r", vmin=-1, vmax=1)
        ax.set_xticks([0, 1], ["factor 1", "factor 2"])
        ax.set_yticks(range(len(names)), names)
        ax.set_title(title)
        ax.grid(False)
    figure.colorbar(image, ax=axes, label="loading")
    lab.show(figure)

    before, after = (np.abs(first - other).max() for other in (second, turned))
    lab.claim(abs(fits[0][3][-1] - fits[1][3][-1]) < 0.01, "Both fits have the same likelihood.")
    lab.claim(after < 0.01, f"Their loadings differ by up to {before:.2f}, and agree once rotated.")
    return {"before": before, "after": after}


@experiment
def units(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Which model minds the units?

    The same wines, as measured: proline is in the hundreds, and hue is near 1. Each bar is the
    share of a feature's variance that two factors explain. PPCA has one noise for all features, so
    it spends its factors on those with large numbers. Factor analysis can give those a large noise
    instead. When would you prefer PPCA all the same?
    """
    warn_of_a_guard(hw, lab)
    raw, names = wines()
    shares: dict[str, list[np.ndarray]] = {"PPCA": [], "factor analysis": []}
    for X in lab.progress([raw, raw / raw.std(axis=0)], "units"):
        loadings = hw.ppca_fit(X, 2)[1], fit_from_random(hw, X, 2, seed=1)[1]
        for found, Lambda in zip(shares.values(), loadings, strict=True):
            found.append((Lambda**2).sum(axis=1) / X.var(axis=0))
    figure, axes = lab.subplots(1, 2, size=(9.5, 4.8), sharey=True)
    places = np.arange(len(names))
    for ax, (title, (as_measured, standardised)) in zip(axes, shares.items(), strict=True):
        ax.barh(places - 0.2, as_measured, 0.4, color=RED, label="as measured")
        ax.barh(places + 0.2, standardised, 0.4, color=BLUE, label="standardised")
        ax.set(title=title, xlabel="share of the variance explained", xlim=(0, 1.02))
    axes[0].set_yticks(places, names)
    axes[0].invert_yaxis()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    lab.show(figure)

    moved = {name: np.abs(found[0] - found[1]).max() for name, found in shares.items()}
    lab.claim(moved["PPCA"] > 0.4, "A change of units changes what PPCA explains.")
    lab.claim(moved["factor analysis"] < 0.01, "Factor analysis gives the same answer in both.")
    return {"moved": moved}


if __name__ == "__main__":
    main(globals())
