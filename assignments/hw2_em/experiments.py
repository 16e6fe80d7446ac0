"""Experiments for hw2_em. They run on your functions: `python experiments.py --help`."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import Ellipse

from tightbound.lab import COLOURS, Lab, experiment, main

Mixture = tuple[np.ndarray, np.ndarray, np.ndarray]
BLUE, RED, GREEN = COLOURS[:3]


def start_at(mus: Any, variance: float = 1.0) -> Mixture:
    """Equal weights and round covariances about these means."""
    k, d = np.shape(mus)
    return np.full(k, 1 / k), np.array(mus, float), np.tile(variance * np.eye(d), (k, 1, 1))


def three_clouds() -> np.ndarray:
    rng = np.random.default_rng(3)
    clouds = [
        ([0.0, 0.0], [[2.2, 1.3], [1.3, 1.2]], 130),
        ([4.5, -0.5], [[0.5, -0.4], [-0.4, 1.6]], 90),
        ([0.5, 4.0], [[1.2, 0.0], [0.0, 0.3]], 80),
    ]
    return np.vstack([rng.multivariate_normal(*cloud, method="cholesky") for cloud in clouds])


def draw_mixture(ax: Any, X: np.ndarray, W: np.ndarray, mixture: Mixture | None = None) -> None:
    """Points in the blend of their responsibilities, and ellipses at 1 and 2 deviations."""
    palette = np.array([to_rgb(colour) for colour in COLOURS[: W.shape[1]]])
    ax.scatter(*X.T, c=np.clip(W @ palette, 0, 1), s=12, alpha=0.75, linewidths=0)
    ax.set(aspect="equal", xlim=ax.get_xlim(), ylim=ax.get_ylim(), xticks=[], yticks=[])
    for colour, mu, Sigma in zip(COLOURS, *mixture[1:], strict=False) if mixture else []:
        variances, axes = np.linalg.eigh(Sigma)
        angle = np.degrees(np.arctan2(axes[1, 0], axes[0, 0]))
        for deviations in (1, 2):
            width, height = 2 * deviations * np.sqrt(np.abs(variances))
            outline = {"fill": False, "color": colour, "linewidth": 2.2 / deviations}
            ax.add_patch(Ellipse(mu, width, height, angle=angle, **outline))


@experiment
def staircase(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Watch EM climb.

    Three components start in the wrong places on synthetic data. In the animation, their ellipses
    move round by round. Beside them, the ELBO climbs a staircase under $\ell$: each E-step lifts it
    until it touches, and each M-step raises both and opens a new gap. Which round gains most after
    the first, and what do the ellipses do in it?
    """
    X, rounds = three_clouds(), 12
    mixtures = [start_at([[-2.0, 3.0], [3.0, 3.5], [-1.0, 4.5]], 2.0)]
    after_e, after_m = [], []
    for _ in lab.progress(range(rounds), "rounds"):
        W = hw.e_step(X, *mixtures[-1])
        after_e.append(hw.elbo(hw.log_joint(X, *mixtures[-1]), W))
        mixtures.append(hw.m_step(X, W))
        after_m.append(hw.elbo(hw.log_joint(X, *mixtures[-1]), W))
    ell = np.array([hw.log_likelihood(X, *mixture) for mixture in mixtures])
    stairs = np.column_stack([after_e, after_m]).ravel()
    figure, (left, right) = lab.subplots(1, 2, size=(9.5, 4))

    def draw(t: int) -> None:
        left.clear()
        draw_mixture(left, X, hw.e_step(X, *mixtures[t]), mixtures[t])
        left.set_title(f"after {t} rounds")
        right.clear()
        right.plot(ell[: t + 1], "o", color="black", markersize=4, label=r"$\ell$", zorder=3)
        right.plot(np.arange(1, 2 * t + 1) // 2, stairs[: 2 * t], color=RED, label="ELBO")
        # The first round gains so much that the rest would look flat beside it.
        margin = 0.08 * (ell[-1] - after_m[0])
        right.set(xlim=(-0.3, rounds + 0.5), ylim=(after_m[0] - margin, ell[-1] + margin))
        right.set(xlabel="round", xticks=range(0, rounds + 1, 2))
        right.set_title("slopes are M-steps, risers are E-steps")
        right.legend(loc="lower right")

    draw(rounds)
    lab.show(figure)
    lab.animate(figure, draw, rounds + 1, fps=2)
    lab.claim(np.diff(ell).min() > -1e-3, "The log-likelihood never falls.")
    lab.claim(np.allclose(after_e, ell[:-1]), "After each E-step the bound is tight.")
    between = (ell[:-1] - 1e-3 <= after_m) & (after_m <= ell[1:] + 1e-3)
    lab.claim(
        between.all(), "Each M-step raises the bound, and the likelihood by at least as much."
    )
    return {"ell": ell, "mus": mixtures[-1][1]}


@experiment
def touching_bound(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""The bound touches the likelihood.

    In a synthetic mixture on the line, only one mean is free, so we can draw $\ell$ whole. Each
    coloured curve is one round's bound. It touches $\ell$ at the current mean, and its peak is the
    next one. Would EM find the highest hill from every start?
    """
    rng = np.random.default_rng(1)
    X = np.concatenate([rng.normal(-4, 1, 12), rng.normal(0, 1, 40), rng.normal(4, 1, 25)])[:, None]
    phi, Sigmas = np.array([0.3, 0.7]), np.array([[[1.0]], [[6.0]]])
    grid = np.linspace(-6, 7, 261)
    mixtures = [(phi, np.array([[mean], [0.0]]), Sigmas) for mean in grid]
    ell = np.array([hw.log_likelihood(X, *each) for each in lab.progress(mixtures, "means")])
    log_joints = [hw.log_joint(X, *mixture) for mixture in mixtures]
    figure, ax = lab.subplots(size=(7.5, 4.2))
    ax.plot(grid, ell, color="black", linewidth=2, label=r"$\ell$")
    visited, gaps, errors = [int(np.abs(grid - 2.3).argmin())], [], []
    for t in range(3):
        here = visited[-1]
        Q = hw.e_step(X, *mixtures[here])
        bound = np.array([hw.elbo(log_p, Q) for log_p in log_joints])
        visited.append(int(bound.argmax()))
        gaps.append(ell - bound)
        errors.append(
            gaps[-1][visited[-1]] - hw.kl_divergence(Q, hw.e_step(X, *mixtures[visited[-1]]))
        )
        ax.plot(grid, bound, color=COLOURS[t], label=f"bound $L_{t}$")
        ax.plot(grid[here], ell[here], "o", color=COLOURS[t], zorder=3)
        ax.vlines(grid[visited[-1]], bound.max(), ell[visited[-1]], COLOURS[t], linestyles=":")
    ax.set(xlabel=r"the free mean $\mu_1$", ylim=(ell.min() - 6, ell.max() + 2))
    ax.legend(loc="upper left")
    lab.show(figure)
    lab.claim(np.min(gaps) > -1e-4, "No bound rises above the log-likelihood.")
    touches = [abs(gap[here]) < 1e-3 for gap, here in zip(gaps, visited, strict=False)]
    lab.claim(all(touches), "Each bound touches it at the mean that it was built from.")
    lab.claim(np.abs(errors).max() < 1e-3, "At a bound's peak, the gap equals the KL divergence.")
    return {"means": grid[visited], "ell": ell[visited]}


@experiment
def strips(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""A mixture mends what k-means cuts.

    On two long synthetic strips, k-means prefers to cut across both, since it measures distance
    alike in every direction. A mixture learns a shape for each component. Both methods get the
    same ten starts, and keep the best by their own objective.
    """
    from scipy.cluster.vq import kmeans, vq

    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1], 150)
    X = rng.normal(size=(300, 2)) * [4.0, 0.3] + np.outer(truth, [0.0, 2.5])
    starts = [X[rng.choice(len(X), 2, replace=False)] for _ in range(10)]
    splits = [vq(X, kmeans(X, start)[0]) for start in starts]
    labels, _ = min(splits, key=lambda split: (split[1] ** 2).sum())
    fits = [hw.fit_gmm(X, *start_at(start), 60) for start in lab.progress(starts, "starts")]
    mixture = max(fits, key=lambda fit: fit[3][-1])[:3]
    W = hw.e_step(X, *mixture)
    figure, (top, bottom) = lab.subplots(2, 1, size=(9, 3.6))
    draw_mixture(top, X, np.eye(2)[labels])
    draw_mixture(bottom, X, W, mixture)
    agreements = [np.mean(found == truth) for found in (labels, W.argmax(axis=1))]
    by_kmeans, by_mixture = (max(share, 1 - share) for share in agreements)
    top.set_title(f"k-means: {by_kmeans:.0%} of the points are with their strip")
    bottom.set_title(f"Gaussian mixture: {by_mixture:.0%}")
    lab.show(figure)
    lab.claim(by_kmeans < 0.65, "k-means does little better than a coin.")
    lab.claim(by_mixture > 0.98, "The mixture finds the two strips.")
    return {"kmeans": by_kmeans, "mixture": by_mixture}


@experiment
def collapse(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""A component collapses, and a penalty saves it.

    One component sits on a stray synthetic point, and we shrink its $\sigma$ by hand: $\ell$ grows
    without end. Then EM finds this trap by itself. With `m_step_map`, the same start keeps a
    covariance of a sensible size. Compare the slope on the left with your written answer.
    """
    rng = np.random.default_rng(2)
    X = np.vstack([rng.normal(size=(40, 2)), [[4.5, 3.5]]])
    phi, mus, Sigmas = start = start_at([[0.0, 0.0], X[-1]], 1.5)
    sigmas, lam = 10.0 ** -np.arange(7), 1.0
    shrunk = [np.array([Sigmas[0], sigma**2 * np.eye(2)]) for sigma in sigmas]
    ell = np.array([hw.log_likelihood(X, phi, mus, each) for each in shrunk])
    # A guard of 1e-6 on the diagonal is allowed, so the slope is read well above that.
    gain = ell[2] - ell[1]

    def smallest_variances(update: Any) -> list[float]:
        mixture, smallest = start, [1.5]
        while len(smallest) <= 12 and smallest[-1] > 1e-5:
            mixture = update(hw.e_step(X, *mixture))
            smallest.append(max(np.linalg.eigvalsh(mixture[2]).min(), 1e-12))
        return smallest

    plain = smallest_variances(lambda W: hw.m_step(X, W))
    penalised = smallest_variances(lambda W: hw.m_step_map(X, W, lam))
    figure, (left, right) = lab.subplots(1, 2)
    left.semilogx(sigmas, ell, "o-", color="black")
    left.invert_xaxis()
    left.set(xlabel=r"$\sigma$", ylabel=r"$\ell$", title="shrinking one component by hand")
    right.semilogy(plain, "o-", color=RED, markersize=3, label="m_step")
    right.semilogy(penalised, color=BLUE, label=rf"m_step_map, $\lambda$ = {lam:g}")
    right.set(xlabel="round", ylabel="smallest variance", title="leaving it to EM")
    right.legend()
    lab.show(figure)
    lab.say(f"A tenfold shrink of sigma gains {gain:.2f}.")
    lab.claim(np.diff(ell[:3]).min() > 3, "The likelihood keeps growing as sigma shrinks.")
    lab.claim(plain[-1] <= 1e-5, f"Plain EM collapses, after {len(plain) - 1} rounds.")
    lab.claim(min(penalised) > 0.1, "With the penalty, no variance falls below 0.1.")
    return {"gain": gain, "plain": plain, "penalised": penalised}


@experiment
def choosing_k(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""How many kinds of iris?

    Edgar Anderson measured the sepals and petals of 150 irises of three species (published by
    R. A. Fisher in 1936; the copy is scikit-learn's). We hide the species, hold out every third
    flower, and fit one to six components to the rest. Their own likelihood always asks for more.
    BIC and the held-out likelihood do not. Do they find three? Look at the petals before you blame
    either.
    """
    from sklearn.datasets import load_iris

    flowers, species = load_iris(return_X_y=True)
    X, held_out = np.delete(flowers, np.s_[::3], axis=0), flowers[::3]
    rng, sizes = np.random.default_rng(0), range(1, 7)

    def fit(k: int) -> Mixture:
        # Measurements to the millimetre have ties, on which plain EM would collapse.
        mixture = start_at(X[rng.choice(len(X), k, replace=False)], 0.5)
        for _ in range(25):
            W = hw.e_step(X, *mixture)
            if W.sum(axis=0).min() < 1:  # A component is dying, and the M-step would divide by 0.
                break
            mixture = hw.m_step_map(X, W, 0.05)
        return mixture

    best = [
        max((fit(k) for _ in range(5)), key=lambda mixture: hw.log_likelihood(X, *mixture))
        for k in lab.progress(sizes, "sizes")
    ]
    seen, unseen = (
        np.ravel([hw.log_likelihood(part, *mixture) for mixture in best]) / len(part)
        for part in (X, held_out)
    )
    bic = np.ravel([hw.bic(X, *mixture) for mixture in best])
    by_bic, by_held_out = sizes[bic.argmin()], sizes[unseen.argmax()]
    figure, ((left, right), bottom) = lab.subplots(2, 2, size=(9, 6.6))
    left.plot(sizes, bic, "o-", color=GREEN)
    left.set(xlabel="components k", title="BIC: lower is better")
    right.plot(sizes, seen, "o--", label="training")
    right.plot(sizes, unseen, "o-", label="held out")
    right.set(xlabel="components k", title="mean log-likelihood: higher is better")
    right.legend()
    phi, mus, Sigmas = best[bic.argmin()]
    petals = phi, mus[:, 2:], Sigmas[:, 2:, 2:]
    draw_mixture(bottom[0], flowers[:, 2:], hw.e_step(flowers, phi, mus, Sigmas), petals)
    draw_mixture(bottom[1], flowers[:, 2:], np.eye(3)[species])
    for ax, title in zip(bottom, [f"BIC's choice: k = {by_bic}", "the three species"], strict=True):
        ax.set(aspect="auto", title=title, xlabel="petal length", ylabel="petal width")
    lab.show(figure)
    lab.claim(seen.argmax() == len(sizes) - 1, "The training likelihood picks the largest model.")
    lab.claim(by_bic in (2, 3), f"BIC picks a small one, k = {by_bic}.")
    lab.claim(1 < by_held_out < sizes[-1], f"The held-out likelihood peaks, at k = {by_held_out}.")
    return {"bic": bic, "k": by_bic, "held_out": unseen}


if __name__ == "__main__":
    main(globals())
