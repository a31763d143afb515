"""The page's own words for the config's keys, and for advice that was written for a terminal."""

import re
from pathlib import Path
from typing import Any

from flask import g
from markdown_it import MarkdownIt
from markupsafe import Markup

from retold import api
from retold.errors import Problem

STEPS = {
    "materials.page": "Materials",
    "design.page": "Design",
    "planning.preview": "Cost and power",
    "planning.register": "Preregister",
    "running.page": "Run",
    "finishing.check": "Check by hand",
    "finishing.write_up": "Write up",
}
# A key with no label here is shown as it is spelt. Those here come first in their form.
LABELS = {
    "name": "Title",
    "description": "Description",
    "budget": "Budget, in US dollars",
    "hypothesis": "The prediction, in your words",
    "focal": "Compare",
    "reference": "With",
    "direction": "Predicted direction",
    "smallest_effect": "Smallest effect of interest",
    "exploratory": "Exploratory",
    "backend": "Where the replies come from",
    "model": "Model",
    "base_url": "The server's address",
    "max_tokens": "Longest reply, in tokens",
    "temperature": "Temperature",
    "input": "Dollars for a million tokens read",
    "output": "Dollars for a million tokens written",
    "models": "Models",
    "prompts": "Prompts",
    "chains": "Chains for each story",
    "steps": "Retellings in a chain",
    "answer": "Kind of answer",
    "repeats": "Times that each item is asked",
    "factors": "Factors",
    "alpha": "Significance level",
    "decisions": "Decisions by people",
}
OTHER_LABELS = {
    "api_key_env": "Name of the key's variable",
    "outcome": "The answer that is counted",
    "items": "Sheet of items",
    "then": "Later turns",
    "top_p": "Top p",
    "against": "Test against this value",
    "where": "Only where",
    "interaction": "Interaction",
    "pool": "Pool over",
}
# Where config/README.md speaks of files and commands, or of several keys at once.
HELP = {
    "focal": "The side that you expect to be higher: kept more, rated higher, or chosen more.",
    "reference": "The side that you compare it with.",
    "direction": "Of the first side, against the second.",
    "hypothesis": "Optional. The preregistration and the report quote it.",
    "smallest_effect": "The least difference that would matter, in the measure's own units: 0.1 is "
    "ten percentage points of a share. With it, a null result can be told from too little data.",
    "max_tokens": "A token is about three quarters of a word. Hidden reasoning counts too.",
    "factors": "The columns whose levels you will compare. With none ticked, that is `version`.",
    "backend": "",
    "model": "Its exact name, as the provider spells it.",
    "base_url": "Only for a server of your own. Changing it makes new calls.",
    "temperature": "Higher gives more varied replies. Blank leaves it to the provider.",
    "input": "Needed only where retold does not know the price, as on your own server.",
    "output": "",
    "models": "Each that you tick is a condition.",
    "prompts": "Each that you tick is a condition.",
    "answer": "For a rating, type its ends, as in `1, 7`. For a choice, its labels: `A, B`. "
    "For a codebook, a line for each code: `agrees: The reply agrees`.",
    "outcome": "For a choice, the option that is counted. For a number, `mean` or `rank`.",
    "against": "In place of a second side, such as 0.5 for chance.",
    "interaction": "Tick two levels of each of two factors. The first minus the second counts.",
    "trend": "Tick three or more levels of one factor, to test a rise in this order.",
    "turn": "Use only the answers to this turn of the conversation.",
    "measure": "The measure that is tested, where there are several.",
    "scale": "Test the scores of this scale, in place of single items.",
    "where": "Use only these levels.",
    "factor": "The factor whose levels are compared.",
}
OPTIONS = {
    "true": "Yes",
    "false": "No",
    "greater": "Higher",
    "less": "Lower",
    "two_sided": "Different, either way",
    "openai": "OpenAI, or a server that works like it",
    "litellm": "Another provider",
    "local": "This computer",
    "simulated": "A simulation",
    "recorded": "A table of replies that I have",
    "offline": "Small models on this computer",
    "lexical": "Word overlap",
    "llm": "One of my models",
}
FAILURES = {
    404: "There is no such page in this study.",
    413: "That is too large. A story or a sheet may have up to 20 MB, and a table of data 100 MB.",
    500: "retold met a fault of its own. Your files are safe. The terminal has the details.",
}
COMMANDS = {
    "run": "Run",
    "check": "Design",
    "plan": "Cost and power",
    "power": "Cost and power",
    "lock": "Preregister",
    "amend": "Preregister",
    "sheets": "Check by hand",
    "archive": "Write up",
}
# Text from a study stays text: no HTML, and nothing that would be fetched or followed.
_markdown = MarkdownIt("js-default").disable(["image", "link", "autolink"])


def label(key: str) -> str:
    return (LABELS | OTHER_LABELS).get(key) or key.replace("_", " ").capitalize()


def plain(text: object) -> str:
    """Names the step that does a command's work, and files from the study's folder."""

    def step(found: re.Match[str]) -> str:
        return f"{'Go to ' if found['verb'] else ''}the step “{COMMANDS[found['name']]}”"

    names = "|".join(COMMANDS)
    said = re.sub(rf"(?P<verb>Run )?`retold (?P<name>{names})\b[^`]*`", step, str(text))
    said = re.sub(r"(^|[.:] )the step “", r"\1The step “", said)
    said = re.sub(r", and the variable \w+ is not set", "", said)
    said = re.sub(r"Run `[^`]*=[^`]*\.\.\.[^`]*` first", "Paste it in the step “Design”", said)
    said = re.sub(r"(?m)^error: ", "", said).replace("the same command", "again")
    return re.sub(rf"{re.escape(str(g.study.folder))}[\\/]", "", said) if "study" in g else said


def inline(text: str) -> Markup:
    return Markup(_markdown.renderInline(re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", plain(text))))


def place(problem: Problem) -> str:
    name = Path(problem.file or "").name
    row = "line" if name.endswith(".yaml") else "row"
    return f"{name}, {row} {problem.line}" if problem.line else name


def dollars(amount: "float | api.Range[float] | None") -> str:
    if isinstance(amount, api.Range):
        if amount.low < 0.005 <= amount.high:
            return f"up to about {dollars(amount.high)}"
        return " to ".join(dict.fromkeys(map(dollars, (amount.low, amount.high))))
    if amount is None:
        return "unknown"
    return "under $0.01" if 0 < amount < 0.005 else f"${amount:,.2f}"


def count(amount: "int | api.Range[int]") -> str:
    ends = (amount.low, amount.high) if isinstance(amount, api.Range) else (amount,)
    return " to ".join(dict.fromkeys(f"{it:,}" for it in ends))


def listed(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key} {listed(it)}" for key, it in value.items())
    return ", ".join(map(listed, value)) if isinstance(value, list) else str(value)


FILTERS: dict[str, Any] = {
    **{it.__name__: it for it in (label, plain, inline, place, dollars, listed)},
    "figure": count,
    "keyless": lambda text: api.LIKE_A_KEY.sub("", text),
    "markdown": lambda text: Markup(_markdown.render(text)),
    "when": lambda time: f"{time.astimezone():%A %d %B, %H:%M}",
}
