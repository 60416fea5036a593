"""Names of chromosomes and of genome builds."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

_OTHER_NAMES = {
    **{"grch37": "hg19", "b37": "hg19", "hs37d5": "hg19", "grch38": "hg38", "ncbi36": "hg18"},
    **{"chm13": "hs1", "grcm38": "mm10", "grcm39": "mm39", "ncbim37": "mm9", "bdgp6": "dm6"},
}
_BUILD = re.compile(
    rf"(?<![a-z])((?:hg(?:18|19|38)|mm(?:9|10|39)|dm[36]|ce1[01]|hs1|{'|'.join(_OTHER_NAMES)}))(?!\d)"
)
_BUILDS_WITH_LENGTHS = ("hg19", "hg38", "hs1", "mm9", "mm10", "mm39", "dm3", "dm6")
_NOT_A_CHROMOSOME = re.compile(r"m|ebv|un([_.].*)?|(gl|ki|jh|mu)\d{6}.*|.*_(random|alt|fix|decoy|hap\d+)")


def chromosome_key(name: str) -> str:
    """One spelling for `chr22` and `22`, `chr01` and `1`, `chrM` and `MT`."""
    key = name.strip().casefold().removeprefix("chr")
    return "m" if key == "mt" else key.lstrip("0") or key


def is_scaffold(name: str) -> bool:
    """Whether a name is that of an unplaced or alternative sequence, a mitochondrion or a virus."""
    return _NOT_A_CHROMOSOME.fullmatch(chromosome_key(name)) is not None


def build_in(text: str) -> str | None:
    """The one build that a text mentions, by its UCSC name."""
    found = {_OTHER_NAMES.get(name, name) for name in _BUILD.findall(text.casefold())}
    return found.pop() if len(found) == 1 else None


def genome_in_name(path: Path) -> str | None:
    return build_in(path.name)


def stated_build(name: str | None) -> str | None:
    """A build as a user wrote it, by its UCSC name if we know it."""
    return name and (build_in(name) or name.casefold())


@cache
def chromosome_lengths(build: str) -> dict[str, int]:
    """Lengths by `chromosome_key`; empty for a build that we do not know."""
    if build not in _BUILDS_WITH_LENGTHS:
        return {}
    import bioframe

    sizes = bioframe.assembly_info(build).chromsizes
    return {chromosome_key(name): int(length) for name, length in sizes.items() if not is_scaffold(name)}


def build_of_lengths(lengths: Mapping[str, int], bin_size: int = 1) -> str | None:
    """The one known build whose chromosomes have as many bins as these."""

    def fits(build: str) -> bool:
        known = chromosome_lengths(build)
        pairs = [(known[key], n) for name, n in lengths.items() if (key := chromosome_key(name)) in known]
        return bool(pairs) and all(-a // bin_size == -b // bin_size for a, b in pairs)

    fitting = list(filter(fits, _BUILDS_WITH_LENGTHS))
    return fitting[0] if len(fitting) == 1 else None
