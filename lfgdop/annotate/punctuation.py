"""The heads of punctuation marks, by UD's guidelines.

A pair of marks depends on the head of what it encloses. Any other mark depends on the lower of the
two phrases that it parts: a comma goes with the next conjunct, or the clause that it sets off.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence

_CLOSERS = dict(zip("([{“‘«‹（「『《\"'", ")]}”’»›）」』》\"'", strict=True)) | {"``": "''"}
_FINAL = (".", "?", "!", "。")


def punctuation_heads(words: Sequence[str], heads: dict[int, int]) -> dict[int, int]:
    """The head of each word that ``heads`` lacks. Words count from 0, and the root has -1."""
    spoken = sorted(heads)
    first, last = edges(heads)
    marks = [word for word in range(len(words)) if word not in heads]
    found = {}
    for opener, closer in _pairs(words, marks):
        inside = spoken[bisect(spoken, opener) : bisect(spoken, closer)]
        if tops := [word for word in inside if not opener < heads[word] < closer]:
            found[opener], found[closer] = tops[0], tops[-1]
    for mark in marks:
        if mark in found:
            continue
        place = bisect(spoken, mark)
        left = spoken[place - 1] if place else None
        right = spoken[place] if place < len(spoken) else None
        while left is not None and 0 <= heads[left] < mark and last[left] < mark:
            left = heads[left]
        while right is not None and heads[right] > mark and first[right] > mark:
            right = heads[right]
        if left is not None and right is not None:
            lower = first[right] <= left and not first[left] <= right <= last[left]
            found[mark] = left if lower or words[mark] in _FINAL else right
        else:
            found[mark] = next(word for word in (left, right) if word is not None)
    return found


def _pairs(words: Sequence[str], marks: list[int]) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    for mark in marks:
        opener = next((w for w in reversed(opened) if _CLOSERS[words[w]] == words[mark]), None)
        if opener is not None:
            opened.remove(opener)
            yield opener, mark
        elif words[mark] in _CLOSERS:
            opened.append(mark)


def edges(heads: dict[int, int]) -> tuple[dict[int, int], dict[int, int]]:
    """The first and the last word of each word's phrase."""
    first: dict[int, int] = {}
    last: dict[int, int] = {}
    for found, words in ((first, sorted(heads)), (last, sorted(heads, reverse=True))):
        for word in words:
            above = word
            while above >= 0 and above not in found:
                found[above] = word
                above = heads[above]
    return first, last
