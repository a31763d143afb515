from retold.study.conditions import resolve_conditions, resolve_hypothesis

from .design import Dialogue


def resolve(name, entry, materials):
    cells = resolve_conditions(entry, ("experiments", name), materials, entry["prompts"], needs=())
    hypotheses = {"agreement": resolve_hypothesis(entry.get("agreement", {}))}
    return Dialogue(cells, hypotheses, entry["conversations"], entry["rounds"])
