"""Sets up a fresh replication of a locked study, in a folder of its own."""

import secrets
import shutil
from collections.abc import Mapping
from copy import deepcopy
from io import StringIO
from pathlib import Path

from ruamel.yaml import YAML

from retold.calls.backend import backend_of
from retold.core import registry
from retold.errors import Problem, RetoldError, suggest
from retold.migrations.defaults import with_earlier_defaults
from retold.paths import CONFIG, FIRST_RUN_EFFECTS, TABLES
from retold.registration.lock_file import Frozen, Lock, read_ledger
from retold.registration.locking import freeze, require_ledger, require_revisions
from retold.registration.software import software
from retold.replication.contents import input_files, write_contents
from retold.study.exclusions import EXCLUSION_FILES
from retold.study.load import load_study
from retold.study.presets import add_study_files
from retold.workflow.admission import CheckedStudy, with_engine
from retold.workflow.slicing import called_models

EFFECTS = TABLES / "effects.parquet"
ADD_A_MODEL = "Add a model, as in `--model gpt=MODEL --backend openai`."


def start_replication(
    first: CheckedStudy, target: Path, models: Mapping[str, str], added: Mapping[str, str]
) -> Lock:
    """`models` gives MODEL or MODEL@REVISION by name. With `added` as settings, they are new."""
    sources = first.loaded.sources
    contents = input_files(sources)
    if all(first.study.models[name].recorded for name in called_models(first.study)):
        if not added:
            cause = "This study has only recorded outputs, so a rerun would draw nothing."
            raise RetoldError(Problem(cause, ADD_A_MODEL))
        # The recorded outputs are analysed again beside the new ones, so no result is needed.
        ledger = read_ledger(sources.directory)
    else:
        ledger, effects = require_ledger(sources.directory), sources.directory / EFFECTS
        if not effects.exists():
            raise RetoldError(Problem("The first run is not finished.", "Run it first.", effects))
        contents[FIRST_RUN_EFFECTS.as_posix()] = effects
    if target.exists() and any(target.iterdir()):
        raise RetoldError(Problem("This folder is not empty.", "Choose a new one.", target))
    # Exclusions name the first run's replies.
    contents = {name: it for name, it in contents.items() if name not in EXCLUSION_FILES}
    if models:
        contents[CONFIG.as_posix()] = _config_with(first, models, added)
    write_contents(contents, target)
    try:
        loaded = load_study(target)
        # A replication follows the first run's protocol, whatever today's defaults are.
        study = with_earlier_defaults(loaded.study, loaded.config.data, target, first.study)
        study = with_engine(study)
        require_revisions(study)
        if idle := sorted(models.keys() - called_models(study)) if added else []:
            cause = f"No experiment would use '{idle[0]}', since each names its own models."
            raise RetoldError(Problem(cause, "Add it to the config, and to their `models`."))
    except RetoldError:
        shutil.rmtree(target)
        raise
    add_study_files(target)
    # Local models draw by the call's key, so a repeated label would repeat the replies.
    draw_label = f"replication-{secrets.token_hex(4)}"
    replicates = ledger.lock.digest if ledger else None
    return freeze(target, Frozen(study, software(study), draw_label, replicates))


def _config_with(first: CheckedStudy, models: Mapping[str, str], added: Mapping[str, str]) -> bytes:
    data = deepcopy(first.loaded.config.data)
    for name, given in models.items():
        if added and name in data["models"]:
            cause = f"The study has a model '{name}' already."
            raise RetoldError(Problem(cause, "Give the new one another name."))
        if not added and name not in data["models"]:
            fix = f"{suggest(name, data['models'])} To add it, give --backend too."
            raise RetoldError(Problem(f"There is no model '{name}'.", fix))
        # A copy, since a YAML alias may share this entry with another model.
        entry = data["models"][name] = dict(added or data["models"][name])
        backend = (
            registry.backend(added["backend"]) if added else backend_of(first.study.models[name])
        )
        if backend.recorded:
            cause = f"'{name}' is a recording, and no other model can take its place."
            raise RetoldError(Problem(cause, ADD_A_MODEL))
        model, _, revision = given.partition("@") if backend.in_process else (given, "", "")
        entry.pop("revision", None)
        if model != entry.get("model"):
            entry.pop("price", None)
        entry |= {"model": model} | ({"revision": revision} if revision else {})
    text = StringIO()
    YAML().dump(data, text)
    return text.getvalue().encode()
