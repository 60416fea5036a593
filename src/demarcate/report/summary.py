"""What an analysis shows in its data set's report. The draw step fills it; the page only lays it out."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from demarcate.plot.fonts import cover_all_letters
from demarcate.report.viewers.blocks import Blocks
from demarcate.report.viewers.fitting import VIEWER_DATA, Viewer

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROWS_SHOWN = 60
_DPI = 300


class Summary:
    """Collects one analysis's headline, figures and tables. Figures are saved in the folder `figures`."""

    def __init__(self, figures: Path) -> None:
        self.figures = figures
        self.headline = ""
        """A line for each question: its answer in plain sentences, with its uncertainty and any doubts."""
        self.methods = ""
        """A paragraph for a paper, of what was done."""
        self.citations: list[str] = []
        self.key_metrics: list[str] = []
        """The metrics to show beside those of other analyses."""
        self.viewers: list[Viewer] = []
        self.blocks = Blocks()
        """The data of the viewers."""
        self.marks: dict[str, dict[str, str]] = {}
        """Under `domain` or `cluster`: the doubtful groups, each with its mark."""
        self._items: list[dict[str, Any]] = []

    def figure(
        self, name: str, figure: "Figure", caption: str, *, lead: bool = False, qc: bool = False
    ) -> None:
        """Save figures/<name>.png and .pdf. `name` is ours, never a user's text.

        The `lead` figure stands beside those of the other analyses.
        """
        path = self.figures / f"{name}.png"
        cover_all_letters(figure)
        # With a layout engine, even an idle one, each saving would first draw the figure for nothing.
        figure.set_dpi(_DPI)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(path, dpi=_DPI, pil_kwargs={"compress_level": 1})
        figure.savefig(path.with_suffix(".pdf"), dpi=_DPI, metadata={"CreationDate": None})
        self._items.append({"figure": f"figures/{name}", "caption": caption, "lead": lead, "qc": qc})

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        *,
        shown: pd.DataFrame | None = None,
        qc: bool = False,
    ) -> None:
        """Show the first rows of <name>.tsv, or `shown` in their place. An empty table is left out."""
        if table.empty:
            return
        head = (table if shown is None else shown).head(_ROWS_SHOWN)
        self._items.append(
            {
                "table": f"{name}.tsv",
                "caption": caption,
                "qc": qc,
                "columns": [str(column) for column in head.columns],
                "rows": json.loads(head.to_json(orient="values", double_precision=15)),
                "n_rows": len(table),
            }
        )

    def marked(self, part: Any, name: str = "") -> Any:
        """A table, or a dict of them at any depth, in which the doubtful groups carry their marks."""
        if isinstance(part, Mapping):
            return {inner: self.marked(one, inner) for inner, one in part.items()}
        for key, marks in self.marks.items() if isinstance(part, pd.DataFrame) else ():
            for column in part.columns.intersection([key, "group", "neighbour", "versus"]) if marks else ():
                part = part.assign(**{column: part[column].map(lambda one, m=marks: m.get(str(one), one))})
            if name in ("shares", "proportions"):
                part = part.rename(
                    columns=marks | {f"{key}_{one}": f"{key}_{to}" for one, to in marks.items()}
                )
        return part

    def describe(self, methods: str, citations: Sequence[str]) -> None:
        """Add sentences to the methods paragraph, with the works that they cite."""
        self.methods = f"{self.methods} {methods}".strip()
        self.citations += [citation for citation in citations if citation not in self.citations]

    def write(self, path: Path) -> None:
        content = {
            "headline": self.headline,
            "methods": self.methods,
            "citations": self.citations,
            "key_metrics": self.key_metrics,
            "items": self._items,
            "viewers": self.viewers,
        }
        if self.viewers:
            self.blocks.write(self.figures / VIEWER_DATA)
        path.write_text(json.dumps(content), encoding="utf-8")
