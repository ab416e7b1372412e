"""Every kind of score, in menu order."""

from collections.abc import Mapping
from types import MappingProxyType

from stats_engine.scores import agreement, classification, measurements, probabilities, values
from stats_engine.scores.kind import Kind

KINDS: Mapping[str, Kind] = MappingProxyType(
    values.KINDS | classification.KINDS | probabilities.KINDS | measurements.KINDS | agreement.KINDS
)
