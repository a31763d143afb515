"""Every kind, backend, coder and measure, by its name in a config. Each is imported on use."""

from collections.abc import Mapping
from functools import cache
from pkgutil import resolve_name
from typing import Any

from retold.errors import Problem, RetoldError, suggest

KINDS = {
    "chain": "retold.kinds.chain.design:ChainExperiment",
    "selection": "retold.kinds.chain.selection.design:SelectionExperiment",
    "judge": "retold.kinds.judge.design:JudgeExperiment",
    "survey": "retold.kinds.survey.design:SurveyExperiment",
    "game": "retold.kinds.game.design:Game",
}
BACKENDS = {
    "local": "retold.backends.local:LocalBackend",
    "openai": "retold.backends.hosted:OpenAIBackend",
    "litellm": "retold.backends.hosted:LiteLLMBackend",
    "simulated": "retold.backends.simulated:SimulatedBackend",
    "recorded": "retold.backends.recorded:RecordedBackend",
}
CODERS = {
    "offline": "retold.kinds.chain.coders.offline:Offline",
    "lexical": "retold.kinds.chain.coders.lexical:Lexical",
    "llm": "retold.kinds.chain.coders.llm:LanguageModel",
}
MEASURES = {
    "characters": "retold.kinds.chain.measures.length:Characters",
    "words": "retold.kinds.chain.measures.length:Words",
    "words_as_typed": "retold.kinds.chain.measures.length:WordsAsTyped",
    "readability": "retold.kinds.chain.measures.readability:Readability",
    "sentiment": "retold.kinds.chain.measures.sentiment:Sentiment",
    "similarity": "retold.kinds.chain.measures.similarity:Similarity",
    "convergence": "retold.kinds.chain.measures.convergence:Convergence",
    "word_overlap": "retold.kinds.chain.network.overlap:WordOverlap",
    "meaning": "retold.kinds.chain.measures.meaning:Meaning",
    "additions": "retold.kinds.chain.measures.additions:Additions",
    "word_list": "retold.kinds.chain.measures.word_list:WordList",
    "rating": "retold.kinds.chain.measures.rating:Rating",
}
DEFAULT_CODER = "offline"


def kind(name: str) -> Any:
    """A subclass of study.records.Experiment."""
    return _load(KINDS, name, "kind of experiment")


def backend(name: str) -> Any:
    """A calls.backend.Backend."""
    return _load(BACKENDS, name, "backend")()


def coder(name: str) -> Any:
    """A coding.coder.AutomaticCoder."""
    return _load(CODERS, name, "coder")()


def measure(name: str) -> Any:
    """A measures.measurer.Measurer."""
    return _load(MEASURES, name, "measure")()


_resolve = cache(resolve_name)


def _load(entries: Mapping[str, str], name: str, what: str) -> Any:
    if name not in entries:
        raise RetoldError(Problem(f"There is no {what} '{name}'.", suggest(name, entries)))
    return _resolve(entries[name])
