"""The parameters of `method: external`."""

from demarcate.settings import Settings, setting


class ExternalSettings(Settings):
    path: str = setting(
        ...,
        "evaluate",
        "Another tool's result: a table with `id` and `domain` or `cluster`, a table with `patient` and "
        "`risk`, or a BED file of TADs. `{sample}` stands for each sample's name.",
    )
    bin_size: int | None = setting(
        None,
        "evaluate",
        "For TADs: the bin size in bp at which to score. Unset, as for `atlantic`.",
        ge=10,
    )
