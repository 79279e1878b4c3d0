"""LFG-DOP under any settings: fragments carry their f-structures, and the unifier composes them.

Bod and Kaplan's corpus is *John fell* (singular) and *people walked* (plural). With Discard it
gives *John walked* three readings: singular, plural and unmarked.

>>> import math
>>> from lfgdop.dop.settings import Settings
>>> from lfgdop.formats import read_corpus
>>> model = ExactModel(read_corpus("corpora/bod-kaplan.lfgbank"), Settings.of("bod-kaplan"))
>>> found = model.parse(["John", "walked"], trees=None)
>>> [round(math.exp(reading.weight - found.total), 3) for reading in found.readings]
[0.353, 0.353, 0.294]

To build, `cut_points` finds where each corpus tree may be cut and which units each piece keeps,
`index` stores that as arrays, and `estimators` counts the tokens. To parse, `forest` packs the
c-structures, `compose` unifies the `fragments` that match them, and `derivations` gathers the
results into readings. `ranking` does the same for one given candidate. `model` is the face.
"""

from lfgdop.dop.exact.estimators import Summary
from lfgdop.dop.exact.model import ExactModel

__all__ = ["ExactModel", "Summary"]
