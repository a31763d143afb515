"""Each model beside the people who had the same stories, over the steps that both have."""

from collections.abc import Iterator
from itertools import product

from retold.kinds.chain.analysis.measures.comparing import difference
from retold.kinds.chain.analysis.measures.courses import EFFECT, Course
from retold.kinds.chain.analysis.measures.followed import Followed
from retold.kinds.chain.analysis.measures.registered import scope_of
from retold.study.records import Condition
from retold.tables.columns import TableRow

MEASURE = "measure"


def people_rows(followed: Followed, alpha: float) -> Iterator[TableRow]:
    design = followed.design
    people = [cell for cell in design.conditions if cell.model in design.people]
    for cells in product([it for it in design.conditions if it not in people], people):
        for name, part, courses in _outcomes(followed, cells):
            measure = name if part == MEASURE else ""
            last = min(course.last_step for course in courses)
            if part == EFFECT:
                result = followed.effect_difference(name, cells, "model", None, last)
            else:
                result = difference(courses[0], courses[1], None, last, alpha, not measure)
            yield {
                **followed.cell(cells[0])._asdict(),
                **result.row(),
                "people": cells[1].model,
                "outcome": name,
                "part": part,
                "to_step": last,
                "model_mean": result.focal_mean,
                "people_mean": result.reference_mean,
                "provisional": followed.is_provisional(
                    measure, name, *cells, corrected=part == EFFECT
                ),
                "scope": scope_of(result),
                "simulated": followed.is_simulated(*cells),
            }


def _outcomes(
    followed: Followed, cells: tuple[Condition, Condition]
) -> Iterator[tuple[str, str, list[Course]]]:
    for name in followed.design.contrasts:
        ours, theirs = (followed.contrast(name, cell) for cell in cells)
        yield from ((name, part, [ours[part], theirs[part]]) for part in ours)
    for name in followed.design.measures:
        yield name, MEASURE, [followed.measure(name, cell) for cell in cells]
