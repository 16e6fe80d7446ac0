import os
import sys

# `python -m` imports from the working directory, where a student's numpy.py may lie.
if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
    del sys.path[0]

from tightbound.commands.app import main

main()
