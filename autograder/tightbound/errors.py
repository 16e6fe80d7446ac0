"""Errors that end a command with a message for the instructor and no traceback."""


class TightboundError(Exception):
    """A wrong call or a bad input file. The message names the place and the next step."""


class KitFault(TightboundError):
    """The course or the machine is at fault, so no student may be given a score for it."""


class NoSandbox(KitFault):
    """This machine cannot keep student code in. The message says why."""
