from retold.study.reach import Units


def units(design, contrast):
    meaning = "the rating of how cheerful the last text is"
    return Units("chains", design.chains, meaning, low=1, high=7, against=4)


def value(replies, design, contrast):
    rating = replies[-1]["answer"]
    return float(rating) if rating else None
