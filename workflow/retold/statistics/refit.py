"""A plain R script that refits the mixed models from the CSV tables."""

from collections.abc import Iterable
from importlib.resources import files

from retold.statistics.plan import AnalysisPlan

PLACEHOLDER = "contrasts <- list()"


def refit_script(plan: AnalysisPlan) -> str:
    entries = [
        f"  list(experiment = {r_text(experiment)}, contrast = {r_text(name)},\n"
        f"       focal = {r_texts(contrast.focal)},\n"
        f"       reference = {r_texts(contrast.reference)})"
        for experiment, contrasts in plan.contrasts.items()
        for name, contrast in contrasts.items()
    ]
    script = (files("retold.statistics") / "refit.R").read_text(encoding="utf-8")
    return script.replace(PLACEHOLDER, "contrasts <- list(\n" + ",\n".join(entries) + "\n)")


def r_text(text: str) -> str:
    """A string literal in which all but plain characters are escaped, so none can end it."""
    escaped = (
        c if c.isascii() and (c.isalnum() or c in "_-. ") else f"\\U{{{ord(c):x}}}" for c in text
    )
    return f'"{"".join(escaped)}"'


def r_texts(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(r_text, texts))})"
