"""The earlier name of `reading`."""

from functools import partial

from retold.calls import reading
from retold.calls.reading import read_for as read_for

read_anew = partial(reading.read_anew, keep=True)
