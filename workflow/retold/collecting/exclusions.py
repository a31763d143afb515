"""The earlier home of SET_ASIDE."""

from retold.collecting.rows import SET_ASIDE as SET_ASIDE
