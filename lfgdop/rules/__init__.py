"""Hand-written grammars in XLE's notation."""

from lfgdop.rules.grammar import grammar_files
from lfgdop.rules.parser import GrammarParser, load_grammar

__all__ = ["GrammarParser", "grammar_files", "load_grammar"]
