"""Fetch and convert the benchmark's data, and print its folder: python -m benchmarks.data [METHOD ...]."""

import argparse
import sys

from benchmarks.data import FOLDERS
from benchmarks.data.origins import catalogue, provide
from demarcate.errors import InputError

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("methods", nargs="*", metavar="METHOD", help=f"{', '.join(FOLDERS)}; all by default")
parser.add_argument("--list", action="store_true", help="show the origins and licences, and fetch nothing")
arguments = parser.parse_args()
if unknown := set(arguments.methods).difference(FOLDERS):
    parser.error(f"there is no method {min(unknown)}. Choose from {', '.join(FOLDERS)}.")
folders = sorted({folder for method in arguments.methods or FOLDERS for folder in FOLDERS[method]})

if arguments.list:
    print(*(origin for folder in folders for origin in catalogue(folder).values()), sep="\n")
else:
    try:
        print(provide(folders))
    except InputError as error:
        sys.exit(str(error))
