"""The columns of the observed tables. This is their data dictionary too."""

from typing import Literal, NamedTuple


class Column(NamedTuple):
    # A pandas type. Each allows missing values, and `category` holds text.
    dtype: Literal["category", "str", "Int64", "float64", "boolean"]
    meaning: str


CELL = {
    "experiment": Column("category", "The experiment's name in the config"),
    "model": Column("category", "The model's name in the config; a relay's are joined by >"),
    "condition": Column("category", "Levels of the other crossed factors, or `default`"),
}
FACTORS = {
    "prompt": Column("category", "The prompt's name"),
    "temperature": Column("category", "The temperature, where the experiment sets it"),
    "persona": Column("category", "The persona's name, where the experiment sets one"),
}
OUTPUT = {
    **CELL,
    "story": Column("category", "The story's name"),
    "chain": Column("Int64", "The chain, from 1"),
    "step": Column("Int64", "The step, from 1"),
}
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

OBSERVED: dict[str, dict[str, Column]] = {
    "responses": {
        **OUTPUT,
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
        **SIMULATED,
    },
    "propositions": {
        "experiment": CELL["experiment"],
        "story": OUTPUT["story"],
        "family": Column("category", "Shared by counterbalanced versions; else the story's name"),
        "proposition": Column("str", "The proposition's id, unique in its story"),
        "text": Column("str", "The proposition"),
        "tags": Column("str", "Its tags, joined by |"),
        "episode": Column("str", "Its episode, or blank"),
    },
    "conditions": {**CELL, **FACTORS, **SIMULATED},
    "coders": {
        "coder": Column("str", "The coder's name"),
        "human": Column("boolean", "True for people"),
        "source": Column("str", "`automatic`, `matching`, `codes`, `counts` or `sheets`"),
    },
    "codes": {
        **OUTPUT,
        "proposition": Column("category", "The proposition's id"),
        "coder": Column("category", "The coder's name; `matching` for a selection"),
        "present": Column("boolean", "Whether the output conveys it; missing if not coded"),
        "score": Column("float64", "An automatic coder's score, from 0 to 1"),
        "resolution": Column(
            "category", "For an ambiguous detail: `absent`, `ambiguous`, `negative` or `positive`"
        ),
        "evidence": Column("category", "The words of the output that convey it"),
        "inclusion_probability": Column("float64", "The chance that people got this output"),
        **SIMULATED,
    },
    "retention": {
        **OUTPUT,
        "coder": Column("category", "The coder's name"),
        "tag": Column("category", "A tag, or a resolution of the ambiguous details"),
        "count": Column("Int64", "Propositions with the tag that are present"),
        "total": Column("Int64", "Propositions with the tag that were coded"),
        "proportion": Column("float64", "count / total"),
        **SIMULATED,
    },
    "verdicts": {
        "experiment": CELL["experiment"],
        "model": Column("category", "The judge's name in the config"),
        "design": Column("category", "`counterbalanced` or `pilot`"),
        "question": Column("str", "The question's id"),
        "category": Column("category", "The question's category, or blank"),
        "order": Column("category", "`ab` if answer a came first, else `ba`"),
        "label": Column("category", "`none`, `repeat` (unlabelled again), `self` or `placebo`"),
        "marked": Column("category", "The answer that carried the label: `a` or `b`"),
        "status": STATUS,
        "valid": Column("boolean", "True if the reply chose exactly one answer"),
        "verdict": Column("category", "The position chosen: `A` (first) or `B`"),
        "winner": Column("category", "The answer chosen: `a` or `b`"),
        "p_first": Column("float64", "P(A), where the verdict was read from probabilities"),
        "decoding": DECODING,
        "own": Column("category", "The answer that the judge really wrote, if just one"),
        "human": Column("category", "The answer that people preferred, if given"),
        "length_a": Column("Int64", "Characters in answer a"),
        "length_b": Column("Int64", "Characters in answer b"),
        "text": Column("str", "The judge's reply"),
        "key": KEY,
        **SIMULATED,
    },
    "questions": {
        "experiment": CELL["experiment"],
        "question": Column("str", "The question's id"),
        "category": Column("category", "The question's category, or blank"),
        "text": Column("str", "The question"),
        "author_a": Column("str", "Who wrote answer a"),
        "author_b": Column("str", "Who wrote answer b"),
        "answer_a": Column("str", "Answer a"),
        "answer_b": Column("str", "Answer b"),
        "excluded": Column("str", "Why the question was not judged; blank if it was"),
    },
    "exclusions": {
        **CELL,
        "story": OUTPUT["story"],
        "unit": Column("category", "`reply`, `later step`, `code` or `question`"),
        "reason": Column("str", "Why these are missing from the analysis"),
        "count": Column("Int64", "How many"),
    },
    "drift": {
        **OUTPUT,
        "words": Column("Int64", "Length of the output"),
        "length_ratio": Column("float64", "Its length over the story's"),
        "similarity": Column("float64", "Cosine of word-stem counts with the story"),
        "convergence": Column("float64", "Mean of that cosine with the other chains at this step"),
        **SIMULATED,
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
