"""The one exception that the command line reports without a traceback."""


class TrainingError(Exception):
    """Something that the user can put right; the message says how."""
