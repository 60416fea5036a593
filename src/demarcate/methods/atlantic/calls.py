"""One chromosome's TADs, in bins, with the tracks that go with them."""

from dataclasses import dataclass, field

import numpy as np

from demarcate.io.contacts.band import Band, Spans, Vector
from demarcate.methods.atlantic.insulation import USUAL_WINDOW, insulation_score
from demarcate.methods.atlantic.settings import AtlanticSettings
from demarcate.methods.atlantic.strength import evidence


@dataclass(frozen=True)
class Calls:
    tads: Spans
    strength: Vector
    """At each of the bins + 1 edges."""
    insulation: Vector
    """At each bin."""
    sub_tads: Spans = field(default_factory=lambda: np.empty((0, 2), np.int64))
    reachability: Vector = field(default_factory=lambda: np.empty((0, 2)))
    """Rows of bin and reachability, in the order of OPTICS's walk."""


def with_tracks(band: Band, tads: Spans, window: int = USUAL_WINDOW) -> Calls:
    """Another caller's TADs, with the strengths that ATLANTIC's defaults give their boundaries."""
    usual = AtlanticSettings()
    found, _ = evidence(band, flank=usual.flank, reach=usual.reach)
    return Calls(tads, found.strength, insulation_score(band, window))
