"""Starts a study of one survey, from the user's own sheet of items."""

from pathlib import Path
from string import Template
from typing import Any

from retold.errors import Problem, RetoldError
from retold.kinds.chain.drafting.own_study import Started, check_table, study_and_model
from retold.kinds.chain.drafting.workbook import check_new_workbook, save_new, workbook_bytes
from retold.kinds.survey.sheets import ALIASES
from retold.paths import CONFIG
from retold.reading.tables import read_table
from retold.reading.yaml_edits import edited, inline
from retold.study.presets import write_study

EXAMPLE = Path(__file__).with_name("example.csv")
TEMPLATE_ROWS = 4
WIDTHS = {"item": 14, "version": 12, "text": 90}
GUIDE = (
    "Each row is one version of one item. Give the item's name, the version's name, and the text "
    "that the model will read. Use the same names for the versions of every item.",
    "Change as few words as you can between an item's versions. Write eight items or more.",
    "For a choice, add the columns option_a, option_b and so on. retold counterbalances them.",
    "A model wrote the items in this workbook, and no people have rated them. Their question is: "
    "How wise was the decision, from 1 (very foolish) to 7 (very wise)?",
)
NEW_CONFIG = Template("""\
# One survey on your own items. config/README.md describes every key.
name: $study
seed: 1
$budget
models:
  # $about_model
  $model:
    $settings

prompts:
  # What the model is asked. {text} stands for the item.
  question: "{text}"

experiments:
  vignettes:
    kind: survey
    items: $items
    models: [$model]
    prompts: [question]
    repeats: 20 # how often each version of each item is asked
    answer: $answer
""")


def write_template(out: Path, example: bool = False) -> int:
    """The whole `example`, or its first rows to type over. Returns how many rows it has."""
    check_new_workbook(out)
    rows = read_table(EXAMPLE, [*WIDTHS])[: None if example else TEMPLATE_ROWS]
    save_new(out, workbook_bytes("Items", WIDTHS, [[*it.cells.values()] for it in rows], GUIDE))
    return len(rows)


def start_from_items(
    directory: Path, sheet: Path, preset: str, question: str, answer: Any
) -> Started:
    """The `question` follows each item. `answer` is as in a config. It states no hypothesis."""
    if not answer:
        raise RetoldError(Problem("The kind of answer is missing.", "Give one, such as a rating."))
    check_table(sheet)
    rows = read_table(sheet, ("item", "text"), (), ALIASES)
    copy = Path("resources", f"items{sheet.suffix.lower()}")
    text = NEW_CONFIG.substitute(
        study_and_model(directory, preset), items=copy.as_posix(), answer=inline(answer)
    )
    has_options = any(name.lower().startswith("option") for row in rows[:1] for name in row.cells)
    prompt = "\n\n".join(
        filter(None, ["{text}", "{options}" if has_options else "", question.strip()])
    )
    text = edited(text, {}, {"question": prompt}, ("prompts",))
    write_study(directory, {copy: sheet.read_bytes(), CONFIG: text.encode()})
    notes = (f"Items: {len({it['item'] for it in rows})}; rows: {len(rows)}.",)
    steps = (f"In {directory / CONFIG}, state a contrast.", f"retold check --directory {directory}")
    return Started(directory, notes, (), steps)
