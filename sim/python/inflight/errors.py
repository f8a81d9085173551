"""What the package raises."""


class Error(Exception):
    """Input that cannot be used. The message names the cause."""


class DoesNotFit(Error):
    """The chip has no room for a launch."""
