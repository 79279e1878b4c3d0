"""A grammar as a parser."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from lfgdop.analysis import DEFAULTS, Analysis, Options, Result, Sentence
from lfgdop.errors import LfgDopError, LimitError
from lfgdop.files import StrPath
from lfgdop.limits import MAX_READINGS, MAX_WORDS
from lfgdop.progress import notice
from lfgdop.rules.chart import Chart, Item
from lfgdop.rules.forest import Forest
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.readings import Reading
from lfgdop.text import Tokenizer

_REASONS_SHOWN = 5


def load_grammar(path: StrPath) -> GrammarParser:
    """Read a grammar in XLE's notation. What it has that takes no effect is named on stderr."""
    parser = GrammarParser(Grammar(Path(path)))
    for text in parser.grammar.config.notices:
        notice(text)
    return parser


class GrammarParser:
    """Analyses come in the grammar's optimality order, and have no probabilities.

    A result's ``details`` count the ``optimal`` and ``unoptimal`` analyses, listed or not.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.tokenizer = Tokenizer(grammar.lexicon.entries)

    def tokenize(self, text: str) -> Sequence[str]:
        return self.tokenizer(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        for sentence in sentences:
            yield self.parse_as(None, sentence, options.n_best)

    def parse_as(self, category: str | None, sentence: Sentence, n_best: int | None = 1) -> Result:
        """Parse words as a phrase of any category. None stands for the root category."""
        try:
            return self._parse(category, sentence, n_best)
        except LfgDopError as error:
            return Result(sentence.id, sentence.words, error=str(error))
        except RecursionError:
            return Result(sentence.id, sentence.words, error="the analysis nests too deeply")

    def _parse(self, category: str | None, sentence: Sentence, n_best: int | None) -> Result:
        grammar, words = self.grammar, sentence.words
        if len(words) > MAX_WORDS:
            raise LimitError(f"{len(words):,} words is over the limit of {MAX_WORDS}")
        entries = [grammar.lexicon.look_up(word, at == 0) for at, word in enumerate(words)]
        unknown = [word for word, found in zip(words, entries, strict=True) if not found]
        if unknown or not words:
            reasons = [self._unknown(word) for word in dict.fromkeys(unknown)]
            return _failed(sentence, reasons or ["there are no words"])
        forest = Forest(grammar, entries)
        top, reasons = self._solve(forest, category or grammar.root, words)
        if not top and not category and grammar.fallback_root:
            top, _ = self._solve(forest, grammar.fallback_root, words)
        if not top:
            return _failed(sentence, reasons)
        costs = grammar.ranking.considered(top.counts)
        optimal, total = top.counts[costs[0]], sum(top.counts[cost] for cost in costs)
        details = {"optimal": optimal, "unoptimal": total - optimal}
        if min(total, total if n_best is None else n_best) > MAX_READINGS:
            error = f"{total:,} analyses are over the limit of {MAX_READINGS:,}; ask for fewer"
            return Result(sentence.id, words, error=error, details=details)
        numbered = ((cost, index) for cost in costs for index in range(top.counts[cost]))
        analyses = []
        for cost, index in islice(numbered, n_best):
            reading = Reading(grammar, words, top, cost, index)
            marks = sorted(reading.marks)
            analyses.append(
                Analysis(
                    reading.representation(sentence.id),
                    relaxed=tuple(sorted(grammar.ranking.ungrammatical.intersection(marks))),
                    details={"optimal": cost == costs[0]} | ({"marks": marks} if marks else {}),
                )
            )
        return Result(sentence.id, words, tuple(analyses), exact=True, details=details)

    def _solve(
        self, forest: Forest, category: str, words: tuple[str, ...]
    ) -> tuple[Item | None, list[str]]:
        """The item of all analyses, or else the reasons why there are none."""
        spanning = ((name, 0, len(words)) for name in self.grammar.instances(category))
        roots = [forest.constituents[key] for key in spanning if key in forest.constituents]
        if not roots:
            pieces = (f"[{p.category} {' '.join(words[p.start : p.end])}]" for p in forest.pieces())
            return None, [f"no c-structure: the rules make no {category} of {' '.join(pieces)}"]
        chart = Chart(self.grammar, forest, roots)
        reasons = dict.fromkeys(chart.at_root, "")
        for part in sorted(chart.failures, key=lambda part: part.start - part.end):
            for reason in chart.failures[part]:
                span = " ".join(words[part.start : part.end])
                reasons.setdefault(reason, f' (in the {part.category} "{span}")')
        return chart.top, [reason + where for reason, where in reasons.items()][:_REASONS_SHOWN]

    def _unknown(self, word: str) -> str:
        near = get_close_matches(word, self.grammar.lexicon.entries, n=1, cutoff=0.8)
        return f'the lexicon has no entry for "{word}"' + (f' (it has "{near[0]}")' if near else "")


def _failed(sentence: Sentence, reasons: Iterable[str]) -> Result:
    details = {"optimal": 0, "unoptimal": 0}
    return Result(sentence.id, sentence.words, (), True, tuple(reasons), details=details)
