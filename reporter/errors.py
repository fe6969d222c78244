"""The failures that are reported as one message rather than a traceback."""


class InputError(ValueError):
    """Bad options or input. The message names the cause and the remedy."""


class MachineError(RuntimeError):
    """The machine lacks something, or failed. The message names the cause and the remedy."""
