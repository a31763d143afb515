"""The prompts that a study sent, word for word."""

from collections.abc import Iterable, Iterator

from retold.report.lookups import RunTables
from retold.report.manuscript.blocks import Quotation

BRACES = "Words in braces were filled in for each call."


def sent_prompts(run: RunTables) -> list[tuple[str, str]]:
    """Each one's title and text."""
    designs = run.study.experiments.values()
    texts = [it for design in designs for it in design.prompt_texts().items()]
    if any(design.needs_coding() for design in designs):
        texts.append(("Coder's prompt", run.study.coder.template))
    return [(title, text) for title, text in dict.fromkeys(texts) if text]


def quoted(run: RunTables, prompts: Iterable[tuple[str, str]]) -> Iterator[Quotation]:
    for title, text in prompts:
        role, colon, name = title.partition(": ")
        yield Quotation(text, f"{role}{colon}{run.relabelled(name)}")
