"""Sentences for the engine's codes."""

from collections.abc import Callable

from stats_engine.problems import Problem

SENTENCES: dict[str, str | Callable[[Problem], str]] = {}
