"""From counts and image to domains on one section and one core, against the peers."""

from benchmarks.bench import SEEDS, Bench
from benchmarks.stconvm.runs import N_LAYERS, SECTION, run_ours, run_peer, section_folder

_EPOCHS_TIMED = 6


def measure(bench: Bench) -> None:
    for seed in SEEDS:
        run_ours(bench, SECTION, section_folder(bench), N_LAYERS, seed=seed)
    run_peer(bench, "graphst", _EPOCHS_TIMED)
    run_peer(bench, "stagate", _EPOCHS_TIMED)
    run_peer(bench, "spagcn")
