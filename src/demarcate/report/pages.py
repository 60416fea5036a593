"""Each data set's self-contained page, and the index that links them."""

import csv
import json
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from demarcate.io.atomic import atomic_path
from demarcate.report.embedded_images import embed_images

_MOST_LISTED = 30


def write_dataset_page(folder: Path, order: dict[str, Any]) -> None:
    """Write report.html, and overview.json for the index, from the analyses' folders."""
    analyses = [_analysis(folder / name) for name in order["analyses"]]
    figures = [item for analysis in analyses for item in analysis["items"] if "figure" in item]
    for item, image in zip(figures, embed_images([item["png"] for item in figures]), strict=True):
        item["image"] = image
    concerns: dict[str, list[str]] = {}
    for analysis in analyses:
        for text in dict.fromkeys(text for step in analysis["record"]["steps"] for text in step["concerns"]):
            concerns.setdefault(text, []).append(analysis["name"])
    metrics = list(dict.fromkeys(name for analysis in analyses for name in analysis["scores"]))
    _render(
        "dataset.html",
        folder / "report.html",
        **order | {"analyses": analyses},
        concerns=concerns,
        metrics=metrics,
    )
    overview = {
        **order,
        "analyses": {analysis["name"]: analysis["headline"] for analysis in analyses},
        "n_concerns": len(concerns),
    }
    with atomic_path(folder / "overview.json") as path:
        path.write_text(json.dumps(overview, indent=1), encoding="utf-8")


def write_index_page(results: Path) -> None:
    """Link every report in the folder, those of earlier runs included."""
    paths = sorted(results.glob("*/overview.json"))
    _render("index.html", results / "index.html", datasets=[_read_json(path) for path in paths])


def _read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _analysis(folder: Path) -> dict[str, Any]:
    summary, record = _read_json(folder / "summary.json"), _read_json(folder / "provenance.json")
    for item in summary["items"]:
        if "figure" in item:
            item["png"] = folder / f"{item['figure']}.png"
    return {
        **summary,
        "name": folder.name,
        "record": record,
        "scores": _overall_scores(folder / "metrics.tsv", summary["key_metrics"]),
        "costs": _costs_by_step(record["steps"]),
        "files": sorted(path.name for path in folder.iterdir() if path.is_file() and path.name[0] != "."),
    }


def _overall_scores(path: Path, names: list[str]) -> dict[str, float]:
    """Each metric's most general rows, averaged where there are several."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["value"]]
    scores = {}
    for name in names:
        by_generality: dict[int, list[float]] = {}
        for row in (row for row in rows if row["metric"] == name):
            by_generality.setdefault((row["sample"] == "all") + (row["group"] == "all"), []).append(
                float(row["value"])
            )
        if by_generality:
            scores[name] = fmean(by_generality[max(by_generality)])
    return scores


def _costs_by_step(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        {
            "step": name,
            "jobs": count,
            "wall_seconds": sum(step["wall_seconds"] for step in steps if step["step"] == name),
            "cpu_seconds": sum(step["cpu_seconds"] for step in steps if step["step"] == name),
            "peak_mb": max(step["peak_mb"] for step in steps if step["step"] == name),
        }
        for name, count in Counter(step["step"] for step in steps).items()
    ]


def _cell(value: object) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() or abs(value) >= 1000 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _render(template: str, page: Path, **values: Any) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = _cell
    with atomic_path(page) as path:
        path.write_text(
            environment.get_template(template).render(most=_MOST_LISTED, **values), encoding="utf-8"
        )
