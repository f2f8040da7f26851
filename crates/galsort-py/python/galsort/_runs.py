"""What the command line does: recipes, model files and labelling."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from galsort import _native
from galsort._fisher_em import FisherEM
from galsort._inputs import FilePath, input_settings, settings
from galsort._kmeans import KMeans
from galsort._som import SOM


@dataclass(frozen=True)
class Figure:
    """A figure's SVG or PNG file, which a notebook shows."""

    path: Path

    def _repr_svg_(self) -> str | None:
        return self.path.read_text(encoding="utf-8") if self.path.suffix == ".svg" else None

    def _repr_png_(self) -> bytes | None:
        return self.path.read_bytes() if self.path.suffix == ".png" else None


@dataclass(frozen=True)
class Run:
    """What a run found. A notebook shows its report."""

    labels: Path
    """The labels table. Its classes count from 1."""
    summary: dict[str, Any] = field(repr=False)
    """The contents of summary.json."""
    models: dict[str, KMeans | SOM | FisherEM] = field(repr=False)
    """The models that labelled the rows, under "kmeans", "som" and "fem"."""

    @property
    def figures(self) -> dict[str, Figure]:
        """The run's figures, by name."""
        files = sorted(self.labels.parent.glob("figures/*"))
        return {path.stem: Figure(path) for path in files if path.suffix in {".png", ".svg"}}

    def _repr_html_(self) -> str:
        report = self.labels.with_name("report.html")
        if not report.exists():
            return (
                f"<pre>{escape(json.dumps({key: self.summary[key] for key in ('rows', 'selected')}, indent=2))}</pre>"
            )
        page = escape(report.read_text(encoding="utf-8"))
        return f'<iframe sandbox="allow-scripts" style="width:100%;height:800px;border:0" srcdoc="{page}"></iframe>'


def run(recipe: FilePath | Mapping[str, Any], output: FilePath | None = None) -> Run:
    """Run a recipe: a TOML file, or a dict with the same keys. Notices go to the logger "galsort"."""
    if isinstance(recipe, Mapping):
        summary, labels, models = _native.run_recipe(None, settings(recipe), output)
    else:
        summary, labels, models = _native.run_recipe(recipe, "", output)
    return Run(labels, json.loads(summary), dict(map(_estimator, models)))


def load(path: FilePath) -> KMeans | SOM | FisherEM:
    """Open a model file as a fitted estimator, with its expressions, sentinels and scaling.

    Its `predict` takes a table with the catalogue's columns, or an array of unscaled features.
    Labels count from 0, so they are one less than the command line's classes.
    """
    return _estimator(_native.Model.open(path))[1]


def assign(
    model: FilePath, tables: FilePath | Sequence[FilePath], output: FilePath, *, gaps: bool = False, **options: Any
) -> dict[str, Any]:
    """Label table files with a model file in bounded memory, and return the row counts.

    `options` are the keys of a recipe's [input] section, such as `id`, `where` and `carry`.
    """
    counts: dict[str, Any] = json.loads(_native.assign(model, input_settings(tables, options), output, gaps))
    return counts


def _estimator(model: _native.Model) -> tuple[str, KMeans | SOM | FisherEM]:
    described = json.loads(model.describe())
    method, given, gaps = described["method"], described["parameters"], described["gaps"]
    estimator: KMeans | SOM | FisherEM
    if method == "kmeans":
        estimator = KMeans(given["k"], gaps=gaps)
    elif method == "som":
        estimator = SOM((given["width"], given["height"]), grid=given["grid"], torus=given["torus"], gaps=gaps)
    else:
        estimator = FisherEM(given["k"], model=given["model"], gaps=gaps)
    return method, estimator._adopt(model, None, None, None)
