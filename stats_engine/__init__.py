"""Calculations only: a table and a protocol in, frozen results out."""

from stats_engine.protocol.model import Protocol

__all__ = ["Protocol"]
