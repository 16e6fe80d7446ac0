"""Experiments for hw5_ica. They run on your functions: `python experiments.py --help`."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np

from tightbound.lab import COLOURS, BadFile, Lab, experiment, main

Array = np.ndarray
Syllable = tuple[str, float, float]  # Its sounds, its length in seconds and its pitch in semitones.
BLUE, RED, GREEN = COLOURS[:3]
RATE, SECONDS = 16_000, 6
NEARLY_GAUSSIAN = 0.2  # A kurtosis no farther from 0 than this.
LR = 0.5
WHITE_LR = 2.0  # On white data the plain gradient bears this, and needs a quarter of the steps.
# A row is a microphone. PCA, ZCA and Cholesky whitening all leave these mixtures well mixed.
ROOM = np.array([[0.9, 0.7, 0.2], [0.3, 0.8, 0.7], [0.8, 0.4, 0.7]])
PAIR = np.array([[1.0, 0.8], [-0.3, 0.4]])

# Each sound's first three resonances in hertz, and its loudness.
SOUNDS = {
    "a": (730, 1150, 2450, 1.0),
    "e": (520, 1800, 2500, 0.9),
    "i": (300, 2250, 2950, 0.7),
    "o": (480, 850, 2400, 0.9),
    "u": (320, 900, 2250, 0.7),
    "w": (290, 620, 2200, 0.35),
    "y": (260, 2150, 3000, 0.35),
    "r": (380, 1150, 1500, 0.5),
    "l": (330, 1050, 2850, 0.4),
    "m": (250, 950, 2200, 0.25),
    "n": (250, 1500, 2600, 0.25),
}
# fmt: off
TRAVELLER: list[Syllable] = [  # "We were away all year. Oh well."
    ("", 0.15, 0), ("wi", 0.28, 2), ("wer", 0.24, 1), ("a", 0.12, 0), ("wei", 0.42, 4),
    ("", 0.06, 0), ("ol", 0.3, 1), ("yier", 0.5, -2), ("", 0.4, 0), ("ou", 0.3, 3),
    ("wel", 0.45, -3), ("", 0.35, 0),
]
CALLER: list[Syllable] = [  # "Molly? Where are you? Are you near?"
    ("", 0.45, 0), ("ma", 0.26, 5), ("li", 0.4, 2), ("", 0.3, 0), ("wer", 0.26, 1), ("ar", 0.3, 4),
    ("yu", 0.36, -2), ("", 0.35, 0), ("ar", 0.18, -1), ("yu", 0.2, 0), ("nier", 0.5, 6),
]
SINGER: list[Syllable] = [  # "Frere Jacques", to la and lu.
    *2 * [("la", 0.34, 0), ("la", 0.34, 2), ("la", 0.34, 4), ("la", 0.34, 0), ("", 0.12, 0)],
    *2 * [("lu", 0.34, 4), ("lu", 0.34, 5), ("la", 0.62, 7), ("", 0.22, 7)],
]
# fmt: on


def glide(values: Any, lengths: Any, seconds: float) -> Array:
    """Holds each value for its number of samples, and rounds the steps over `seconds`."""
    window = np.hanning(int(seconds * RATE))
    steps = np.pad(np.resize(np.repeat(values, lengths), RATE * SECONDS), len(window), "edge")
    return np.convolve(steps, window / window.sum(), "same")[len(window) : -len(window)]


def voice(script: list[Syllable], hertz: float, throat: float, slur: float) -> Array:
    """A buzz at the script's pitch, shaped by the resonances of each sound in turn."""
    rows, lengths = [], []
    for sounds, seconds, semitones in script:
        shares = np.array([2.5 if sound in "aeiou" else 1 for sound in sounds] or [1])
        rows += [(*SOUNDS[s], semitones) for s in sounds] or [(500, 1500, 2500, 0, semitones)]
        lengths += [int(share * seconds * RATE) for share in shares / shares.sum()]
    *formants, loudness, tune = np.transpose(rows)
    t = np.arange(RATE * SECONDS) / RATE
    pitch = hertz * 2 ** ((glide(tune, lengths, slur) + 0.15 * np.sin(2 * np.pi * 5.3 * t)) / 12)
    phase = 2 * np.pi * np.cumsum(pitch) / RATE
    resonances = [throat * glide(formant, lengths, 0.09) for formant in formants]
    sound, power = np.zeros(len(t)), np.zeros(len(t))
    for harmonic in range(1, int(4000 / hertz)):
        f, gain = harmonic * pitch, np.full(len(t), 1 / harmonic)
        for F, width in zip(resonances, (110, 130, 190), strict=True):
            gain *= F**2 / np.sqrt((F**2 - f**2) ** 2 + (width * f) ** 2)
        sound += gain * np.sin(harmonic * phase)
        power += gain**2
    fade = np.minimum(1, 20 * np.minimum(t, SECONDS - t))
    return sound / np.sqrt(power) * glide(loudness, lengths, 0.06) ** 1.5 * fade


@functools.cache
def synthetic_voices() -> tuple[Array, ...]:
    return (
        voice(TRAVELLER, hertz=104, throat=1.0, slur=0.3),
        voice(CALLER, hertz=196, throat=1.16, slur=0.25),
        voice(SINGER, hertz=277, throat=1.25, slur=0.06),
    )


def guests(lab: Lab) -> Array:
    """Three sources of variance 1. The student's recordings take the first places."""
    if len(lab.files) > len(ROOM):
        raise BadFile(f"The party has room for {len(ROOM)} recordings. Bring fewer.")
    own = [lab.recording(path, RATE) for path in lab.files]
    voices = [*own, *synthetic_voices()[len(own) :]]
    S = np.column_stack([np.resize(each, max(map(len, voices))) for each in voices])
    S /= S.std(axis=0)
    if np.linalg.cond(S) > 10:
        raise BadFile("Two of these recordings are nearly the same. Bring different ones.")
    return S


def some_rows(X: Array, n: int = 1200) -> Array:
    """ICA ignores the order of the samples, so a few of them are enough to learn from."""
    return X[np.random.default_rng(0).choice(len(X), n, replace=False)]


def waves(n: int) -> Array:
    """A sine and a sawtooth of variance 1. An irrational ratio keeps them independent."""
    t = np.arange(n) / 61.7
    return np.column_stack(
        [np.sqrt(2) * np.sin(2 * np.pi * t), np.sqrt(12) * (t * 2**0.5 % 1 - 0.5)]
    )


def turn(degrees: float) -> Array:
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[c, -s], [s, c]])


def by_sigmoid(hw: Any, Z: Array, stages: Iterable[int]) -> Array:
    """Ten steps a stage, so that a progress bar can move in between."""
    W = np.eye(Z.shape[1])
    for _ in stages:
        W, _ = hw.fit_ica(Z, W, WHITE_LR, 10)
    return W


def by_extended_infomax(hw: Any, Z: Array, W: Array, steps: Iterable[int]) -> Array:
    for _ in steps:
        W = hw.extended_infomax_step(W, Z, 0.3)
    return W


def by_fastica(hw: Any, Z: Array) -> Array:
    W = np.eye(Z.shape[1])
    for _ in range(12):
        W = hw.fastica_step(W, Z)
    return W


def matches_of(hw: Any, Y: Array, S: Array) -> Array:
    """abs_correlation, on no more samples than it takes to be sure."""
    n = min(len(S), 10_000)
    return hw.abs_correlation(some_rows(Y, n), some_rows(S, n))


def best_matches(hw: Any, Y: Array, S: Array) -> Array:
    """For each true source, its largest |correlation| with a column of Y."""
    return matches_of(hw, Y, S).max(axis=0)


def unmix_party(hw: Any, lab: Lab, Z: Array, kurtoses: Array) -> Array:
    """By the rule that suits the guests, whose kurtoses we know as we did the mixing."""
    lab.say(f"The guests' kurtoses are {kurtoses.round(1)}.")
    if kurtoses.min() > NEARLY_GAUSSIAN:
        return by_sigmoid(hw, Z, lab.progress(range(8), "fit_ica"))
    for guest in np.flatnonzero(kurtoses <= NEARLY_GAUSSIAN):
        kind = "sub-Gaussian" if kurtoses[guest] < -NEARLY_GAUSSIAN else "nearly Gaussian"
        lab.say(f"Guest {guest + 1} is {kind}, which the sigmoid's density does not suit.")
    if np.sum(np.abs(kurtoses) <= NEARLY_GAUSSIAN) > 1:
        lab.say("No rule can part two Gaussian guests, except by luck.")
    lab.say("We use your extended_infomax_step instead, with a head start from fastica_step.")
    return by_extended_infomax(hw, Z, by_fastica(hw, Z), lab.progress(range(60), "unmixing"))


def draw_signals(axes: Any, Y: Array, title: str, colours: Any, width: float = 0.4) -> None:
    for ax, signal, colour in zip(axes, Y.T, colours, strict=False):
        ax.plot(signal, color=colour, linewidth=width)
        ax.set_axis_off()
    axes[0].set_title(title)


def draw_matches(ax: Any, matches: Array) -> None:
    ax.imshow(matches, vmin=0, vmax=1, cmap="Blues")
    for (i, j), value in np.ndenumerate(matches):
        ink = "white" if value > 0.6 else "black"
        ax.text(j, i, f"{value:.2f}", ha="center", va="center", color=ink)
    ax.set_xlabel("with guest")
    ax.set_xticks(range(3), "123")
    ax.set_yticks(range(3), "123")


@experiment(takes="one to three WAV recordings, each of one voice or instrument")
def cocktail_party(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""The cocktail party.

    Three guests are heard at once by three microphones: a low voice, a higher one, and a singer.
    They are synthetic, made in NumPy from a buzz and the resonances of vowels. Your `whiten` and
    `fit_ica` get only the microphones. Play a `microphone` file first, and then the three
    `unmixed` ones. Did the guests come back in their own order?

    Your own recordings take the places of the guests. Record each by itself: the mixing is done
    here, since a real room adds delays and echoes that $x = As$ leaves out. If one of them is
    sub-Gaussian, as steady tones are, the experiment says so, and uses `fastica_step` and
    `extended_infomax_step` in place of `fit_ica`.
    """
    S = guests(lab)
    X = S @ ROOM.T
    Z, mean, K = hw.whiten(some_rows(X))
    W = unmix_party(hw, lab, Z, np.mean(S**4, axis=0) - 3)
    Y = (X - mean) @ (W @ K).T
    figure, axes = lab.subplots(3, 3, size=(11, 4.2))
    owners = matches_of(hw, Y, S).argmax(axis=1)
    draw_signals(axes[:, 0], S, "the guests", COLOURS)
    draw_signals(axes[:, 1], X, "what the microphones hear", 3 * ["#555555"])
    draw_signals(
        axes[:, 2], Y, "unmixed, in the colour of the best match", np.take(COLOURS, owners)
    )
    lab.show(figure)
    for name, signals in [("guest", S), ("microphone", X), ("unmixed", Y)]:
        for number, signal in enumerate(signals.T, 1):
            lab.play(signal, RATE, f"{name}-{number}")
    before, after = best_matches(hw, X, S), best_matches(hw, Y, S)
    lab.say(f"Each guest's best |correlation|: {before.round(3)} before, {after.round(3)} after.")
    lab.claim(before.max() < 0.9, "No microphone has a guest to itself.")
    lab.claim(after.min() > 0.99, "Every guest comes back, with a |correlation| above 0.99.")
    return {"S": S, "before": before, "after": after}


@experiment
def whitening_alone(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Whitening is only half the job.

    Two synthetic uniform sources fill a square, and mixing shears it. Whitening makes it a square
    again, but one that stands on a corner, until FastICA turns it. The tables show the same for
    the party, and you can listen to its whitened channels: they are uncorrelated, and still mixed.
    (If your $K$ has an extra rotation of its own, it may land near the sources by luck.)
    """
    square = np.random.default_rng(1).uniform(-(3**0.5), 3**0.5, (1500, 2))
    sheared = square @ PAIR.T
    white = hw.whiten(sheared)[0]
    clouds = [square, sheared, white, white @ by_fastica(hw, white).T]
    S = guests(lab)
    X = S @ ROOM.T
    Z, mean, K = hw.whiten(some_rows(X))
    whitened = (X - mean) @ K.T
    stages = [S, X, whitened, whitened @ by_fastica(hw, Z).T]
    matches = [matches_of(hw, Y, S) for Y in lab.progress(stages, "stages")]
    titles = ["sources", "mixed", "whitened", "after FastICA"]
    figure, (top, bottom) = lab.subplots(2, 4, size=(10.5, 5.4))
    for column, title in enumerate(titles):
        top[column].scatter(*clouds[column].T, c=square[:, 0], s=4, linewidths=0)
        top[column].set(title=title, aspect="equal", xlim=(-3.2, 3.2), ylim=(-3.2, 3.2))
        draw_matches(bottom[column], matches[column])
    top[0].set_ylabel("coloured by the first source")
    bottom[0].set_ylabel("|correlation| of channel")
    lab.show(figure)
    for number, signal in enumerate(whitened.T, 1):
        lab.play(signal, RATE, f"whitened-{number}")
    before = np.array([*best_matches(hw, white, square), *matches[2].max(axis=0)])
    after = np.array([*best_matches(hw, clouds[3], square), *matches[3].max(axis=0)])
    uncorrelated = np.allclose(hw.abs_correlation(Z, Z), np.eye(3), atol=1e-3)
    lab.claim(uncorrelated, "The whitened channels are uncorrelated.")
    lab.claim(before.max() < 0.9, "Yet none of them matches a source as well as 0.9.")
    lab.claim(after.min() > 0.99, "One rotation later, every source is matched above 0.99.")
    return {"whitened": before, "rotated": after}


@experiment
def angle(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""The likelihood against the angle.

    We turn pairs of synthetic sources, with $W = (\pi / \sqrt{3}) R$ for a rotation $R$. At 0° and
    90° they are separate, and at 45° they are mixed evenly. Where does each curve peak? The second
    plot shows the reason: mixing moves every source's $E\lvert y \rvert$ towards a Gaussian's.
    """
    rng, n, angles = np.random.default_rng(2), 8000, np.linspace(0, 90, 19)
    pairs = {
        "Laplace": rng.laplace(size=(n, 2)),
        "Gaussian": rng.normal(size=(n, 2)),
        "sine and sawtooth": waves(n),
    }
    figure, (left, right) = lab.subplots(1, 2)
    curves = {}
    for name in lab.progress(pairs, "pairs"):
        S = pairs[name] / pairs[name].std(axis=0)
        curves[name] = np.ravel(
            [hw.mean_log_likelihood(np.pi / 3**0.5 * turn(a), S) for a in angles]
        )
        left.plot(angles, curves[name], label=name)
        right.plot(angles, [np.abs(S @ turn(a).T).mean() for a in angles])
        lab.say(f"{name}: {curves[name][0]:.2f} at 0 degrees, {curves[name][9]:.2f} at 45.")
    for ax, label in [(left, "mean log-likelihood"), (right, "mean of |y|")]:
        ax.set(xlabel="angle in degrees", ylabel=label, xticks=range(0, 91, 15))
    figure.legend(loc="outside upper center", ncols=3)
    lab.show(figure)
    laplace, gaussian, flat = curves.values()
    lab.claim(angles[laplace.argmax()] in (0, 90), "Laplace sources are likeliest when separate.")
    lab.claim(np.ptp(gaussian) < 0.005, "For Gaussian sources the angle hardly matters.")
    lab.claim(angles[flat.argmax()] == 45, "The sine and the sawtooth are likeliest when mixed.")
    return curves


@experiment
def race(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Three ways up one hill.

    This time the party is not whitened, so the likelihood is a long, narrow ridge. Each method
    starts from $W = I$. A pass over the data is one batch step, or one stochastic step for each
    sample. Why does the stochastic climber start so well, and then never quite arrive?
    """
    X, passes = some_rows(guests(lab) @ ROOM.T, 700), 40
    natural, stochastic = [np.eye(3)], [np.eye(3)]
    for _ in lab.progress(range(passes), "passes"):
        natural.append(natural[-1] + LR * hw.natural_gradient(natural[-1], X))
        one_by_one = functools.reduce(lambda W, x: hw.ica_sgd_step(W, x, 0.01), X, stochastic[-1])
        stochastic.append(one_by_one)
    climbs = {
        "plain": np.ravel(hw.fit_ica(X, np.eye(3), LR, passes)[1]),
        "stochastic": np.ravel([hw.mean_log_likelihood(W, X) for W in stochastic]),
        "natural": np.ravel([hw.mean_log_likelihood(W, X) for W in natural]),
    }
    figure, ax = lab.subplots(size=(7, 3.8))
    top = max(climb.max() for climb in climbs.values())
    for name, climb in climbs.items():
        ax.semilogy(top - climb + 1e-9, label=f"{name} gradient")
    ax.set(xlabel="passes over the data", ylabel="distance below the top", ylim=(1e-6, 5))
    ax.legend(loc="lower left")
    lab.show(figure)
    first, last = (max(climbs, key=lambda name: climbs[name][t]) for t in (1, -1))
    lab.claim(first == "stochastic", "After one pass, the stochastic gradient leads.")
    lab.claim(last == "natural", "In the end, the natural gradient is highest.")
    lab.claim(
        climbs["plain"][-1] < climbs["natural"][-1] - 0.05, "The plain one is still climbing."
    )
    return climbs


@experiment
def sine_and_sawtooth(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""The wrong density, and its cure.

    A synthetic sine and sawtooth are both sub-Gaussian. `fit_ica` climbs faithfully to the top of
    its likelihood, and the top is the most thorough mixture there is: each output has a
    $\lvert\text{correlation}\rvert$ near $1 / \sqrt{2}$ with both sources. Extended infomax starts
    from the same place, and chooses another density.
    """
    S, shown = waves(800), slice(250)
    Z = hw.whiten(S @ PAIR.T)[0]
    sigmoid = Z @ by_sigmoid(hw, Z, lab.progress(range(12), "sigmoid")).T
    steps = lab.progress(range(150), "extended infomax")
    extended = Z @ by_extended_infomax(hw, Z, np.eye(2), steps).T
    failed, mended = best_matches(hw, sigmoid, S), best_matches(hw, extended, S)
    figure, axes = lab.subplots(2, 3, size=(11, 3))
    draw_signals(axes[:, 0], S[shown], "sources", 2 * ["#555555"], 1.2)
    for column, (name, Y, matches, colour) in enumerate(
        [("fit_ica", sigmoid, failed, RED), ("extended infomax", extended, mended, GREEN)], 1
    ):
        title = f"{name}: |correlation| {matches.min():.2f}"
        draw_signals(axes[:, column], Y[shown], title, 2 * [colour], 1.2)
    lab.show(figure)
    lab.claim(failed.max() < 0.8, "With the sigmoid's density, both outputs stay mixed.")
    lab.claim(np.all(hw.source_signs(extended) == -1), "source_signs finds both sub-Gaussian.")
    lab.claim(mended.min() > 0.99, "Extended infomax brings both waves back.")
    return {"sigmoid": failed, "extended": mended}


@experiment
def two_gaussians(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Two Gaussians cannot be split.

    We mix ten fresh synthetic data sets by the same matrix, and fit each by two methods.
    A dot is the angle between one fit and the true sources. With Laplace sources the dots gather
    near 0°. With Gaussian ones each method still gives an answer, and on one data set nothing
    would warn you that it means nothing.
    """
    rng, trials = np.random.default_rng(4), 10
    methods = ["fit_ica", "FastICA"]
    figure, axes = lab.subplots(1, 2, size=(9.5, 2.8), sharey=True)
    angles = {}
    # A Gaussian sample's likelihood is nearly flat, so climbing it takes more steps.
    kinds = [("Laplace", rng.laplace, 5), ("Gaussian", rng.normal, 15)]
    for ax, (name, draw, stages) in zip(axes, kinds, strict=True):
        angles[name] = np.zeros((trials, len(methods)))
        for trial in lab.progress(range(trials), f"{name} data sets"):
            Z, _, K = hw.whiten(draw(size=(300, 2)) @ PAIR.T)
            fits = by_sigmoid(hw, Z, range(stages)), by_fastica(hw, Z)
            blends = np.array([W[0] @ K @ PAIR for W in fits])
            # A quarter turn only swaps the sources, so angles count modulo 90 degrees.
            angles[name][trial] = (np.degrees(np.arctan2(*blends.T[::-1])) + 45) % 90 - 45
        for row, found in enumerate(angles[name].T):
            ax.plot(found, row + np.linspace(-0.2, 0.2, trials), "o", alpha=0.7, markersize=5)
        ax.axvline(0, color="black", linewidth=0.6, zorder=0)
        ax.set(title=f"{name} sources", xlabel="degrees from the true sources", xlim=(-47, 47))
        ax.set_xticks(range(-45, 46, 15))
    axes[0].set_yticks(range(len(methods)), methods)
    axes[0].invert_yaxis()
    lab.show(figure)
    # 1 where all the data sets give the same angle, and near 0 where any is as likely.
    agreement = np.abs(np.exp(4j * np.radians(angles["Gaussian"])).mean(axis=0))
    errors = {name: np.median(np.abs(found), axis=0) for name, found in angles.items()}
    lab.claim(errors["Laplace"].max() < 7, "Both methods find the Laplace sources.")
    lab.claim(errors["Gaussian"].min() > 10, "Neither finds the Gaussian ones.")
    lab.claim(agreement.max() < 0.75, "Their fitted angle changes from one data set to the next.")
    return {"errors": errors, "agreement": agreement}


if __name__ == "__main__":
    main(globals())
