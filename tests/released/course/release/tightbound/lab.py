"""All that an experiments.py imports."""

from tightbound.student.experiment import experiment
from tightbound.student.experiment_script import main
from tightbound.student.lab import Lab
from tightbound.student.media import BadFile
from tightbound.student.plotting import COLOURS

__all__ = ["COLOURS", "BadFile", "Lab", "experiment", "main"]
