"""Run a peer's script many times with one round of imports: peer_many.py SCRIPT JSON_LIST_OF_ARGUMENTS."""

import json
import runpy
import sys

script, calls = sys.argv[1:]
for arguments in json.loads(calls):
    sys.argv = [script, *arguments]
    runpy.run_path(script, run_name="__main__")
