"""Scoring predicted sentences against gold ones, on every measure that the gold data allows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any

from lfgdop.analysis import Result
from lfgdop.errors import InputError, LimitError
from lfgdop.evaluate import meanings, syntax
from lfgdop.evaluate.alignment import align, has_answer, holds_meanings
from lfgdop.evaluate.counts import Counts, counts_by
from lfgdop.evaluate.matching import Clause
from lfgdop.evaluate.reading import (
    first_meaning,
    first_representation,
    own_arcs,
    read_gold,
    read_predicted,
    tree_of,
)
from lfgdop.formats import Paths, files_in, sbn, settle
from lfgdop.lfg import Dependency, Representation, governable_functions, violations
from lfgdop.lfg.triples import Head, triples
from lfgdop.meaning import Drs, Graph
from lfgdop.meaning.wellformed import fault
from lfgdop.progress import notice

F_SCORES = ("clas", "las", "preds", "triples", "brackets", "counter", "smatch")
SHARES = ("exact", "exact_fstructure", "selected", "coverage", "fragments", "unrelaxed", "valid")
MEASURES = F_SCORES + SHARES
_BREAKDOWNS = {"function": "preds", "relation": "clas", "feature": "triples"}
_LENGTHS = (5, 10, 20, 30, 40, 60)


@dataclass(frozen=True, slots=True)
class Scored:
    """One sentence, with its counts for each measure that applies to it."""

    gold: Result
    predicted: Result
    counts: Mapping[str, Counts]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """``evaluation["clas"]`` is the micro-average of that measure over the sentences."""

    sentences: Sequence[Scored]

    def __getitem__(self, measure: str) -> Counts:
        found = [s.counts[measure] for s in self.sentences if measure in s.counts]
        if not found:
            raise KeyError(measure)
        return sum(found, Counts())

    @property
    def measures(self) -> list[str]:
        """Those that the gold data allows. The first is the headline."""
        present = {measure for sentence in self.sentences for measure in sentence.counts}
        return [measure for measure in MEASURES if measure in present]

    @property
    def ill_formed(self) -> int | None:
        """The meanings that are ill-formed or missing. None for LFG analyses."""
        if not {"counter", "smatch"} & set(self.measures):
            return None
        return sum(not sentence.counts["valid"].matched for sentence in self.sentences)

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


def evaluate(
    gold: Iterable[Result | Representation],
    predicted: Iterable[Result],
    max_words: int | None = None,
) -> Evaluation:
    """Score the first analysis of each sentence. Raises InputError if the two do not line up."""
    entries = [Result.of(entry) if isinstance(entry, Representation) else entry for entry in gold]
    entries = [settle(entry) if len(entry.analyses) > 1 else entry for entry in entries]
    pairs = align(entries, list(predicted), max_words)
    if holds_meanings(entries):
        return Evaluation([Scored(*pair, _score_meaning(*pair)) for pair in pairs])
    governable = governable_functions(filter(None, map(first_representation, entries)))
    return Evaluation([Scored(*pair, _score_lfg(*pair, governable)) for pair in pairs])


def evaluate_files(
    gold: Paths, predicted: Paths, trees: Paths | None = None, max_words: int | None = None
) -> Evaluation:
    """`evaluate` on files or folders. ``trees`` pair with gold's CoNLL-U files."""
    entries, files = read_gold(gold, trees), files_in(predicted)
    itself = [path.resolve() for path in files] == [path.resolve() for path in files_in(gold)]
    results = entries if itself else read_predicted(files, keep_projected_trees=not trees)
    name_left_out(entries)
    try:
        return evaluate(entries, results, max_words)
    except InputError as error:
        raise InputError(error.cause, files[0] if len(files) == 1 else files[0].parent) from None


def name_left_out(gold: Iterable[Result]) -> None:
    for entry in gold:
        if not entry.analyses:
            extent = (
                "is scored only on its own arcs or tree" if has_answer(entry) else "is left out"
            )
            notice(f"gold sentence {entry.id} {extent}: {entry.error}")


def agreement(first: Scored, second: Scored) -> Counts:
    """One prediction of a sentence held against another, on preds or on their meanings."""
    if not first_meaning(first.gold):
        return Counts.of(*_items("preds", first.predicted, second.predicted))
    ours, theirs = (_clauses(scored.gold, scored.predicted)[1] or [] for scored in (first, second))
    return meanings.match(ours, theirs)


def _score_lfg(entry: Result, result: Result, governable: frozenset[str]) -> dict[str, Counts]:
    gold, predicted = first_representation(entry), first_representation(result)
    if first_meaning(result):
        raise InputError(f"sentence {result.id} has a meaning, but gold has an LFG analysis")
    counts = {
        "coverage": Counts.share(has_answer(result)),
        "fragments": Counts.share(bool((top := tree_of(result)) and top.cat == "FRAGMENTS")),
        "unrelaxed": Counts.share(bool(predicted) and not result.analyses[0].relaxed),
        "valid": Counts.share(bool(predicted and not any(violations(predicted, governable)))),
    }
    if _gold_arcs(entry):
        counts["clas"] = Counts.of(*_items("clas", entry, result))
        arcs = _gold_arcs(entry), predicted_arcs(result)
        counts["las"] = Counts.of(*map(syntax.all_arcs, arcs))
    if tree := tree_of(entry):
        counts["brackets"] = Counts.of(*(syntax.brackets(t, tree) for t in (tree, tree_of(result))))
    if gold is None:
        return counts
    wanted, found = _items("triples", entry, result)
    counts["triples"] = Counts.of(wanted, found)
    counts["preds"] = Counts.of(_ending_in_forms(wanted), _ending_in_forms(found))
    exact = same = False
    if predicted and wanted == found:
        exact = same = syntax.fstructure_identity(gold) == syntax.fstructure_identity(predicted)
        if same and gold.cstructure and predicted.cstructure:
            exact = syntax.tree_identity(gold) == syntax.tree_identity(predicted)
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


def _gold_arcs(entry: Result) -> Sequence[Dependency]:
    gold = first_representation(entry)
    return own_arcs(entry) or (gold.dependencies if gold else ())


def predicted_arcs(result: Result) -> Sequence[Dependency]:
    """A CoNLL-U file's own arcs; otherwise those that the f-structure implies."""
    from lfgdop.annotate import dependencies_of

    predicted = first_representation(result)
    return own_arcs(result) or (dependencies_of(predicted) if predicted else ())


def _items(measure: str, entry: Result, result: Result) -> tuple[Counter[Any], Counter[Any]]:
    """The gold and the predicted items of a measure. Each starts with its label."""
    if measure == "clas":
        return syntax.content_arcs(_gold_arcs(entry)), syntax.content_arcs(predicted_arcs(result))
    gold, predicted = (
        Counter(triples(representation, measure == "preds") if representation else ())
        for representation in map(first_representation, (entry, result))
    )
    return gold, predicted


def _ending_in_forms(counted: Counter[Any]) -> Counter[Any]:
    return Counter({triple: n for triple, n in counted.items() if type(triple.value) is Head})


def _score_meaning(entry: Result, result: Result) -> dict[str, Counts]:
    try:
        gold, predicted = _clauses(entry, result)
        counts = meanings.match(gold, predicted)
    except LimitError as error:
        raise LimitError(f"sentence {entry.id}: {error}") from None
    return {
        "counter" if isinstance(first_meaning(entry), Drs) else "smatch": counts,
        "exact": Counts.share(counts.matched == counts.predicted == counts.gold),
        "valid": Counts.share(predicted is not None),
    }


def _clauses(entry: Result, result: Result) -> tuple[list[Clause], list[Clause] | None]:
    """What the matcher compares. None stands for a meaning that is missing or ill-formed."""
    gold, predicted = first_meaning(entry), first_meaning(result)
    if gold is None or (result.analyses and type(predicted) is not type(gold)):
        kinds = {Drs: "a DRS", Graph: "a meaning graph"}
        ours, theirs = (kinds.get(type(m), "an LFG analysis") for m in (gold, predicted))
        raise InputError(f"sentence {result.id} has {theirs}, but gold has {ours}")
    if isinstance(gold, Drs):
        if isinstance(predicted, Drs) and not fault(predicted):
            return meanings.drs_clauses(gold), meanings.drs_clauses(predicted)
        return meanings.drs_clauses(gold), None
    if isinstance(predicted, Graph) and (_is_sbn(predicted) or not _is_sbn(gold)):
        return meanings.graph_clauses(gold), meanings.graph_clauses(predicted)
    return meanings.graph_clauses(gold), None


def _is_sbn(graph: Graph) -> bool:
    try:
        sbn.encode(graph)
    except InputError:
        return False
    return True


def _breakdown(sentence: Scored, measure: str) -> dict[str, Counts]:
    if "counter" in sentence.counts:
        return meanings.drs_breakdown(*_clauses(sentence.gold, sentence.predicted))
    if "smatch" in sentence.counts:
        return meanings.graph_breakdown(*_clauses(sentence.gold, sentence.predicted))
    if measure not in sentence.counts:
        return {}
    gold, predicted = _items(measure, sentence.gold, sentence.predicted)
    if measure == "triples":
        gold, predicted = (side - _ending_in_forms(side) for side in (gold, predicted))
    sides = (gold & predicted).elements(), predicted.elements(), gold.elements()
    return counts_by(lambda item: item[0], *sides)


def _band(length: int) -> str:
    if not length:
        return "unknown"
    lowest = max(limit for limit in (0, *_LENGTHS) if limit < length) + 1
    highest = next((limit for limit in _LENGTHS if limit >= length), None)
    return f"{lowest}-{highest}" if highest else f"{lowest}+"
