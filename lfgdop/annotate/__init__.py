"""Treebanks to LFG, and LFG back to dependencies."""

from lfgdop.annotate.conversion import convert, from_dependencies
from lfgdop.annotate.penn import from_tree
from lfgdop.annotate.tables import use_tables
from lfgdop.annotate.tokens import Token, Unconvertible
from lfgdop.annotate.way_back import dependencies_of, tokens_of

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
