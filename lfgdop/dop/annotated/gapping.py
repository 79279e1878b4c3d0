"""Gapping: in *Kim ate rice and Lee soup*, the entry of *ate* describes both conjuncts.

The second is annotated `GAPPED`, and *ate* keeps the entry that it has anywhere else. `assemble`
applies that entry once more.
"""

from contextlib import suppress
from dataclasses import replace

from lfgdop.dop.annotated.annotation import annotate
from lfgdop.dop.annotated.assembly import Dangling, assemble
from lfgdop.dop.annotated.descriptions import ELIDED, GAPPED, MEMBER, AnnotatedNode
from lfgdop.dop.annotated.gaps import Gapped
from lfgdop.dop.annotated.layout import Layout
from lfgdop.lfg import PRED, Clash, Representation, forms, identity, links


def with_gapping(
    whole: Representation, gapped: Gapped
) -> tuple[list[AnnotatedNode], Layout] | None:
    """The annotated tree of a sentence with gapping, if that builds the ``whole`` again."""
    given = gapped.representation
    marks = {unit for _, unit, attribute in given.credits if attribute == ELIDED}
    if not marks:
        return None
    units = [dict(unit) for unit in given.fstructure]
    conjuncts = [n for n, unit in enumerate(units) if any(to in marks for _, to in links(unit))]
    copied = {word for word, unit, name in given.credits if name == ELIDED}
    spoken = _under(given, [leaf.f for at, leaf in _leaves(given) if at in copied])
    inside = _under(given, conjuncts) - spoken
    credits = [each for each in given.credits if not (each.word in copied and each.unit in inside)]
    for unit, name in {each[1:] for each in given.credits} - {each[1:] for each in credits}:
        del units[unit][name]
    for unit in conjuncts:
        units[unit].pop(PRED, None)
    emptied = {unit for unit in inside if not forms(units[unit])}
    bare = replace(given, fstructure=tuple(units), credits=tuple(credits))
    tree, layout = annotate(bare, gapped.traces | emptied)
    for place in filter(None, map(layout.homes.get, conjuncts)):
        if tree[place].annotation == MEMBER:
            tree[place] = tree[place]._replace(annotation=GAPPED)
    with suppress(Clash, Dangling):
        if identity(assemble(tree, whole.words, lenient=False)[0]) == identity(whole):
            return tree, layout
    return None


def _leaves(representation: Representation) -> enumerate:
    return enumerate(representation.cstructure.leaves() if representation.cstructure else ())


def _under(representation: Representation, tops: list[int]) -> set[int]:
    found = list(tops)
    for unit in found:
        found += {target for _, target in links(representation.fstructure[unit])}.difference(found)
    return set(found)
