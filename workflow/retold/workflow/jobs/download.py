"""Downloads every model that the study runs in process, for nodes with no network."""

from pathlib import Path

from retold.calls.backend import backend_of
from retold.core.files import read_json
from retold.kinds.chain.coding.coder import coder_of
from retold.kinds.chain.measures.measurer import measurer_of
from retold.study.measure import Measure
from retold.study.records import Coder, Model


def run(study_slice: Path) -> None:
    models, coders, measures = read_json(
        study_slice, tuple[list[Model], list[Coder], list[Measure]]
    )
    for model in models:
        backend_of(model).download(model)
        print(f"{model.model} is ready.")
    for coder in coders:
        coder_of(coder).download()
        print(f"The {coder.kind} coder is ready.")
    for measure in measures:
        measurer_of(measure).download()
