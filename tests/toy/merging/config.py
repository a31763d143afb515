from retold.study.conditions import resolve_conditions, resolve_hypothesis

from .design import Merging


def resolve(name, entry, materials):
    at = ("experiments", name)
    cells = resolve_conditions(entry, at, materials, entry["prompts"], needs=("one", "other"))
    hypotheses = {"cheerful": resolve_hypothesis(entry.get("cheerful", {}))}
    return Merging(cells, hypotheses, entry["opening"], entry["chains"], entry["steps"])
