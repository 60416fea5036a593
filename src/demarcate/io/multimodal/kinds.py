"""What a modality or a feature is, going by its name. Planning uses this, so it loads nothing heavy."""

import re
from collections.abc import Sequence
from typing import Literal

Kind = Literal["rna", "protein", "atac", "tags"]
"""`tags` are hashtags and guides: they label a cell's sample or treatment, not its state."""

MODALITY_OF_FEATURE_TYPE = {
    "Gene Expression": "rna",
    "Antibody Capture": "prot",
    "Protein Expression": "prot",
    "Peaks": "atac",
    "Multiplexing Capture": "hto",
    "CRISPR Guide Capture": "guides",
    "Antigen Capture": "antigen",
}
_WORDS: dict[Kind, str] = {
    "tags": r"htos?|hashtags?|hash(?:ing)?|cmos?|multiplexing|guides?|gdo|[sg]+rnas?|crispr|antigen",
    "protein": r"prot|proteins?|adts?|antibody|antibodies|abseq|ab",
    "atac": r"(?:s[cn])?atac|peaks?|chromatin|accessibility",
    "rna": r"(?:m|s[cn])?rna|gex|genes?|sct",
}
_HASHTAG = re.compile(r"(?i)hash[ _.-]?tag|(?<![a-z])(?:hto|cmo|hash)(?![a-z])|sample[ _.-]?tag")
_CONTROL = re.compile(
    r"(?i)isotype|control|(?<![a-z])ctrl|^blank|^unmapped$|^no_match$|^bad_struct$|^total_reads$"
    r"|(?:mouse|rat|hamster|rabbit)[ _.-]*igg|^(?:adt[ _.-]|prot[ _.-])?[mr]?igg(?:1|2a|2b|2c)(?![a-z0-9])"
)
_PEAK = re.compile(r"[\w.]+[:_-]\d+[_-]\d{3,}")
_MOST_ANTIBODIES = 400


def kind_in_name(name: str) -> Kind | None:
    """The kind that a word of `name` spells, as in `adt` or `GSM3681519_MNC_ADT_counts.tsv.gz`."""
    words = re.findall(r"[a-z]+", name.lower())
    return next((kind for kind, known in _WORDS.items() if any(re.fullmatch(known, w) for w in words)), None)


def kind_of(name: str, features: Sequence[str]) -> Kind:
    """By the modality's name, or else by the look and number of its features."""
    if kind := kind_in_name(name):
        return kind
    first = list(features[:50])
    if first and all(map(_PEAK.fullmatch, first)):
        return "atac"
    if first and all(map(is_hashtag, first)):
        return "tags"
    return "protein" if len(features) <= _MOST_ANTIBODIES else "rna"


def is_hashtag(antibody: str) -> bool:
    return bool(_HASHTAG.search(antibody))


def is_control(antibody: str) -> bool:
    """An isotype control, a blank, or a row in which a counting tool sums what it could not assign."""
    return bool(_CONTROL.search(antibody))
