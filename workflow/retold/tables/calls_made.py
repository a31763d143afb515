"""What a study's calls were really sent, and how many of their replies were of use."""

import json
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from retold.calls.backend import backend_of
from retold.calls.records import StoredCall, Task
from retold.study.records import Study

# A setting with more values than this, such as a seed for each call, is only said to vary.
MOST_VALUES = 12


class Sent(Struct):
    """The calls to one model."""

    calls: int = 0
    # How many calls had each value of each setting. The values are written as JSON.
    settings: dict[str, dict[str, int]] = {}
    # How many replies came with each `system_fingerprint`, which names the provider's set-up.
    fingerprints: dict[str, int] = {}
    # The names under which the provider answered.
    answered_by: list[str] = []


class Unusable(Struct):
    """The replies of one model."""

    replies: int
    # How many were unusable for each reason, the commonest first.
    reasons: dict[str, int]
    # The share that was unusable, in each experiment.
    shares: dict[str, float] = {}


class CallsMade(Struct):
    # When the first and last replies in use were stored (UTC); blank if none was.
    first: str
    last: str
    # These two are by the model's name in the config.
    sent: dict[str, Sent]
    unusable: dict[str, Unusable]


def sent_to_models(study: Study, calls: Iterable[tuple[str, StoredCall]]) -> dict[str, Sent]:
    """Each call comes with the name of its model in the config."""
    found: dict[str, Sent] = defaultdict(Sent)
    for name, stored in calls:
        sent = found[name]
        sent.calls += 1
        if stored.reply.answered_by not in sent.answered_by:
            sent.answered_by.append(stored.reply.answered_by)
        for setting, value in backend_of(study.models[name]).settings_sent(stored).items():
            values = sent.settings.setdefault(setting, {})
            written = json.dumps(value, ensure_ascii=False)
            if written in values or len(values) <= MOST_VALUES:
                values[written] = values.get(written, 0) + 1
        if mark := str(stored.raw.get("system_fingerprint") or ""):
            sent.fingerprints[mark] = sent.fingerprints.get(mark, 0) + 1
    return dict(found)


def coding_models(study: Study) -> list[str]:
    """Those that code or rate texts."""
    raters = (name for measure in study.measures.values() for name in measure.models)
    return list(dict.fromkeys((*study.coder.models, *raters)))


def coder_behind(study: Study, stored: StoredCall) -> str:
    """A call does not record its model's name in the config, so the likest model is taken."""
    request = stored.request

    def unlike(name: str) -> tuple[bool, bool, int]:
        model = study.models[name]
        backend = backend_of(model)
        own = backend.request_settings(dict(model.settings), Task(), study.seed)
        differing = sum(own.get(it) != request.settings.get(it) for it in own | request.settings)
        endpoint = model.base_url or backend.default_endpoint
        return model.model != request.model, endpoint != request.endpoint, differing

    names = coding_models(study)
    return names[0] if len(names) == 1 else min(names, key=unlike)
