"""What the answers of hw2_em look like."""

from tightbound.checks import Choice, Choices, Number, Numbers, Share, YesNo

RETURNS = {
    "m_step": ["phi", "mus", "Sigmas"],
    "m_step_map": ["phi", "mus", "Sigmas"],
    "fit_gmm": ["phi", "mus", "Sigmas", "history"],
}

sc1_log_px = Number()
sc1_bound = Number()
sc1_tight_q = Numbers(2, Share())

sc2_chain = Choices(3, "convexity", "lower bound", "tightness", "independence", "M-step")
sc2_partial_m_step = YesNo()

sc3_w1 = Share()
sc3_density_only = Share()

sc5_mean = Choice(
    a="it is symmetric", b="it is diagonal", c="it has full rank", d="its determinant is 1"
)
sc5_phi = Choice(
    a="the ELBO is not differentiable in phi",
    b="the sum-to-1 constraint needs a Lagrange multiplier",
    c="phi depends on the new covariances",
    d="the ELBO has several local maxima in phi",
)
