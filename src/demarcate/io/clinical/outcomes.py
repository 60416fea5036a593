"""What a table's time and event columns mean. What their names and values leave open is asked for."""

import re
from pathlib import Path

import pandas as pd

from demarcate.errors import InputError, concern, examples
from demarcate.io.tables import MISSING, numbers, plain_name

DAYS_IN = {"days": 1.0, "months": 365.25 / 12, "years": 365.25}
_CDR_ENDPOINTS = ("os", "dss", "dfi", "pfi")
_TIMES_IN_DAYS = ("time", *(f"{endpoint}_time" for endpoint in _CDR_ENDPOINTS))
_LONGEST_IN_MONTHS = 250
_UNSTATED = MISSING | {"not reported", "unknown", "not available", "not applicable"}
_DIED = ("dead", "deceased", "died", "death", "1:deceased")
_LIVED = ("alive", "living", "censored", "0:living")
_YES, _NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n")


def stated(column: pd.Series) -> pd.Series:
    """The column with NaN for every way of saying that a value is not known, such as `[Not Available]`."""
    return column.mask(column.str.casefold().isin(_UNSTATED) | column.str.fullmatch(r"\[.*\]"))


def days(column: pd.Series, unit: str | None, path: Path) -> pd.Series:
    values, name = numbers(stated(column).fillna(""), path), plain_name(column.name)
    if unit is None:
        words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(column.name)).lower())
        named = [unit for unit in DAYS_IN if {unit, unit[:-1]} & set(words)]
        if len(named) == 1:
            unit = named[0]
        elif name in _TIMES_IN_DAYS and not values.max() < _LONGEST_IN_MONTHS:
            unit = "days"
        else:
            raise InputError(
                f"{path}: {column.name} runs up to {values.max():g} and states no unit. Set time_unit to "
                "days, months or years."
            )
    return values * DAYS_IN[unit]


def deaths(column: pd.Series, event_value: str | None, path: Path) -> pd.Series:
    """1 for a death, 0 for a censored time, NaN where it is not known."""
    values = _spelled_alike(stated(column))
    found, name = sorted(values.dropna().unique()), plain_name(column.name)
    one_is_death = name in _CDR_ENDPOINTS or bool(
        re.fullmatch(r"(\w+_)?(event|died|dead|death|deceased)(_observed)?", name)
        and not re.search(r"(^|_)(no|not|non|without|censor\w*)_", name)
    )
    if event_value is not None:
        wanted = _spelled_alike(pd.Series([event_value])).iloc[0]
        if wanted not in found:
            raise InputError(
                f"{path}: {column.name} is never {event_value}, only {examples(found, 6)}. Set event_value "
                "to the one that means death."
            )
        if len(others := [value for value in found if value != wanted]) > 1:
            concern(f"{path.name}: {column.name} = {examples(others, 6)} all count as censored.")
        died: tuple[str, ...] = (wanted,)
    elif set(found) <= {*_DIED, *_LIVED} or (one_is_death and set(found) <= {*_DIED, *_LIVED, *_YES, *_NO}):
        died = (*_DIED, *_YES)
    else:
        raise InputError(
            f"{path}: {column.name} holds {examples(found, 6)}, which does not say who died. Set event_value "
            "to the value that means death."
        )
    return values.isin(died).astype(float).where(values.notna())


def _spelled_alike(values: pd.Series) -> pd.Series:
    return values.str.casefold().str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
