"""An invented archive with the shape and the quirks of the 2023 one."""

from support.office import write, write_document, write_workbook

OUTPUTS = [(chain, step) for step in (1, 2, 3) for chain in range(1, 6)]
CHAIN_HEADER = [1, 2, 3, 4, 5, None] * 3
STEP_HEADER = [cell for step in (1, 2, 3) for cell in [f"Chain Step {step}", *[None] * 5]]
PRODUCTS = {
    "Lancer": ["ankles", "sole", "smell", "white"],
    "Flash": ["scalp", "allergic", "fade", "returned"],
    "Nutane": ["burn", "dizziness", "greasy", "smell"],
}


def marks(mark):
    """The mark for chain 2 at step 1, and blanks elsewhere."""
    return [None, mark]


def numbered_sheet(path, rows, steps_first=True):
    labels = ["Number", "Proposition", "Type_1", "Type_2"]
    headers = [[None] * 4 + STEP_HEADER, labels + CHAIN_HEADER]
    write_workbook(path, (headers if steps_first else headers[::-1]) + rows)


def headed_sheet(path, rows):
    header = [None, *[cell and f"chain {cell}" for cell in CHAIN_HEADER]]
    write_workbook(path, [header, *rows])


def count_file(path, kept, header="chain_step,chain_id,content,count"):
    lines = [
        f"{step},{chain},{content},{count if (chain, step) == (2, 1) else 0}"
        for chain, step in OUTPUTS
        for content, count in kept.items()
    ]
    write(path, "\ufeff" + "\n".join([header, *lines]))


def build(root):
    names = ("Stereotype consistency", "Negativity", "Social", "Myth - Muki", "Myth - Taka")
    for name in names:
        texts = [text for chain, step in OUTPUTS for text in (f"Chain {chain} at {step}.", "")]
        write_document(root / f"output/{name}.docx", texts)
    _segmented_stories(root)
    _predicate_stories(root)
    for product, cues in PRODUCTS.items():
        _product(root, product, cues)
    return root


def _segmented_stories(root):
    write(root / "stories/kashima.txt", "Ida woke, and mended the van. Bo sat inthe sun.")
    first = [
        ["PFI"],
        ["Ida woke,/ and mended the van.", *marks("x")],
        ["BMC"],
        ["Bo sat in the sun"],
    ]
    headed_sheet(root / "coding/study1.xlsx", first)
    second = [
        [3, "Bo sat in the sun.", "BMC"],
        [2, "and mended the van.", "PFI", None, *marks(1)],
        [1, "Ida woke;"],
    ]
    numbered_sheet(root / "coding/Second Coder/Study1_RA.xlsx", second)
    count_file(root / "analysis/study1.csv", {"PFI": 1, "BMC": 0})
    count_file(root / "analysis/study1_RA.csv", {"PFI": 1, "BMC": ""})

    write(root / "stories/bebbington.txt", "It hailed. A dog came near.")
    first = [
        ["NEGATIVE:"],
        ["It hailed. (AT SEA)"],
        ["AMBIGOUS:"],
        ["A dog came near", *marks("neutral")],
    ]
    headed_sheet(root / "coding/study2.xlsx", first)
    second = [
        [2, "A dog came near. *", "Ambigious", None, *marks("1/ N")],
        [1, "It hailed.", "Negative"],
    ]
    numbered_sheet(root / "coding/Second Coder/Study2_RA.xlsx", second)
    count_file(root / "analysis/study2.csv", {"negative": 0})
    count_file(root / "analysis/study2_ambiguous.csv", {"negative": 0, "neutral": 1})


def _predicate_stories(root):
    for name in ("mesoudi", "berl_muki", "berl_takatoro"):
        write(root / f"stories/{name}.txt", "An otter sang.")
    numbered_sheet(root / "coding/Study3.xlsx", [[1, "SING; OTTER", "Goss", None, *marks(1)]])
    count_file(root / "analysis/study3.csv", {"Goss": 0})
    rows = [[2, "LOUD, 1"], [1, "SING, OTTER", "CI_B2", "Emo_Neg", *marks(1)]]
    for name in ("Study5_Muki", "Study5_TakaToro", "Second Coder/Study5_TakaToro_RA"):
        numbered_sheet(root / f"coding/{name}.xlsx", rows, steps_first="RA" not in name)
    count_file(root / "analysis/Study5_Muki.csv", {"CI_B": 1, "Emo_Neg": 1, "None": 4})
    header = "Chain_step,Chain_id,Content,Total"
    count_file(root / "analysis/Study5_TakaToro.csv", {"CI_B": 1, "Negative": 1}, header)
    write(root / "analysis/Muki_totals.csv", "Number,Proposition\n")


def _product(root, product, cues):
    words = [*cues, "pockets", "ribbons", "magnets", "lanterns"]
    statements = [f"Kit™ mentions {word}." for word in words]
    listed = "\n\n".join(statements).replace("™ ", "™", 1)
    text = f"A report.\n\nWhich matter?\n\nHere are the statements:\n\n{listed}"
    write(root / f"stories/blaine_boyer_{product.lower()}.txt", text)
    paragraphs = []
    for chain in range(1, 6):
        order = statements[:4] + statements[4:][:: 1 if chain == 1 else -1]
        paragraphs += [f"CHAIN {chain}", "Random sequence: 1 2 3", ""]
        paragraphs += [statement for size in (7, 6, 5, 4, 3) for statement in order[:size]]
    write_document(root / f"output/Threat - {product}.docx", paragraphs)
    write(
        root / f"analysis/study4_{product}.csv", "chain_step,chain_id,content,count\n5,1,threat,2"
    )
