"""The methods that a config can name."""

from functools import cache
from importlib import import_module

from demarcate.workflow.analysis import CHAINS, Method

CHAIN_NAMES = ("stconvm", "mender", "wnn", "atlantic", "hgsurvnet", "external")


@cache
def methods() -> dict[str, tuple[str, Method]]:
    """Each method's chain and declaration, by name."""
    found = {}
    for chain in CHAIN_NAMES:
        try:  # TEMPORARY
            for name, method in import_module(f"{CHAINS}.{chain}.plan").METHODS.items():
                found[name] = (chain, method)
        except Exception as error:
            if f"{chain}.plan'" not in str(error):
                print(f"chain {chain} does not import: {error!r}")
    return found
