"""Time and memory of slide to features as the slide grows a hundredfold, at a fixed number of patches."""

from benchmarks.bench import Bench
from benchmarks.hgsurvnet.encoding import encode
from demarcate.simulate.slides import write_large_slide

SIZES = ((10_000, 8_000), (32_000, 25_000), (100_000, 80_000))
N_PATCHES = 128


def measure(bench: Bench) -> None:
    slide = bench.scratch / "simulated.tiff"
    for width, height in SIZES:
        write_large_slide(slide, width, height)
        encode(bench, f"slide_{width}x{height}", slide, N_PATCHES)
