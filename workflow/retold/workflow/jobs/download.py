"""Downloads every model that the study runs in process, for nodes with no network."""

from pathlib import Path

from retold.calls.backend import backend_of
from retold.core.files import read_json
from retold.tables.kind_jobs import job_stages
from retold.workflow.slicing import TablesSlice, called_models


def run(study_slice: Path) -> None:
    study = read_json(study_slice, TablesSlice).study
    for model in (study.models[name] for name in called_models(study)):
        if backend_of(model).in_process:
            backend_of(model).download(model)
            print(f"{model.model} is ready.")
    for stage in job_stages(study):
        for tool in stage.needs(study).tools:
            tool.download()
    print("All that the study runs on this machine is ready.")
