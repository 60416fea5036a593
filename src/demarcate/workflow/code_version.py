"""A hash of the code behind a step, so that a change to it reruns that step and no earlier one."""

import hashlib
import re
from functools import cache
from pathlib import Path

_SOURCE = Path(__file__).resolve().parents[2]
_IMPORT = re.compile(
    r"^\s*(?:from (demarcate\.[\w.]+) import (\([^)]*\)|.*)|import (demarcate\.[\w.]+))", re.MULTILINE
)


@cache
def _read(module: str) -> tuple[str, frozenset[str]]:
    """A module's source, and the names that it imports from the package; empty for what is no module."""
    path = _SOURCE / f"{module.replace('.', '/')}.py"
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    imported = set()
    for parent, names, plain in _IMPORT.findall(source):
        imported |= {plain or parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))}
    return source, frozenset(imported)


@cache
def code_version(*modules: str) -> str:
    seen, waiting = set(), list(modules)
    while waiting:
        if (module := waiting.pop()) not in seen:
            seen.add(module)
            waiting += _read(module)[1]
    return hashlib.sha256("".join(_read(module)[0] for module in sorted(seen)).encode()).hexdigest()[:16]


def page_code_version() -> str:
    templates = sorted((_SOURCE / "demarcate/report/templates").iterdir())
    text = "".join(
        [code_version("demarcate.report.pages"), *(path.read_text(encoding="utf-8") for path in templates)]
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16]
