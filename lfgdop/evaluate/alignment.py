"""Pairing predicted sentences with gold ones, or saying exactly why they do not pair."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lfgdop.analysis import Result
from lfgdop.errors import InputError, UsageError
from lfgdop.evaluate.counts import Counts
from lfgdop.evaluate.reading import LINE, NUMBERED, own_arcs, tree_of
from lfgdop.evaluate.words import Span, Text, aligned_words, text_of, tokens_in, words_of
from lfgdop.text import normalize


class Part(NamedTuple):
    """A predicted sentence, as far as it lies within one gold sentence.

    ``places`` has for each word the number of the gold word that it aligns with, or else a name
    that is no number. Only what belongs to the words ``within`` counts for this gold sentence.
    """

    result: Result
    places: Sequence[Hashable]
    within: Sequence[int]

    @classmethod
    def whole(cls, result: Result) -> "Part":
        words = range(len(words_of(result)))
        return cls(result, words, words)


class Pair(NamedTuple):
    """``predicted`` is the sentence that has most of the gold one's words."""

    gold: Result
    predicted: Result
    parts: Sequence[Part]
    tokens: Counts
    sentences: Counts


def has_answer(result: Result) -> bool:
    """Whether an entry has anything to score, or to score against."""
    return bool(result.analyses or own_arcs(result) or tree_of(result))


def holds_meanings(results: Sequence[Result]) -> bool:
    return any(analysis.meaning for result in results for analysis in result.analyses[:1])


def within(gold: Sequence[Result], max_words: int | None) -> list[Result]:
    """The gold entries of up to so many words."""
    if max_words is None:
        return list(gold)
    if any(entry.analyses and not entry.words for entry in gold):
        raise UsageError("the gold file does not give its sentences, so their length is not known")
    return [entry for entry in gold if len(entry.words) <= max_words]


def align(
    gold: Sequence[Result], predicted: Sequence[Result], max_words: int | None = None
) -> list[Pair]:
    """The pairs to score, in gold's order.

    There must be a prediction for every gold entry, or for just those that will be scored.
    Sentences pair by id if both sides have the same ids, and otherwise by position. LFG analyses
    of the same text may differ in their tokens and sentences.
    """
    short = within(gold, max_words)
    scored = [entry for entry in short if has_answer(entry)]
    if not scored:
        limit = f" of up to {max_words} words" if gold and not short else ""
        raise InputError(f"the gold data has no analysed sentence{limit}")
    meanings = holds_meanings(gold)
    choices = (gold, [entry for entry in gold if has_answer(entry)], short, scored)
    choices_by_size = {len(choice): choice for choice in choices}
    attempts = (
        _one_to_one(choices_by_size[len(order)], order, meanings)
        for order in _orders(choices_by_size, predicted)
    )
    pairs = next(filter(None, attempts), None)
    if not pairs and not meanings:
        pairs = next(filter(None, (_by_text(c, predicted) for c in choices_by_size.values())), None)
    if not pairs:
        expected = choices_by_size.get(len(predicted))
        if expected is None:
            raise InputError(_count_problem(short, predicted, max_words, meanings))
        raise InputError(_first_difference(expected, predicted, meanings) or "the texts differ")
    wanted = set(map(id, scored))
    return [pair for pair in pairs if id(pair.gold) in wanted]


def _orders(
    choices: dict[int, Sequence[Result]], predicted: Sequence[Result]
) -> Iterator[Sequence[Result]]:
    """The ways of giving each gold entry one prediction, likeliest first."""
    if expected := choices.get(len(predicted)):
        by_id = {result.id: result for result in predicted if NUMBERED not in result.details}
        if len(by_id) == len(predicted) and by_id.keys() == {entry.id for entry in expected}:
            yield [by_id[entry.id] for entry in expected]
        yield predicted
    elif predicted and all(LINE in result.details for result in predicted):
        # Where a file has a sentence a line, a parser that fails often leaves the line blank.
        by_line = {result.details[LINE][0]: result for result in predicted}
        lines = predicted[0].details[LINE][1]
        if len(by_line) == len(predicted) and lines in choices:
            blank = (Result(str(n), (), error=f"line {n} is blank") for n in range(1, lines + 1))
            yield [by_line.get(n, result) for n, result in enumerate(blank, 1)]


def _one_to_one(gold: Sequence[Result], predicted: Sequence[Result], meanings: bool) -> list[Pair]:
    """Nothing if any two do not pair."""
    if _first_stray_id(gold, predicted):
        return []
    pairs = []
    for entry, result in zip(gold, predicted, strict=True):
        if _is_plain_pair(entry, result, meanings):
            tokens = ([span for span, _ in tokens_in(side)] for side in (entry, result))
            sentences = Counts(int(bool(result.words)), int(bool(result.words)), 1)
            pairs.append(Pair(entry, result, [Part.whole(result)], Counts.of(*tokens), sentences))
        elif not meanings and (aligned := _by_text([entry], [result])):
            pairs += aligned
        elif not has_answer(result) and _letters(entry) == _letters(result):
            pairs.append(Pair(entry, result, [], Counts(0, 0, len(entry.words)), Counts(0, 0, 1)))
        else:
            return []
    return pairs


def _is_plain_pair(entry: Result, result: Result, meanings: bool) -> bool:
    """Whether the two can be scored word for word."""
    if entry.words == result.words or not entry.words or not result.words:
        return True
    if not has_answer(entry) and not has_answer(result):
        return True
    if meanings:
        return _letters(entry) == _letters(result)
    return list(map(normalize, entry.words)) == list(map(normalize, result.words))


def _by_text(gold: Sequence[Result], predicted: Sequence[Result]) -> list[Pair]:
    """Pairs by the alignment of words. Nothing if the two sides do not spell the same text."""
    for spell in (str, normalize):
        ours, theirs = text_of(gold, spell), text_of(predicted, spell)
        if ours.characters == theirs.characters and all(map(words_of, gold)):
            return list(_pairs(gold, predicted, ours, theirs))
    return []


def _pairs(
    gold: Sequence[Result], predicted: Sequence[Result], ours: Text, theirs: Text
) -> Iterator[Pair]:
    """What is predicted of a word counts in the gold sentence in which that word starts."""
    aligned = aligned_words(ours.words, theirs.words)
    starts = [ours.words[first].start for first in ours.firsts[:-1]]
    parts: dict[int, list[Part]] = defaultdict(list)
    tokens, sentences = (defaultdict[int, Counter[Span]](Counter) for _ in range(2))

    def home(character: int) -> int:
        return bisect_right(starts, character) - 1

    for number, (first, end) in enumerate(pairwise(theirs.firsts)):
        words = list(enumerate(theirs.words[first:end], first))
        homes = [home(ours.words[aligned[n]].start if n in aligned else w.start) for n, w in words]
        for sentence in dict.fromkeys(homes):
            places = [
                aligned[n] - ours.firsts[sentence] if n in aligned and at == sentence else word
                for (n, word), at in zip(words, homes, strict=True)
            ]
            inside = [n for n, at in enumerate(homes) if at == sentence]
            parts[sentence].append(Part(predicted[number], places, inside))
        if spans := theirs.tokens(number):
            sentences[home(spans[0][0])][spans[0][0], spans[-1][1]] += 1
        for span in spans:
            tokens[home(span[0])][span] += 1
    for number, entry in enumerate(gold):
        spans = ours.tokens(number)
        largest = max(parts[number], key=lambda part: len(part.within), default=None)
        yield Pair(
            entry,
            largest.result if largest else Result(entry.id, entry.words),
            parts[number],
            Counts.of(Counter(spans), tokens[number]),
            Counts.of(Counter([(spans[0][0], spans[-1][1])]), sentences[number]),
        )


def _count_problem(
    gold: Sequence[Result], predicted: Sequence[Result], max_words: int | None, meanings: bool
) -> str:
    limit = f" of up to {max_words} words" if max_words else ""
    problem = f"{len(predicted):,} sentences, but the gold data has {len(gold):,}{limit}"
    longest = max((len(result.words) for result in predicted), default=0)
    if longest and sum(len(entry.words) <= longest for entry in gold) == len(predicted):
        return f"{problem}; to score those of up to {longest} words, give --max-words {longest}"
    difference = _first_difference(gold, predicted, meanings)
    return f"{problem}; {difference}" if difference else problem


def _first_difference(
    gold: Sequence[Result], predicted: Sequence[Result], meanings: bool
) -> str | None:
    if not meanings and all(map(words_of, [*gold, *predicted])):
        ours, theirs = text_of(gold, normalize), text_of(predicted, normalize)
        both = enumerate(zip(ours.characters, theirs.characters, strict=False))
        if (same := next((n for n, (a, b) in both if a != b), None)) is not None:
            (number, found), (place, wanted) = (_words_at(text, same) for text in (theirs, ours))
            return (
                f'sentence {number + 1} has "{_opening(words_of(predicted[number])[found:])}" '
                f'where the gold data has "{_opening(words_of(gold[place])[wanted:])}" '
                f"(id {gold[place].id})"
            )
        return None
    for number, (entry, result) in enumerate(zip(gold, predicted, strict=False), 1):
        if not _is_plain_pair(entry, result, meanings):
            return (
                f'sentence {number} (gold id {entry.id}) is "{_opening(result.words)}", '
                f'but in the gold data "{_opening(entry.words)}"'
            )
    return _first_stray_id(gold, predicted)


def _words_at(text: Text, character: int) -> tuple[int, int]:
    """The sentence that holds a character, and the word of that sentence."""
    word = bisect_right(text.words, character, key=lambda word: word.end)
    sentence = bisect_right(text.firsts, word) - 1
    return sentence, word - text.firsts[sentence]


def _first_stray_id(gold: Sequence[Result], predicted: Sequence[Result]) -> str | None:
    """A prediction with the id of another gold entry, and no words to show that it is in place."""
    ids = {entry.id for entry in gold if NUMBERED not in entry.details}
    for number, (entry, result) in enumerate(zip(gold, predicted, strict=False), 1):
        unsure = has_answer(result) and not (entry.words and result.words)
        named = result.id != str(number) and NUMBERED not in result.details
        if unsure and named and result.id != entry.id and result.id in ids:
            return f"sentence {number} has the id {result.id}, but in the gold data {entry.id}"
    return None


def _letters(result: Result) -> str:
    """The sentence, apart from how it is split into tokens."""
    text = "".join(map(normalize, result.details.get("text", "").split() or result.words))
    return "".join(filter(str.isalnum, text.casefold()))


def _opening(words: Sequence[str]) -> str:
    return " ".join(words[:12]) + (" …" if len(words) > 12 else "")
