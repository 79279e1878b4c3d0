"""Treebanks to LFG, and LFG back to dependencies."""

from lfgdop.annotate.conversion import convert, from_dependencies
from lfgdop.annotate.penn import from_tree
from lfgdop.annotate.tables import use_tables
from lfgdop.annotate.to_dependencies import dependencies_of, tokens_of
from lfgdop.annotate.tokens import Token, Unconvertible

__all__ = [
    "Token",
    "Unconvertible",
    "convert",
    "dependencies_of",
    "from_dependencies",
    "from_tree",
    "tokens_of",
    "use_tables",
]
