"""Writes report.html, figures/ and exports/ into the results folder."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from retold.report.context import ReportContext


def build_report(
    tables: Mapping[str, pd.DataFrame],
    context: ReportContext,
    results: Path,
    first_run: pd.DataFrame | None = None,
) -> None:
    for folder in ("figures", "exports"):
        (results / folder).mkdir(exist_ok=True)
    (results / "report.html").write_text(tables["effects"].to_html())
