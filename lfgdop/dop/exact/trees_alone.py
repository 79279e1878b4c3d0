"""The same bag with its f-structures taken away: the same cuts and weights, and plain Tree-DOP.

It shows what f-structures add to the choice of a tree. *John walk* is as good to it as *John fell*.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lfgdop.dop.exact.cut_points import CorpusTree
from lfgdop.dop.exact.model import Borrowed, ExactModel, no_back_off
from lfgdop.dop.readings import Reading, Readings
from lfgdop.lfg import Representation


class TreesAlone(ExactModel):
    """A reading takes its f-structure from the first of the given analyses that has its tree."""

    def tree(self, representation: Representation) -> CorpusTree:
        tree = super().tree(representation)
        tree.fstructure, tree.owners, tree.bridges = ({},), {}, []
        for node in tree.nodes:
            node.unit, node.keeps = 0, int(not node.fixed)
        return tree

    def parse(
        self,
        words: Sequence[str],
        trees: Sequence[Representation] | None,
        borrowed: Borrowed = no_back_off,
        exact: bool | None = None,
        likeliest: int | None = None,
    ) -> Readings:
        given = {_bare(each).cstructure: each for each in reversed(trees or ())}
        found = super().parse(words, trees, _bare_entries(borrowed), exact)
        readings = (
            each._replace(representation=given.get(bare.cstructure, bare))
            for each in found.readings
            for bare in [each.representation]
        )
        return replace(found, readings=readings)

    def weigh(
        self, candidate: Representation, borrowed: Borrowed = no_back_off, exact: bool = False
    ) -> Reading | None:
        reading = super().weigh(_bare(candidate), _bare_entries(borrowed), exact)
        return reading and reading._replace(representation=candidate)


def _bare(analysis: Representation) -> Representation:
    tree = analysis.cstructure and analysis.cstructure.renumbered(lambda unit: 0)
    return Representation(analysis.words, tree, ({},))


def _bare_entries(borrowed: Borrowed) -> Borrowed:
    def entries(position: int, category: str) -> Iterator[tuple[Representation, float, str]]:
        return ((_bare(entry), p, label) for entry, p, label in borrowed(position, category))

    return entries
