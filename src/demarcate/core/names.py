"""How names and numbers are listed, and genes by their names."""

import math
import re
from collections.abc import Iterable, Sequence

from demarcate.errors import InputError, suggestion


def natural_order(names: Iterable[object]) -> list[str]:
    """Distinct names, with 2 before 10."""

    def key(name: str) -> list[str | int]:
        return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name))]

    return sorted({str(name) for name in names}, key=key)


def gene_columns(names: Iterable[object], genes: Sequence[str]) -> list[int]:
    """The places among `names` of genes that are named in any letter case, each once."""
    exact = {str(name): column for column, name in enumerate(names)}
    folded = {name.casefold(): column for name, column in exact.items()}
    for gene in genes:
        if str(gene).casefold() not in folded:
            raise InputError(f"`genes` names {gene}, which the input lacks. {suggestion(str(gene), exact)}")
    return list(dict.fromkeys(exact.get(gene, folded[str(gene).casefold()]) for gene in genes))


def listed(names: Sequence[str]) -> str:
    """As in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def span(values: Iterable[float], form: str) -> str:
    """Such as `3 to 5`, or `3` if both ends are written alike. NaN is passed over."""
    known = [value for value in values if not math.isnan(value)] or [math.nan]
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(known), max(known))))
