"""What a section of the benchmark measures and records with."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SEEDS = (0, 1, 2)
COLUMNS = ["method", "dataset", "tool", "metric", "value", "seed", "note"]


@dataclass
class Bench:
    method: str
    scratch: Path
    rows: list[tuple[object, ...]] = field(default_factory=list)

    @property
    def data(self) -> Path:
        if "DEMARCATE_DATA" not in os.environ:
            sys.exit("Set DEMARCATE_DATA to the folder of real data that docs/benchmarks.md describes.")
        return Path(os.environ["DEMARCATE_DATA"]).resolve()

    def record(
        self, dataset: str, tool: str, metric: str, value: float, *, seed: int = 0, note: str = ""
    ) -> None:
        """`tool` is a peer's lower-case name, `demarcate`, or `demarcate:<variant>`."""
        self.rows.append((self.method, dataset, tool, metric, float(value), seed, note))
        print(dataset, tool, metric, f"{value:.4g}", f"seed {seed}", note, sep="\t", flush=True)

    def run(self, dataset: str, tool: str, command: list[object], *, threads: int = 1, seed: int = 0) -> str:
        """Run a whole process, record its CPU time, wall time and peak memory, and return what it printed."""
        variables = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
        environment = {**os.environ, **dict.fromkeys(variables, str(threads)), "PYTHONPATH": str(ROOT)}
        usage = self.scratch / "usage.txt"
        start = time.perf_counter()
        printed = subprocess.run(
            [sys.executable, "-S", ROOT / "benchmarks/usage.py", usage, *map(str, command)],
            env={**environment, "OMP_WAIT_POLICY": "passive"},
            cwd=self.scratch,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout
        wall_seconds = time.perf_counter() - start
        cpu_seconds, peak_mb = map(float, usage.read_text().split())
        for metric, value in (
            ("cpu_seconds", cpu_seconds),
            ("wall_seconds", wall_seconds),
            ("peak_mb", peak_mb),
        ):
            self.record(dataset, tool, metric, value, seed=seed)
        return printed


def peer_bin(name: str) -> Path:
    """The `bin` folder of the environment benchmarks/envs/<name>.yaml, which is built on first use."""
    spec = ROOT / "benchmarks/envs" / f"{name}.yaml"
    prefix = ROOT / ".peers" / name
    stamp = prefix / "built-from.yaml"
    if not stamp.exists() or stamp.read_bytes() != spec.read_bytes():
        manager = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if manager is None:
            sys.exit("The peers need micromamba, mamba or conda. Install one of them.")
        shutil.rmtree(prefix, ignore_errors=True)
        subprocess.run([manager, "env", "create", "--yes", "--quiet", "-p", prefix, "-f", spec], check=True)
        shutil.copyfile(spec, stamp)
    return prefix / "bin"
