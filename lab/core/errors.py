"""The one error that bad input raises, and help with misspelt names."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

type Location = tuple[str | int, ...]


class InputError(ValueError):
    """Bad input. The message names the cause and, where there is one, the fix.

    `at` is the path of keys to the value at fault, which a file's reader turns into a line.
    """

    def __init__(self, message: str, at: Location = ()) -> None:
        super().__init__(message)
        self.at = at


@contextmanager
def inside(*keys: str | int) -> Iterator[None]:
    """Place any `InputError` raised in this block under these keys."""
    try:
        yield
    except InputError as error:
        error.at = (*keys, *error.at)
        raise


def listed(names: Iterable[str], limit: int = 8) -> str:
    items = list(names)
    more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
    return ", ".join(items[:limit]) + more


def unknown(kind: str, name: object, valid: Iterable[str], at: Location = ()) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    choices = list(valid)
    if nearest := get_close_matches(str(name), choices, n=1):
        advice = f"Did you mean {nearest[0]!r}?"
    elif choices:
        advice = f"Choose from: {listed(choices, 40)}."
    else:
        advice = "None is accepted here."
    return InputError(f"Unknown {kind} {name!r}. {advice}", at)
