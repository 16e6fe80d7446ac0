"""The keys of hw3_pca, from the numbers that its handout shows."""

import numpy as np


def keys(handout):
    variances, directions = np.linalg.eigh(handout.sc4_first)
    return {
        "sc4_direction": directions[:, -1],
        "sc4_share": variances[-1] / variances.sum(),
        "sc4_unique": not np.isclose(*np.linalg.eigvalsh(handout.sc4_second)),
    }
