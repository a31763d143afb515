"""Moved."""

from retold.kinds.chain.top_ups import before_each_top_up

__all__ = ["before_each_top_up"]
