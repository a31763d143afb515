"""What litellm's table of models says against a study's model, or against its settings."""

from datetime import date, timedelta

from retold.calls.prices import abilities, is_own_server, listing
from retold.calls.usage import mapping
from retold.study.records import Model

# About as long as a study takes from its plan to a reviewer's request for more data.
NOTICE_DAYS = 180


def retirement(model: Model, within_days: int = 0) -> list[tuple[str, str, str]]:
    """The setting, the cause and the fix, if the model is retired or will be so soon."""
    entry, today = {} if is_own_server(model) else listing(model), date.today()
    day = entry.get("deprecation_date")
    if not day or day >= (today + timedelta(within_days)).isoformat():
        return []
    successor = f", such as {entry['successor_model']}" if "successor_model" in entry else ""
    if day < today.isoformat():
        cause = f"{model.model} was retired on {day}. Its stored replies can still be used."
        return [("model", cause, f"For new calls, use another model{successor}.")]
    cause = f"{model.model} will be retired on {day}, and nobody can then repeat this study."
    return [("model", cause, f"Finish before then, or use another model{successor}.")]


def idle_settings(model: Model) -> list[tuple[str, str, str]]:
    """The settings that are known to do nothing on this model, in the same form."""
    known, settings = abilities(model), model.settings
    idle: list[str] = []
    if known.get("supports_sampling_params") is False:
        idle += [name for name in ("temperature", "top_p") if name in settings]
        idle += ["parameters.top_k"] if "top_k" in mapping(settings.get("parameters")) else []
    if known.get("supports_logprobs") is False and settings.get("probabilities"):
        idle.append("probabilities")
    return [
        (
            name,
            f"{model.model} ignores or rejects `{name}`, so the study would report a setting that "
            "did nothing.",
            "Remove it, or use a model that has it.",
        )
        for name in idle
    ]
