"""What the spatial peers read, and the command of BANKSY, which is a peer of two methods."""

from pathlib import Path

from anndata import AnnData

from benchmarks.bench import ROOT, Command, peer_bin


def write_plain_h5ad(cells: AnnData, path: Path) -> Path:
    AnnData(cells.X, obs=cells.obs[["slice"]], obsm={"spatial": cells.obsm["spatial"]}).write_h5ad(path)
    return path


def banksy(kind: str) -> Command:
    return [peer_bin("mender_peers") / "python", ROOT / "benchmarks/peer_banksy.py", kind]
