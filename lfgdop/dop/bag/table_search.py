"""Looking fragments up in a bag that is not lexical, whose f-structures depend on the cuts."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from sqlite3 import Connection
from typing import TYPE_CHECKING

from lfgdop.analysis import FragmentUse
from lfgdop.dop.fragments.queries import Query, bare_tree, depth_of, folded
from lfgdop.lfg import Representation

if TYPE_CHECKING:
    from lfgdop.dop.exact.model import ExactModel


@dataclass(frozen=True)
class TableSearch:
    """It searches the ``fragments`` table, and has the exact composer count what it finds."""

    database: Connection
    model: ExactModel

    def search(self, query: Query, limit: int) -> list[FragmentUse]:
        return list(map(self.look_up, islice(filter(query.admits, self._listed(query)), limit)))

    def variants(self, fragment: Representation) -> list[FragmentUse]:
        tree = bare_tree(fragment)
        if not depth_of(tree):
            return []
        phrases = tuple([(folded(word),) for word in fragment.words])
        listed = self._listed(Query(phrases, tree.cat, depth=depth_of(tree)))
        return [self.look_up(each) for each in listed if bare_tree(each) == tree]

    def look_up(self, fragment: Representation) -> FragmentUse:
        return self.model.look_up(fragment)

    def _listed(self, query: Query) -> Iterator[Representation]:
        from lfgdop.formats.lfgbank import parse_fragment

        forms = self.database.execute(
            "SELECT CAST(form AS TEXT) FROM fragments WHERE count >= ? "
            "AND category = ifnull(?, category) "
            "AND depth = ifnull(?, depth) ORDER BY count DESC, depth, form",
            [query.min_count, query.category, query.depth],
        )
        # Reading a form is slow, and a plain name is sure to stand in it as it is.
        names = [folded(name) for name in chain(*query.phrases, query.functions) if name.isalnum()]
        for (form,) in forms:
            if all(name in form.lower() for name in names):
                yield parse_fragment(form)
