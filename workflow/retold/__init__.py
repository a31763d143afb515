"""Preregistered behavioural experiments on language models."""

__version__ = "0.3.0"
