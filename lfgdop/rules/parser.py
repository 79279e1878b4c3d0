"""A grammar as a parser."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from lfgdop.analysis import DEFAULTS, Analysis, Options, Result, Sentence
from lfgdop.constraints import Bracket, Constraint, Constraints, Function
from lfgdop.errors import InputError, LfgDopError, LimitError, UsageError
from lfgdop.files import StrPath
from lfgdop.lfg import Representation
from lfgdop.limits import MAX_FAILURES, MAX_FILTERED, MAX_READINGS, MAX_WORDS
from lfgdop.rules import diagnosis
from lfgdop.rules.chart import Item, Way, analyses
from lfgdop.rules.derivations import Attachment, BestFirst, Derivation, attachment, in_order
from lfgdop.rules.forest import Constituent, Forest
from lfgdop.rules.grammar import Grammar
from lfgdop.rules.lattice import Lattice
from lfgdop.rules.predicates import category_name
from lfgdop.rules.readings import Reading
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection
from lfgdop.text import Tokenizer

Score = Callable[[Attachment], float]

_ALL_COUNTED = 500
"""Under constraints, up to this many analyses are all built, so that they can be counted."""
_FAULTS_NAMED = 10
"""More faults than these would bury the results of every run."""
_LONGEST_PREFIX = 12
"""Tokens in a category and its colon, as in ``VP [ fin , sg ] :``."""
_HINT = 1000
"""What an attachment that a constraint asks for adds to a score."""


def load_grammar(path: StrPath) -> GrammarParser:
    """Read a grammar in XLE's notation. What it has that takes no effect is named on stderr."""
    with no_collection():
        grammar = Grammar(Path(path))
    grammar.tell()
    for fault in grammar.faults[:_FAULTS_NAMED]:
        notice(str(fault))
    if others := grammar.faults[_FAULTS_NAMED:]:
        notice(f"{path}: {len(others):,} more faults, which lfgdop check lists")
    return GrammarParser(grammar)


class GrammarParser:
    """Analyses come in the grammar's optimality order, and have no probabilities.

    A result's ``details`` count the ``optimal`` and ``unoptimal`` analyses, listed or not. A
    sentence that starts with a category and a colon is parsed as that category.
    """

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self.tokenizer = Tokenizer(
            part for word in grammar.lexicon.entries for part in word.split()
        )

    def tokenize(self, text: str) -> Sequence[str]:
        """A grammar's own tokeniser runs later, since it may cut a text in several ways."""
        return text.split() if self.grammar.morphology.tokenizers else self.tokenizer(text)

    def parse(self, sentences: Iterable[Sentence], options: Options = DEFAULTS) -> Iterator[Result]:
        for sentence in sentences:
            yield self._result(None, sentence, options, None)

    def parse_as(self, category: str | None, sentence: Sentence, n_best: int | None = 1) -> Result:
        """Parse words as a phrase of any category. None stands for the root category.

        With ``n_best=0`` analyses are only counted, and a failure gets only a first reason.
        """
        return self._result(category, sentence, Options(n_best=n_best), None)

    def best(self, sentence: Sentence, k: int, score: Score, options: Options = DEFAULTS) -> Result:
        """The ``k`` analyses whose attachments score highest in all. Only they are built."""
        return self._result(None, sentence, replace(options, n_best=k), cache(score))

    def _result(
        self, category: str | None, sentence: Sentence, options: Options, score: Score | None
    ) -> Result:
        try:
            with no_collection():
                return self._parse(category, sentence, options, score)
        except UsageError:
            raise
        except LfgDopError as error:
            return Result(sentence.id, sentence.words, error=str(error))
        except RecursionError:
            return Result(sentence.id, sentence.words, error="the analysis nests too deeply")

    def _parse(
        self, category: str | None, sentence: Sentence, options: Options, score: Score | None
    ) -> Result:
        grammar, words = self.grammar, sentence.words
        text = sentence.surface.text if sentence.surface else None
        if not category and (prefix := self._prefix(words)):
            category, words = prefix
            text = text and text.partition(":")[2].strip()
        if len(words) > MAX_WORDS:
            raise LimitError(f"{len(words):,} words is over the limit of {MAX_WORDS}")
        failed = Result(sentence.id, words, exact=True, details={"optimal": 0, "unoptimal": 0})
        if not words:
            return replace(failed, explanation=("there are no words",))
        lattice = Lattice(grammar, words, text)
        grammar.tell()
        failed = replace(failed, words=lattice.words)
        if lattice.unknown:
            return replace(failed, explanation=tuple(map(lattice.why_unknown, lattice.unknown)))
        forest = Forest(grammar, lattice)
        for name in [category] if category else filter(None, (grammar.root, grammar.fallback_root)):
            if (roots := self._roots(forest, name)) and (top := analyses(grammar, forest, roots)):
                return _Listing(grammar, lattice, top, options, score).result(failed)
        most = 1 if options.n_best == 0 else MAX_FAILURES
        failed = self._diagnosed(failed, forest, category or grammar.root, most)
        hints = [f'the morphology has no analysis of "{word}"' for word in lattice.unanalysed]
        return replace(failed, explanation=(*hints, *failed.explanation))

    def _prefix(self, words: tuple[str, ...]) -> tuple[str, tuple[str, ...]] | None:
        """The category in ``NP: the dog``, and the words after it."""
        for length, word in enumerate(words[:_LONGEST_PREFIX], 1):
            if word.endswith(":") and words[length:]:
                name = category_name("".join(words[:length])[:-1])
                is_one = length <= 2 or re.search(r"[^\w]", name)
                return (name, words[length:]) if is_one and self.grammar.defines(name) else None
        return None

    def _roots(self, forest: Forest, category: str) -> list[Constituent]:
        spanning = ((name, 0, forest.end) for name in self.grammar.instances(category))
        return [forest.constituents[key] for key in spanning if key in forest.constituents]

    def _diagnosed(self, failed: Result, forest: Forest, category: str, most: int) -> Result:
        failures, reasons = [], ["no tree has a valid f-structure"]
        with suppress(LimitError):
            if roots := self._roots(forest, category):
                failures = diagnosis.invalid_analyses(self.grammar, forest, roots, most)
                found = (fault["reason"] for each in failures for fault in each.details["faults"])
                reasons = list(dict.fromkeys(found)) or reasons
            else:
                reasons = [f"no c-structure: the rules make no {category}"]
                failures = list(diagnosis.pieces(self.grammar, forest))
                shown = (each.representation for each in failures if each.representation)
                spelled = (
                    f"[{r.cstructure.cat} {' '.join(r.words)}]" for r in shown if r.cstructure
                )
                reasons = [f"{reasons[0]} of {' '.join(spelled)}"]
        return replace(failed, explanation=tuple(reasons), failures=tuple(failures))


class _Listing:
    """The analyses of one sentence that the options ask for."""

    def __init__(
        self, grammar: Grammar, lattice: Lattice, top: Item, options: Options, score: Score | None
    ) -> None:
        self._grammar, self._lattice, self._top = grammar, lattice, top
        self._options, self._score = options, score
        self._counts = {cost: top.counts[cost] for cost in grammar.ranking.considered(top.counts)}
        self._read = cache(lambda words: Constraints.read(options.require, options.forbid, words))
        self._constraints = self._read(self._words())

    def _words(self) -> tuple[str, ...]:
        if not (self._options.require or self._options.forbid):
            return ()
        return Reading(self._grammar, next(in_order(self._top))).words

    def result(self, failed: Result) -> Result:
        wanted, total = self._options.n_best, sum(self._counts.values())
        counts: dict[int, int] | None = self._counts
        if min(total, total if wanted is None else wanted) > MAX_READINGS:
            error = f"{total:,} analyses are over the limit of {MAX_READINGS:,}; ask for fewer"
            return Result(failed.id, failed.words, error=error, details=_totals(self._counts))
        if self._constraints and (wanted is None or total <= _ALL_COUNTED):
            found = list(self._readings(failed.id, total))
            costs = [cost for cost, _, _ in found]
            counts = {cost: costs.count(cost) for cost in set(costs)}
        else:
            found = list(islice(self._readings(failed.id, MAX_FILTERED), wanted))
            counts = None if self._constraints else counts
        if self._constraints and not found and wanted != 0:
            reason = f"none of the {total:,} analyses meets the constraints"
            return replace(failed, explanation=(reason,))
        least = min(counts or [cost for cost, _, _ in found] or [0])
        listed = tuple(self._analysis(*each, least) for each in found[:wanted])
        details = _totals(counts) if counts else {}
        if listed and sum(each.details["optimal"] for each in listed) != details.get("optimal"):
            details["complete"] = False
        words = found[0][1].words if found else failed.words
        return Result(failed.id, words, listed, exact=True, details=details)

    def _readings(self, id: str, limit: int) -> Iterator[tuple[int, Representation, list[str]]]:
        refused = 0
        for derivation in self._derivations():
            if derivation.cost not in self._counts:
                continue
            reading = Reading(self._grammar, derivation)
            representation = reading.representation(id)
            if self._allows(representation):
                yield derivation.cost, representation, sorted(reading.marks)
            elif (refused := refused + 1) > limit:
                raise LimitError(f"over {limit:,} analyses fail the constraints; loosen them")

    def _derivations(self) -> Iterator[Derivation]:
        if self._score or self._constraints:
            return BestFirst(self._weight).of(self._top)
        total = sum(self._counts.values())
        kept = (each for each in in_order(self._top) if each.cost in self._counts)
        return islice(kept, min(total, MAX_READINGS))

    def _weight(self, way: Way) -> float:
        """Constraints are tested on whole analyses. Here they only bring the likely ones first."""
        local, hints = attachment(way, self._lattice), 0
        if local:
            hints += sum(_shows(local, each) for each in self._constraints.required)
            hints -= sum(_shows(local, each) for each in self._constraints.forbidden)
        if self._score:
            return hints * _HINT + (self._score(local) if local else 0)
        return hints - way.cost * _HINT * MAX_WORDS

    def _allows(self, representation: Representation) -> bool:
        """An analysis that cuts the words differently may lack one that a constraint names."""
        with suppress(InputError):
            return not self._constraints or self._read(representation.words).allow(representation)
        return False

    def _analysis(
        self, cost: int, representation: Representation, marks: list[str], least: int
    ) -> Analysis:
        return Analysis(
            representation,
            relaxed=tuple(sorted(self._grammar.ranking.ungrammatical.intersection(marks))),
            details={"optimal": cost == least} | ({"marks": marks} if marks else {}),
        )


def _totals(counts: dict[int, int]) -> dict[str, Any]:
    optimal = counts[min(counts)]
    return {"optimal": optimal, "unoptimal": sum(counts.values()) - optimal}


def _shows(local: Attachment, constraint: Constraint) -> bool:
    if isinstance(constraint, Bracket):
        category, start, end = constraint
        return (start, end) == (local.split, local.end) and category in (
            None,
            local.daughter or local.mother,
        )
    return isinstance(constraint, Function) and (
        (local.function, local.head, local.dependent) == (constraint.path[-1], *constraint[1:])
    )
