"""Aligning the words of two analyses of one text, as the CoNLL 2018 shared task's scorer does.

A word is known by the span of its token among the text's characters, spaces left out. So gold
``can not`` and predicted ``cannot`` share no word, while ``du`` = ``de le`` and ``du`` = ``de la``
share ``de``: within multiword tokens, words align by their forms.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lfgdop.analysis import Result
from lfgdop.evaluate.reading import first_representation

Span = tuple[int, int]


class Word(NamedTuple):
    """``start`` and ``end`` are those of its token."""

    start: int
    end: int
    form: str
    in_multiword: bool


class Text(NamedTuple):
    """Sentences run together. Sentence n has the words from ``firsts[n]`` to ``firsts[n + 1]``."""

    characters: str
    words: list[Word]
    firsts: list[int]

    def tokens(self, sentence: int) -> list[Span]:
        words = self.words[self.firsts[sentence] : self.firsts[sentence + 1]]
        return list(dict.fromkeys((word.start, word.end) for word in words))


def words_of(result: Result) -> tuple[str, ...]:
    """A grammar's analysis may split the sentence in its own way."""
    return (first_representation(result) or result).words


def tokens_in(result: Result) -> Iterator[tuple[Span, str]]:
    """Each token's span of words, and its spelling."""
    source = first_representation(result) or result
    if source.surface is None:
        yield from (((n, n + 1), word) for n, word in enumerate(source.words))
        return
    for (first, end), (left, right) in source.surface.tokens():
        spelling = source.surface.text[left:right] if end - first > 1 else source.words[first]
        yield (first, end), spelling


def text_of(results: Sequence[Result], spell: Callable[[str], str]) -> Text:
    def bare(form: str) -> str:
        return "".join(spell(form).split())

    tokens, words, start = [], list[Word](), 0
    for result in results:
        forms = words_of(result)
        for (first, last), spelling in tokens_in(result):
            tokens.append(bare(spelling))
            end, several = start + len(tokens[-1]), last - first > 1
            words += [Word(start, end, bare(form).lower(), several) for form in forms[first:last]]
            start = end
    firsts = accumulate((len(words_of(result)) for result in results), initial=0)
    return Text("".join(tokens), words, list(firsts))


def aligned_words(gold: Sequence[Word], predicted: Sequence[Word]) -> dict[int, int]:
    """The gold word of each predicted word that has one."""
    found = {}
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if gold[g].in_multiword or predicted[p].in_multiword:
            ours, theirs = _multiword_stretch(gold, predicted, g, p)
            common = _common([gold[n].form for n in ours], [predicted[n].form for n in theirs])
            found.update({theirs[j]: ours[i] for i, j in common})
            g, p = ours.stop, theirs.stop
        elif gold[g][:2] == predicted[p][:2]:
            found[p] = g
            g, p = g + 1, p + 1
        elif gold[g].start <= predicted[p].start:
            g += 1
        else:
            p += 1
    return found


def _multiword_stretch(
    gold: Sequence[Word], predicted: Sequence[Word], g: int, p: int
) -> tuple[range, range]:
    """The words of each side in the shortest stretch that no multiword token sticks out of."""
    sides, starts = (gold, predicted), [g, p]
    lead = 0 if gold[g].in_multiword else 1
    opening, other = sides[lead][starts[lead]], sides[1 - lead][starts[1 - lead]]
    starts[1 - lead] += not other.in_multiword and other.start < opening.start
    stops, end = starts[:], opening.end
    while True:
        waiting = [(sides[s][stops[s]], s) for s in (0, 1) if stops[s] < len(sides[s])]
        if not any(w.start < end if w.in_multiword else w.end <= end for w, _ in waiting):
            return range(starts[0], stops[0]), range(starts[1], stops[1])
        word, side = min(waiting, key=lambda each: each[0].start)
        stops[side] += 1
        if word.in_multiword:
            end = max(end, word.end)


def _common(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The places of a longest common subsequence."""
    longest = [[0] * (len(second) + 1) for _ in range(len(first) + 1)]
    for i in reversed(range(len(first))):
        for j in reversed(range(len(second))):
            both = longest[i + 1][j + 1] + (first[i] == second[j])
            longest[i][j] = max(both, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(first) and j < len(second):
        if first[i] == second[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
