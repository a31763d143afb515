"""From the names that an experiment lists to its measures."""

from collections.abc import Iterable

from retold.core import registry
from retold.errors import suggest
from retold.reading.yaml_file import KeyPath
from retold.study.materials import Materials
from retold.study.measure import Measure


def resolve_measures(names: Iterable[str], at: KeyPath, materials: Materials) -> dict[str, Measure]:
    """Each is the config's own measure of that name, or else one that is built in."""
    config = materials.config
    built_in = [k for k in registry.MEASURES if "required" not in registry.measure(k).schema()]
    known = {name: {"kind": name} for name in built_in} | config.data.get("measures", {})
    measures = {}
    for name in names:
        if name in known:
            measurer = registry.measure(known[name]["kind"])
            measures[name] = measurer.resolve(known[name], ("measures", name), materials)
        elif not config.was_given("measures", name):
            fix = suggest(name, known)
            if name in registry.MEASURES:
                fix = f"Describe your own under `measures`, with `kind: {name}`, and name it here."
            config.complain(at, f"There is no measure '{name}'.", fix)
    return measures
