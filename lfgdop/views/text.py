"""The terminal view: the tree beside the matrix, linked by the indices of φ."""

import shutil
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TextIO

from rich.cells import cell_len

from lfgdop.analysis import Derivation, Result
from lfgdop.lfg import MEMBERS, Representation, SemanticForm
from lfgdop.meaning import Drs, Graph, Meaning
from lfgdop.views import boxes, captions, matrix
from lfgdop.views.branches import Branch, branches, right_to_left
from lfgdop.views.captions import printable
from lfgdop.views.marks import Look, Mark

Block = list[str]
FILE_WIDTH = 100


def write(results: Iterable[Result], stream: TextIO, *, preds_only: bool = False) -> None:
    width = shutil.get_terminal_size().columns if stream.isatty() else FILE_WIDTH
    for number, result in enumerate(results):
        stream.write("\n" * bool(number) + _joined(_result(result, preds_only, width)) + "\n")


def draw(
    shown: Representation | Meaning,
    *,
    preds_only: bool = False,
    width: int = FILE_WIDTH,
    marked: Iterable[Mark] = (),
) -> str:
    """A representation, a fragment or a meaning, fitted to ``width`` columns where it can be."""
    return _joined(_picture(shown, Look.of(preds_only, marked), width))


def _joined(lines: Iterable[str]) -> str:
    return "\n".join(line.rstrip() for line in lines)


def _result(result: Result, preds_only: bool, width: int) -> Iterator[str]:
    yield printable(captions.sentence(result))
    for remark in captions.remarks(result):
        yield from map(printable, remark.split("\n"))
    for analysis, heading in captions.captioned(result):
        if heading:
            yield from ["", *map(printable, heading)]
        for shown in filter(None, (analysis.representation, analysis.meaning)):
            yield from ["", *_picture(shown, Look.at(result, analysis, preds_only), width)]
        for number, derivation in enumerate(analysis.best_derivations):
            yield from ["", "  " + captions.derivation(derivation, number)]
            yield from _derivation(derivation, preds_only, width)


def _derivation(derivation: Derivation, preds_only: bool, width: int) -> Iterator[str]:
    for number, use in enumerate(derivation.fragments):
        yield from ["", f"  {'∘' if number else ' '} {printable(captions.fragment(use))}"]
        yield from _beside(["    "], _picture(use.fragment, Look(preds_only), width - 4))


def _picture(shown: Representation | Meaning, look: Look, width: int) -> Block:
    if isinstance(shown, Graph):
        return _graph(shown)
    if isinstance(shown, Drs):
        return [line for box in boxes.unfold(shown) for line in _box(box)]
    matrices = [line for unit in matrix.unfold(shown, look) for line in _value(unit, look.marked)]
    if not shown.cstructure:
        return matrices
    top = branches(shown.cstructure, look)
    tree, _ = _tree(top)
    # Some terminals turn a line of right-to-left words round, and others do not.
    if _width(tree) > width or right_to_left(shown.words):
        tree = list(_outline(top, "", ""))
    if _width(tree) + 4 + _width(matrices) > width:
        return [*tree, "", *matrices]
    return _beside(tree, ["    "], matrices)


def _width(block: Block) -> int:
    return max(map(cell_len, block), default=0)


def _padded(line: str, width: int) -> str:
    return line + " " * (width - cell_len(line))


def _beside(*blocks: Block) -> Block:
    widths = [_width(block) for block in blocks]
    return ["".join(map(_padded, row, widths)) for row in zip_longest(*blocks, fillvalue="")]


def _marked(text: str, marked: bool) -> str:
    return printable(f"«{text}»" if marked else text)


def _label(node: Branch) -> str:
    return _marked(f"{node.label}:{node.f}", node.marked)


def _tree(node: Branch) -> tuple[Block, int]:
    """A tree drawn from the top down, and the column of its root."""
    label = _label(node)
    daughters = [_tree(child) for child in node.children]
    if node.word is not None:
        daughters = [([printable(node.word)], cell_len(printable(node.word)) // 2)]
    if not daughters:
        return [label], cell_len(label) // 2
    blocks, columns, left = [], [], 0
    for block, column in daughters:
        blocks += [block, ["  "]]
        columns.append(left + column)
        left += _width(block) + 2
    middle = (columns[0] + columns[-1]) // 2
    bar = [" "] * columns[0] + ["─"] * (columns[-1] - columns[0] + 1)
    for column in columns:
        bar[column] = "┬"
    bar[columns[0]], bar[columns[-1]] = "┌", "┐"
    bar[middle] = "│" if len(columns) == 1 else "┼" if middle in columns else "┴"
    start = middle - cell_len(label) // 2
    shift = max(-start, 0)
    below = [" " * shift + line for line in ["".join(bar), *_beside(*blocks[:-1])]]
    return [" " * (start + shift) + label, *below], middle + shift


def _outline(node: Branch, branch: str, stem: str) -> Iterator[str]:
    """A tree too wide to draw from the top down, with a word a line."""
    labels = [_label(node)]
    while len(node.children) == 1:
        node = node.children[0]
        labels.append(_label(node))
    yield branch + " ─ ".join(labels) + ("" if node.word is None else f"  {printable(node.word)}")
    for number, child in enumerate(node.children, 1):
        last = number == len(node.children)
        yield from _outline(child, stem + ("└ " if last else "├ "), stem + ("  " if last else "│ "))


def _value(value: matrix.Shown, marked: Container[Mark]) -> Block:
    match value:
        case str():
            return [printable(value)]
        case SemanticForm():
            return [printable(f"'{value}'")]
        case matrix.Reference(unit, lemma):
            return [printable(f"[{unit}:{lemma}]" if lemma else f"[{unit}]")]
        case matrix.Members(items):
            lines = [line for item in items for line in _value(item, marked)]
            if not any(isinstance(item, matrix.Matrix) for item in items):
                lines = [", ".join(lines)]
            return _fenced(lines, "{⎧⎪⎩", "}⎫⎪⎭")

    def name_of(attribute: str) -> str:
        return _marked(attribute, (value.unit, attribute) in marked)

    names = {name: name_of(name) + "  " for name, _ in value.rows if name != MEMBERS}
    column = _width(list(names.values()))
    lines = []
    for name, inner in value.rows:
        drawn = _value(inner, marked)
        lines += _beside([_padded(names[name], column) if name in names else ""], drawn)
    for run in value.runs:
        lines.append(", ".join(f"{name_of(name)} {printable(atom)}" for name, atom in run))
    lines += [printable(value.ellipsis)] * bool(value.ellipsis)
    index = _marked(str(value.unit), True) if value.unit in marked else ""
    return _beside(
        [index or str(value.unit) * value.indexed], _fenced(lines or [" "], "[⎡⎢⎣", "]⎤⎥⎦")
    )


def _fenced(lines: Block, left: str, right: str) -> Block:
    """Brackets around lines. Each side gives its one-line form, then its top, middle and bottom."""

    def side(pieces: str) -> Block:
        return (
            [pieces[0]]
            if len(lines) == 1
            else [*pieces[1] + pieces[2] * (len(lines) - 2), pieces[3]]
        )

    return _beside(side(left), lines, side(right))


def _box(box: boxes.Box) -> Block:
    def centred(blocks: Sequence[Block]) -> Block:
        height = max(map(len, blocks))
        spaced = [[""] * ((height - len(b)) // 2) + [f"{line} " for line in b] for b in blocks]
        return _beside(*spaced)

    referents, name = printable(" ".join(box.referents)) + " ", printable(box.name)
    lines = []
    for condition in box.conditions:
        lines += centred([[printable(p)] if isinstance(p, str) else _box(p) for p in condition])
    width = _width([referents, name, *lines])
    return [
        f"┌{name}{'─' * (width + 1 - cell_len(name))}┐",
        f"│ {_padded(referents, width)}│",
        f"├{'─' * (width + 1)}┤",
        *(f"│ {_padded(line, width)}│" for line in lines),
        f"└{'─' * (width + 1)}┘",
    ]


def _graph(graph: Graph) -> Block:
    """An outline from the root. A node that is met again is referred to by its number."""
    leaving: dict[int, list[tuple[str, int | str]]] = {n: [] for n in range(len(graph.labels))}
    for source, label, end in graph.edges:
        leaving[source].append((label, end))
    lines = []
    while leaving:
        stack: list[tuple[str, str, int | str]] = [("", "", next(iter(leaving)))]
        while stack:
            branch, stem, target = stack.pop()
            if isinstance(target, str):
                lines.append(branch + target)
            elif target not in leaving:
                lines.append(f"{branch}[{target}:{graph.labels[target]}]")
            else:
                lines.append(f"{branch}{graph.labels[target]}:{target}")
                for number, (label, end) in enumerate(reversed(leaving.pop(target))):
                    fork, onward = ("├", "│ ") if number else ("└", "  ")
                    stack.append((f"{stem}{fork} {label} → ", stem + onward, end))
    return list(map(printable, lines))
