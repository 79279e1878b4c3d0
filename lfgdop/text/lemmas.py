"""A word's lemma, from its form and its tags.

A form that the corpus has keeps its lemma. Any other is edited as the forms with its tag and its
ending are, *pruned* as *tuned*, and an edit that gives a lemma of the corpus is preferred.
English, where no edit leads from *bled* to *bleed*, also has lemminflect's dictionary.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from typing import Generic, NamedTuple, TypeVar

from lfgdop.lfg import Morphology, Representation, forms
from lfgdop.text.dictionary import lemmas_of
from lfgdop.text.spelling import normalize

Lexicon = dict[str, dict[str, dict[str, int]]]
"""Counts by tag, form and lemma. A tag is the fields of `_Tag`, with tabs between them."""
T = TypeVar("T", bound=Hashable)

_LONGEST_ENDING = 6
_SAMPLE = 40
"""About how many of the forms with an ending are looked at."""
_KNOWN_LEMMA = 30
"""How many times likelier a lemma is for being in the corpus."""


class _Tag(NamedTuple):
    upos: str
    feats: str
    category: str
    xpos: str


class _Edit(NamedTuple):
    """What comes off each end of a form, and what goes on."""

    old_start: str
    new_start: str
    old_end: str
    new_end: str

    def apply(self, form: str) -> str | None:
        first, end = len(self.old_start), len(form) - len(self.old_end)
        if first < end and form.startswith(self.old_start) and form.endswith(self.old_end):
            return self.new_start + form[first:end] + self.new_end
        return None


_NO_EDIT = _Edit("", "", "", "")


def count_lemmas(corpus: Iterable[Representation], lexicon: Lexicon) -> None:
    """Add a corpus to a lexicon. Words that lack their columns have the lemmas of their PREDs."""
    uses = Counter[tuple[str, str, Morphology]]()
    for each in corpus:
        leaves = each.cstructure.leaves() if each.cstructure else ()
        categories = [leaf.cat for leaf in leaves] or ["_"] * len(each.words)
        uses.update(zip(each.words, categories, each.morphology or _of_preds(each), strict=True))
    for (word, category, (lemma, upos, xpos, feats)), count in uses.items():
        tag = lexicon.setdefault(f"{upos}\t{feats}\t{category}\t{xpos}", {})
        lemmas = tag.setdefault(normalize(word), {})
        lemmas[lemma] = lemmas.get(lemma, 0) + count


def _of_preds(representation: Representation) -> list[Morphology]:
    found = [Morphology()] * len(representation.words)
    for unit in representation.fstructure:
        for form in forms(unit):
            if form.word is not None and form.lemma != "pro":
                found[form.word] = Morphology(form.lemma.removesuffix(f"#{unit.get('PRT-FORM')}"))
    return found


class _Endings(Generic[T]):
    """Forms with their lemmas, and what ``change`` sees in those that have a given ending."""

    def __init__(self, pairs: Iterable[tuple[str, str]], change: Callable[[str, str], T]) -> None:
        self._rows = sorted({(form.lower()[::-1], form, lemma) for form, lemma in pairs})
        self._change, self._changes = change, dict[str, Counter[T]]()

    def changes(self, ending: str) -> Counter[T]:
        if ending not in self._changes:
            first, end = (bisect_left(self._rows, (ending[::-1] + z,)) for z in ("", "\U0010ffff"))
            sample = self._rows[first : end : (end - first) // _SAMPLE + 1]
            if not sample:
                return Counter()
            self._changes[ending] = Counter(self._change(form, lemma) for _, form, lemma in sample)
        return self._changes[ending]

    def refine(
        self, chances: dict[str, float], form: str, apply: Callable[[T], str | None]
    ) -> dict[str, float]:
        """Each longer ending is smoothed towards the shorter, by Witten and Bell's method."""
        for size in range(min(len(form), _LONGEST_ENDING) + 1):
            uses: dict[str, int] = {}
            for change, count in self.changes(form[len(form) - size :]).items():
                if outcome := apply(change):
                    uses[outcome] = uses.get(outcome, 0) + count
            if not uses:
                break
            total = sum(uses.values()) + len(uses)
            chances = {
                outcome: (uses.get(outcome, 0) + len(uses) * chances.get(outcome, 0)) / total
                for outcome in chances | uses
            }
        return chances


class _Class:
    """The words that have any of some tags."""

    def __init__(self, words: dict[_Tag, dict[str, dict[str, int]]]) -> None:
        self.words = words

    def lemma(self, form: str) -> str | None:
        uses: dict[str, int] = {}
        for lemmas in [words[form] for words in self.words.values() if form in words]:
            for lemma, count in lemmas.items():
                uses[lemma] = uses.get(lemma, 0) + count
        uses.pop("_", None)
        return max(uses, key=uses.__getitem__, default=None)

    def likeliest_tag(self, form: str) -> _Tag | None:
        def uses(tag: _Tag) -> tuple[int, int]:
            words = self.words[tag]
            return sum(sum(words.get(f, {}).values()) for f in (form, form.lower())), len(words)

        return max(self.words, key=uses if len(self.words) > 1 else None, default=None)

    def tag_by_ending(self, form: str) -> _Tag | None:
        """For a form that the class lacks, the tag of those that end like it."""
        lower = form.lower()
        if any(form in words or lower in words for words in self.words.values()):
            return None
        chances = self._tags.refine({}, lower, str)
        return _Tag(*max(chances, key=chances.__getitem__).split("\t")) if chances else None

    @cached_property
    def _tags(self) -> _Endings[str]:
        pairs = ((form, "\t".join(tag)) for tag, words in self.words.items() for form in words)
        return _Endings(pairs, lambda _, tag: tag)

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        entries = (entry for words in self.words.values() for entry in words.items())
        return [(form, lemma) for form, lemmas in entries for lemma in lemmas if lemma != "_"]

    @cached_property
    def lemmas(self) -> set[str]:
        return {lemma.lower() for _, lemma in self._pairs}

    @cached_property
    def edits(self) -> _Endings[_Edit]:
        return _Endings(self._pairs, _edit)

    @cached_property
    def capitals(self) -> dict[str, _Endings[str]]:
        """For each use of capitals, the forms that are not also there without them."""
        small = {form for form, _ in self._pairs}
        pairs: dict[str, list[tuple[str, str]]] = {}
        for form, lemma in self._pairs:
            if form.lower() not in small:
                pairs.setdefault(_capitals(form), []).append((form, lemma))
        return {name: _Endings(each, _case_change) for name, each in pairs.items()}


class Lemmatizer:
    def __init__(self, lexicon: Lexicon, is_english: bool) -> None:
        words = {_Tag(*tag.split("\t")): entries for tag, entries in lexicon.items()}
        self._all, self._is_english = _Class(words), is_english
        self._class = cache(lambda tags: _Class({tag: words[tag] for tag in tags}))
        self._classes = cache(self._classes_like)
        self.morphology = lru_cache(maxsize=1 << 16)(self._morphology)

    def _morphology(self, form: str, category: str, upos: str, feats: str) -> Morphology:
        key, classes = normalize(form), self._classes(category, upos, feats)
        tag = classes[0].likeliest_tag(key) or _Tag(upos, feats, category, "_")
        if upos == "_":
            tag = classes[0].tag_by_ending(key) or tag
            upos, feats = tag.upos, tag.feats
            likeliest = self._classes(category, upos, feats)
            classes = [classes[0], likeliest[-1]]
        lemma = self._lemma(key, classes, upos)
        # A corpus keeps the capital of a verb within a title, which is not that of "Open it!".
        is_verb = self._is_english and tag.xpos.startswith("VB")
        return Morphology(lemma.lower() if is_verb else lemma, upos, tag.xpos, feats)

    def _classes_like(self, category: str, upos: str, feats: str) -> list[_Class]:
        """Ever wider classes, from the tags most like the given one to its part of speech."""
        tags = self._all.words
        alike = {tag for tag in tags if tag.category == category}
        wide = [tag for tag in tags if tag.upos == upos != "_"] or sorted(alike)
        same = [tag for tag in wide if tag.feats == feats and upos != "_"]
        groups = [[t for t in same if t in alike], same, [t for t in wide if t in alike], wide]
        return list(map(self._class, dict.fromkeys(map(tuple, filter(None, groups))) or [()]))

    def _lemma(self, form: str, classes: list[_Class], upos: str) -> str:
        lower, title = form.lower(), form.capitalize()
        if upos == "PROPN" and _capitals(form) == "upper":
            return classes[-1].lemma(form) or form
        spellings = dict.fromkeys((form, title, lower) if upos == "PROPN" else (form, lower))
        for group in classes:
            for spelling in spellings:
                if lemma := group.lemma(spelling):
                    return lemma
        if form[-1:] == "." or not any(map(str.isalpha, form)):
            return self._all.lemma(form) or form
        lemma = classes[-1].lemma(title)
        if not lemma and form.isupper() and (shouted := self._all.lemma(lower)) and upos == "PROPN":
            return shouted
        lemma = lemma or self._unseen(form, classes, upos)
        return _in_case(lemma.lower(), form, classes[-1], upos)

    def _unseen(self, form: str, classes: list[_Class], upos: str) -> str:
        """The lemma of a form that its part of speech does not have."""
        lower, narrow, wide = form.lower(), classes[0], classes[-1]
        usual = narrow.edits.changes("")
        inflects = not usual or usual[_NO_EDIT] < 0.9 * usual.total()
        # Whatever its tag, the dictionary knows that "geese" is no lemma.
        if (
            self._is_english
            and (inflects or lower[-1] == "s" or upos == "NOUN")
            and upos != "PROPN"
        ):
            listed = lemmas_of(lower, upos if usual else "AUX")
            if listed and (upos != "_" or listed != [lower]):
                return max(listed, key=lambda x: ((x == lower) != inflects, x in wide.lemmas))
        chances = {lower: 1.0}
        for group in dict.fromkeys((wide, narrow)):
            chances = group.edits.refine(chances, lower, lambda edit: edit.apply(lower))
        guess = max(chances, key=lambda x: chances[x] * (_KNOWN_LEMMA if x in wide.lemmas else 1))
        elsewhere = (self._all.lemma(lower) or self._all.lemma(form) or lower).lower()
        if guess in wide.lemmas or elsewhere == lower:
            return guess
        # The noun "spending" is its own lemma, as "building" is, though the verb's is "spend".
        is_regular = guess == lower and lower.startswith(elsewhere[:-1])
        return lower if is_regular and wide.edits.changes(lower[-3:])[_NO_EDIT] > 2 else elsewhere


@lru_cache(maxsize=1 << 16)
def _edit(form: str, lemma: str) -> _Edit:
    form, lemma, left, right = form.lower(), lemma.lower(), 0, 0
    size = _shared_start(form, lemma)
    if size < 3 and form != lemma:
        match = SequenceMatcher(None, form, lemma).find_longest_match()
        if match.size > max(2, size + 1):
            left, right, size = match
    # Only a doubled letter is undoubled: "stopped" is no model for "chirped".
    size -= size > 1 and form[left + size : left + size + 1] == form[left + size - 1]
    return _Edit(form[:left], lemma[:right], form[left + size :], lemma[right + size :])


def _shared_start(form: str, lemma: str) -> int:
    size = min(len(form), len(lemma))
    return next((place for place in range(size) if form[place] != lemma[place]), size)


def _capitals(form: str) -> str:
    if form.isupper() and form.isalpha():
        return "long upper" if len(form) > 4 else "upper"
    return "title" if form.istitle() and form.isalpha() else "mixed"


def _case_change(form: str, lemma: str) -> str:
    if lemma.islower():
        return "lower"
    return "title" if form.isupper() and not lemma.isupper() else "same"


def _in_case(lemma: str, form: str, group: _Class, upos: str) -> str:
    """The lemma with the capitals that forms like this one give theirs."""
    lower = form.lower()
    if form == lower or len(form) != len(lower):
        return lemma
    is_name = upos == "PROPN" or (_capitals(form) == "mixed" and upos not in ("VERB", "AUX"))
    chances = {"same" if is_name else "lower": 0.9}
    if endings := group.capitals.get(_capitals(form)):
        chances = endings.refine(chances, lower, str)
    size = _shared_start(lower, lemma)
    cases = {"lower": lemma, "title": lemma.capitalize(), "same": form[:size] + lemma[size:]}
    return cases[max(chances, key=chances.__getitem__)]


def analogy(pairs: Iterable[tuple[str, str]]) -> Callable[[str], str | None]:
    """Change a new word as the first of each pair is changed into the second, by its ending."""
    edits = _Endings(pairs, _edit)

    def changed(word: str) -> str | None:
        lower = word.lower()
        chances = edits.refine({}, lower, lambda edit: edit.apply(lower))
        if not chances:
            return None
        guess = max(chances, key=chances.__getitem__)
        size = _shared_start(lower, guess)
        return word if guess == lower else word[:size] + guess[size:]

    return changed
