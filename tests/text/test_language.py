"""Which texts are taken for another language than English."""

import json
from pathlib import Path

import pytest

from retold.text.language import is_foreign

CASES = Path(__file__).parents[1] / "cases" / "40-names-make-english-foreign" / "cases.jsonl"
ENGLISH = "The river rose in the night, and by morning it had reached the ovens of the bakery. "
GERMAN = "Der Fluss stieg in der Nacht, und am Morgen hatte er die Öfen der Bäckerei erreicht. "


@pytest.mark.parametrize(
    "text",
    [
        *(json.loads(line)["text"] for line in CASES.read_text("utf-8").splitlines()),
        "Nguyễn Thị Hương died.",
        "José María de la Cruz Hernández wept.",
        "François Lefèvre, Amélie Dubois met Benoît d'Aubigné.",
        "Дмитрий Иванович Кузнецов sold it.",
        "李明和王芳 lost their bakery.",
        "HOT; WEATHER",
        "",
        ENGLISH * 12 + GERMAN,
    ],
)
def test_names_and_a_quotation_do_not_make_english_foreign(text):
    assert not is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "Anna verlor ihre Bäckerei.",
        "La casa se quemó.",
        "John Smith a perdu sa boulangerie à New York.",
        "洪水摧毁了Anna的面包店，她非常害怕失去一切。",
        "Наводнение разрушило пекарню.",
        ENGLISH * 15 + GERMAN * 15,
    ],
)
def test_another_language_is_found_wherever_it_stands(text):
    assert is_foreign(text)
