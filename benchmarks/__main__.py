"""Run one section: python -m benchmarks <method> <section>."""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pandas as pd

from benchmarks.bench import COLUMNS, Bench
from demarcate.errors import InputError
from demarcate.io.tables import write_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("method")
parser.add_argument("section", help="a module of benchmarks/<method>/ with a `measure(bench)`")
parser.add_argument("--out", type=Path, default=Path("results/benchmark"))
arguments = parser.parse_args()
# Jobs that run in this process ask for one thread, which numba refuses once it has started more.
os.environ["NUMBA_NUM_THREADS"] = "1"

with tempfile.TemporaryDirectory() as scratch:
    bench = Bench(arguments.method, Path(scratch))
    try:
        # The sections' configs name the folder by this variable.
        os.environ["DEMARCATE_DATA"] = str(bench.data)
    except InputError as error:
        sys.exit(str(error))
    import_module(f"benchmarks.{arguments.method}.{arguments.section}").measure(bench)
(arguments.out / arguments.method).mkdir(parents=True, exist_ok=True)
write_table(
    pd.DataFrame(bench.rows, columns=COLUMNS), arguments.out / arguments.method / f"{arguments.section}.tsv"
)
