"""A c-structure as a tidy tree, or for a long sentence on a screen, on its side."""

from dataclasses import dataclass, replace

from lfgdop.views.branches import Branch
from lfgdop.views.svg.picture import (
    BLUE,
    GREY,
    LINE,
    Picture,
    Placed,
    Run,
    compose,
    highlighted,
    of_unit,
    path,
    text,
)

_LEVEL = 42
_WORD_DROP = 30
_GAP = 13
_LEAST_SLOPE = 0.13
_WORD_PITCH = 15.5
_TWIG = 11


@dataclass(frozen=True, slots=True)
class _Subtree:
    """All positions are measured from the middle of the label.

    ``outline`` is the left and right edge at each level, and ``ends`` those of the row of leaves.
    """

    label: Picture
    daughters: tuple[tuple["_Subtree", float], ...]
    outline: list[tuple[float, float]]
    ends: tuple[float, float]
    is_word: bool = False
    is_phrase: bool = False


def tree_picture(tree: Branch) -> Picture:
    """Subtrees slide together until their outlines meet."""
    top = _subtree(tree)
    placed: list[Placed] = []
    branches: list[str | float] = []
    level, y = [(top, -min(left for left, _ in top.outline), 0.0)], 0.0
    while level:
        # Long branches would lie on one another, so their level is deeper.
        reach = max((abs(x) for subtree, _, _ in level for _, x in subtree.daughters), default=0)
        y += _LEVEL + max(0, min(reach * _LEAST_SLOPE - 20, _LEVEL))
        below = []
        for subtree, x, above in level:
            placed.append((subtree.label, x - subtree.label.width / 2, above))
            for daughter, across in subtree.daughters:
                down = above + _WORD_DROP if daughter.is_word else y
                base = daughter.label.width / 2 * daughter.is_phrase
                branches += ["M", x, above + LINE + 1, "L", x + across - base, down]
                branches += ["h", 2 * base, "Z"] if base else []
                below.append((daughter, x + across, down))
        level = below
    return compose(placed).over(path(*branches) if branches else "")


def sideways_picture(tree: Branch, from_right: bool = False) -> Picture:
    """The root at the side, and a word a line, so that forty words fit on a screen.

    A node that has its mother's unit has no index.
    """
    labels: list[Placed] = []
    twigs: list[tuple[float, float, float, float]] = []
    words = 0

    def place(node: Branch, x: float, mother: int | None) -> float:
        nonlocal words
        label = _label(node, indexed=node.f != mother)
        right = x + label.width
        if node.children:
            levels = [place(child, right + _TWIG, node.f) for child in node.children]
            y = (levels[0] + levels[-1]) / 2
            twigs.extend((right + 1, y, right + _TWIG - 2, level) for level in levels)
        else:
            y, words = words * _WORD_PITCH, words + 1
            labels.extend([(_word(node), right + 6, y)] if node.word is not None else [])
        labels.append((label, x, y))
        return y

    place(tree, 0, None)
    if from_right:
        width = max(x + label.width for label, x, _ in labels)
        labels = [(label, width - x - label.width, y) for label, x, y in labels]
        twigs = [(width - x, y, width - end, level) for x, y, end, level in twigs]
    steps: list[str | float] = []
    for x, y, end, level in twigs:
        steps += ["M", x, y + LINE / 2, "H", (x + end) / 2, "V", level + LINE / 2, "H", end]
    return compose(labels).over(path(*steps, style=f'stroke="{GREY}"') if steps else "")


def _label(node: Branch, indexed: bool = True) -> Picture:
    label = text(node.label, Run(str(node.f) * indexed, 10.5, BLUE, drop=3))
    return of_unit(highlighted(label) if node.marked else label, "node", node.f)


def _word(node: Branch) -> Picture:
    word = text(Run(node.word or "", colour=GREY * node.folded, italic=True))
    return of_unit(word, "word", node.f)


def _subtree(node: Branch) -> _Subtree:
    daughters = [_subtree(child) for child in node.children]
    if node.word is not None:
        daughters = [replace(_joined(_word(node), []), is_word=True, is_phrase=node.folded)]
    return _joined(_label(node), daughters)


def _joined(label: Picture, daughters: list[_Subtree]) -> _Subtree:
    own = (-label.width / 2, label.width / 2)
    if not daughters:
        return _Subtree(label, (), [own], own)
    outline, offsets = list(daughters[0].outline), [0.0]
    end = daughters[0].ends[1]
    for daughter in daughters[1:]:
        levels = list(zip(outline, daughter.outline, strict=False))
        clear = max(right - left for (_, right), (left, _) in levels) + _GAP
        # Words on different levels must still read from left to right.
        offset = max(clear, end - daughter.ends[0])
        moved = [(left + offset, right + offset) for left, right in daughter.outline]
        shared = [(old[0], new[1]) for old, new in zip(outline, moved, strict=False)]
        outline = shared + outline[len(shared) :] + moved[len(shared) :]
        offsets.append(offset)
        end = daughter.ends[1] + offset
    middle = offsets[-1] / 2
    return _Subtree(
        label,
        tuple((daughter, x - middle) for daughter, x in zip(daughters, offsets, strict=True)),
        [own, *((left - middle, right - middle) for left, right in outline)],
        (daughters[0].ends[0] - middle, end - middle),
    )
