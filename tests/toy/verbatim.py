"""A toy coder: a proposition is present if the text holds it word for word."""

from retold.kinds.chain.coding.coder import AutomaticCoder
from retold.kinds.chain.coding.records import Code


class Verbatim(AutomaticCoder):
    description = "a search for the very words"

    def open(self, identity, directory):
        return self

    def code(self, story, claims, texts):
        return [[Code(claim.text in text) for claim in claims] for text in texts]
