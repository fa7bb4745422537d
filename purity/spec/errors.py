"""The one error that purity raises, and the one warning that it gives."""


class PurityError(ValueError):
    """Input that purity cannot use. The message is one line that names the cause."""


class Notice(UserWarning):
    """Input that was read, but perhaps not as its author meant."""
