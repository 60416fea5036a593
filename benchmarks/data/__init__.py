"""The benchmark's real data. Each folder has a catalogue, <folder>.yaml, and a converter, <folder>.py."""

FOLDERS = {
    "stconvm": ("visium",),
    "mender": ("cells",),
    "wnn": ("multiome",),
    "atlantic": ("hic",),
    "hgsurvnet": ("slides",),
    "findings": ("cells", "visium"),
}
"""What each method's sections read."""
