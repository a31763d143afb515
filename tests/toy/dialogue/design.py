from retold.study.records import CrossedExperiment


class Dialogue(CrossedExperiment, frozen=True, tag="dialogue"):
    conversations: int
    rounds: int
