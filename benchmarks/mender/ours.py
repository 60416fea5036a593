"""From a file to a table of domains, as a user's script would: ours.py CELLS N_DOMAINS OUT.tsv [STATES]."""

import sys

import demarcate

if __name__ == "__main__":
    path, number, out, *states = sys.argv[1:]
    cells = demarcate.read(path)
    demarcate.mender(cells, n_domains=int(number), states=states[0] if states else None)
    cells.obs["mender"].to_csv(out, index=False, header=False)
