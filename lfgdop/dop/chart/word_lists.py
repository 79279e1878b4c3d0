"""The frames that a word borrows follow its lemma, where the converter's lists name it.

A corpus shows few of a language's control and raising verbs. The lists that gave its own verbs
their frames say as much about the others: *implore* does not raise, and *promise* keeps control.
"""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache

import numpy as np

from lfgdop.annotate.predicates import controller, has_frame
from lfgdop.dop.chart.descriptions import SELF, SUBJECT, Description
from lfgdop.dop.chart.subtrees import decoded
from lfgdop.dop.chart.vocabulary import Vocabulary
from lfgdop.dop.kernel import Array

FACTORS = {True: 10.0, None: 1.0, False: 0.0}
"""On a category's share of a frame that a lemma is listed with, is not, or cannot have."""
FOLLOWED = 0.9
"""The lists apply to a corpus in which they allow this share of the entries with an XCOMP."""


class WordLists:
    def __init__(self, vocabulary: Vocabulary, parts: Sequence[int], texts: Sequence[str]) -> None:
        self._vocabulary = vocabulary
        # Most parts have no form, and decoding every part would slow the start.
        self._forms = [decoded(texts[n]).form() if '{"form"' in texts[n] else None for n in parts]
        # A frame that leaves its XCOMP without a controller comes of a flaw in the treebank.
        self._flawed = np.array(
            [
                bool(form and "XCOMP" in form.governed and not _controls(decoded(texts[n])))
                for form, n in zip(self._forms, parts, strict=True)
            ]
        )
        self._distinct = {form: number for number, form in enumerate(dict.fromkeys(self._forms))}
        self._places = np.array([self._distinct[form] for form in self._forms])
        self.factors, self._spread = (
            lru_cache(10_000)(self._factors),
            cache(self._spread_over_parts),
        )

    @cached_property
    def apply(self) -> bool:
        lexemes, lemmas = self._vocabulary.habits.lexemes, self._vocabulary.lemmas
        is_open = np.array([bool(form and "XCOMP" in form.governed) for form in self._forms])
        allowed = [
            has_frame(lemmas[each["lemma"]], form) is not False
            for each in lexemes[is_open[lexemes["parts"][:, 0]]]
            if (form := self._forms[each["parts"][0]])
        ]
        return bool(allowed) and sum(allowed) >= FOLLOWED * len(allowed)

    def _factors(self, lemma: str) -> Array:
        """[parts]: the factor on each frame."""
        verdicts = [has_frame(lemma, f) if f and self.apply else None for f in self._distinct]
        return self._spread(tuple(verdicts))

    def _spread_over_parts(self, verdicts: tuple[bool | None, ...]) -> Array:
        factors = np.array([FACTORS[each] for each in verdicts], np.float32)[self._places]
        return factors * ~(self._flawed & self.apply)

    def controlled(self, frame: Description, lemma: str) -> Description:
        """A borrowed frame, with the subject as its controller if the lemma says so."""
        form, own = frame.form(), frame.variable(SELF)
        if not form or not {"OBJ", "XCOMP"} <= set(form.governed) or own is None:
            return frame
        if controller(lemma, form.governed) != SUBJECT or not self.apply:
            return frame
        kept = [each for each in frame.equations if each[1] != SUBJECT]
        complement = next((v for h, name, v in kept if (h, name) == (own, "XCOMP")), None)
        if type(complement) is not int:
            return frame
        new = 1 + max(value for each in frame.equations for value in each if type(value) is int)
        return frame._replace(equations=(*kept, (own, SUBJECT, new), (complement, SUBJECT, new)))


def _controls(frame: Description) -> bool:
    return any(path == ("XCOMP", SUBJECT) for path, _ in frame.paths(frame.variable(SELF)))
