from retold.study.records import CrossedExperiment


class Merging(CrossedExperiment, frozen=True, tag="merging"):
    opening: str
    chains: int
    steps: int
