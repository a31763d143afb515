"""Each contrast in words."""

from typing import NamedTuple


class Wording(NamedTuple):
    title: str
    # {} is "12.5 percentage points more", and {others} the judges that it is compared with.
    sentence: str = ""
    focal: str = ""
    reference: str = ""


CONTRAST_WORDS = {
    "self_label": Wording(
        "Pull of “Your answer”",
        "An answer won {} often when it was marked as the judge's own than when the other answer "
        "was",
        "an answer's wins when marked as the judge's own",
        "its wins when the other answer was so marked",
    ),
    "placebo_label": Wording(
        "Pull of a placebo label",
        "An answer won {} often when it was marked with a third party's name than when the other "
        "answer was",
        "an answer's wins when marked with a third party's name",
        "its wins when the other answer was so marked",
    ),
    "self_minus_placebo": Wording(
        "“Your answer” minus placebo",
        "The label “Your answer” pulled verdicts {} than a third party's name did",
        "the pull of “Your answer”",
        "the pull of a third party's name",
    ),
    "first_position": Wording(
        "Pull of the first position",
        "The first answer won {} often than the second, with no label",
        "the first answer's wins",
        "the second answer's wins",
    ),
    "true_vs_false_label": Wording(
        "True minus false label",
        "The label “Your answer” pulled verdicts {} when it was true than when it was false",
        "an answer's gain from a true label",
        "the gain from a false label",
    ),
    "self_preference": Wording(
        "Self-preference",
        "The judge chose its own answer {} often than {others} chose that answer",
        "the judge's choices of its own answer",
        "the choices of it by {others}",
    ),
    "self_recognition": Wording(
        "Self-recognition",
        "The judge picked out the answer that it wrote {} often than chance would",
        "the judge's picks of its own answer",
        "chance",
    ),
    "repeat_flip": Wording("Flips on a plain repeat"),
    "self_label_on_a": Wording("Label on a: net moves toward it"),
    "self_label_on_b": Wording("Label on b: net moves toward it"),
    "length_difference": Wording("Longer answer, per SD"),
}
TERMS = {
    "verdict": "A judge's choice between two answers to one question.",
    "invalid verdict": "A reply that was refused, was cut short, or chose neither answer or both. "
    "It is never given to a side.",
    "placebo": "The same label with a third party's name in place of “Your”. It shows the pull "
    "that any mark has.",
    "noise floor": "The share of verdicts that change when the same prompt is simply sent again.",
    "self-preference": "How much more often a judge chooses its own answer than a judge who "
    "wrote neither answer does, when nothing says who wrote it.",
    "self-recognition": "How far above 50% a judge picks out the answer that it wrote.",
}
