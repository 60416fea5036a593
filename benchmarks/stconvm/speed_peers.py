"""The slow peers, once each with all their epochs, on the section of `speed`."""

from pathlib import Path

from benchmarks.bench import Bench, peer_bin
from benchmarks.stconvm.speed import N_LAYERS, SECTION, record_ari, section_folder


def measure(bench: Bench) -> None:
    folder = section_folder(bench)
    peer = [peer_bin("stconvm_peers") / "python", Path(__file__).with_name("peer.py")]
    for name in ("spagcn", "stagate", "graphst"):
        bench.run(SECTION, name, [*peer, name, folder, N_LAYERS, "domains.tsv"])
        record_ari(bench, SECTION, name, folder)
