"""Reference solution for hw7. The contracts are in the stub."""

import numpy as np


def column_means(X: np.ndarray) -> np.ndarray:
    return X.sum(axis=0) / len(X)
