"""All that an experiments.py imports."""

from tightbound.lab.display import Lab
from tightbound.lab.experiments import experiment
from tightbound.lab.media import BadFile
from tightbound.lab.plotting import COLOURS
from tightbound.lab.script import main

__all__ = ["COLOURS", "BadFile", "Lab", "experiment", "main"]
