"""An f-structure as attribute-value matrices, with braces around sets."""

from collections.abc import Container, Sequence

from lfgdop.lfg import MEMBERS, SemanticForm
from lfgdop.views.marks import Mark
from lfgdop.views.matrix import Matrix, Members, Reference, Shown, typeset, typeset_atom
from lfgdop.views.svg.picture import (
    BLUE,
    GREY,
    LINE,
    Picture,
    Run,
    column,
    compose,
    framed,
    highlighted,
    of_unit,
    padded,
    path,
    rectangle,
    row,
    text,
)

_SMALL_CAPITALS = 12.5
_ROW_GAP = 3


def matrices_picture(matrices: Sequence[Matrix], marked: Container[Mark] = ()) -> Picture:
    return column([_matrix(matrix, marked) for matrix in matrices], 12)


def _matrix(matrix: Matrix, marked: Container[Mark]) -> Picture:
    def lit(picture: Picture, attribute: str) -> Picture:
        return highlighted(picture) if (matrix.unit, attribute) in marked else picture

    names = {name: text(Run(name, _SMALL_CAPITALS)) for name, _ in matrix.rows if name != MEMBERS}
    indent = max((name.width for name in names.values()), default=0) + 10
    lines = []
    for name, value in matrix.rows:
        drawn = _value(value, (matrix.unit, name), marked)
        if isinstance(value, Matrix) and (matrix.unit, name) in marked:
            drawn = framed(drawn)
        if name == MEMBERS:
            lines.append(drawn)
            continue
        nests = isinstance(value, Matrix | Members)
        # In print an attribute stands by the middle of its value; of a tall one, it would be lost.
        y = min((drawn.height - LINE) / 2, 3 if matrix.crowded else drawn.height)
        # What differs about a function is its name: the unit under it has marks of its own.
        line = compose(
            [(lit(names[name], name) if nests else names[name], 0, y), (drawn, indent, 0)]
        )
        lines.append(line if nests else lit(line, name))
    for run in matrix.runs:
        pairs = [
            lit(text(Run(name, _SMALL_CAPITALS), f" {typeset_atom(atom)}"), name)
            for name, atom in run
        ]
        lines.append(row(pairs, 12))
    lines += [text(Run(matrix.ellipsis, colour=GREY, italic=True))] * bool(matrix.ellipsis)
    body = _bracketed(column(lines, _ROW_GAP) if lines else Picture("", 4, LINE), matrix)
    body = body.as_spot("matrix", matrix.unit)
    if matrix.unit in marked:
        body = framed(body)
    if matrix.indexed:
        body = row([_index(matrix.unit, matrix.shared), body], 3, align=0)
    return of_unit(body, "unit", matrix.unit)


def _value(value: Shown, place: tuple[int, str], marked: Container[Mark]) -> Picture:
    match value:
        case str():
            return text(typeset_atom(value))
        case SemanticForm():
            lemma, frame = typeset(value)
            return text(f"‘{lemma}", Run(frame, _SMALL_CAPITALS), "’")
        case Reference(unit, lemma):
            hint = [text(Run(lemma, 13, GREY, italic=True))] if lemma else []
            return of_unit(row([_index(unit, boxed=True), *hint], 4), "reference", unit)
        case Members(items):
            return _braced(column([_member(item, place, marked) for item in items], 5))
    return _matrix(value, marked)


def _member(item: Shown, place: tuple[int, str], marked: Container[Mark]) -> Picture:
    drawn = _value(item, place, marked)
    name = item.unit if isinstance(item, Matrix | Reference) else item
    if (*place, name) not in marked:
        return drawn
    return framed(drawn) if isinstance(item, Matrix) else highlighted(drawn)


def _index(unit: int, boxed: bool) -> Picture:
    """A unit's number. The box, a tag, says that the unit is the value of more than one path."""
    digits = text(Run(str(unit), 10.5, BLUE))
    if not boxed:
        return digits
    width = digits.width + 7
    box = rectangle(0, 4, width, 13, f'fill="none" stroke="{BLUE}"')
    return compose([(digits, 3.5, 0)], width, LINE).over(box)


def _bracketed(inside: Picture, matrix: Matrix) -> Picture:
    last_nests = bool(matrix.rows) and isinstance(matrix.rows[-1][1], Matrix | Members)
    body = padded(inside, 6, 3 if last_nests or inside.height > LINE else 1)
    right, bottom = body.width, body.height
    return body.over(
        path(
            "M",
            4,
            0,
            "H",
            0,
            "V",
            bottom,
            "H",
            4,
            "M",
            right - 4,
            0,
            "H",
            right,
            "V",
            bottom,
            "h -4",
        )
    )


def _braced(inside: Picture) -> Picture:
    body = padded(inside if inside.height else Picture("", 0, LINE), 12, 1)
    height, middle = body.height, body.height / 2
    curl = min(7, height / 4)

    def brace(tip: float, spine: float, point: float) -> str:
        return path(
            *("M", tip, 0, "Q", spine, 0, spine, curl, "V", middle - curl),
            *("Q", spine, middle, point, middle, "Q", spine, middle, spine, middle + curl),
            *("V", height - curl, "Q", spine, height, tip, height),
        )

    return body.over(brace(8, 4, 0) + brace(body.width - 8, body.width - 4, body.width)).as_spot(
        "set"
    )
