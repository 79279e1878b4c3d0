"""The capitals that a corpus would have written, for a sentence whose own say nothing.

In *STORM HITS OSLO*, *Storm Hits Oslo* and *storm hits oslo*, they do not tell a name from another
word. All three are parsed as *Storm hits Oslo*.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from lfgdop.lfg import Node, Representation
from lfgdop.text.dictionary import lemmas_of
from lfgdop.text.lemmas import Lexicon
from lfgdop.text.spelling import normalize

MINOR = 0.002
"""A title may leave a word in lower case if it has this share of the corpus, as *of* does."""
LONGEST_ACRONYM = 3
IN_A_NAME = 0.15
"""The share of a word's uses that must have a capital, for it to get one beside a name."""


class Capitals:
    def __init__(self, lexicon: Lexicon, has_dictionary: bool) -> None:
        self._lexicon, self._has_dictionary = lexicon, has_dictionary

    def restored(self, words: Sequence[str]) -> tuple[str, ...]:
        if not self._say_nothing(words):
            return tuple(words)
        choices = [self._spellings_of(word) for word in words]
        usual = [max(each, key=each.__getitem__) for each in choices]
        is_name = [False, *(word.istitle() and word != "I" for word in usual), False]
        for place, each in enumerate(choices):
            title = usual[place].capitalize()
            is_beside = is_name[place] or is_name[place + 2]
            if is_beside and usual[place].islower() and each[title] > IN_A_NAME * each.total():
                usual[place] = title
        first = next(place for place, word in enumerate(words) if _has_case(word))
        usual[first] = usual[first][:1].upper() + usual[first][1:]
        # The corpus's keys have straight quotes, which are no change of case.
        return tuple(
            [
                word if normalize(word) == new else new
                for word, new in zip(words, usual, strict=True)
            ]
        )

    def _say_nothing(self, words: Sequence[str]) -> bool:
        """Whether the words are all in lower case, all in capitals, or in a title's case."""
        cased = [word for word in words if _has_case(word[:1])]
        small = [word for word in cased if word.islower()]
        if len(small) == len(cased):
            return bool(cased)
        return 2 * len(small) < len(cased) - 1 and self._minor.issuperset(small)

    @cached_property
    def _minor(self) -> set[str]:
        least = MINOR * sum(map(Counter.total, self._spellings.values()))
        return {word for word, counts in self._spellings.items() if counts[word] > least}

    def _spellings_of(self, word: str) -> Counter[str]:
        lower = normalize(word).lower()
        if not _has_case(word):
            return Counter([word])
        if lower in self._spellings:
            return self._spellings[lower]
        if self._has_dictionary and lemmas_of(lower):
            return Counter([lower])
        is_shouted = word.isupper() and word.isalpha() and len(word) > LONGEST_ACRONYM
        return Counter([word.capitalize() if is_shouted else word])

    @cached_property
    def _spellings(self) -> dict[str, Counter[str]]:
        """By lower case. A capital that the lemma lacks is only the sentence's, or a title's."""
        found: dict[str, Counter[str]] = {}
        for forms in self._lexicon.values():
            for form, lemmas in forms.items():
                counts = found.setdefault(lower := form.lower(), Counter())
                for lemma, count in lemmas.items():
                    counts[form if lemma[:1].isupper() else lower] += count
        return found


def _has_case(word: str) -> bool:
    return word.lower() != word.upper()


def with_words(analysis: Representation, words: Sequence[str]) -> Representation:
    """The analysis over other spellings of its words."""
    spellings = iter(words)

    def respelled(node: Node) -> Node:
        if node.word is not None:
            return node._replace(word=next(spellings))
        return node._replace(children=tuple(map(respelled, node.children)))

    tree = analysis.cstructure and respelled(analysis.cstructure)
    return replace(analysis, words=tuple(words), cstructure=tree)
