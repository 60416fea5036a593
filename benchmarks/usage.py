"""Run a command and write its CPU seconds and peak MB to a file.

A child starts with its parent's peak memory, so the parent has to be a process as small as this.
"""

import resource
import subprocess
import sys
from pathlib import Path

status = subprocess.call(sys.argv[2:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
Path(sys.argv[1]).write_text(f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1024}")
sys.exit(status)
