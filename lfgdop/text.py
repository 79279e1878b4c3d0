"""Text as people type it: the key that words are matched by, and tokenising."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

_STRAIGHT = str.maketrans("‘’‚‛ʼ“”„‟", "'''''\"\"\"\"")
_PENN = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PENN_BRACKET = re.compile("|".join(_PENN))

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")

# Python's \w leaves out combining marks, so a letter here is anything but a space or a sign.
_SIGNS = r"\s!-/:-@\[-^`{-~¡-©«-±´¶-¸»¿×÷\u2010-\u205e\u20a0-\u2bff\u3001-\u303f،؛؟।॥！，：；？（）"
_LETTER = f"[^{_SIGNS}\U0001f000-\U0001faff]"
_ADDRESS = re.compile(
    r"""(?:https?://|ftp://|www\.)(?:[^\s<>"()]|\([^\s<>"()]*+\))*(?:[\w/=#]|\(\w++\))
      | \w[\w.+-]{0,64}+@\w[\w-]*+(?:\.[\w-]++)+""",
    re.VERBOSE,
)
_PIECE = re.compile(
    rf"""{_ADDRESS.pattern}
      | (?:[^\W\d_]\.){{2,}}(?!\w) | [A-Z]\.$(?<!I\.)
      | [@\#](?=[^\W\d])\w+
      | {_LETTER}++(?:(?:[-'.&]|(?<=\d)[,:/](?=\d)){_LETTER}++)*+
      | \.{{2,}} | -{{2,}} | [!?]{{2,}} | \S""",
    re.VERBOSE,
)
_ENCLITIC = re.compile(r"n't|'[^\W\d_]{1,2}")
_PROCLITIC = re.compile(r"(?:[^\W\d_]|[^\W\d_]{0,5}qu|[^\W\d_]{1,3}ll|un)'")
_HYPHENATED = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)+")
_FUSED = {"cannot": 3, "gonna": 3, "wanna": 3, "gotta": 3, "lemme": 3, "gimme": 3}
"""Where Penn-style corpora cut these. They are cut only if the vocabulary has both halves."""
_RARE = 0.003
_LONGEST_RUN = 5
_LONGEST_WORD = 100


@lru_cache(maxsize=1 << 16)
def normalize(word: str) -> str:
    """The key under which words are matched: NFC, straight quotes, and ``(`` for ``-LRB-``."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", word).translate(_STRAIGHT)
    if "B-" in word:
        word = plain_brackets(word)
    return '"' if word in ("``", "''") else word


def plain_brackets(word: str) -> str:
    """The word with ``(`` for the Penn Treebank's ``-LRB-``, and so on."""
    return _PENN_BRACKET.sub(lambda match: _PENN[match[0]], word)


def is_blank(text: str) -> bool:
    return not _INVISIBLE.sub("", text).strip()


def word_offsets(token: str, words: Sequence[str], start: int) -> list[tuple[int, int]]:
    """Where the words of a multiword token are: each in its own part, if they spell the token."""
    if "".join(words) != token:
        return [(start, start + len(token))] * len(words)
    return list(pairwise(accumulate(map(len, words), initial=start)))


class Tokenizer:
    """Splits text the way that the corpus or lexicon with this vocabulary does.

    A word of the vocabulary stays whole. The vocabulary also shows which clitics come off
    (``n't``, ``l'``), whether hyphens split words, and which words span a space (``i dag``) or
    are parts of a compound (XLE's ``have+`` and ``+hunden``). ``contractions`` gives the
    words in tokens that no cut can recover, such as *du* for *de le*. Tokens come out normalised.
    """

    def __init__(
        self, vocabulary: Iterable[str], contractions: Mapping[str, Sequence[str]] | None = None
    ) -> None:
        self._contractions = contractions or {}
        self._known = {normalize(word).lower() for word in vocabulary}
        marked = [word for word in self._known if not word.isalnum()]
        self._enclitics = _longest_first(filter(_ENCLITIC.fullmatch, marked))
        self._proclitics = _longest_first(filter(_PROCLITIC.fullmatch, marked))
        # A corpus that splits clitics off still has the odd typo, such as "it's" for "its".
        unsplit = {word for word in marked if self._has_clitic(word)}
        if len(unsplit) < _RARE * len(self._known):
            self._known -= unsplit
        self._phrases: dict[str, list[list[str]]] = {}
        self._first_parts = {word[:-1] for word in marked if word[-1:] == "+" and len(word) > 1}
        hyphenated = [word for word in marked if _HYPHENATED.fullmatch(word)]
        # Where hyphens split words, the few that stay whole start with a prefix such as "non-".
        self._prefixes = {
            prefix
            for prefix, uses in Counter(word.split("-")[0] for word in hyphenated).items()
            if uses > 1
        }
        loose = [word for word in hyphenated if word.split("-")[0] not in self._prefixes]
        self._splits_hyphens = "-" in self._known and len(loose) < _RARE * len(self._known)
        for phrase in _longest_first(word for word in marked if " " in word.strip()):
            pieces = self._tokens(phrase)
            if pieces:
                self._phrases.setdefault(pieces[0], []).append([phrase, *pieces])

    def __call__(self, text: str) -> list[str]:
        tokens = self._tokens(text)
        if tokens:
            tokens[-1:] = self._without_full_stop(tokens[-1])
        return self._join_phrases(tokens) if self._phrases else tokens

    def _has_clitic(self, word: str) -> bool:
        return any(word.endswith(c) and word[: -len(c)] in self._known for c in self._enclitics)

    def _tokens(self, text: str) -> list[str]:
        chunks = map(normalize, _INVISIBLE.sub("", text).split())
        return [token for chunk in chunks for token in self._split(chunk)]

    def _split(self, chunk: str) -> list[str]:
        if chunk.lower() in self._known:
            return self._split_word(chunk)
        tokens: list[str] = []
        pieces = _PIECE.findall(chunk)
        start = 0
        while start < len(pieces):
            # The longest run of pieces that makes a known word, such as "Mr." or ":)".
            ends = range(min(len(pieces), start + _LONGEST_RUN), start, -1)
            end = next((e for e in ends if "".join(pieces[start:e]).lower() in self._known), 0)
            if end > start + 1:
                tokens.append("".join(pieces[start:end]))
                start = end
            else:
                tokens += self._split_word(pieces[start])
                start += 1
        return tokens

    def _split_word(self, word: str) -> list[str]:
        lower = word.lower()
        if lower in self._contractions:
            first, *rest = self._contractions[lower]
            if "".join([first, *rest]) == lower and len(lower) == len(word):
                ends = list(accumulate(map(len, [first, *rest])))
                return [word[start:end] for start, end in pairwise([0, *ends])]
            return [first.capitalize() if word[0].isupper() else first, *rest]
        if lower in self._known or len(word) > _LONGEST_WORD or _ADDRESS.match(word):
            return [word]
        for clitic in self._enclitics:
            if lower.endswith(clitic) and lower != clitic:
                return [*self._split_word(word[: -len(clitic)]), word[-len(clitic) :]]
        for clitic in self._proclitics:
            if lower.startswith(clitic):
                return [word[: len(clitic)], *self._split_word(word[len(clitic) :])]
        if lower in _FUSED:
            first, second = word[: _FUSED[lower]], word[_FUSED[lower] :]
            if {first.lower(), second.lower()} <= self._known:
                return [first, second]
        before, stop, after = word.partition(".")
        if after.istitle() and before.islower() and {before, after.lower()} <= self._known:
            return [before, stop, after]
        if self._splits_hyphens and "-" in word.strip("-"):
            return self._split_hyphens(word)
        return self._compound(word) or [word]

    def _split_hyphens(self, word: str) -> list[str]:
        tokens: list[str] = []
        prefix = ""
        for part in word.split("-"):
            if part.lower() in self._prefixes and not prefix and not word.endswith(part):
                prefix = f"{part}-"
            else:
                tokens += ["-", *([prefix + part] if prefix else self._split_word(part))]
                prefix = ""
        return tokens[1:]

    def _compound(self, word: str) -> list[str] | None:
        lower = word.lower()
        for cut in range(1, len(word)) if self._first_parts else ():
            if lower[:cut] in self._first_parts and f"+{lower[cut:]}" in self._known:
                return [f"{word[:cut]}+", f"+{word[cut:]}"]
        return None

    def _without_full_stop(self, last: str) -> list[str]:
        """A sentence that ends in "no." has the word "no", though "no." is an abbreviation too."""
        stem = last[:-1]
        if (
            last.endswith(".")
            and "." in self._known
            and stem.isalpha()
            and stem.lower() in self._known
        ):
            return [stem, "."]
        return [last]

    def _join_phrases(self, tokens: list[str]) -> list[str]:
        joined, start = [], 0
        lowered = [token.lower() for token in tokens]
        while start < len(tokens):
            token, size = tokens[start], 1
            for phrase, *pieces in self._phrases.get(lowered[start], ()):
                if lowered[start : start + len(pieces)] == pieces:
                    size = len(pieces)
                    token = _respaced("".join(tokens[start : start + size]), phrase)
                    break
            joined.append(token)
            start += size
        return joined


def _longest_first(words: Iterable[str]) -> list[str]:
    return sorted(words, key=lambda word: (-len(word), word))


def _respaced(letters: str, phrase: str) -> str:
    """The phrase, in the case that it was typed in."""
    if len(letters) != len(phrase.replace(" ", "")):
        return phrase
    typed = iter(letters)
    return "".join(" " if letter == " " else next(typed) for letter in phrase)
