"""An Eye gathers what is known of one photograph, and `analyze` finds it."""

from .analysis import analyze
from .eye import Eye
from .parts import FILE, USER, Maker, Part, vessels_maker

__all__ = ["FILE", "USER", "Eye", "Maker", "Part", "analyze", "vessels_maker"]
