"""Bad input. Each message is one sentence that names the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class TooLargeError(ValueError):
    """The image is past the limit of size."""


class NotAPhotographError(ValueError):
    """The input was never meant as a photograph: it is a mask, or a report."""


class NoRetinaError(ValueError):
    """The image shows no retina."""


class UnmeasurableError(ValueError):
    """A figure cannot be trusted, and is left blank. The message is the reason, as a clause."""


def explain(error: Exception) -> str:
    """Return one line for the user."""
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename} ({error.strerror}): free it, make room, or choose another place."
    return " ".join(str(error).split()) or type(error).__name__


@contextmanager
def naming_errors(name: str) -> Iterator[None]:
    """Say which of many inputs a complaint is about. An empty name says nothing."""
    try:
        yield
    except ValueError as error:
        if not name:
            raise
        raise ValueError(f"{name}: {error}") from error
