"""The one exception that users are meant to see."""

ERROR_PREFIX = "Error: "
WARNING_PREFIX = "Warning: "


class MidribError(Exception):
    """Bad input. The message is one line that names the file or key, the cause and the remedy."""
