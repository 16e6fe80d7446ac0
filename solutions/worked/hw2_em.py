"""The numeric keys of hw2_em, from the numbers that its handout shows."""

import numpy as np


def keys(handout):
    joint, Q = handout.sc1_joint, handout.sc1_Q
    densities, phi = handout.sc3_densities, handout.sc3_phi
    return {
        "sc1_log_px": np.log(joint.sum()),
        "sc1_bound": Q @ np.log(joint / Q),
        "sc1_tight_q": joint / joint.sum(),
        "sc3_w1": phi[0] * densities[0] / (phi @ densities),
        "sc3_density_only": densities[0] / densities.sum(),
    }
