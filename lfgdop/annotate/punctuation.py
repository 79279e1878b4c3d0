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


def projective(marks: dict[int, int], heads: dict[int, int]) -> dict[int, int]:
    """The marks' heads, each brought nearer until no arc of a mark crosses or splits another."""
    tree = heads | marks
    for mark in sorted(marks, reverse=True):
        if mark + 1 in marks and tree[mark + 1] < mark < tree[mark]:
            tree[mark] = tree[mark + 1]
    moved = True
    while moved:
        moved = False
        # A full stop comes into its quotation before the closing mark is tried.
        for mark in sorted(marks):
            while _crosses(mark, tree) and (nearer := _nearer(mark, tree[mark], heads)) is not None:
                tree[mark], moved = nearer, True
    return {mark: tree[mark] for mark in marks}


def _crosses(mark: int, tree: dict[int, int]) -> bool:
    """Whether a word between a mark and its head is not under that head, or links past the mark."""
    head = tree[mark]
    between = range(min(head, mark) + 1, max(head, mark))
    under = {head}
    for word in between:
        line = []
        while word >= 0 and word not in under:
            line.append(word)
            word = tree[word]
        if word < 0:
            return True
        under.update(line)
    beyond = range(mark + 1, len(tree)) if head < mark else range(mark)
    return bool(between) and (
        any(tree[word] in beyond for word in between)
        or any(tree[word] in between for word in beyond)
    )


def _nearer(mark: int, head: int, heads: dict[int, int]) -> int | None:
    """The highest word short of ``head`` in the line of heads over the mark's neighbour."""
    between = range(mark - 1, head, -1) if head < mark else range(mark + 1, head)
    word = next((word for word in between if word in heads), None)
    while word is not None and heads[word] in between:
        word = heads[word]
    return word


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
