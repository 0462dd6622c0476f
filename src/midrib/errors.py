"""The one exception that users are meant to see."""


class MidribError(Exception):
    """Bad input. The message is one line that names the file or key, the cause and the remedy."""
