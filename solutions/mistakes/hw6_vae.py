"""Mistakes that students make in hw6_vae."""

import hw6_vae as ref
import numpy as np

from tightbound.mistakes import mistake

Array = np.ndarray
Gradients = tuple[Array, Array]

LOG_SD = (
    "log_var is read as the logarithm of a standard deviation. Its exp is already the variance, "
    "and the standard deviation is the root of that."
)
SUMMED = "This is the total. The question asks for the mean of the terms."
NEGATED_ELBO = "This is minus the ELBO, which libraries minimise as a loss. Give the bound itself."
NEGATED_LOSS = "A cross-entropy is minus a log probability, so it is never negative."
KL_ADDED = "The KL is a cost: the ELBO pays for every nat by which q departs from the prior."
KL_LEFT_OUT = "This is the reconstruction alone. The ELBO also pays for q's KL to the prior."
CONSTANT = (
    "The Gaussian's normalising constant is missing. Without it the result bounds no log density, "
    "and values at different sigma2 cannot be compared."
)
CONSTANT_ONCE = "The normalising constant is counted once. Each of the d coordinates has its own."
SIGMA2_AS_SD = "sigma2 is used as a standard deviation. It is the variance already."
BITS = "This is in bits. The course's logarithms are natural."
UNNORMALISED = (
    "Logits are not yet log probabilities. Each row must be normalised over the vocabulary."
)
OVER_POSITIONS = (
    "The softmax runs down the positions. Each position has its own distribution over the "
    "vocabulary, so it is the rows that must sum to 1."
)
WHOLE_TABLE = "The whole table is normalised at once. Each row is a distribution of its own."
NO_LOGARITHM = "This averages the probabilities. A cross-entropy averages their logarithms."
LOG_OF_MEAN = "The logarithm is taken after the mean. Take it of each probability, then average."
SOFTMAX_TWICE = "The softmax is applied twice, so probabilities are treated as logits."
PERPLEXITY = "This is the perplexity, the exp of the loss. Stay in nats."
OVERFLOWS = (
    "exp overflows above about 709, and gives 0 below about -745. Taking one number from a whole "
    "row leaves its softmax unchanged, so choose for each row a number that keeps it in range."
)
FLOORED = (
    "A tiny probability is raised to a floor before its logarithm, which caps the loss. Work out "
    "the log probability directly, and no floor is needed."
)
WRONG_LENGTHS = (
    "The lengths divided out are not those of the two rows being compared. Each cosine needs the "
    "length of its own row of A and of its own row of B."
)
NOT_SHIFTED = "Each row is scored on its own token, which it has seen. It predicts the one after."
SHIFTED = "Rows are scored on the next token. Here a row predicts the token at its own place."
ON_LABEL = (
    "This regresses on the label as a number, as if class 1 lay between classes 0 and 2. Give "
    "each class a column of its own."
)


def _squared_errors(X: Array, X_hat: Array) -> Array:
    return np.sum((X - X_hat) ** 2, axis=1)


def _constant(X: Array, sigma2: float) -> float:
    return -X.shape[1] * np.log(2 * np.pi * sigma2) / 2


def _mean_kl(mu: Array, log_var: Array) -> float:
    return float(ref.gaussian_kl(mu, log_var).mean())


def _kl_slope(log_var: Array) -> Array:
    return (np.exp(log_var) - 1) / 2


def _path_slope(grad_z: Array, log_var: Array, eps: Array) -> Array:
    return grad_z * eps * np.exp(log_var / 2) / 2


def _with_spread(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float, spread: float
) -> float:
    mu = X @ encoder.T
    return ref.vae_elbo(X, mu @ decoder.T, mu, log_var, sigma2) - spread / (2 * sigma2)


def _spread(decoder: Array, variances: Array) -> float:
    return float(np.sum(decoder**2 * variances))


def _unit(A: Array, axis: int | None = 1) -> Array:
    return A / np.linalg.norm(A, axis=axis, keepdims=True)


def _cosines(A: Array, B: Array) -> Array:
    return _unit(A) @ _unit(B).T


def _log_softmax(logits: Array, axis: int | None = 1) -> Array:
    return logits - np.logaddexp.reduce(logits, axis=axis, keepdims=True)


def _softmax(logits: Array) -> Array:
    return np.exp(_log_softmax(logits))


def _naive_log_softmax(logits: Array) -> Array:
    return np.log(np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True))


def _picked(table: Array, targets: Array) -> Array:
    return table[np.arange(len(targets)), targets]


def _surprises(logits: Array, targets: Array) -> Array:
    return -_picked(_log_softmax(logits), targets)


def _matching_loss(S: Array) -> float:
    return -np.diag(_log_softmax(S)).mean()


def _design(F: Array) -> Array:
    return np.column_stack([F, np.ones(len(F))])


def _one_hot(y: Array) -> Array:
    return np.eye(y.max() + 1)[y]


def _scores(F: Array, targets: Array, F_test: Array, penalty: Array | float) -> Array:
    Phi = _design(F)
    weights = np.linalg.solve(Phi.T @ Phi + penalty * np.eye(Phi.shape[1]), Phi.T @ targets)
    return _design(F_test) @ weights


@mistake(
    "gaussian_kl",
    "kl-negated",
    "This is minus the KL, as it appears inside the ELBO. A KL itself is never negative.",
)
def kl_negated(mu: Array, log_var: Array) -> Array:
    return -ref.gaussian_kl(mu, log_var)


@mistake(
    "gaussian_kl",
    "half-left-out",
    "This is twice the KL. The half in a Gaussian's exponent carries through to every term.",
)
def kl_doubled(mu: Array, log_var: Array) -> Array:
    return 2 * ref.gaussian_kl(mu, log_var)


@mistake("gaussian_kl", "log-var-as-log-sd", LOG_SD)
def kl_from_log_sd(mu: Array, log_var: Array) -> Array:
    return ref.gaussian_kl(mu, 2 * log_var)


@mistake(
    "gaussian_kl",
    "sd-for-variance",
    "The standard deviation stands where the variance belongs. The mean square of z is mu squared "
    "plus the variance.",
)
def kl_with_sd(mu: Array, log_var: Array) -> Array:
    return np.sum(np.exp(log_var / 2) + mu**2 - 1 - log_var, axis=1) / 2


@mistake(
    "gaussian_kl",
    "variance-squared",
    "The variance is squared. The exp of log_var is a variance already, not a standard deviation.",
)
def kl_with_variance_squared(mu: Array, log_var: Array) -> Array:
    return np.sum(np.exp(2 * log_var) + mu**2 - 1 - log_var, axis=1) / 2


@mistake(
    "gaussian_kl",
    "minus-one-left-out",
    "The result is too high by a half for each coordinate. Try the prior itself, whose KL must be "
    "0.",
)
def kl_without_one(mu: Array, log_var: Array) -> Array:
    return ref.gaussian_kl(mu, log_var) + mu.shape[1] / 2


@mistake(
    "gaussian_kl",
    "minus-one-counted-once",
    "The -1 is counted once a sample. Each of the k coordinates has its own.",
)
def kl_with_one_once(mu: Array, log_var: Array) -> Array:
    return ref.gaussian_kl(mu, log_var) + (mu.shape[1] - 1) / 2


@mistake(
    "gaussian_kl",
    "mean-over-coordinates",
    "This averages over the k coordinates. They are independent, so their divergences add.",
)
def kl_averaged(mu: Array, log_var: Array) -> Array:
    return ref.gaussian_kl(mu, log_var) / mu.shape[1]


@mistake(
    "gaussian_kl",
    "kl-reversed",
    "This is KL(prior || q). A KL is not symmetric, and the ELBO takes its expectation under q.",
    credit="partial",
)
def kl_reversed(mu: Array, log_var: Array) -> Array:
    return np.sum((1 + mu**2) * np.exp(-log_var) - 1 + log_var, axis=1) / 2


@mistake(
    "gaussian_kl",
    "mean-not-squared",
    "mu enters unsquared. A mean of -2 is as far from the prior as a mean of 2.",
)
def kl_linear_in_mu(mu: Array, log_var: Array) -> Array:
    return np.sum(np.exp(log_var) + mu - 1 - log_var, axis=1) / 2


@mistake(
    "gaussian_kl",
    "log-var-sign",
    "The log_var term has the wrong sign. A q that shrinks to a point must cost more and more.",
)
def kl_log_var_added(mu: Array, log_var: Array) -> Array:
    return ref.gaussian_kl(mu, log_var) + log_var.sum(axis=1)


@mistake(
    "gaussian_kl",
    "samples-merged",
    "This merges the whole batch. Give one KL for each sample.",
    credit="convention",
)
def kl_of_the_batch(mu: Array, log_var: Array) -> float:
    return ref.gaussian_kl(mu, log_var).sum()


@mistake(
    "gaussian_kl",
    "samples-merged",
    "This merges the whole batch. Give one KL for each sample.",
    credit="convention",
)
def kl_batch_mean(mu: Array, log_var: Array) -> float:
    return ref.gaussian_kl(mu, log_var).mean()


@mistake(
    "reparameterize",
    "variance-for-sd",
    "The noise is scaled by the variance. Scaling by c multiplies a variance by c squared, so the "
    "scale must be the standard deviation.",
)
def scaled_by_variance(mu: Array, log_var: Array, eps: Array) -> Array:
    return mu + np.exp(log_var) * eps


@mistake(
    "reparameterize",
    "half-outside-exp",
    "The variance is halved. Halving the logarithm takes a square root, which halving the exp "
    "does not.",
)
def half_of_the_variance(mu: Array, log_var: Array, eps: Array) -> Array:
    return mu + np.exp(log_var) / 2 * eps


@mistake(
    "reparameterize",
    "exp-left-out",
    "The noise is scaled by a logarithm. Undo it first: at log_var = 0 the noise should pass "
    "unchanged.",
    credit="partial",
)
def scaled_by_log_sd(mu: Array, log_var: Array, eps: Array) -> Array:
    return mu + log_var / 2 * eps


@mistake(
    "reparameterize",
    "exp-left-out",
    "The noise is scaled by a logarithm. Undo it first: at log_var = 0 the noise should pass "
    "unchanged.",
    credit="partial",
)
def scaled_by_log_var(mu: Array, log_var: Array, eps: Array) -> Array:
    return mu + log_var * eps


@mistake(
    "reparameterize",
    "root-taken-twice",
    "The noise is scaled by the root of the standard deviation. Halving log_var has taken the "
    "root already.",
)
def scaled_by_root_of_sd(mu: Array, log_var: Array, eps: Array) -> Array:
    return mu + np.exp(log_var / 4) * eps


@mistake(
    "reparameterize",
    "mean-left-out",
    "The draws are centred on 0. They should be centred on mu.",
    credit="partial",
)
def not_shifted(mu: Array, log_var: Array, eps: Array) -> Array:
    return np.exp(log_var / 2) * eps


@mistake(
    "reparameterize",
    "mean-scaled-too",
    "The mean is scaled along with the noise. Scale first and shift afterwards.",
)
def shifted_then_scaled(mu: Array, log_var: Array, eps: Array) -> Array:
    return (mu + eps) * np.exp(log_var / 2)


@mistake("vae_elbo", "elbo-negated", NEGATED_ELBO, credit="convention")
def elbo_negated(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> float:
    return -ref.vae_elbo(X, X_hat, mu, log_var, sigma2)


@mistake("vae_elbo", "sum-not-mean", SUMMED, credit="convention")
def elbo_summed(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> float:
    return len(X) * ref.vae_elbo(X, X_hat, mu, log_var, sigma2)


@mistake("vae_elbo", "kl-added", KL_ADDED)
def elbo_plus_kl(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) + 2 * _mean_kl(mu, log_var)


@mistake("vae_elbo", "kl-left-out", KL_LEFT_OUT, credit="idea_missing")
def elbo_without_kl(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) + _mean_kl(mu, log_var)


@mistake(
    "vae_elbo",
    "kl-summed",
    "The reconstruction is averaged over the samples, but the KL is summed. Treat both alike.",
)
def elbo_with_total_kl(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) - (len(X) - 1) * _mean_kl(mu, log_var)


@mistake("vae_elbo", "constant-left-out", CONSTANT)
def elbo_without_constant(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) - _constant(X, sigma2)


@mistake("vae_elbo", "constant-counted-once", CONSTANT_ONCE)
def elbo_with_constant_once(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) - _constant(X, sigma2) * (1 - 1 / X.shape[1])


@mistake(
    "vae_elbo",
    "constant-without-sigma2",
    "The normalising constant leaves out sigma2. A wider Gaussian must be lower at its peak.",
)
def elbo_with_unit_constant(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) - _constant(X, sigma2) + _constant(X, 1)


@mistake("vae_elbo", "sigma2-as-sd", SIGMA2_AS_SD)
def elbo_with_sigma2_squared(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2**2)


@mistake(
    "vae_elbo",
    "error-averaged-over-features",
    "The squared error is averaged over the d features. Independent coordinates add their log "
    "densities.",
)
def elbo_with_mse(X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float) -> float:
    error = np.mean((X - X_hat) ** 2)
    return _constant(X, sigma2) - error / (2 * sigma2) - _mean_kl(mu, log_var)


@mistake(
    "vae_elbo",
    "half-left-out",
    "The squared error weighs twice what it should. Look at the 2 in a Gaussian's exponent.",
)
def elbo_with_error_doubled(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) - _squared_errors(X, X_hat).mean() / (
        2 * sigma2
    )


@mistake(
    "vae_elbo",
    "constant-counts-codes",
    "The normalising constant counts the k entries of the code. This is a density over x, "
    "which has d.",
)
def constant_counts_codes(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    excess = (X.shape[1] - mu.shape[1]) * np.log(2 * np.pi * sigma2) / 2
    return ref.vae_elbo(X, X_hat, mu, log_var, sigma2) + excess


@mistake(
    "vae_elbo",
    "error-not-scaled",
    "The squared error is not measured against sigma2. More noise should forgive more error.",
)
def elbo_with_unscaled_error(
    X: Array, X_hat: Array, mu: Array, log_var: Array, sigma2: float
) -> float:
    return _constant(X, sigma2) - _squared_errors(X, X_hat).mean() / 2 - _mean_kl(mu, log_var)


@mistake(
    "encoder_gradients",
    "kl-left-out",
    "These are the reconstruction's gradients alone. The KL depends on mu and log_var too.",
    credit="partial",
)
def gradients_without_kl(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z, _path_slope(grad_z, log_var, eps)


@mistake(
    "encoder_gradients",
    "kl-added",
    "The KL's gradients are added. The objective subtracts the KL, which pulls q towards the "
    "prior.",
)
def gradients_plus_kl(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z + mu, _path_slope(grad_z, log_var, eps) + _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "gradients-negated",
    "These point downhill, as for a loss. The question asks for the gradients of reconstruction - "
    "KL.",
    credit="convention",
)
def gradients_of_the_loss(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    grad_mu, grad_log_var = ref.encoder_gradients(grad_z, mu, log_var, eps)
    return -grad_mu, -grad_log_var


@mistake(
    "encoder_gradients",
    "divided-by-n",
    "The gradients are divided by n. Each row is the gradient of its own sample's objective.",
    credit="convention",
)
def gradients_averaged(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    grad_mu, grad_log_var = ref.encoder_gradients(grad_z, mu, log_var, eps)
    return grad_mu / len(mu), grad_log_var / len(mu)


@mistake(
    "encoder_gradients",
    "chain-half-left-out",
    "In grad_log_var, the part that comes through z is doubled. The standard deviation has half "
    "of log_var in its exponent, and the chain rule brings that half down.",
)
def gradients_without_inner_half(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z - mu, 2 * _path_slope(grad_z, log_var, eps) - _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "kl-half-left-out",
    "In grad_log_var, the KL's part is doubled. The half in front of the KL stays, since no "
    "square cancels it.",
)
def gradients_without_kl_half(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z - mu, _path_slope(grad_z, log_var, eps) - 2 * _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "eps-left-out",
    "grad_log_var ignores eps. A change of spread moves z in proportion to the noise that was "
    "drawn.",
)
def gradients_without_eps(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z - mu, grad_z * np.exp(log_var / 2) / 2 - _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "sd-left-out",
    "In grad_log_var, the part that comes through z lacks the standard deviation. The derivative "
    "of an exp keeps the exp.",
)
def gradients_without_sd(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z - mu, grad_z * eps / 2 - _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "variance-for-sd",
    "In grad_log_var, the part that comes through z has the variance where the standard deviation "
    "belongs.",
)
def gradients_with_variance(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    return grad_z - mu, grad_z * eps * np.exp(log_var) / 2 - _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "gradient-in-sd",
    "The second result is the gradient in the standard deviation. One more step of the chain rule "
    "leads to log_var.",
)
def gradients_in_sd(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    grad_mu, grad_log_var = ref.encoder_gradients(grad_z, mu, log_var, eps)
    return grad_mu, 2 * grad_log_var / np.exp(log_var / 2)


@mistake(
    "encoder_gradients",
    "kl-slope-sign",
    "In grad_log_var, the KL's part has the wrong sign. On its own it should push a variance "
    "above 1 down.",
)
def gradients_with_kl_slope_flipped(
    grad_z: Array, mu: Array, log_var: Array, eps: Array
) -> Gradients:
    return grad_z - mu, _path_slope(grad_z, log_var, eps) + _kl_slope(log_var)


@mistake(
    "encoder_gradients",
    "kl-slope-incomplete",
    "grad_log_var is too low by a half. log_var appears twice in the KL: in the exp, and on its "
    "own.",
)
def gradients_without_entropy(grad_z: Array, mu: Array, log_var: Array, eps: Array) -> Gradients:
    grad_mu, grad_log_var = ref.encoder_gradients(grad_z, mu, log_var, eps)
    return grad_mu, grad_log_var - 0.5


@mistake(
    "linear_vae_elbo",
    "spread-left-out",
    "This decodes only the mean of q. The error is quadratic in z, so the variance of z adds to "
    "its expectation.",
    credit="idea_missing",
)
def linear_at_the_mean(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return _with_spread(X, encoder, log_var, decoder, sigma2, 0)


@mistake(
    "linear_vae_elbo",
    "spread-not-decoded",
    "The variance of z is added to the error as it is. It reaches x through the decoder, which "
    "stretches each coordinate.",
)
def linear_with_raw_variances(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = np.exp(log_var).sum()
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "sd-for-variance",
    "The expected error uses q's standard deviations. A squared error grows with the variances.",
)
def linear_with_sd_spread(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = _spread(decoder, np.exp(log_var / 2))
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "spread-doubled",
    "The variance's share of the error weighs twice what it should. It is divided like the rest "
    "of the squared error.",
)
def linear_with_spread_doubled(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = 2 * _spread(decoder, np.exp(log_var))
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "spread-not-scaled",
    "The variance's share of the error is not measured against sigma2. It is divided like the "
    "rest of the squared error.",
)
def linear_with_unscaled_spread(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = sigma2 * _spread(decoder, np.exp(log_var))
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "spread-counted-once",
    "The variance's share of the error is counted once for the batch. Every sample pays it in "
    "full.",
)
def linear_with_spread_once(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = _spread(decoder, np.exp(log_var)) / len(X)
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "spread-added",
    "The variance of z raises your bound. It adds to the expected error, so it must lower the "
    "reconstruction.",
)
def linear_with_spread_added(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = -_spread(decoder, np.exp(log_var))
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "covariances-summed",
    "Every entry of the decoded covariance is summed. An expected squared length needs only the "
    "diagonal.",
)
def linear_with_all_covariances(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    spread = np.sum(decoder * np.exp(log_var) @ decoder.T)
    return _with_spread(X, encoder, log_var, decoder, sigma2, spread)


@mistake(
    "linear_vae_elbo",
    "data-centred",
    "X is centred first. This model has no offset, so it must be scored on X as given.",
)
def linear_on_centred_data(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return ref.linear_vae_elbo(X - X.mean(axis=0), encoder, log_var, decoder, sigma2)


@mistake(
    "linear_vae_elbo",
    "evidence-not-bound",
    "This is the mean log density itself. The ELBO lies below it unless q is the posterior, so it "
    "must depend on the encoder.",
    credit="idea_missing",
)
def linear_evidence(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    covariance = decoder @ decoder.T + sigma2 * np.eye(len(decoder))
    distances = np.sum(X @ np.linalg.inv(covariance) * X, axis=1)
    return -(np.linalg.slogdet(2 * np.pi * covariance)[1] + distances.mean()) / 2


@mistake("linear_vae_elbo", "sum-not-mean", SUMMED, credit="convention")
def linear_summed(X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float) -> float:
    return len(X) * ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2)


@mistake("linear_vae_elbo", "elbo-negated", NEGATED_ELBO, credit="convention")
def linear_negated(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return -ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2)


@mistake("linear_vae_elbo", "kl-left-out", KL_LEFT_OUT, credit="partial")
def linear_without_kl(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2) + _mean_kl(
        X @ encoder.T, log_var
    )


@mistake("linear_vae_elbo", "kl-added", KL_ADDED)
def linear_plus_kl(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2) + 2 * _mean_kl(
        X @ encoder.T, log_var
    )


@mistake("linear_vae_elbo", "constant-left-out", CONSTANT)
def linear_without_constant(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2) - _constant(X, sigma2)


@mistake("linear_vae_elbo", "constant-counted-once", CONSTANT_ONCE)
def linear_with_constant_once(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2) - _constant(X, sigma2) * (
        1 - 1 / X.shape[1]
    )


@mistake("linear_vae_elbo", "sigma2-as-sd", SIGMA2_AS_SD)
def linear_with_sigma2_squared(
    X: Array, encoder: Array, log_var: Array, decoder: Array, sigma2: float
) -> float:
    return ref.linear_vae_elbo(X, encoder, log_var, decoder, sigma2**2)


@mistake(
    "info_nce",
    "not-normalised",
    "These are dot products, so a long row wins whatever its direction. A cosine ignores length.",
)
def nce_on_dot_products(A: Array, B: Array, temperature: float) -> float:
    return _matching_loss(A @ B.T / temperature)


@mistake(
    "info_nce",
    "one-side-normalised",
    "Only one of A and B is brought to unit rows. A cosine divides by both lengths.",
)
def nce_with_unit_a(A: Array, B: Array, temperature: float) -> float:
    return _matching_loss(_unit(A) @ B.T / temperature)


@mistake(
    "info_nce",
    "one-side-normalised",
    "Only one of A and B is brought to unit rows. A cosine divides by both lengths.",
)
def nce_with_unit_b(A: Array, B: Array, temperature: float) -> float:
    return _matching_loss(A @ _unit(B).T / temperature)


@mistake("info_nce", "wrong-lengths", WRONG_LENGTHS)
def nce_with_unit_columns(A: Array, B: Array, temperature: float) -> float:
    return _matching_loss(_unit(A, 0) @ _unit(B, 0).T / temperature)


@mistake("info_nce", "wrong-lengths", WRONG_LENGTHS)
def nce_with_matrix_norms(A: Array, B: Array, temperature: float) -> float:
    return _matching_loss(_unit(A, None) @ _unit(B, None).T / temperature)


@mistake("info_nce", "wrong-lengths", WRONG_LENGTHS)
def nce_with_paired_lengths(A: Array, B: Array, temperature: float) -> float:
    lengths = np.linalg.norm(A, axis=1) * np.linalg.norm(B, axis=1)
    return _matching_loss(A @ B.T / lengths / temperature)


@mistake(
    "info_nce",
    "temperature-multiplied",
    "The cosines are multiplied by the temperature. A low temperature should sharpen the choice.",
)
def nce_times_temperature(A: Array, B: Array, temperature: float) -> float:
    return ref.info_nce(A, B, 1 / temperature)


@mistake(
    "info_nce",
    "temperature-ignored",
    "The temperature has no effect. It sets how sharply the cosines are told apart.",
)
def nce_without_temperature(A: Array, B: Array, temperature: float) -> float:
    return ref.info_nce(A, B, 1.0)


@mistake(
    "info_nce",
    "wrong-direction",
    "Here each row of B picks among the rows of A. Check which axis the softmax runs along.",
)
def nce_from_b_to_a(A: Array, B: Array, temperature: float) -> float:
    return ref.info_nce(B, A, temperature)


@mistake(
    "info_nce",
    "both-directions",
    "This averages both directions, as CLIP does. The question asks only for A picking among B.",
    credit="convention",
)
def nce_symmetric(A: Array, B: Array, temperature: float) -> float:
    return (ref.info_nce(A, B, temperature) + ref.info_nce(B, A, temperature)) / 2


@mistake(
    "info_nce",
    "partner-left-out",
    "The denominator leaves out the true partner. It is one of the candidates, or the shares "
    "would not sum to 1.",
)
def nce_against_negatives_only(A: Array, B: Array, temperature: float) -> float:
    S = _cosines(A, B) / temperature
    others = np.where(np.eye(len(S), dtype=bool), -np.inf, S)
    return np.mean(np.logaddexp.reduce(others, axis=1) - np.diag(S))


@mistake("info_nce", "sum-not-mean", SUMMED, credit="convention")
def nce_summed(A: Array, B: Array, temperature: float) -> float:
    return len(A) * ref.info_nce(A, B, temperature)


@mistake("info_nce", "loss-negated", NEGATED_LOSS)
def nce_negated(A: Array, B: Array, temperature: float) -> float:
    return -ref.info_nce(A, B, temperature)


@mistake("info_nce", "overflow", OVERFLOWS, credit="convention")
def nce_with_naive_exp(A: Array, B: Array, temperature: float) -> float:
    return -np.diag(_naive_log_softmax(_cosines(A, B) / temperature)).mean()


@mistake(
    "info_nce",
    "underflow",
    "A probability or a row's sum underflows to 0 before its logarithm is taken. Shift each row "
    "by its own largest entry, and keep the partner's term out of exp altogether.",
    credit="convention",
)
def nce_with_log_of_softmax(A: Array, B: Array, temperature: float) -> float:
    return -np.log(np.diag(_softmax(_cosines(A, B) / temperature))).mean()


@mistake("info_nce", "probability-floored", FLOORED, credit="convention")
def nce_floored_at_one_in_1e10(A: Array, B: Array, temperature: float) -> float:
    return -np.log(np.diag(_softmax(_cosines(A, B) / temperature)) + 1e-10).mean()


@mistake("info_nce", "probability-floored", FLOORED, credit="convention")
def nce_floored_at_one_in_1e12(A: Array, B: Array, temperature: float) -> float:
    return -np.log(np.diag(_softmax(_cosines(A, B) / temperature)) + 1e-12).mean()


@mistake("next_token_loss", "not-shifted", NOT_SHIFTED, credit="idea_missing")
def next_on_own_token(logits: Array, tokens: Array) -> float:
    return _surprises(logits, tokens).mean()


@mistake("next_token_loss", "not-shifted", NOT_SHIFTED, credit="idea_missing")
def next_on_own_token_but_the_last(logits: Array, tokens: Array) -> float:
    return _surprises(logits[:-1], tokens[:-1]).mean()


@mistake("next_token_loss", "not-shifted", NOT_SHIFTED, credit="idea_missing")
def next_on_own_token_but_the_first(logits: Array, tokens: Array) -> float:
    return _surprises(logits[1:], tokens[1:]).mean()


@mistake(
    "next_token_loss",
    "shifted-backwards",
    "Each row is scored on the token before it. The shift goes the other way.",
)
def next_on_previous_token(logits: Array, tokens: Array) -> float:
    return _surprises(logits[1:], tokens[:-1]).mean()


@mistake(
    "next_token_loss",
    "wraps-around",
    "The last row is scored on the first token. Nothing follows the last token, so that row is "
    "not used.",
)
def next_with_wraparound(logits: Array, tokens: Array) -> float:
    return _surprises(logits, np.roll(tokens, -1)).mean()


@mistake(
    "next_token_loss",
    "divided-by-length",
    "The sum is divided by the number of tokens. There is one prediction fewer than that.",
    credit="convention",
)
def next_over_length(logits: Array, tokens: Array) -> float:
    return ref.next_token_loss(logits, tokens) * (len(tokens) - 1) / len(tokens)


@mistake("next_token_loss", "sum-not-mean", SUMMED, credit="convention")
def next_summed(logits: Array, tokens: Array) -> float:
    return ref.next_token_loss(logits, tokens) * (len(tokens) - 1)


@mistake("next_token_loss", "loss-negated", NEGATED_LOSS)
def next_negated(logits: Array, tokens: Array) -> float:
    return -ref.next_token_loss(logits, tokens)


@mistake("next_token_loss", "not-normalised", UNNORMALISED, credit="idea_missing")
def next_on_raw_logits(logits: Array, tokens: Array) -> float:
    return -_picked(logits, tokens[1:]).mean()


@mistake("next_token_loss", "softmax-over-positions", OVER_POSITIONS)
def next_down_the_columns(logits: Array, tokens: Array) -> float:
    return -_picked(_log_softmax(logits[:-1], 0), tokens[1:]).mean()


@mistake("next_token_loss", "softmax-over-positions", OVER_POSITIONS)
def next_down_the_whole_columns(logits: Array, tokens: Array) -> float:
    return -_picked(_log_softmax(logits, 0), tokens[1:]).mean()


@mistake("next_token_loss", "softmax-over-table", WHOLE_TABLE)
def next_over_the_table(logits: Array, tokens: Array) -> float:
    return -_picked(_log_softmax(logits[:-1], None), tokens[1:]).mean()


@mistake("next_token_loss", "log-of-mean", LOG_OF_MEAN)
def next_log_of_mean(logits: Array, tokens: Array) -> float:
    return -np.log(_picked(_softmax(logits), tokens[1:]).mean())


@mistake("next_token_loss", "softmax-twice", SOFTMAX_TWICE)
def next_with_softmax_twice(logits: Array, tokens: Array) -> float:
    return ref.next_token_loss(_softmax(logits), tokens)


@mistake("next_token_loss", "in-bits", BITS, credit="convention")
def next_in_bits(logits: Array, tokens: Array) -> float:
    return ref.next_token_loss(logits, tokens) / np.log(2)


@mistake("next_token_loss", "perplexity", PERPLEXITY)
def next_as_perplexity(logits: Array, tokens: Array) -> float:
    return np.exp(ref.next_token_loss(logits, tokens))


@mistake("next_token_loss", "overflow", OVERFLOWS, credit="convention")
def next_with_naive_exp(logits: Array, tokens: Array) -> float:
    return -_picked(_naive_log_softmax(logits), tokens[1:]).mean()


@mistake("next_token_loss", "probability-floored", FLOORED, credit="convention")
def next_floored_at_one_in_1e10(logits: Array, tokens: Array) -> float:
    return -np.log(_picked(_softmax(logits), tokens[1:]) + 1e-10).mean()


@mistake("next_token_loss", "probability-floored", FLOORED, credit="convention")
def next_floored_at_one_in_1e12(logits: Array, tokens: Array) -> float:
    return -np.log(_picked(_softmax(logits), tokens[1:]) + 1e-12).mean()


@mistake(
    "masked_token_loss",
    "mask-ignored",
    "Every position is scored. A visible token can simply be copied, so only the masked ones "
    "count.",
    credit="idea_missing",
)
def masked_everywhere(logits: Array, tokens: Array, mask: Array) -> float:
    return _surprises(logits, tokens).mean()


@mistake(
    "masked_token_loss",
    "mask-inverted",
    "The positions where mask is false are scored. True marks a hidden token, which is one to "
    "predict.",
)
def masked_where_visible(logits: Array, tokens: Array, mask: Array) -> float:
    return _surprises(logits, tokens) @ ~mask / np.sum(~mask)


@mistake(
    "masked_token_loss",
    "divided-by-length",
    "The sum is divided by the number of all positions. Average over the masked ones alone.",
)
def masked_over_length(logits: Array, tokens: Array, mask: Array) -> float:
    return ref.masked_token_loss(logits, tokens, mask) * mask.mean()


@mistake("masked_token_loss", "sum-not-mean", SUMMED, credit="convention")
def masked_summed(logits: Array, tokens: Array, mask: Array) -> float:
    return ref.masked_token_loss(logits, tokens, mask) * mask.sum()


@mistake("masked_token_loss", "shifted", SHIFTED)
def masked_rows_on_next_token(logits: Array, tokens: Array, mask: Array) -> float:
    return _surprises(logits[:-1], tokens[1:]) @ mask[:-1] / mask[:-1].sum()


@mistake("masked_token_loss", "shifted", SHIFTED)
def masked_tokens_from_previous_row(logits: Array, tokens: Array, mask: Array) -> float:
    return _surprises(logits[:-1], tokens[1:]) @ mask[1:] / mask[1:].sum()


@mistake(
    "masked_token_loss",
    "mask-as-indices",
    "The mask's values are used as the row numbers 0 and 1. Only a boolean array selects where it "
    "is true.",
)
def masked_by_integer_index(logits: Array, tokens: Array, mask: Array) -> float:
    return _surprises(logits, tokens)[mask.astype(int)].mean()


@mistake("masked_token_loss", "loss-negated", NEGATED_LOSS)
def masked_negated(logits: Array, tokens: Array, mask: Array) -> float:
    return -ref.masked_token_loss(logits, tokens, mask)


@mistake("masked_token_loss", "not-normalised", UNNORMALISED, credit="idea_missing")
def masked_on_raw_logits(logits: Array, tokens: Array, mask: Array) -> float:
    return -_picked(logits, tokens)[mask].mean()


@mistake("masked_token_loss", "softmax-over-positions", OVER_POSITIONS)
def masked_down_the_columns(logits: Array, tokens: Array, mask: Array) -> float:
    return -_picked(_log_softmax(logits, 0), tokens)[mask].mean()


@mistake("masked_token_loss", "log-of-mean", LOG_OF_MEAN)
def masked_log_of_mean(logits: Array, tokens: Array, mask: Array) -> float:
    return -np.log(_picked(_softmax(logits), tokens)[mask].mean())


@mistake(
    "masked_token_loss",
    "first-rows-scored",
    "The masked tokens are scored against the first rows of logits. Select the rows with the "
    "mask too.",
)
def first_rows_scored(logits: Array, tokens: Array, mask: Array) -> float:
    return ref.masked_token_loss(logits[: mask.sum()], tokens[mask], mask[mask])


@mistake("masked_token_loss", "logarithm-left-out", NO_LOGARITHM, credit="partial")
def masked_mean_probability(logits: Array, tokens: Array, mask: Array) -> float:
    return -_picked(_softmax(logits), tokens)[mask].mean()


@mistake(
    "linear_probe",
    "constant-left-out",
    "The fit has no constant feature, so every class boundary must pass through the origin.",
)
def probe_without_constant(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    W = np.linalg.solve(F.T @ F + ridge * np.eye(F.shape[1]), F.T @ _one_hot(y))
    return np.argmax(F_test @ W, axis=1)


@mistake(
    "linear_probe",
    "constant-not-penalised",
    "The offset escapes the penalty, as it does in many libraries. Here the constant is a feature "
    "like any other.",
    credit="convention",
)
def probe_with_free_constant(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    penalty = np.append(np.full(F.shape[1], ridge), 0)
    return _scores(F, _one_hot(y), F_test, penalty).argmax(axis=1)


@mistake(
    "linear_probe",
    "constant-dropped-at-test",
    "The constant's weights are fitted, but left out of the test scores. Test rows need their 1 "
    "too.",
)
def probe_tested_without_constant(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    offsets = _scores(F, _one_hot(y), np.zeros_like(F_test), ridge)
    return (_scores(F, _one_hot(y), F_test, ridge) - offsets).argmax(axis=1)


@mistake(
    "linear_probe",
    "ridge-times-n",
    "The penalty is n times too strong, as when the squared error is averaged. Here it is summed.",
    credit="convention",
)
def probe_on_mean_error(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return ref.linear_probe(F, y, F_test, ridge * len(F))


@mistake(
    "linear_probe",
    "ridge-over-n",
    "The penalty is n times too weak. Neither the error nor the penalty is divided by n.",
)
def probe_with_mean_penalty(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return ref.linear_probe(F, y, F_test, ridge / len(F))


@mistake(
    "linear_probe",
    "ridge-ignored",
    "These are the labels of plain least squares. The penalty should shrink the weights.",
    credit="partial",
)
def probe_without_ridge(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    W = np.linalg.lstsq(_design(F), _one_hot(y), rcond=None)[0]
    return np.argmax(_design(F_test) @ W, axis=1)


@mistake(
    "linear_probe",
    "ridge-squared",
    "The penalty has the strength of ridge squared. If you stack extra rows for least squares, "
    "remember that they get squared.",
)
def probe_with_ridge_squared(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return ref.linear_probe(F, y, F_test, ridge**2)


@mistake(
    "linear_probe",
    "ridge-doubled",
    "The penalty is twice too strong. Differentiating brings a 2 from the error as well as from "
    "the penalty.",
)
def probe_with_ridge_doubled(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return ref.linear_probe(F, y, F_test, 2 * ridge)


@mistake(
    "linear_probe",
    "ridge-on-every-entry",
    "ridge is added to every entry of the matrix that you invert. It belongs on the diagonal "
    "alone.",
)
def probe_with_ridge_everywhere(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    Phi = _design(F)
    W = np.linalg.pinv(Phi.T @ Phi + ridge) @ Phi.T @ _one_hot(y)
    return np.argmax(_design(F_test) @ W, axis=1)


@mistake(
    "linear_probe",
    "features-centred",
    "The features are centred first. With a penalised constant that changes the fit, so use them "
    "as given.",
    credit="convention",
)
def probe_on_centred_features(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    centre = F.mean(axis=0)
    return ref.linear_probe(F - centre, y, F_test - centre, ridge)


@mistake(
    "linear_probe",
    "features-standardised",
    "The features are standardised first. That changes what the penalty means, so use them as "
    "given.",
)
def probe_on_standardised_features(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    centre, scale = F.mean(axis=0), F.std(axis=0)
    return ref.linear_probe((F - centre) / scale, y, (F_test - centre) / scale, ridge)


@mistake("linear_probe", "regressed-on-label", ON_LABEL, credit="idea_missing")
def probe_on_label_clipped(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return np.clip(np.rint(_scores(F, y, F_test, ridge)), 0, y.max()).astype(int)


@mistake("linear_probe", "regressed-on-label", ON_LABEL, credit="idea_missing")
def probe_on_label(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return np.rint(_scores(F, y, F_test, ridge)).astype(int)


@mistake(
    "linear_probe",
    "lowest-score",
    "Each row gets the class with the lowest score. A score estimates a one-hot entry, so higher "
    "is better.",
)
def probe_with_argmin(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return _scores(F, _one_hot(y), F_test, ridge).argmin(axis=1)


@mistake(
    "linear_probe",
    "scores-not-labels",
    "These are the scores. Give each test row the class that scores highest.",
)
def probe_scores(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return _scores(F, _one_hot(y), F_test, ridge)


@mistake(
    "linear_probe",
    "training-rows-labelled",
    "These are labels for the rows of F. Fit on F, and label F_test.",
)
def probe_on_training_rows(F: Array, y: Array, F_test: Array, ridge: float) -> Array:
    return ref.linear_probe(F, y, F, ridge)
