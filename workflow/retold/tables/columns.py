"""The columns of the observed tables that all kinds share. This is their data dictionary too."""

from typing import Any, Literal, NamedTuple


class Column(NamedTuple):
    # A pandas type. Each allows missing values, and `category` holds text.
    dtype: Literal["category", "str", "Int64", "float64", "boolean"]
    meaning: str


class WithFactors(dict[str, Column]):
    """A table that keeps any further column, as a category: one for each of the user's factors."""


# The columns of each table, by the table's name.
Tables = dict[str, dict[str, Column]]
# None stands for whatever is missing.
TableRow = dict[str, Any]

# Text that a spreadsheet would run.
FORMULA = r"^([=+\-@\t\r])"

CELL = {
    "experiment": Column("category", "The experiment's name in the config"),
    "model": Column("category", "The model's name in the config; a relay's are joined by >"),
    "condition": Column("category", "Levels of the other crossed factors, or `default`"),
}
FACTORS = {
    "prompt": Column("category", "The prompt's name"),
    "temperature": Column("category", "The temperature, where the experiment sets it"),
    "persona": Column("category", "The persona's name, where the experiment sets one"),
    "network": Column("category", "The network's name, where chains are populations"),
}
OUTPUT = {
    **CELL,
    "story": Column("category", "The story's name"),
    "chain": Column("Int64", "The chain, from 1"),
    "step": Column("Int64", "The step, from 1"),
}
AGENT = {"agent": Column("Int64", "The agent in its population, from 1; missing in a plain chain")}
# What names one text, since each step of a population has several.
AGENT_OUTPUT = {**OUTPUT, **AGENT}
SIMULATED = {"simulated": Column("boolean", "True where a simulated model is behind the row")}
USAGE = {
    "prompt_tokens": Column("Int64", "Tokens read, as the provider counted them"),
    "completion_tokens": Column("Int64", "Tokens written, reasoning included"),
    "reasoning_tokens": Column("Int64", "The part of them that was reasoning"),
    "cost": Column("float64", "US dollars; missing where the price or the usage is unknown"),
}
STATUS = Column("category", "`ok`, `truncated`, `refused` or `empty`")
DECODING = Column("category", "`free`, `constrained`, `probabilities` or `recorded`")
KEY = Column("str", "The call's key, which names its file in resources/responses/")

SHARED_OBSERVED: Tables = {
    "responses": {
        **AGENT_OUTPUT,
        **FACTORS,
        "role": Column("category", "`retelling`, `selection`, `answer` or `verdict`"),
        "question": Column("str", "The question's id, in a judge experiment"),
        "status": STATUS,
        "valid": Column("boolean", "True if the reply is `ok` and does what the task asked"),
        "problem": Column("category", "Why it is not valid"),
        "text": Column("str", "The reply, without any reasoning block"),
        "key": KEY,
        "called": Column("category", "The configured model that took this call"),
        "answered_by": Column("category", "The model that the provider says answered"),
        "decoding": DECODING,
        **USAGE,
        "warning": Column("category", "A doubt about the call, such as a prompt that was cut"),
        "wrapped": Column("boolean", "True if the text has an opener or a closing offer on it"),
        **SIMULATED,
        "unit": Column("str", "Its independent unit in its cell, such as a chain or a question"),
        "speaker": Column("category", "Who replied: a model, or a part that a model plays"),
        "turn": Column("Int64", "Its number within the unit, from 1"),
        "parents": Column("str", "The keys of the replies that it was sent, with spaces between"),
        "participant": Column("str", "Who gave a recorded reply, if its table says"),
        "answer": Column("str", "The label or number that was read in it, as it was shown"),
        "read_by": Column("category", "The coder that read `answer`; missing if the rules did"),
        "options": Column(
            "category",
            'What the answer could be, as JSON: {"choice": ["A", "B"]}, {"rating": [1, 7]} or '
            '{"number": []}. A choice may have the `texts` of its options too. An open answer has '
            "its `codebook`, and any `question` that its coders saw",
        ),
    },
    "prompts": {
        "key": KEY,
        "system": Column("str", "The system message, if there was one"),
        "user": Column("str", "The last prompt, exactly as it was sent"),
        "role": Column("category", "What the call was for, as in `responses`; or `coding`"),
        "conversation": Column("str", "Every message sent, as a JSON list of `role` and `content`"),
    },
    "conditions": {**CELL, **FACTORS, **SIMULATED},
    "exclusions": {
        **CELL,
        "story": OUTPUT["story"],
        "unit": Column(
            "category", "`reply`, `later step`, `code`, `question` or `pair` of answers"
        ),
        "reason": Column("str", "Why these are missing from the analysis"),
        "count": Column("Int64", "How many"),
    },
    "spend": {
        "model": Column("str", "The model's name at its provider"),
        "role": Column(
            "str",
            "What the calls were for. `set aside`: drawn under the lock, and dropped by an "
            "amendment. `unused`: other superseded ones, and a pilot's",
        ),
        "calls": Column("Int64", "Stored calls"),
        **USAGE,
    },
}
