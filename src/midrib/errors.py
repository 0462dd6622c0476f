"""The one exception that users are meant to see."""

ERROR_PREFIX = "Error: "
WARNING_PREFIX = "Warning: "
_KEPT_AT_EACH_END = 700


class MidribError(Exception):
    """Bad input. The message is one line that names the file or key, the cause and the remedy."""

    def __init__(self, message: str) -> None:
        # Messages quote the input, which may be of any length and hold anything.
        if len(message) > 2 * _KEPT_AT_EACH_END:
            message = f"{message[:_KEPT_AT_EACH_END]} … {message[-_KEPT_AT_EACH_END:]}"
        super().__init__("".join(character if character.isprintable() else " " for character in message))
