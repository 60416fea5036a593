"""The parameters that domains and clusters share: filters, names, divisions and alternatives."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from demarcate.settings import Settings, Texts, setting

LOW_SCORE = 0.5
"""A label that a reference gives with a lower score is doubtful."""


def or_a_list(number: Any) -> BeforeValidator:
    """For schemas and stubs. `GroupSettings` has taken the list apart by the time the field is checked."""
    return BeforeValidator(lambda value: value, json_schema_input_type=number | tuple[number, ...] | None)


def _one_line(name: str) -> str:
    if not (name := " ".join(name.split())) or not name.isprintable():
        raise ValueError("a name is blank or holds control characters. Give plain text.")
    return name


class FilterSettings(Settings):
    min_counts: int = setting(
        0, "preprocess", "Leave out spots or cells with fewer counts than this.", ge=0, main=True
    )
    min_genes: int = setting(
        0, "preprocess", "Leave out spots or cells with fewer detected genes than this.", ge=0
    )
    max_mito: float = setting(
        1.0,
        "preprocess",
        "Leave out spots or cells whose share of counts from `MT-` genes is above this, such as 0.2.",
        gt=0,
        le=1,
        main=True,
    )


class NameSettings(Settings):
    """What applies to another tool's groups as well."""

    names: dict[str, Annotated[str, Field(max_length=100), AfterValidator(_one_line)]] = setting(
        {},
        "write",
        "Names for the numbered groups, such as `{1: Erythroid, 2: Vessel}`. Groups that get the same name "
        "are merged.",
        main=True,
    )
    names_for: str | None = setting(
        None, "write", "The code of the clustering that `names` and `subcluster` are meant for."
    )
    cell_types: str | None = setting(
        None, "analyse", "A column of cell types to count in each group; by default MENDER's states."
    )
    genes: Texts = setting((), "draw", "Genes to map, and to show in a dot plot.", main=True, max_length=24)


class GroupSettings(FilterSettings, NameSettings):
    LISTED: ClassVar[tuple[str, ...]] = ()
    """The parameters that may be lists."""

    subcluster: dict[str, Annotated[int, Field(ge=2, le=26)]] = setting(
        {}, "write", "Groups to divide: `{9: 3}` turns 9 into 9a, 9b and 9c, which `names` may name."
    )
    alternatives: tuple[PositiveFloat, ...] = setting(
        (), "write", "The further values of a list given as `n_domains` or `resolution`.", max_length=7
    )

    @model_validator(mode="before")
    @classmethod
    def _first_of_a_list(cls, values: Any) -> Any:
        for name in cls.LISTED if isinstance(values, Mapping) else ():
            if isinstance(listed := values.get(name), list | tuple) and listed:
                values = {**values, name: listed[0], "alternatives": listed[1:]}
        return values

    @model_validator(mode="after")
    def _alternatives_are_valid(self) -> Self:
        if self.alternatives and all(getattr(self, name) is None for name in self.LISTED):
            raise ValueError(f"alternatives need a first value. Give {self.LISTED[0]} as a list.")
        self.variants()
        return self

    def alternative_values(self) -> list[str]:
        """As they stand in the names of columns, without repeats."""
        values = [*(getattr(self, name) for name in self.LISTED), *self.alternatives]
        return list(dict.fromkeys(f"{value:g}" for value in values if value is not None))[1:]

    def variants(self) -> dict[str, Self]:
        """The settings of each alternative."""
        name = next((name for name in self.LISTED if getattr(self, name) is not None), "")
        # MENDER's nested levels are those of the result, which an alternative may not have.
        shared = {key: value for key, value in vars(self).items() if key not in ("alternatives", "nested")}
        return {one: self.checked(shared | {name: one}, "in the list") for one in self.alternative_values()}
