"""What we tell users about their input."""

import difflib
import warnings
from collections.abc import Iterable
from itertools import islice


class InputError(ValueError):
    """A mistake that the user can mend. The message names the place, the cause and the remedy."""


class InputConcern(UserWarning):
    """Something about the input that bears on the result. Reports open with these."""


def concern(message: str) -> None:
    warnings.warn(message, InputConcern, stacklevel=2)


def examples(values: Iterable[object], most: int = 3) -> str:
    """The first few values, for a message."""
    first = [str(value) for value in islice(values, most + 1)]
    return ", ".join(first[:most]) + (", …" if len(first) > most else "")


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest known one, or else all of them."""
    names = {name.casefold(): name for name in known}
    if close := difflib.get_close_matches(typed.casefold(), names, n=1, cutoff=0.7):
        return f"Did you mean {names[close[0]]}?"
    return f"Use one of {examples(names.values(), 40)}."
