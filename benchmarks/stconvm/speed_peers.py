"""Each peer once, with all its epochs, on the section of `speed`. This takes about 45 CPU minutes."""

from pathlib import Path

from benchmarks.bench import Bench, peer_bin
from benchmarks.peer_inputs import banksy, write_plain_h5ad
from benchmarks.stconvm.speed import N_LAYERS, SECTION, record_ari, section_folder
from demarcate.io.sample import Sample
from demarcate.io.spatial.read import read_spatial


def measure(bench: Bench) -> None:
    folder = section_folder(bench)
    spots = read_spatial(Sample(sample=SECTION, path=folder))
    plain = write_plain_h5ad(spots, bench.scratch / "spots.h5ad")
    peer = [peer_bin("stconvm_peers") / "python", Path(__file__).with_name("peer.py")]
    commands = {
        "banksy": [*banksy("visium"), plain],
        **{name: [*peer, name, folder] for name in ("spagcn", "stagate", "graphst")},
    }
    for name, command in commands.items():
        bench.run(SECTION, name, [*command, N_LAYERS, "domains.tsv"])
        record_ari(bench, SECTION, name, folder)
