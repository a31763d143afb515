"""From what an experiment asks to the request that is sent, and the key that names it."""

from retold.calls.backend import backend_of
from retold.calls.records import Call, PlannedCall, Request
from retold.core.files import digest
from retold.study.records import Model
from retold.study.seeds import SEED_PER_CALL, with_seeds_for


def build_call(ask: PlannedCall, model: Model, seed: int, draw_label: str) -> Call:
    """`draws` keeps a locked study's replies apart from its pilot's; it is blank for a pilot."""
    settings = dict(model.settings)
    if ask.temperature is not None:
        settings["temperature"] = ask.temperature
    per_call, backend = settings.pop(SEED_PER_CALL, False), backend_of(model)
    settings = backend.request_settings(settings, ask.task, seed)
    identity = ask.identity | ({"draws": draw_label} if draw_label else {})
    if per_call:
        settings = with_seeds_for([identity, ask.messages], settings)
    endpoint = model.base_url or backend.default_endpoint
    request = Request(model.backend, endpoint, model.model, model.revision, ask.messages, settings)
    return Call(digest([identity, request]), identity, request, ask.task, ask.parents)
