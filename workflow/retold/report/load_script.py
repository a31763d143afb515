"""results/load.R, which reads every table into R with its types."""

from pathlib import Path

from retold.core import registry
from retold.study.experiment import kind_files
from retold.tables.catalogue import ESTIMATED, OBSERVED


def load_script() -> str:
    """A kind's own load.R follows the shared one, and may add to `tables`."""
    types = ",\n".join(
        f"    {name} = c(\n"
        + ",\n".join(f'      "{column}" = "{it.dtype}"' for column, it in columns.items())
        + "\n    )"
        for name, columns in (OBSERVED | ESTIMATED).items()
    )
    shared = Path(__file__).with_name("load.R").read_text("utf-8").replace("    TYPES", types)
    own = (path for name in registry.KINDS for path in kind_files(registry.kind(name), "load.R"))
    return "\n".join([shared, *(path.read_text("utf-8") for path in dict.fromkeys(own))])
