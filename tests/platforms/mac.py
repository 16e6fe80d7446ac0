"""The command, made to believe that it runs on a Mac."""

import sys

# What is imported first would otherwise look for parts of Python that only a Mac has.
_START = """
import sys, urllib.request, tightbound.grading.grader, tightbound.commands.app as app
sys.platform = "darwin"
app.main()
"""
AS_A_MAC = [sys.executable, "-c", _START]
