"""A corpus's constructions: its maximal recurring fragments, ranked.

construction  what is said of each
subcorpus     the sentences to look in
ranking       finding and describing them, by the bag's own fragment search
association   their scores
output        as text, tables, records and figures
"""

from itertools import islice

from lfgdop.dop.bag import Bag, Names
from lfgdop.errors import UsageError
from lfgdop.files import StrPath
from lfgdop.running.runtime import no_collection
from lfgdop.studies.constructions.construction import Construction
from lfgdop.studies.constructions.subcorpus import Subcorpus

__all__ = ["Construction", "constructions"]


def constructions(
    bag: Bag | StrPath,
    word: Names = None,
    category: str | None = None,
    function: Names = None,
    min_count: int = 2,
    min_words: int = 0,
    limit: int | None = 20,
    ids: Names = None,
    against: Bag | StrPath | None = None,
    against_ids: Names = None,
) -> list[Construction]:
    """A bag's maximal recurring fragments. Those that their parts predict least come first.

    ``word``, ``category`` and ``function`` narrow them as in `Bag.search`, and ``ids`` to the
    sentences with those ids, in which ``*`` stands for anything. Given another bag to hold them
    ``against``, or ``against_ids`` in that bag or else in this one, they go by their keyness.
    """
    from lfgdop.studies.constructions.ranking import Ranking

    if min_count < 2:
        raise UsageError("a construction recurs, so the least count must be 2 or more")
    if against_ids is not None and ids is None and against is None:
        raise UsageError("give the ids of both sets of sentences, or a second bag")
    bag = bag if isinstance(bag, Bag) else Bag(bag)
    with no_collection():
        query = bag.query(word, category, function, min_count=min_count)
        corpus, other = Subcorpus.of(bag.path, ids), None
        if against is not None:
            other = Subcorpus.of(against.path if isinstance(against, Bag) else against, against_ids)
        elif against_ids is not None:
            other = Subcorpus.of(bag.path, against_ids, without=set(corpus.ids))
        return list(islice(Ranking(corpus, bag.settings, other).ranked(query, min_words), limit))
