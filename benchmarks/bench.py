"""What a section of the benchmark measures and records with."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock

from benchmarks.data import FOLDERS
from benchmarks.data.origins import provide
from demarcate.core.threads import thread_variables

ROOT = Path(__file__).resolve().parent.parent
SEEDS = (0, 1, 2)
COLUMNS = ["method", "dataset", "tool", "metric", "value", "seed", "note"]
Command = Sequence[object]


@dataclass(frozen=True)
class Finished:
    printed: str
    wall_seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest process."""

    @property
    def last_number(self) -> float:
        return float(self.printed.split()[-1])


@dataclass
class Bench:
    method: str
    scratch: Path
    rows: list[tuple[object, ...]] = field(default_factory=list)

    @property
    def data(self) -> Path:
        """The real data. What the method reads is fetched, unless DEMARCATE_DATA names a folder."""
        return provide(FOLDERS[self.method])

    def record(
        self, dataset: str, tool: str, metric: str, value: float, *, seed: int = 0, note: str = ""
    ) -> None:
        """`tool` is a peer's lower-case name, `demarcate`, or `demarcate:<variant>`."""
        self.rows.append((self.method, dataset, tool, metric, float(value), seed, note))
        print(dataset, tool, metric, f"{value:.4g}", f"seed {seed}", note, sep="\t", flush=True)

    def not_covered(self, dataset: str, tool: str, metric: str, reason: str) -> None:
        """A row with a note and no value, for a figure whose input has no public origin."""
        self.record(dataset, tool, metric, float("nan"), note=f"not covered: {reason}")

    def run(
        self, dataset: str, tool: str, command: Command, *, threads: int = 1, seed: int = 0, note: str = ""
    ) -> Finished:
        """Run a whole process, and record its CPU time, wall time and peak memory."""
        finished = self.run_unrecorded(command, threads=threads)
        for metric in ("cpu_seconds", "wall_seconds", "peak_mb"):
            self.record(dataset, tool, metric, getattr(finished, metric), seed=seed, note=note)
        return finished

    def run_unrecorded(self, command: Command, *, threads: int = 1) -> Finished:
        """Also the way to fill the caches of compiled kernels and of files before a timed run."""
        usage = self.scratch / "usage.txt"
        start = time.perf_counter()
        printed = subprocess.check_output(
            [sys.executable, "-S", ROOT / "benchmarks/usage.py", usage, *map(str, command)],
            env={**os.environ, **thread_variables(threads), "PYTHONPATH": str(ROOT)},
            cwd=self.scratch,
            text=True,
        )
        return Finished(printed, time.perf_counter() - start, *map(float, usage.read_text().split()))


def peer_bin(name: str) -> Path:
    """The `bin` folder of the environment benchmarks/envs/<name>.yaml, which is built on first use."""
    spec = ROOT / "benchmarks/envs" / f"{name}.yaml"
    prefix = ROOT / ".peers" / name
    stamp = prefix / "built-from.yaml"
    with FileLock(ROOT / ".peers/lock"):
        if not stamp.exists() or stamp.read_bytes() != spec.read_bytes():
            manager = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
            if manager is None:
                sys.exit("The peers need micromamba, mamba or conda. Install one of them.")
            shutil.rmtree(prefix, ignore_errors=True)
            subprocess.check_call([manager, "env", "create", "--yes", "--quiet", "-p", prefix, "-f", spec])
            # Its first import compiles for a minute, which would be charged to whichever peer came first.
            if any(prefix.glob("lib/python*/site-packages/pynndescent")):
                subprocess.check_call([prefix / "bin/python", "-c", "import pynndescent"])
            shutil.copyfile(spec, stamp)
    return prefix / "bin"
