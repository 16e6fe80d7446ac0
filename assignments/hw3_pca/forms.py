"""What the answers of hw3_pca look like."""

import numpy as np

from tightbound.checks import Direction, Share, YesNo

RETURNS = {
    "standardize": ["Z", "mean", "scale"],
    "pca_eig": ["components", "variances"],
    "pca_svd": ["components", "variances"],
    "power_iteration": ["v", "eigenvalue"],
}

sc4_direction = Direction(2)
sc4_share = Share()
sc4_unique = YesNo()


def pca_eig(result: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Turns each row to the same side of a fixed plane, since its sign means nothing."""
    components, variances = result
    # Irregular weights, because a rule such as "largest entry positive" is a toss-up at (1, -1).
    side = components @ np.exp(np.cos(np.arange(components.shape[1])))
    return np.where(side[:, None] < 0, -components, components), variances


pca_svd = pca_eig
