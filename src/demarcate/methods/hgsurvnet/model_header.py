"""What a saved model says of itself. Planning reads it, so nothing heavy is loaded here."""

import json
from pathlib import Path
from typing import Any

from demarcate.errors import InputError

FORMAT_VERSION = 1
MODEL_FILE = "model.safetensors"
HEADER_KEY = "demarcate_hgsurvnet"


def read_header(path: Path) -> dict[str, Any]:
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})[HEADER_KEY])
        version = header["format_version"]
    except (SafetensorError, OSError, KeyError, TypeError, ValueError):
        raise InputError(f"{path} is not a whole HGSurvNet model. Give an analysis's {MODEL_FILE}.") from None
    if version != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, not {FORMAT_VERSION}. Update Demarcate.")
    return header
