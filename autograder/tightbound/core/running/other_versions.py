"""Names from older tutorials. They work here, so that a score never depends on NumPy's version."""

import math

import numpy as np

# Each old name, with what replaced it and its value.
REPLACED = {
    "mat": ("np.asmatrix, or better a plain array and @", np.asmatrix),
    "float": ("float", float),
    "int": ("int", int),
    "complex": ("complex", complex),
    "object": ("object", object),
    "float_": ("np.float64", np.float64),
    "NINF": ("-np.inf", -np.inf),
    "PINF": ("np.inf", np.inf),
    "Inf": ("np.inf", np.inf),
    "Infinity": ("np.inf", np.inf),
    "infty": ("np.inf", np.inf),
    "NaN": ("np.nan", np.nan),
    "NAN": ("np.nan", np.nan),
    "product": ("np.prod", np.prod),
    "cumproduct": ("np.cumprod", np.cumprod),
    "alltrue": ("np.all", np.all),
    "sometrue": ("np.any", np.any),
    "round_": ("np.round", np.round),
    "row_stack": ("np.vstack", np.vstack),
    "asscalar": ("the array's .item()", lambda array: array.item()),
    "asfarray": ("np.asarray(..., dtype=float)", lambda array: np.asarray(array, float)),
    "math": ("the math module", math),
}


def restore() -> None:
    for name, (_, value) in REPLACED.items():
        vars(np).setdefault(name, value)
    vars(np).setdefault("bool", np.bool_)
