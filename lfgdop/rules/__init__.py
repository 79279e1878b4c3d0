"""Hand-written grammars in XLE's notation."""

from lfgdop.rules.checking import Finding, check_grammar
from lfgdop.rules.grammar import grammar_files
from lfgdop.rules.parser import GrammarParser, load_grammar

__all__ = ["Finding", "GrammarParser", "check_grammar", "grammar_files", "load_grammar"]
