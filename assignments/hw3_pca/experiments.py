"""Experiments for hw3_pca. They run on your functions: `python experiments.py --help`."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tightbound.lab import COLOURS, BadFile, Lab, experiment, main

Array = np.ndarray
BLUE, RED, GREEN = COLOURS[:3]
PATCH, STRIDE = 8, 3


def digits() -> tuple[Array, Array]:
    """1,200 images to fit, and 597 held out. Each is a row of 64 pixels from 0 to 1."""
    from sklearn.datasets import load_digits

    X = np.random.default_rng(0).permutation(load_digits().data / 16)
    return X[:1200], X[1200:]


def draw_image(ax: Any, image: Array, title: str = "", **style: Any) -> None:
    ax.imshow(image, **{"cmap": "gray", "vmin": 0, "vmax": 1, **style})
    ax.set(title=title, xticks=[], yticks=[], frame_on=False)


@experiment
def scree(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Read a scree plot.

    The first data set is synthetic: four hidden factors, seen through 30 noisy features. The second
    is real: E. Alpaydin and C. Kaynak's *Optical Recognition of Handwritten Digits* (UCI, CC BY
    4.0), in scikit-learn's copy. Which rule finds the four factors? Would you trust it on the
    digits? The last panel scores each $k$ on synthetic samples that were held out. The gap is
    sought among the first 40 variances: pixels that are nearly always blank give meaningless ratios
    after those.
    """
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(600, 4)) @ rng.normal(size=(4, 30)) + 1.3 * rng.normal(
        size=(600, 30)
    )
    X, held_out = samples[:300], samples[300:]
    figure, axes = lab.subplots(1, 3, size=(11.5, 3.6))
    chosen = {}
    for ax, name, data in zip(axes, ["four factors", "digits"], [X, digits()[0]], strict=False):
        variances = np.maximum(hw.pca_eig(data, data.shape[1])[1], 0)
        # Some pixels are hardly ever inked, and a ratio of two variances near 0 means nothing.
        leading = variances[:40]
        by_gap, by_share = int(hw.choose_k_by_gap(leading)), int(hw.choose_k(variances, 0.9))
        ax.semilogy(np.arange(1, len(leading) + 1), leading, "o-", markersize=3.5)
        ax.axvline(by_gap + 0.5, color=RED, label=f"largest gap: k = {by_gap}")
        ax.axvline(by_share + 0.5, color=GREEN, linestyle="--", label=f"90%: k = {by_share}")
        ax.set(title=name, xlabel="component", ylabel="variance")
        ax.legend(loc="upper right", frameon=True, edgecolor="none", framealpha=1)
        gap = leading[by_gap - 1] / leading[by_gap]
        lab.say(f"{name}: the largest gap is a factor {gap:.1f}, and 90% takes k = {by_share}.")
        chosen[name] = {"by_gap": by_gap, "by_share": by_share, "gap": gap}

    components, ks = hw.pca_eig(X, 30)[0], range(1, 31)
    errors = [
        np.asarray(hw.reconstruction_error(held_out, X.mean(axis=0), components[:k])).item()
        for k in lab.progress(ks, "k")
    ]
    axes[2].plot(ks, errors, "o-", markersize=3.5)
    axes[2].set(title="four factors, held out", xlabel="k", ylabel="reconstruction error")
    lab.show(figure)
    lab.claim(chosen["four factors"]["by_gap"] == 4, "The gap finds the four factors.")
    lab.claim(chosen["four factors"]["by_share"] > 8, "The 90% rule keeps noise besides them.")
    lab.claim(chosen["digits"]["gap"] < 2, "The digits have no clear gap.")
    lab.claim(np.diff(errors).max() < 0, "The held-out error falls all the way to k = d.")
    return {**chosen, "errors": errors}


@experiment
def eigen_images(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Look at the components.

    A direction among images is itself an image: red pixels gain ink as you move along it, and blue
    ones lose it. Below them, held-out digits are rebuilt from their first $k$ coordinates. Which
    strokes does the first component trade for which? At which $k$ can you read all the digits? They
    are those of the scree plot.
    """
    X, held_out = digits()
    mean, (components, _) = X.mean(axis=0), hw.pca_svd(X, 40)
    shares = hw.explained_variance_ratio(X, components)
    figure, axes = lab.subplots(2, 6, size=(8.5, 3.4))
    draw_image(axes[0, 0], mean.reshape(8, 8), "the mean", cmap="gray_r")
    for j, ax in enumerate(axes.flat[1:]):
        title = f"{j + 1}: {shares[j]:.1%}"
        draw_image(ax, components[j].reshape(8, 8), title, cmap="RdBu_r", vmin=-0.45, vmax=0.45)
    lab.show(figure, "components")

    ks, errors = [2, 5, 10, 20, 40], []
    figure, axes = lab.subplots(len(ks) + 1, 1, size=(9.2, 4.6))
    rows = {"original": held_out}
    for k in lab.progress(ks, "k"):
        Z = hw.project(held_out, mean, components[:k])
        rows[f"k = {k}"] = rebuilt = hw.reconstruct(Z, mean, components[:k])
        errors.append(np.sum((rebuilt - held_out) ** 2) / np.sum((held_out - mean) ** 2))
    for ax, (label, images) in zip(axes, rows.items(), strict=True):
        tiles = np.pad(images[:10].reshape(10, 8, 8), ((0, 0), (0, 0), (0, 1)))
        draw_image(ax, np.hstack(list(tiles)), cmap="gray_r")
        ax.set_ylabel(label, rotation=0, ha="right", va="center")
    lab.show(figure, "rebuilt")
    lab.claim(0.7 < shares[:10].sum() < 0.8, "Ten of 64 directions hold over 70% of the variance.")
    lab.claim(errors[3] < 0.15, "Twenty numbers keep over 85% of the variance of new digits.")
    return {"shares": shares, "errors": errors}


def patches_of(image: Array) -> Array:
    return sliding_window_view(image, (PATCH, PATCH))[::STRIDE, ::STRIDE].reshape(-1, PATCH**2)


def image_of(patches: Array, shape: tuple[int, ...]) -> Array:
    """Puts patches back in place, and averages where they overlap."""
    pixels = patches_of(np.arange(np.prod(shape)).reshape(shape)).ravel()
    return (np.bincount(pixels, np.ravel(patches)) / np.bincount(pixels)).reshape(shape)


def grey_photo(lab: Lab) -> Array:
    """Cropped so that the patches cover it exactly."""
    if lab.files:
        image = lab.photo(lab.files[0], longest_side=260).mean(axis=2)
    else:
        from sklearn.datasets import load_sample_image

        image = load_sample_image("flower.jpg")[80:360, 160:460].mean(axis=2) / 255
    if min(image.shape) < 5 * PATCH:
        raise BadFile(f"This photo is too small or too narrow to cut into {PATCH}-pixel patches.")
    height, width = (side - (side - PATCH) % STRIDE for side in image.shape)
    return image[:height, :width]


@experiment(takes="a photo")
def denoising(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Remove noise by forgetting.

    A noisy photo is cut into patches of 8 × 8 pixels, and each is rebuilt from its first $k$
    coordinates. PCA never sees the clean photo. Noise spreads evenly over all 64 directions and
    the picture does not, so dropping directions removes mostly noise. What goes wrong when $k$ is
    too small, and when it is too large? The flower is from vultilion's page on Flickr (CC BY 2.0),
    cropped and in grey. The copy is scikit-learn's, whose note also credits danielbuechele.
    """
    clean = grey_photo(lab)
    noisy = clean + np.random.default_rng(0).normal(0, 0.12, clean.shape)
    X = patches_of(noisy)
    mean, (components, _) = X.mean(axis=0), hw.pca_svd(X, PATCH**2)
    Z = hw.project(X, mean, components)
    images = {
        k: image_of(hw.reconstruct(Z[:, :k], mean, components[:k]), clean.shape)
        for k in lab.progress([1, 2, 3, 4, 6, 8, 12, 18, 32, 64], "k")
    }
    errors = {k: float(np.sqrt(np.mean((image - clean) ** 2))) for k, image in images.items()}
    best = min(errors, key=errors.__getitem__)

    figure, axes = lab.subplots(2, 2, size=(8.5, 7.6))
    draw_image(axes[0, 0], noisy, "with noise")
    draw_image(axes[0, 1], images[1], "k = 1")
    draw_image(axes[1, 0], images[best], f"k = {best}, the nearest to the clean photo")
    axes[1, 1].plot(list(errors), list(errors.values()), "o-", markersize=4)
    axes[1, 1].set(xlabel="k", title="root mean square distance from the clean photo", ylim=0)
    lab.show(figure)
    lab.claim(errors[best] < 0.5 * errors[64], "The best k more than halves the noise.")
    lab.claim(1 < best < 64, "Too few components blur, and too many let the noise back in.")
    lab.claim(np.allclose(images[64], noisy, atol=1e-3), "All 64 give the noisy photo back.")
    return {"errors": errors, "best": best}


def neighbour_agreement(Z: Array, labels: Array) -> float:
    """The share of points whose nearest neighbour has their label."""
    distances = np.linalg.norm(Z[:, None] - Z, axis=2)
    np.fill_diagonal(distances, np.inf)
    return float(np.mean(labels[distances.argmin(axis=1)] == labels))


@experiment
def standardising(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""When to standardise, and when not to.

    Above, 13 chemical measurements of wines from three cultivars, each in a unit of its own
    (S. Aeberhard and M. Forina's *Wine*, UCI, CC BY 4.0, in scikit-learn's copy). Below, 200
    synthetic sensors in one unit, of which two respond to three kinds of event and the rest only
    hiss faintly. PCA never sees the colours. What rule would have told you beforehand which to do?
    """
    from sklearn.datasets import load_wine

    rng = np.random.default_rng(0)
    events = np.arange(120) % 3
    sensors = rng.normal(0, 0.05, (120, 200))
    sensors[:, :2] = np.array([[0, 0], [6, 0], [3, 5]])[events] + rng.normal(size=(120, 2))
    data = {"wines": load_wine(return_X_y=True), "sensors": (sensors, events)}
    figure, axes = lab.subplots(2, 2, size=(8.5, 6.8))
    agreement = {}
    for row, name in zip(axes, lab.progress(data, "data sets"), strict=True):
        X, labels = data[name]
        versions = {"raw": X, "standardised": hw.standardize(X)[0]}
        for ax, (version, table) in zip(row, versions.items(), strict=True):
            Z = hw.project(table, table.mean(axis=0), hw.pca_svd(table, 2)[0])
            agreement[name, version] = share = neighbour_agreement(Z, labels)
            ax.scatter(*Z.T, c=np.array(COLOURS)[labels], s=14, alpha=0.8, linewidths=0)
            ax.set(xlabel="first component", ylabel="second component")
            ax.set_title(f"{name}, {version}\n{share:.0%} have a nearest neighbour of their colour")
    lab.show(figure)
    gain = {name: agreement[name, "standardised"] - agreement[name, "raw"] for name in data}
    proline = abs(hw.pca_svd(data["wines"][0], 1)[0][0, -1])
    lab.claim(
        proline > 0.99, "Raw, the wines' first component is just proline, the largest number."
    )
    lab.claim(gain["wines"] > 0.15, "Standardising brings out the three cultivars.")
    lab.claim(gain["sensors"] < -0.3, "Standardising makes the hiss as loud as the events.")
    return {"agreement": agreement}


@experiment
def close_eigenvalues(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""The plane holds still, and its axes do not.

    We draw 60 synthetic data sets from each of two Gaussians in five dimensions. In one the top two
    variances are far apart, and in the other they are close. Each line is one data set's first
    direction, seen in the true top plane. The last panel runs `power_iteration` on the two true
    covariances. What would you say to someone who gives "the first component" a meaning?
    """
    rng = np.random.default_rng(0)
    spectra = {"far apart": [9, 3, 0.3, 0.2, 0.1], "close": [9, 8.8, 0.3, 0.2, 0.1]}
    truth, steps = np.eye(5)[:2], np.arange(1, 31)
    figure, (*fans, last) = lab.subplots(1, 3, size=(11.5, 4))
    axis, plane, left = {}, {}, {}
    for ax, colour, (name, variances) in zip(fans, COLOURS, spectra.items(), strict=False):
        cosines = []
        for _ in lab.progress(range(60), name):
            found = hw.pca_eig(rng.normal(size=(200, 5)) * np.sqrt(variances), 2)[0]
            cosines.append([hw.subspace_cosines(found[:k], truth[:k])[-1] for k in (1, 2)])
            ax.plot(*np.outer(found[0, :2], [-1, 1]), color=colour, alpha=0.35, linewidth=1)
        axis[name], plane[name] = np.degrees(np.arccos(np.clip(cosines, 0, 1))).mean(axis=0)
        errors = f"first axis off by {axis[name]:.0f}°, plane by {plane[name]:.0f}°, on average"
        ax.set(title=f"variances {variances[0]} and {variances[1]}\n{errors}", aspect="equal")
        ax.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), xticks=[], yticks=[], frame_on=False)
        Sigma = np.diag(variances)
        vs = np.array([hw.power_iteration(Sigma, np.ones(5), int(t))[0] for t in steps])
        left[name] = np.linalg.norm(vs[:, 1:], axis=1)
        last.semilogy(steps, left[name], color=colour, label=f"{variances[0]} and {variances[1]}")
    last.set(title="power iteration", xlabel="steps", ylabel="sine of the angle to the first axis")
    last.legend(loc="lower left")
    lab.show(figure)
    lab.claim(axis["far apart"] < 6, "With a wide gap, the first axis holds still.")
    lab.claim(axis["close"] > 25, "With close variances, it swings from sample to sample.")
    lab.claim(max(plane.values()) < 3, "The plane of the first two holds still in both cases.")
    slow = left["close"][-1] > 0.1 and left["far apart"][-1] < 1e-6
    lab.claim(slow, "Power iteration is slow just where the axis is poorly defined.")
    return {"axis": axis, "plane": plane, "left": left}


@experiment
def autoencoder(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""A linear autoencoder rediscovers PCA.

    Two random matrices learn by gradient descent to copy the digits of the scree plot through a
    code of three numbers. Nothing tells them of eigenvectors. The error sinks to PCA's, and the
    decoder's columns come to span PCA's subspace. Are they the components themselves?
    """
    X, k, rng = digits()[0], 3, np.random.default_rng(0)
    components = hw.pca_eig(X, k)[0]
    least = np.asarray(hw.reconstruction_error(X, X.mean(axis=0), components)).item()
    Sigma, errors = np.cov(X.T, bias=True), []
    H, D = rng.normal(0, 0.1, (k, 64)), rng.normal(0, 0.1, (64, k))
    for _ in lab.progress(range(400), "training"):
        missed = np.eye(64) - D @ H  # Takes a centred sample to its residual.
        pull = missed @ Sigma
        errors.append(np.sum(pull * missed))
        H, D = H + 0.4 * D.T @ pull, D + 0.4 * pull @ H.T
    cosines = hw.subspace_cosines(np.linalg.qr(D)[0].T, components)
    columns = (D / np.linalg.norm(D, axis=0)).T

    figure, (left, right) = lab.subplots(1, 2)
    left.semilogx(range(1, len(errors) + 1), errors, label="the autoencoder")
    left.axhline(least, color="grey", linestyle="--", label="PCA")
    left.set(xlabel="step", ylabel="reconstruction error")
    left.legend()
    tiles = np.pad(np.reshape([columns, components], (2, k, 8, 8)), [(0, 0)] * 2 + [(1, 1)] * 2)
    title = "the decoder's columns, above the components"
    draw_image(right, np.block([*map(list, tiles)]), title, cmap="RdBu_r", vmin=-0.45, vmax=0.45)
    lab.show(figure)
    lab.claim(abs(min(errors) - least) < 1e-3, "The error comes down to PCA's, and no further.")
    lab.claim(np.min(cosines) > 0.999, "The decoder spans the subspace of the top components.")
    matches = np.abs(columns @ components.T).max(axis=1)
    lab.claim(matches.min() < 0.9, "Yet its columns are blends of them.")
    return {"errors": errors, "least": least}


if __name__ == "__main__":
    main(globals())
