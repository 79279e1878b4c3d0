"""A query that is words, and where they stand in one sentence."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate

from lfgdop.formats.jsonl import Record
from lfgdop.query.records import Matches, folded, leaf_spans, multiword_surface


class Words:
    """Whole words in a row, in any case, however the corpus splits *doesn't* or *well-known*."""

    variables: tuple[str, ...] = ()
    needed: Sequence[str] = ()

    def __init__(self, text: str) -> None:
        self.text, typed = text.strip(), folded(text).split()
        self.phrases = [self] * bool(typed)
        self.letters = "".join(typed)
        self._spaces = set(accumulate(map(len, typed)))

    def matches(self, record: Record) -> Matches:
        if not self.letters:
            return Matches([(None, {}, ())], {})
        words = [(word, (place,)) for place, word in enumerate(record["words"])]
        runs = self._runs(words)
        if surface := multiword_surface(record):
            tokens = [(surface.text[slice(*at)], tuple(range(*of))) for of, at in surface.tokens()]
            runs |= self._runs(tokens)
        leaves = leaf_spans(record) if runs else []
        return Matches(
            [(None, {}, tuple([leaves[place] for place in run])) for run in sorted(runs)],
            {leaves[place]: [place] for run in sorted(runs) for place in run},
        )

    def could_match(self, text: str) -> bool:
        return self.letters in "".join(map(folded, text.split()))

    def _runs(self, tokens: Sequence[tuple[str, tuple[int, ...]]]) -> set[tuple[int, ...]]:
        """The places of the words of each match. Each token comes with those of its own."""
        parts = [(part, places) for token, places in tokens for part in folded(token).split()]
        runs = set()
        for start in [n for n, (part, _) in enumerate(parts) if self.letters.startswith(part)]:
            at, breaks, previous = 0, set(), ""
            for part, places in parts[start:]:
                joins = previous and at not in self._spaces
                if not self.letters.startswith(part, at) or (joins and _apart(previous, part)):
                    break
                at, previous = at + len(part), part
                breaks.add(at)
                if at == len(self.letters) and self._spaces <= breaks:
                    runs.add(tuple(range(parts[start][1][0], places[-1] + 1)))
        return runs


def _apart(first: str, second: str) -> bool:
    """Whether people type a space between two tokens, as in *in to* and not in *do n't*."""
    ends = first[-1] + second[0]
    unspaced = any(unicodedata.east_asian_width(letter) == "W" for letter in ends)
    return ends.isalnum() and not unspaced and "'" not in second
