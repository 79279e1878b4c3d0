"""Searching a corpus or a bag, by words or by f-description.

>>> found = search("corpora/english-train.lfgbank", "(^ XCOMP SUBJ)=(^ OBJ) (^ PRED FN)=%verb")
>>> found.table("%verb").most_common(1)
[(('persuade',), 5)]
"""

from lfgdop.query.corpus import Found, Hit, search
from lfgdop.query.records import Match

__all__ = ["Found", "Hit", "Match", "search"]
