"""Experiments for hw6_vae. They run on your functions: `python experiments.py --help`."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.optimize import approx_fprime
from scipy.special import softmax

from tightbound.lab import COLOURS, Lab, experiment, main

Array = np.ndarray
BLUE, RED, GREEN = COLOURS[:3]
BATCH = 100
PIXEL_NOISE = 0.02  # sigma2, for pixels that run from 0 to 1.
# A made-up language: the chances of each word, given the word before it.
GRAMMAR = {
    ".": {"the": 1.0},
    "the": {"old": 0.3, "cat": 0.35, "dog": 0.35},
    "old": {"cat": 0.3, "dog": 0.7},
    "cat": {"purrs": 0.6, "sleeps": 0.4},
    "dog": {"barks": 0.7, "sleeps": 0.3},
    "purrs": {".": 1.0},
    "barks": {".": 1.0},
    "sleeps": {".": 1.0},
}
WORDS = list(GRAMMAR)


class Network:
    """A multilayer perceptron with tanh between its layers."""

    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.weights = [rng.normal(size=(a, b)) / np.sqrt(a) for a, b in pairwise(sizes)]
        self.weights[-1] *= 0.1
        self.biases = [np.zeros(size) for size in sizes[1:]]
        self.parameters = [*self.weights, *self.biases]

    def forward(self, X: Array) -> Array:
        self.inputs = [X]
        for W, b in zip(self.weights[:-1], self.biases[:-1], strict=True):
            self.inputs.append(np.tanh(self.inputs[-1] @ W + b))
        return self.inputs[-1] @ self.weights[-1] + self.biases[-1]

    def backward(self, grad: Array) -> tuple[Array, list[Array]]:
        """From the gradient in the last forward's output, those in its input and parameters."""
        of_weights: list[Array] = []
        of_biases: list[Array] = []
        for layer in reversed(range(len(self.weights))):
            of_weights.insert(0, self.inputs[layer].T @ grad)
            of_biases.insert(0, grad.sum(axis=0))
            grad = grad @ self.weights[layer].T
            if layer:
                grad *= 1 - self.inputs[layer] ** 2
        return grad, [*of_weights, *of_biases]


class Adam:
    """Moves parameters uphill in place, with a step that fades to 0 over `steps` calls."""

    def __init__(self, parameters: list[Array], rate: float, steps: int) -> None:
        self.parameters, self.rate, self.steps, self.t = parameters, rate, steps, 0
        self.means = [np.zeros_like(p) for p in parameters]
        self.squares = [np.zeros_like(p) for p in parameters]

    def climb(self, gradients: list[Array]) -> None:
        rate = self.rate * (1 - self.t / self.steps)
        self.t += 1
        rate *= np.sqrt(1 - 0.99**self.t) / (1 - 0.9**self.t)
        state = zip(self.parameters, gradients, self.means, self.squares, strict=True)
        for parameter, gradient, mean, square in state:
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter += rate * mean / (np.sqrt(square) + 1e-8)


class VAE:
    """Two networks. All that happens between them is your code."""

    def __init__(self, hw: Any, d: int, k: int) -> None:
        self.hw, self.rng = hw, np.random.default_rng(0)
        self.encoder = Network([d, 64, 2 * k], self.rng)
        self.decoder = Network([k, 64, d], self.rng)

    def encode(self, X: Array) -> list[Array]:
        """mu and log_var."""
        return np.hsplit(self.encoder.forward(X), 2)

    def run(self, X: Array) -> tuple[Array, Array, Array, Array]:
        """X_hat, with the mu, log_var and eps that led to it."""
        mu, log_var = self.encode(X)
        eps = self.rng.normal(size=mu.shape)
        return self.decoder.forward(self.hw.reparameterize(mu, log_var, eps)), mu, log_var, eps

    def elbo(self, X: Array) -> float:
        X_hat, mu, log_var, _ = self.run(X)
        return self.hw.vae_elbo(X, X_hat, mu, log_var, PIXEL_NOISE)

    def train(self, X: Array, lab: Lab, label: str, steps: int = 2000) -> list[float]:
        """Returns the ELBO on X after every 100 steps, from step 0."""
        adam = Adam([*self.encoder.parameters, *self.decoder.parameters], 0.02, steps)
        history = [self.elbo(X)]
        for step in lab.progress(range(1, steps + 1), label):
            batch = X[self.rng.integers(len(X), size=BATCH)]
            X_hat, mu, log_var, eps = self.run(batch)
            grad_z, of_decoder = self.decoder.backward((batch - X_hat) / PIXEL_NOISE)
            grad_q = np.hstack(self.hw.encoder_gradients(grad_z, mu, log_var, eps))
            adam.climb([*self.encoder.backward(grad_q)[1], *of_decoder])
            if step % 100 == 0:
                history.append(self.elbo(X))
        return history


def minimise(loss: Callable[[Array], Any], start: Array, rate: float, steps: Any) -> list[Array]:
    """The parameters after each step. Your losses give no gradient, so each parameter is nudged in
    turn to see how the loss moves. That is why these models are so small."""
    parameters, path = start.copy(), [start]
    adam = Adam([parameters], rate, len(steps))
    for _ in steps:
        slopes = approx_fprime(
            parameters.ravel(), lambda flat: np.ravel(loss(flat.reshape(start.shape)))[0], 1e-4
        )
        adam.climb([-slopes.reshape(start.shape)])
        path.append(parameters.copy())
    return path


def warn_of_a_guard(hw: Any, lab: Lab) -> None:
    """A constant inside a logarithm passes the checks, but swamps a density in many dimensions."""
    zero = np.zeros((1, 1))
    if -40 < hw.linear_vae_elbo(np.full((1, 1), 10.0), zero, zero[0], zero, 1.0) < -10:
        lab.say(
            "Your linear_vae_elbo is too high for a very unlikely image, which will spoil this "
            "experiment. If it adds a small constant to a density, compute in logarithms instead."
        )


def digits() -> tuple[Array, Array, Array, Array]:
    """1,200 images to train on and their labels, then 597 held out and theirs."""
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.default_rng(0).permutation(len(X)), [1200])
    return X[train] / 16, y[train], X[test] / 16, y[test]


def draw_tiles(ax: Any, images: Array, columns: int, title: str, **style: Any) -> None:
    tiles = np.pad(images.reshape(-1, columns, 8, 8), [(0, 0), (0, 0), (1, 1), (1, 1)])
    sheet = tiles.transpose(0, 2, 1, 3).reshape(-1, 10 * columns)
    ax.imshow(sheet, **{"cmap": "gray_r", "vmin": 0, "vmax": 1, **style})
    ax.set_title(title)
    ax.set_axis_off()


def draw_codes(ax: Any, codes: Array, y: Array, title: str) -> None:
    ax.scatter(*codes.T, c=y, cmap="tab10", s=9, alpha=0.7, linewidths=0)
    box = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
    for digit in range(10):
        at = np.median(codes[y == digit], axis=0)
        ax.text(*at, str(digit), weight="bold", ha="center", va="center", bbox=box)
    ax.set(title=title, xlabel="$z_1$", ylabel="$z_2$")


@experiment
def latent_map(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""A map of the digits.

    Two small networks learn to squeeze 8 × 8 handwritten digits through a code of two numbers.
    They train through your `reparameterize` and `encoder_gradients`, and never see a label. The
    map shows where held-out digits land, and what the decoder draws at each place. Which digits
    are neighbours, and what lies between them? The images are E. Alpaydin and C. Kaynak's
    *Optical Recognition of Handwritten Digits* (UCI, CC BY 4.0), in scikit-learn's copy. A density
    can exceed 1, so the ELBO can be positive.
    """
    X, _, X_test, y_test = digits()
    vae = VAE(hw, 64, 2)
    history = vae.train(X, lab, "training")
    mu, log_var = vae.encode(X_test)
    kl, held_out = np.mean(hw.gaussian_kl(mu, log_var)), vae.elbo(X_test)
    # A model with no code at all: the mean image, and q at the prior.
    blur, prior = np.tile(X.mean(axis=0), (len(X_test), 1)), np.zeros_like(mu)
    baseline = hw.vae_elbo(X_test, blur, prior, prior, PIXEL_NOISE)

    figure, (left, right) = lab.subplots(1, 2, size=(10, 5))
    draw_codes(left, mu, y_test, "the means of held-out digits")
    left.set(aspect="equal")
    ticks = np.linspace(-2.2, 2.2, 12)
    grid = np.array([[across, up] for up in ticks[::-1] for across in ticks])
    draw_tiles(right, vae.decoder.forward(grid), 12, "the decoder, from -2.2 to 2.2 each way")
    lab.show(figure, "map")

    figure, (left, middle, right) = lab.subplots(1, 3, size=(11, 3.6))
    left.plot(100 * np.arange(1, len(history)), history[1:], label="training digits")
    left.axhline(baseline, color="grey", linestyle="--", label="the mean image alone")
    left.set(xlabel="step", ylabel="ELBO, in nats an image")
    left.legend(loc="center right")
    pairs = np.stack([X_test[:18], vae.decoder.forward(mu[:18])]).reshape(2, 3, 6, 64)
    draw_tiles(middle, pairs.swapaxes(0, 1), 6, "digits, each above its reconstruction")
    samples = vae.decoder.forward(vae.rng.normal(size=(36, 2)))
    draw_tiles(right, samples, 6, "new digits: z drawn from the prior")
    lab.show(figure, "samples")

    distances = np.linalg.norm(mu[:, None] - mu, axis=2) + np.diag(np.full(len(mu), np.inf))
    alike = np.mean(y_test[distances.argmin(axis=1)] == y_test)
    lab.say(f"Held out, the ELBO is {held_out:.1f} nats an image, after paying {kl:.1f} in KL.")
    lab.claim(held_out > baseline + 25, f"That beats the mean image's {baseline:.1f} by far.")
    lab.claim(alike > 0.6, f"{alike:.0%} of the codes have the same digit as nearest neighbour.")
    near_prior = np.abs(mu.mean(axis=0)).max() < 0.5 and np.abs(mu.std(axis=0) - 1).max() < 0.5
    lab.claim(near_prior, "Together the codes have roughly the prior's mean and spread.")
    return {"history": history, "held_out": held_out, "baseline": baseline, "alike": alike}


@experiment
def probe(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""What do the codes know?

    A VAE and PCA each compress the same digits without labels. Then your `linear_probe` tries to
    read the digit off the codes, and is scored on held-out images. Chance is 10%. Where does the
    nonlinear encoder help most? Why can a linear probe do poorly on codes whose classes you can
    tell apart by eye?
    """
    from sklearn.decomposition import PCA

    X, y, X_test, y_test = digits()
    sizes = [2, 4, 8]
    accuracy: dict[str, list[float]] = {"VAE": [], "PCA": []}

    def score(F: Array, F_test: Array) -> float:
        return float(np.mean(hw.linear_probe(F, y, F_test, 1.0) == y_test))

    pixels = score(X, X_test)
    figure, (*maps, right) = lab.subplots(1, 3, size=(12, 3.8))
    for k in sizes:
        vae, pca = VAE(hw, 64, k), PCA(k, svd_solver="full").fit(X)
        vae.train(X, lab, f"k = {k}", steps=1000)
        codes = {
            "VAE": [vae.encode(images)[0] for images in (X, X_test)],
            "PCA": [pca.transform(images) for images in (X, X_test)],
        }
        for ax, (name, (F, F_test)) in zip(maps, codes.items(), strict=True):
            accuracy[name].append(score(F, F_test))
            if k == 2:
                draw_codes(ax, F_test, y_test, f"{name} codes at k = 2")
        lab.say(f"k = {k}: VAE {accuracy['VAE'][-1]:.0%}, PCA {accuracy['PCA'][-1]:.0%}")
    for name, shares in accuracy.items():
        right.plot(sizes, shares, "o-", label=name)
    right.axhline(pixels, color="grey", linestyle="--", label="all 64 pixels")
    right.set(xlabel="code length k", xticks=sizes, ylim=(0, 1), title="held-out accuracy")
    right.legend(loc="lower right")
    lab.show(figure)
    by_vae, by_pca = accuracy.values()
    lab.claim(min(by_vae[0], by_pca[0]) > 0.3, "Even two numbers beat chance threefold.")
    lab.claim(by_vae[-1] > by_vae[0] + 0.15, "A longer code tells the probe more.")
    lab.claim(np.mean(by_vae) > np.mean(by_pca), "On average, the VAE's codes beat PCA's.")
    return {**accuracy, "pixels": pixels}


@experiment
def linear_vae(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""A linear VAE climbs to probabilistic PCA.

    With no hidden layers, the model is probabilistic PCA, whose best likelihood is known. We
    centre the images of 0, 1 and 2, fix $\sigma^2$ at its best value, and train on noisy gradients
    while your `linear_vae_elbo` keeps the exact score. The likelihood cannot tell a decoder from a
    rotation of it. So why do its columns end up as the principal directions themselves?
    """
    from scipy.stats import multivariate_normal
    from sklearn.decomposition import PCA

    warn_of_a_guard(hw, lab)
    X, y, _, _ = digits()
    # These three digits have well separated variances, so each direction is sharply defined.
    X = X[y < 3] - X[y < 3].mean(axis=0)
    (n, d), k, steps = X.shape, 3, 4000
    pca = PCA(k, svd_solver="full").fit(X)
    ceiling, sigma2 = pca.score(X), float(pca.noise_variance_)
    rng = np.random.default_rng(0)
    encoder, decoder = rng.normal(0, 0.02, (k, d)), rng.normal(0, 0.02, (d, k))
    log_var = np.zeros(k)
    adam = Adam([encoder, log_var, decoder], 0.02, steps)
    marks = np.unique(np.geomspace(1, steps, 25).round())
    bounds, likelihoods = [], []
    for step in lab.progress(range(1, steps + 1), "training"):
        batch, eps = X[rng.integers(n, size=BATCH)], rng.normal(size=(BATCH, k))
        q = batch @ encoder.T, np.tile(log_var, (BATCH, 1))
        z = hw.reparameterize(*q, eps)
        grad_x_hat = (batch - z @ decoder.T) / sigma2
        grad_mu, grad_log_var = hw.encoder_gradients(grad_x_hat @ decoder, *q, eps)
        adam.climb([grad_mu.T @ batch, grad_log_var.sum(axis=0), grad_x_hat.T @ z])
        if step in marks:
            bounds.append(hw.linear_vae_elbo(X, encoder, log_var, decoder, sigma2))
            model = multivariate_normal(cov=decoder @ decoder.T + sigma2 * np.eye(d))
            likelihoods.append(model.logpdf(X).mean())

    columns = decoder.T[np.argsort(-np.linalg.norm(decoder, axis=0))]
    columns /= np.linalg.norm(columns, axis=1, keepdims=True)
    cosines = np.sum(columns * pca.components_, axis=1)
    figure, (left, right) = lab.subplots(1, 2, size=(10, 3.8))
    left.axhline(ceiling, color="grey", linestyle="--", label="PPCA's maximum")
    left.semilogx(marks, likelihoods, color="black", label="log-likelihood")
    left.semilogx(marks, bounds, color=RED, label="ELBO")
    left.set(xlabel="step", ylabel="nats an image")
    left.legend(loc="lower right")
    images = np.vstack([columns * np.sign(cosines)[:, None], pca.components_])
    title = "the decoder's columns, above the principal directions"
    draw_tiles(right, images, k, title, cmap="RdBu_r", vmin=-0.4, vmax=0.4)
    lab.show(figure)
    lab.say(f"The ELBO ends at {bounds[-1]:.3f}, and PPCA's maximum is {ceiling:.3f}.")
    lab.say(f"Cosines to the principal directions: {np.abs(cosines).round(3)}")
    below = np.max(np.subtract(bounds, likelihoods)) < 1e-3
    lab.claim(below, "The ELBO never exceeds the log-likelihood.")
    lab.claim(abs(ceiling - bounds[-1]) < 0.05, "It ends within 0.05 nats of PPCA's maximum.")
    lab.claim(np.abs(cosines).min() > 0.95, "Each column lines up with a principal direction.")
    return {"bounds": bounds, "ceiling": ceiling, "cosines": np.abs(cosines)}


@experiment
def matching_views(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Matching views keeps what matters.

    Synthetic items of four kinds are seen by six sensors, in a glare that is much stronger than
    the item and changes from view to view. A linear encoder with a code of two numbers trains on
    your `info_nce`, from two views of each of 40 items and no labels. PCA gets the same views. Your
    `linear_probe` scores both on new items. Why does PCA keep just the wrong thing? What would the
    encoder keep if both views had the same glare?
    """
    rng, kinds = np.random.default_rng(0), np.arange(440) % 4
    corners = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    items = corners[kinds] + rng.normal(0, 0.2, (len(kinds), 2))
    sensors = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    A, B = (
        np.hstack([items, rng.normal(0, [3, 2, 0.1, 0.1], (len(kinds), 4))]) @ sensors
        for _ in range(2)
    )
    seen, new = slice(40), slice(40, None)

    def loss(encoder: Array) -> float:
        return hw.info_nce(A[seen] @ encoder, B[seen] @ encoder, 0.2)

    path = minimise(loss, rng.normal(0, 0.3, (6, 2)), 0.15, lab.progress(range(50), "training"))
    losses = np.ravel([loss(encoder) for encoder in path])
    directions = np.linalg.eigh(np.cov(np.vstack([A[seen], B[seen]]).T))[1]
    codes = {"PCA": A @ directions[:, -2:], "matching views": A @ path[-1]}
    figure, (left, *maps) = lab.subplots(1, 3, size=(11.5, 3.7))
    left.plot(losses)
    left.axhline(np.log(40), color="grey", linestyle="--", label="blind guessing")
    left.set(xlabel="step", ylabel="info_nce")
    left.legend()
    accuracy = {}
    for ax, (name, F) in zip(maps, codes.items(), strict=True):
        accuracy[name] = np.mean(hw.linear_probe(F[seen], kinds[seen], F[new], 0.1) == kinds[new])
        ax.scatter(*F[new].T, c=np.take(COLOURS, kinds[new]), s=10, alpha=0.8, linewidths=0)
        ax.set(title=f"{name}: the probe gets {accuracy[name]:.0%}", xticks=[], yticks=[])
    lab.show(figure)
    lab.claim(losses[-1] < np.log(40) - 1, "The loss falls well below that of blind guessing.")
    lab.claim(accuracy["matching views"] > 0.9, "The learned codes tell the four kinds apart.")
    lab.claim(accuracy["PCA"] < 0.5, "PCA's codes do not: they hold the glare.")
    return {"losses": losses, "accuracy": accuracy}


def babble(chances: Array, length: int, rng: np.random.Generator) -> Array:
    """Tokens from a chain whose row w holds the chances of each word after w."""
    tokens = [WORDS.index("the")]
    while len(tokens) < length:
        tokens.append(int(rng.choice(len(WORDS), p=chances[tokens[-1]])))
    return np.array(tokens)


@experiment
def tiny_language(hw: Any, lab: Lab) -> dict[str, Any]:
    r"""Two tiny language models.

    A made-up language has eight tokens, and each depends only on the one before it. The first
    model is a table with a row of logits for each token, and trains on your `next_token_loss`. The
    second adds a row for the token on the left to a row for the token on the right, and trains on
    your `masked_token_loss`, with every third token blanked. One then writes, and the other fills
    in blanks. Why does neither loss reach 0, and why does the masked one get lower?
    """
    rng, V = np.random.default_rng(0), len(WORDS)
    truth = np.array([[GRAMMAR[before].get(word, 0) for word in WORDS] for before in WORDS])
    tokens = babble(truth, 360, rng)
    mask = np.arange(len(tokens)) % 3 == 1  # So both neighbours of a blank can be seen.
    before, after = np.roll(tokens, 1), np.roll(tokens, -1)

    def ahead(table: Array) -> float:
        return hw.next_token_loss(table[tokens], tokens)

    def masked(tables: Array) -> float:
        return hw.masked_token_loss(tables[0][before] + tables[1][after], tokens, mask)

    writers = minimise(ahead, np.zeros((V, V)), 0.5, lab.progress(range(25), "next token"))
    fillers = minimise(masked, np.zeros((2, V, V)), 0.5, lab.progress(range(15), "masked"))
    losses = {"next token": np.ravel([*map(ahead, writers)])}
    losses["masked"] = np.ravel([*map(masked, fillers)])
    floor = -np.log(truth[tokens[:-1], tokens[1:]]).mean()
    learned = softmax(writers[-1], axis=1)

    figure, (left, right) = lab.subplots(1, 2, size=(9.5, 4))
    for name, curve in losses.items():
        left.plot(curve, label=name)
    left.axhline(floor, color="grey", linestyle="--", label="next token, by the true grammar")
    left.set(xlabel="step", ylabel="loss, in nats a token", ylim=0)
    left.legend()
    figure.colorbar(right.imshow(learned, cmap="Blues", vmin=0, vmax=1), label="learned chance")
    right.set_xticks(range(V), WORDS, rotation=45)
    right.set_yticks(range(V), WORDS)
    right.set(xlabel="next token", ylabel="token")
    lab.show(figure)
    for label, table in [("Untrained", writers[0]), ("Trained", writers[-1])]:
        text = " ".join(np.take(WORDS, babble(softmax(table, axis=1), 13, rng)))
        lab.say(f"{label}, the first writes: {text}")
    filled = []
    for verb in ("purrs", "barks"):
        logits = fillers[-1][0, WORDS.index("the")] + fillers[-1][1, WORDS.index(verb)]
        filled.append(WORDS[logits.argmax()])
        lab.say(f"The second fills in: the [{filled[-1]}] {verb}")
    lab.claim(np.isclose(losses["next token"][0], np.log(V)), "Untrained, the loss is log 8.")
    lab.claim(abs(losses["next token"][-1] - floor) < 0.05, "It falls to the true grammar's.")
    lab.claim(filled == ["cat", "dog"], "The masked model knows the animal by the word after it.")
    return {"losses": losses, "learned": learned, "truth": truth}


if __name__ == "__main__":
    main(globals())
