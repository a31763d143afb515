from retold.study.reach import Units


def units(design, contrast):
    meaning = "the share of the two agents who said that they had agreed"
    return Units("conversations", design.conversations, meaning, step=0.5, against=0.5)


def value(replies, design, contrast):
    answers = [reply["answer"] for reply in replies if reply["answer"]]
    return answers.count("yes") / 2 if len(answers) == 2 else None
