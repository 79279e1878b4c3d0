"""Scoring predicted sentences against gold ones, on every measure that the gold data allows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import isclose
from typing import Any

from lfgdop.analysis import Result
from lfgdop.errors import InputError, LimitError
from lfgdop.evaluate import meanings, syntax
from lfgdop.evaluate.alignment import Pair, Part, align, has_answer, holds_meanings, within
from lfgdop.evaluate.counts import Counts, MeanCounts, counts_by
from lfgdop.evaluate.matching import Clause
from lfgdop.evaluate.reading import (
    first_meaning,
    first_representation,
    own_arcs,
    read_gold,
    read_predicted,
    tree_of,
)
from lfgdop.formats import Paths, files_in, settle
from lfgdop.lfg import CHECK, Representation, governable_functions, violations
from lfgdop.lfg.ignoring import without
from lfgdop.meaning import Drs, Graph
from lfgdop.running.progress import notice
from lfgdop.running.runtime import no_collection

WORD_SCORES = ("uas", "upos", "xpos", "ufeats", "lemmas", "words", "tokens", "sentences")
"""The further measures of the CoNLL 2018 shared task."""
F_SCORES = ("clas", "las", "preds", "triples", "brackets", "counter", "smatch", *WORD_SCORES)
SHARES = ("exact", "exact_fstructure", "selected", "coverage", "fragments", "unrelaxed", "valid")
MEASURES = F_SCORES + SHARES
_BREAKDOWNS = {"function": "preds", "relation": "clas", "feature": "triples"}
_NAMED = 10
_LENGTHS = (5, 10, 20, 30, 40, 60)


@dataclass(frozen=True, slots=True)
class Scored:
    """One sentence, with its counts for each measure that applies to it.

    ``parts`` are the predicted sentences that overlap it, of which ``predicted`` is the chief.
    ``fault`` says why a prediction scores nothing. ``scheme`` is how meanings are read.
    ``check`` says whether the features under CHECK were counted.
    """

    gold: Result
    predicted: Result
    counts: Mapping[str, Counts]
    parts: Sequence[Part] = ()
    fault: str | None = None
    scheme: meanings.Scheme | None = None
    check: bool = False


@dataclass(frozen=True, slots=True)
class Evaluation:
    """``evaluation["clas"]`` is that measure over all the sentences."""

    sentences: Sequence[Scored]

    def __getitem__(self, measure: str) -> Counts:
        found = [s.counts[measure] for s in self.sentences if measure in s.counts]
        if not found:
            raise KeyError(measure)
        return sum(found, Counts())

    @property
    def measures(self) -> list[str]:
        """Those that the gold data and the output allow. The first is the headline."""
        present = {measure for sentence in self.sentences for measure in sentence.counts}
        return [measure for measure in MEASURES if measure in present]

    @property
    def ill_formed(self) -> int | None:
        """The meanings that are ill-formed or missing. None for LFG analyses."""
        if not {"counter", "smatch"} & set(self.measures):
            return None
        return sum(bool(sentence.fault) for sentence in self.sentences)

    def by_length(self) -> dict[str, "Evaluation"]:
        """The sentences in bands of length, shortest first."""
        bands = defaultdict(list)
        for sentence in sorted(self.sentences, key=lambda sentence: len(sentence.gold.words)):
            bands[_band(len(sentence.gold.words))].append(sentence)
        return {band: Evaluation(sentences) for band, sentences in bands.items()}

    def by(self, kind: str = "function") -> dict[str, Counts]:
        """The counts for each ``function`` of preds, ``relation`` of clas or ``feature``.

        Commonest first. Meanings are broken down by kind of clause, whatever ``kind`` is.
        """
        totals: dict[str, Counts] = defaultdict(Counts)
        for sentence in self.sentences:
            for name, counts in _breakdown(sentence, _BREAKDOWNS[kind]).items():
                totals[name] += counts
        if "counter" in self.measures:
            order = (*meanings.CLAUSE_KINDS, meanings.WITHOUT_SENSES)
            return {name: totals[name] for name in order if name in totals}
        return dict(sorted(totals.items(), key=lambda item: (-item[1].gold, item[0])))

    def to_json(self, by: Iterable[str] = ()) -> dict[str, Any]:
        """An object for each measure, and ``by_KIND`` for each breakdown asked for."""
        record: dict[str, Any] = {measure: self[measure].to_json() for measure in self.measures}
        if self.ill_formed is not None:
            record["ill_formed"] = self.ill_formed
        for kind in by:
            parts = self.by_length() if kind == "length" else self.by(kind)
            record[f"by_{kind}"] = {name: part.to_json() for name, part in parts.items()}
        return record


@no_collection()
def evaluate(
    gold: Iterable[Result | Representation],
    predicted: Iterable[Result],
    max_words: int | None = None,
    check: bool = False,
) -> Evaluation:
    """Score the first analysis of each sentence. Raises InputError if the two do not line up.

    The features under CHECK count only if ``check`` asks for them.
    """
    entries = [Result.of(entry) if isinstance(entry, Representation) else entry for entry in gold]
    entries = [settle(entry) if len(entry.analyses) > 1 else entry for entry in entries]
    pairs = align(entries, list(predicted), max_words)
    if holds_meanings(entries):
        scheme = meanings.scheme_of(list(filter(None, map(first_meaning, entries))))
        # The PMB's mean is over all lines, and one whose gold is ill-formed scores 0.
        lost = [e for e in within(entries, max_words) if scheme.is_mean and not e.analyses]
        zeros = (Scored(e, e, {scheme.measure: MeanCounts(sentences=1)}) for e in lost)
        return Evaluation([*(_score_meaning(pair, scheme) for pair in pairs), *zeros])
    governable = governable_functions(filter(None, map(first_representation, entries)))
    left_out = _inapplicable(pairs)
    return Evaluation([_score_lfg(pair, governable, left_out, check) for pair in pairs])


def _inapplicable(pairs: Sequence[Pair]) -> set[str]:
    """The measures that say nothing of a system, such as those of trees if it makes none."""
    answers = [pair.predicted for pair in pairs if has_answer(pair.predicted)]
    if answers and not any(map(tree_of, answers)):
        return {"brackets", "fragments", "unrelaxed"}
    measures = set() if _trees_are_comparable(pairs) else {"brackets"}
    # Only the records of a bag or a grammar say what was relaxed.
    says = (each.exact is not None or any(a.relaxed for a in each.analyses) for each in answers)
    return measures if not answers or any(says) else measures | {"unrelaxed"}


def _trees_are_comparable(pairs: Sequence[Pair]) -> bool:
    """Not if one side's are only projected from CoNLL-U, and the other's have another tag set."""
    sides = [pair.gold for pair in pairs], [pair.predicted for pair in pairs]
    if not any(own_arcs(each) and "tree" not in each.details for side in sides for each in side):
        return True
    gold, predicted = (
        Counter(leaf.cat for tree in map(tree_of, side) if tree for leaf in tree.leaves())
        for side in sides
    )
    return 2 * sum(predicted[tag] for tag in gold) >= predicted.total()


@no_collection()
def evaluate_files(
    gold: Paths,
    predicted: Paths,
    trees: Paths | None = None,
    max_words: int | None = None,
    check: bool = False,
) -> Evaluation:
    """`evaluate` on files or folders. ``trees`` pair with gold's CoNLL-U files."""
    entries, files = read_gold(gold, trees), files_in(predicted)
    itself = [path.resolve() for path in files] == [path.resolve() for path in files_in(gold)]
    results = entries if itself else read_predicted(files, keep_projected_trees=not trees)
    name_left_out(entries)
    try:
        evaluation = evaluate(entries, results, max_words, check)
    except InputError as error:
        raise InputError(error.cause, files[0] if len(files) == 1 else files[0].parent) from None
    name_failures(evaluation)
    return evaluation


def name_failures(evaluation: Evaluation, system: str = "predicted") -> None:
    """Name on standard error the first sentences that lose their recall, and count the rest."""
    failed = [sentence for sentence in evaluation.sentences if sentence.fault]
    for sentence in failed[:_NAMED]:
        notice(f"{system} sentence {sentence.gold.id} scores nothing: {sentence.fault}")
    if len(failed) > _NAMED:
        notice(f"{system}: {len(failed) - _NAMED:,} more sentences score nothing")


def name_left_out(gold: Iterable[Result]) -> None:
    for entry in gold:
        if not entry.analyses:
            extent = (
                "is scored only on its own arcs or tree"
                if has_answer(entry)
                else "has nothing to score against"
            )
            notice(f"gold sentence {entry.id} {extent}: {entry.error}")


def agreement(first: Scored, second: Scored) -> Counts:
    """One prediction of a sentence held against another, on preds or on their meanings."""
    if not (scheme := first.scheme):
        sides = (syntax.triple_items(scored.parts) for scored in (first, second))
        return Counts.of(*map(syntax.ending_in_forms, sides))
    ours, theirs = (_clauses(scored, scheme)[1] or [] for scored in (first, second))
    return meanings.match(ours, theirs)


def _score_lfg(pair: Pair, governable: frozenset[str], left_out: set[str], check: bool) -> Scored:
    entry, result, parts = pair[:3]
    if first_meaning(result):
        raise InputError(f"sentence {result.id} has a meaning, but gold has an LFG analysis")
    predicted = first_representation(result)
    counts = {
        "coverage": Counts.share(has_answer(result)),
        "fragments": Counts.share(bool((top := tree_of(result)) and top.cat == "FRAGMENTS")),
        "unrelaxed": Counts.share(bool(predicted) and not result.analyses[0].relaxed),
        "valid": Counts.share(bool(predicted and not any(violations(predicted, governable)))),
    }
    if syntax.gold_columns(entry)[0]:
        wanted, found = _column_items(entry, parts)
        counts |= {measure: Counts.of(wanted[measure], found[measure]) for measure in wanted}
        counts |= {"tokens": pair.tokens, "sentences": pair.sentences}
    if tree := tree_of(entry):
        sides = (syntax.bracket_items(tree, side) for side in ([Part.whole(entry)], parts))
        counts["brackets"] = Counts.of(*sides)
    if gold := first_representation(entry):
        counts |= _score_representation(gold, pair, check)
    counts = {measure: each for measure, each in counts.items() if measure not in left_out}
    fault = None if has_answer(result) else result.error or "no analysis"
    return Scored(entry, result, counts, parts, fault, check=check)


def _score_representation(gold: Representation, pair: Pair, check: bool) -> dict[str, Counts]:
    result, predicted = pair.predicted, first_representation(pair.predicted)
    wanted, found = _triple_items(pair.gold, pair.parts, check)
    counts = {
        "triples": Counts.of(wanted, found),
        "preds": Counts.of(*map(syntax.ending_in_forms, (wanted, found))),
    }
    exact = same = False
    if predicted and counts["triples"].matched == len(wanted) == len(found):
        ignored = () if check else (CHECK,)
        same, exact = syntax.likeness(without(gold, ignored), without(predicted, ignored))
    if any(analysis.selected for analysis in result.analyses):
        exact = result.analyses[0].selected
        if len(result.analyses) > 1:
            counts["selected"] = Counts(_chance_of_selected(result), 1, 1)
    return counts | {"exact": Counts.share(exact), "exact_fstructure": Counts.share(same)}


def _chance_of_selected(result: Result) -> float:
    """How often a random pick among the readings that tie for first is the selected one."""
    best = result.analyses[0].probability or 0
    tied = [a for a in result.analyses if isclose(a.probability or 0, best, rel_tol=1e-9)]
    return sum(analysis.selected for analysis in tied) / len(tied)


def _column_items(entry: Result, parts: Sequence[Part]) -> tuple[dict[str, syntax.Items], ...]:
    return (
        syntax.column_items(entry, [Part.whole(entry)], syntax.gold_columns),
        syntax.column_items(entry, parts, partial(syntax.predicted_columns, entry)),
    )


def _triple_items(entry: Result, parts: Sequence[Part], check: bool) -> tuple[syntax.Items, ...]:
    return syntax.triple_items([Part.whole(entry)], check), syntax.triple_items(parts, check)


def _score_meaning(pair: Pair, scheme: meanings.Scheme) -> Scored:
    entry, result = pair[:2]
    gold, predicted = first_meaning(entry), first_meaning(result)
    if gold is None or (result.analyses and type(predicted) is not type(gold)):
        kinds = {Drs: "a DRS", Graph: "a meaning graph"}
        ours, theirs = (kinds.get(type(m), "an LFG analysis") for m in (gold, predicted))
        raise InputError(f"sentence {result.id} has {theirs}, but gold has {ours}")
    try:
        fault = scheme.fault(predicted) if predicted else result.error or "no analysis"
        scored = Scored(entry, result, {}, (), fault, scheme)
        matches = meanings.match(*_clauses(scored, scheme))
    except LimitError as error:
        raise LimitError(f"sentence {entry.id}: {error}") from None
    counts = {
        scheme.measure: MeanCounts.of_sentence(matches) if scheme.is_mean else matches,
        "exact": Counts.share(not fault and scheme.is_exact(gold, predicted, matches)),
        "valid": Counts.share(not fault),
    }
    return replace(scored, counts=counts)


def _clauses(sentence: Scored, scheme: meanings.Scheme) -> tuple[list[Clause], list[Clause] | None]:
    """What the matcher compares. None stands for a meaning that is missing or ill-formed."""
    gold, predicted = map(first_meaning, (sentence.gold, sentence.predicted))
    return scheme.clauses(gold), None if sentence.fault else scheme.clauses(predicted)


def _breakdown(sentence: Scored, measure: str) -> dict[str, Counts]:
    if scheme := sentence.scheme:
        return scheme.breakdown(*_clauses(sentence, scheme))
    if measure not in sentence.counts:
        return {}
    if measure == "clas":
        items = [side["clas"] for side in _column_items(sentence.gold, sentence.parts)]
    else:
        items = [
            [triple for triple in side if isinstance(triple[2], str) == (measure == "triples")]
            for side in _triple_items(sentence.gold, sentence.parts, sentence.check)
        ]
    gold, predicted = map(Counter[tuple], items)
    sides = (gold & predicted).elements(), predicted.elements(), gold.elements()
    return counts_by(lambda item: item[0], *sides)


def _band(length: int) -> str:
    if not length:
        return "unknown"
    lowest = max(limit for limit in (0, *_LENGTHS) if limit < length) + 1
    highest = next((limit for limit in _LENGTHS if limit >= length), None)
    return f"{lowest}-{highest}" if highest else f"{lowest}+"
