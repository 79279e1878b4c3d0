"""What a list of words shows of how its text is cut: the first guess at each decision."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from lfgdop.text.characters import Atoms

# This matches the kinds of a chunk's atoms, not its text.
_PIECE = re.compile(
    r"""(?:i\.){2,}(?![ain]) | [@\#][ai][ain_]* | ^[:;]-?[()]$
      | (?:(?<![ain.)\]"'h])\.(?=n))? [ain_]+ (?:(?:[-'.&]|(?<=n)[,:/](?=n))[ain_]+)*
      | \.{2,} | -{2,} | [!?]{2,} | .""",
    re.VERBOSE,
)
_ENCLITIC = re.compile(r"n't|'[^\W\d_]{1,2}")
_PROCLITIC = re.compile(r"(?:[^\W\d_]|[^\W\d_]{0,5}qu|[^\W\d_]{1,3}ll|un)'")
_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")
_ELIDED = re.compile(r"em|til|till|cause|tis|twas|bout|\d0")
_FUSED = ["can not", "gon na", "wan na", "got ta", "lem me", "gim me"]
"""Penn-style corpora cut these. They are cut only if the vocabulary has both halves."""

TITLES = frozenset(
    re.findall(
        r"\w+",
        """Mr Mrs Ms Mx Messrs Dr Drs Prof Rev Fr St Mt Ft Hon Pres Gov Sen Rep Supt Insp Det Gen
        Col Maj Capt Cmdr Adm Lt Sgt Cpl Pvt Mme Mlle Sra vs cf viz""",
    )
)
"""Abbreviations that stand before a name, and so end no sentence."""
_ABBREVIATIONS = frozenset(
    re.findall(
        r"\w+",
        """Jr Sr Esq Inc Ltd Corp Co Bros Dept Univ Assn Ave Blvd Rd etc approx al ibid eds pp dept
        Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Fig Figs Eq Vol Ch Sec No Nos""",
    )
)
_RARE = 0.003
LONGEST_RUN = 8
"""The most atoms of a word that is looked up."""
JOIN, CUT, SURE = -1.0, 1.0, 3.0


class Vocabulary:
    """Words by their keys, with their counts. ``known`` has them in lower case."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts = counts
        self.known: dict[str, int] = {}
        for word, count in counts.items():
            lower = word.lower()
            self.known[lower] = self.known.get(lower, 0) + count
        marked = [word for word in self.known if not word.isalnum()]
        self.enclitics = _longest_first(filter(_ENCLITIC.fullmatch, marked))
        self._proclitics = set(filter(_PROCLITIC.fullmatch, marked))
        # A corpus that splits clitics off still has the odd typo, such as "it's" for "its".
        unsplit = [word for word in marked if self._has_clitic(word)]
        if len(unsplit) < _RARE * len(self.known):
            for word in unsplit:
                del self.known[word]
        self.fused = {
            "".join(words): words
            for words in map(str.split, _FUSED)
            if all(word in self.known for word in words) and "".join(words) not in self.known
        }
        self.phrases = _longest_first(word for word in marked if " " in word.strip())
        self._first_parts = {word[:-1] for word in marked if word[-1:] == "+" and len(word) > 1}
        hyphenated = [word.split("-")[0] for word in marked if _HYPHENATED.fullmatch(word)]
        # Where hyphens split words, the few that stay whole start with a prefix such as "non-".
        self._prefixes = {prefix for prefix, uses in Counter(hyphenated).items() if uses > 1}
        loose = sum(first not in self._prefixes for first in hyphenated)
        self._splits_hyphens = "-" in self.known and loose < _RARE * len(self.known)

    def _has_clitic(self, word: str) -> bool:
        return any(word.endswith(c) and word[: -len(c)] in self.known for c in self.enclitics)

    def words_in(self, atoms: Atoms) -> list[tuple[int, int]]:
        """Each span of atoms that is a known word, with the longer ones last."""
        lower, spans = [key.lower() for key in atoms.keys], []
        for first in range(len(lower)):
            word = ""
            for end, key in enumerate(lower[first : first + LONGEST_RUN], first + 1):
                word += key
                if word in self.known:
                    spans.append((first, end))
        return spans

    def cuts(self, atoms: Atoms, words: list[tuple[int, int]], following: str) -> list[float]:
        """For the place before each atom and after the last, whether a token ends there.

        ``words`` is what `words_in` gives, and ``following`` is the shape of the next chunk.
        """
        keys, kinds = atoms.keys, atoms.kinds
        cuts = [CUT] + [JOIN] * len(keys)
        for piece in _PIECE.finditer(kinds):
            cuts[piece.end()] = CUT
            if kinds[piece.start()] == ".":
                cuts[piece.start() + 1] *= SURE if kinds[piece.end() - 1] == "n" else 1
            for inner in range(piece.start() + 1, piece.end() - 1):
                before, sign, after = keys[inner - 1 : inner + 2]
                if sign == "'" and f"{before.lower()}'" in self._proclitics:
                    cuts[inner + 1] = CUT
                elif self._stands_between(before, sign, after):
                    cuts[inner] = cuts[inner + 1] = CUT
        # From left to right, the longest known word that is made of whole pieces.
        longest = {first: end for first, end in words if cuts[first] > 0 < cuts[end]}
        reached = 0
        for first, end in longest.items():
            if first >= reached:
                cuts[first + 1 : end], reached = [JOIN] * (end - first - 1), end
        for place in range(1, len(keys)):
            before, after = keys[place - 1 : place + 1]
            if after == "." and kinds[place - 1] in "ai" and cuts[place - 1] > 0 < cuts[place + 1]:
                cuts[place] = self._full_stop(
                    before, "".join(keys[place + 1 : place + 2]) or following
                )
            elif before == "'" and cuts[place - 1] > 0 and _ELIDED.fullmatch(after.lower()):
                is_quoted = kinds.count("'") > 1 or kinds[place - 2 : place - 1] in ("a", "i", "n")
                cuts[place] = cuts[place] if is_quoted else JOIN * SURE
        return cuts

    def _stands_between(self, before: str, sign: str, after: str) -> bool:
        if sign == "-":
            return self._splits_hyphens and before.lower() not in self._prefixes
        # A full stop that lacks its space.
        is_word = len(before) > 1 and before in self.known and after.lower() in self.known
        return sign == "." and is_word and before.isalpha() and after.istitle()

    def _full_stop(self, word: str, following: str) -> float:
        """Whether a full stop is a token, and not the end of an abbreviation."""
        bare, dotted = self.counts.get(word, 0), self.counts.get(f"{word}.", 0)
        goes_on = following[:1].islower() or following[:1].isdigit() or following[:1] in (",", ";")
        if word in TITLES and following and (not bare or dotted):
            return JOIN * SURE
        if word in _ABBREVIATIONS and (goes_on or (following and not bare and word != "No")):
            return JOIN * (1 if bare else SURE)
        if f"{word.lower()}." in self.known:
            is_rare = self.known.get(word.lower(), 0) >= self.known[f"{word.lower()}."]
            if goes_on or not is_rare:
                return JOIN
        is_initial = len(word) == 1 and word.isupper() and word != "I"
        return JOIN if is_initial and following else CUT

    def compound(self, word: str) -> list[str] | None:
        """The parts of a compound, if the vocabulary has such as XLE's ``bil+`` and ``+veien``."""
        lower = word.lower()
        for cut in range(1, len(word)) if self._first_parts else ():
            if lower[:cut] in self._first_parts and f"+{lower[cut:]}" in self.known:
                return [f"{word[:cut]}+", f"+{word[cut:]}"]
        return None


def _longest_first(words: Iterable[str]) -> list[str]:
    return sorted(words, key=lambda word: (-len(word), word))
