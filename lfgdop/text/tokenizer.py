"""From running text to sentences of words, by four kinds of decision.

    Des idées, aux 20 000 lecteurs. Oui.

``token``: does a token end between two atoms (*idées|,*)? ``sentence``: does a sentence end after
a token? ``multiword``: does a token stand for several words (*aux* for *à les*)? ``phrase``: is a
space inside a word (*20 000*)? Each is a `Question`, which the same code asks in training.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from math import inf
from typing import NamedTuple

from lfgdop.lfg import Span, Surface
from lfgdop.limits import MAX_WORDS
from lfgdop.text.characters import Atoms, atoms_of, patterns, shape, unwrapped
from lfgdop.text.linear import Question, Weights, score
from lfgdop.text.spelling import is_blank, located, normalize, word_offsets
from lfgdop.text.vocabulary import CUT, JOIN, TITLES, Vocabulary

Written = tuple[tuple[str, ...], Surface]
"""A sentence's words, and where they are in its text."""

_TERMINAL = re.compile("[.!?…。！？｡؟۔।॥።፧։။។]+")
_CLOSING = frozenset("\"')]}»›」』）】》")
_OPENING_BRACKETS, _CLOSING_BRACKETS = frozenset("([（"), frozenset(")]）")
_OPENERS = frozenset(["The", "A", "It", "He", "She", "They", "We", "This", "There", "Then", "But"])
"""English words that start a sentence after an abbreviation, whatever the vocabulary."""
_FIRST_WORD = re.compile(r"\w+|.")
_QUOTES = frozenset('"«»「」')
PLAIN = re.compile("[A-Za-z]+[,;?]?")
"""Most chunks are such, and need no decision."""
_BLOCK = re.compile(r"(?s).{1,4000}\S{0,4000}")
_LOOKAHEAD = 4
"""The end of a sentence is settled once this many tokens follow it."""
_LONGEST_SENTENCE = MAX_WORDS * 9 // 10
"""In tokens. Running text that goes on for longer is cut at the likeliest place."""
_LONGEST_WORD = 100


class Token(NamedTuple):
    start: int
    end: int
    key: str


class Tokenizer:
    """Splits text the way that a corpus or a lexicon does. Words keep their spelling.

    ``vocabulary`` may have counts. ``multiwords`` gives, for a token in lower case, how often it
    stood for which words, with tabs between them. ``ranges`` says whether the corpus calls such a
    token a multiword token even when its words spell it, as in *ca* and *n't*.
    """

    def __init__(
        self,
        vocabulary: Iterable[str] = (),
        multiwords: Mapping[str, Mapping[str, int]] | None = None,
        weights: Mapping[str, Weights] | None = None,
        ranges: bool = False,
    ) -> None:
        counts = (
            vocabulary if isinstance(vocabulary, Counter) else Counter(map(normalize, vocabulary))
        )
        self.vocabulary = Vocabulary(counts)
        fused = {token: {"\t".join(words): 1} for token, words in self.vocabulary.fused.items()}
        self._all_multiwords = multiwords or {}
        seen = {token: uses for token, uses in self._all_multiwords.items() if any(uses.values())}
        self._multiwords = fused | seen
        self._weights, self._ranges = weights or {}, ranges
        self._spans = lru_cache(maxsize=1 << 14)(self._token_spans)

    def __call__(self, text: str) -> list[str]:
        """The words of one sentence."""
        return list(self.sentence(text)[0])

    def sentence(self, text: str, start: int = 0) -> Written:
        """A text, which is at ``start`` in its input, as one sentence."""
        return self._written(text, self._tokens(text), start)

    def split(self, lines: Iterable[str]) -> Iterator[Written]:
        """The sentences of running text, as its lines arrive, each with its line end."""
        text, start, opens, enough = "", 0, True, 0
        for line in _ended(lines):
            ends_paragraph = is_blank(line)
            for block in [line] if ends_paragraph else _BLOCK.findall(line):
                text += block
                # Waiting for the text to double keeps a very long sentence from taking forever.
                if len(text) < enough and not ends_paragraph:
                    continue
                tokens, first = self._tokens(text), 0
                for end in self._sentence_ends(tokens):
                    if not ends_paragraph and end + _LOOKAHEAD > len(tokens):
                        break
                    yield self._written(text, tokens[first:end], start, opens)
                    first, opens = end, False
                done = tokens[first].start if first < len(tokens) else len(text)
                text, start = text[done:], start + done
                opens, enough = opens or ends_paragraph, 2 * len(text)

    def _says_yes(self, kind: str, question: Question) -> bool:
        return score(self._weights.get(kind, {}), question) > 0

    # Tokens

    def _tokens(self, text: str) -> list[Token]:
        tokens = []
        for start, chunk, following in chunks_of(text):
            end = start + len(chunk)
            if not PLAIN.fullmatch(chunk):
                spans = self._spans(chunk, self.case_after(chunk, following))
                tokens += [Token(start + left, start + right, key) for left, right, key in spans]
            elif chunk[-1].isalpha():
                tokens.append(Token(start, end, chunk))
            else:
                tokens += [Token(start, end - 1, chunk[:-1]), Token(end - 1, end, chunk[-1])]
        return tokens

    def case_after(self, chunk: str, following: str) -> str:
        """All that the next chunk says of how a chunk is cut."""
        word = _FIRST_WORD.match(following) if chunk[-1] == "." else None
        return self._case(word[0]) if word else ""

    def _token_spans(self, chunk: str, following: str) -> list[Token]:
        atoms = atoms_of(chunk)
        asked = self.token_questions(atoms, following)
        joins = {place for place, question in asked if not self._says_yes("token", question)}
        cuts = [place for place in range(len(atoms.keys) + 1) if place not in joins]
        return [
            Token(atoms.starts[first], atoms.ends[end - 1], "".join(atoms.keys[first:end]))
            for first, end in pairwise(cuts)
        ]

    def token_questions(self, atoms: Atoms, following: str) -> Iterator[tuple[int, Question]]:
        """Whether a token ends before each atom but the first.

        The place in question is between b and c, in a run of atoms a b c d with shapes p q r s.
        """
        size, known = len(atoms.keys), self.vocabulary.known
        if size < 2:
            return
        words = self.vocabulary.words_in(atoms)
        guesses = self.vocabulary.cuts(atoms, words, following)
        # The lengths of the longest known words that end at, start at and run across each place.
        ending, starting, across = ([0] * (size + 1) for _ in range(3))
        for first, end in words:
            length = min(end - first, 4)
            ending[end], starting[first] = max(ending[end], length), length
            for place in range(first + 1, end):
                across[place] = max(across[place], length)
        keys = ["", "", *(key.lower() for key in atoms.keys), "", ""]
        shapes = ["", "", *map(shape, atoms.keys), "", ""]
        for place in range(1, size):
            if "W" in atoms.kinds[place - 1 : place + 1]:
                continue
            (a, b, c, d), (p, q, r, s) = keys[place : place + 4], shapes[place : place + 4]
            guess, left, right = guesses[place], ending[place], starting[place]
            kind = f"{guess} {q} {r}"
            features = [
                kind, f"S {p} {kind} {s}", f"L {p} {kind}", f"R {kind} {s}",
                f"b {b} {r}", f"c {q} {c}", f"bc {b} {c}", f"ab {a} {b} {r}", f"cd {q} {c} {d}",
                f"w {left} {right} {across[place]} {kind}",
            ]  # fmt: skip
            if "h" in atoms.kinds[place - 1 : place + 1]:
                features += [
                    f"a {a}", f"d {d}", f"l {b} {right}", f"r {left} {c}", f"x {across[place]}",
                    f"1 {_size(known.get(b, 0))} {_size(known.get(c, 0))} {across[place] > 0}",
                    f"2 {[_size(known.get(pair, 0)) for pair in (a + b, b + c, c + d)]}",
                    f"g {guesses[place - 1]} {guess} {guesses[place + 1]} {left} {right}",
                ]  # fmt: skip
            elif c == ".":
                after = s or following
                word = f"{q} {min(len(b), 5)} {left} {set(b).isdisjoint('aeiouy')}"
                features += [f". {kind} {after}", f".w {word} {guess}", f".n {word} {after}"]
                features += [f".b {b} {after}"]
            elif "n" in atoms.kinds[place - 1 : place + 1]:
                features += [f"n {q} {min(len(b), 5)} {r} {min(len(c), 5)} {s} {right}"]
            yield place, Question(guess, features)

    def _case(self, key: str) -> str:
        """A word's shape, and whether its capital is more likely a name's or a sentence's."""
        if not key[:1].isupper():
            return shape(key[:1])
        counts = self.vocabulary.counts
        lower, upper = counts.get(key.lower(), 0), counts.get(key, 0)
        commonness = (lower > 0) + (lower > upper) + (lower > 4 * upper + 4)
        return f"{shape(key)[:2]}{commonness}{upper > 0}"

    # Sentences

    def _sentence_ends(self, tokens: list[Token]) -> Iterator[int]:
        first = 0
        while first < len(tokens):
            window = tokens[first : first + _LONGEST_SENTENCE + 2]
            best, end = -inf, min(len(window), _LONGEST_SENTENCE)
            for place, question in self.sentence_questions(window):
                points = score(self._weights.get("sentence", {}), question)
                if points > 0 or (points >= best and len(window) > _LONGEST_SENTENCE >= place):
                    best, end = points, place
                if points > 0:
                    break
            first += end
            yield first

    def sentence_questions(self, tokens: Sequence[Token]) -> Iterator[tuple[int, Question]]:
        """Whether the sentence that the tokens start with ends before each likely one.

        The place in question is between c and d, in a run of tokens a b c d e.
        """
        a = b = c = last = ""
        depth = quotes = 0
        for place in range(1, len(tokens)):
            before, token = tokens[place - 1], tokens[place]
            a, b, c, d = b, c, before.key, token.key
            if c.isalnum():
                last = c
                if d[0].isalpha() and not (d[0].isupper() and d.lower() in self.vocabulary.counts):
                    continue
            elif c not in _CLOSING and not _is_emoji(c):
                last = c
            depth += (c in _OPENING_BRACKETS) - (depth > 0 and c in _CLOSING_BRACKETS)
            quotes += c in _QUOTES
            is_terminal, is_spaced = bool(_TERMINAL.fullmatch(last)), before.end < token.start
            after = tokens[place + 1] if place + 1 < len(tokens) else Token(token.end + 1, 0, "")
            # A quotation mark opens if it clings to the next word, or is the first of a pair.
            clings = token.end == after.start and (is_spaced or not (last.isascii() or quotes % 2))
            closes = d in _CLOSING and not (d in "\"'" and clings)
            if (c == "," and d.islower()) or not (is_spaced or (is_terminal and not closes)):
                continue
            e, case, length = after.key, self._case(d), _size(place)
            if closes or d[0] in ",;:" or _TERMINAL.match(d) or _is_emoji(d):
                guess = JOIN
            elif not is_terminal:
                is_capitalised = case[:3] in ("Aa2", "Aa3") or d in _OPENERS
                guess = CUT if c[-1] == "." and is_capitalised and c[:-1] not in TITLES else JOIN
            elif d[0].islower():
                guess = CUT if is_spaced and c in ".?!" and tokens[0].key.islower() else JOIN
            else:
                guess = JOIN if place == 2 and b.isdecimal() else CUT
            end = c if not c.isalnum() and len(c) < 4 else shape(c)[-3:]
            kind = f"{guess} {end} {is_spaced}"
            left, right = c.lower(), d.lower()
            features = [
                kind, f"k {kind} {case}", f"g {guess} {case}", f"c {left}", f"cs {left} {case[:2]}",
                f"d {right} {case[:1]} {guess}", f"ed {end} {right} {case[:1]}",
                f"de {right} {e.lower()} {guess}", f"ds {kind} {case} {shape(e)}",
                f"b {b.lower()} {end}", f"bs {shape(a)} {shape(b)} {kind} {case[:1]}",
                f"n {length} {kind}", f"nc {length} {guess} {case}",
                f"q {depth > 0} {quotes % 2} {kind}", f"p {depth > 0} {guess}",
                f"f {shape(tokens[0].key)} {kind} {case[:1]}",
            ]  # fmt: skip
            yield place, Question(guess, features)

    # Words

    def _written(self, text: str, tokens: list[Token], start: int, opens: bool = False) -> Written:
        words: list[str] = []
        offsets: list[Span] = []
        multiwords: list[Span] = []
        keys = ["", *(token.key.lower() for token in tokens), ""]
        for place, (left, right, _) in enumerate(self._with_phrases(tokens, keys)):
            token = unwrapped(text[left:right])
            inside = self._words_of(token, *keys[place : place + 3])
            if len(inside) == 1:
                offsets.append((start + left, start + right))
            else:
                if self._ranges or "".join(inside) != token:
                    multiwords.append((len(words), len(words) + len(inside)))
                offsets += word_offsets(text[left:right], inside, start + left)
            words += inside
        left, right = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
        surface = Surface(text[left:right], tuple(offsets), tuple(multiwords), start + left, opens)
        return tuple(words), surface

    def _words_of(self, token: str, before: str, key: str, after: str) -> list[str]:
        if len(key) > _LONGEST_WORD:
            return [token]
        scored = [
            (score(self._weights.get("multiword", {}), question), words)
            for words, question in self.multiword_questions(before, key, after)
        ]
        best, words = max(scored, default=(0, []))
        if best <= 0:
            return (key not in self.vocabulary.known and self.vocabulary.compound(token)) or [token]
        spelled = _spelled(token, words)
        if key in self._multiwords:
            return spelled
        # What is left when a clitic comes off may have another.
        return [
            word
            for part, lower in zip(spelled, words, strict=True)
            for word in self._words_of(part, before, lower, after)
        ]

    def multiword_questions(
        self, before: str, key: str, after: str
    ) -> Iterator[tuple[list[str], Question]]:
        """Whether a token, given in lower case with its neighbours, stands for certain words."""
        known = self.vocabulary.known
        if key in self._multiwords:
            readings = self._multiwords[key]
            words = max(readings, key=lambda words: (words != key, readings[words]))
            features = [
                f"t {key}", f"b {key} {before}", f"a {key} {after}", f"b1 {key} {before[-1:]}",
                f"b2 {key} {before[-2:]}", f"b3 {key} {before[-3:]}", f"a1 {key} {after[-1:]}",
                f"a3 {key} {after[-3:]}", f"B {before}",
                f"n {key} {_size(known.get(before, 0))}",
            ]  # fmt: skip
            guess = CUT if readings[words] >= readings.get(key, 0) else JOIN
            yield words.split("\t"), Question(guess, features)
        elif key not in known:
            prefixes, suffixes = self._affixes
            for cut in range(1, len(key)):
                left, right = key[:cut], key[cut:]
                if right in suffixes and left[-1] != "/":
                    guess = CUT if right in self.vocabulary.enclitics else JOIN
                    yield (
                        [left, right],
                        self._affix_question(f"-{right}", left, left[::-1], after, guess),
                    )
                if left in prefixes:
                    yield (
                        [left, right],
                        self._affix_question(f"{left}-", right, right, before, JOIN),
                    )

    def _affix_question(
        self, affix: str, stem: str, near: str, beside: str, guess: float
    ) -> Question:
        known = f"{_size(self.vocabulary.known.get(stem, 0))} {min(len(stem), 5)}"
        features = [affix, f"{affix} k {known}", f"k {known} {guess}", f"{affix} w {beside}"]
        features += [f"{affix} {size} {near[:size]}" for size in (1, 2, 3)]
        return Question(guess, features)

    @cached_property
    def _affixes(self) -> tuple[set[str], set[str]]:
        """The words that several multiword tokens start with, and end with."""
        prefixes, suffixes = Counter[str](), Counter[str]()
        for token, readings in self._all_multiwords.items():
            for words in readings:
                if words != token == words.replace("\t", ""):
                    first, *_, last = words.split("\t")
                    shorter, word = (
                        (prefixes, first) if len(first) < len(last) else (suffixes, last)
                    )
                    shorter[word] += 1
        return (
            {word for word, uses in prefixes.items() if uses > 4},
            {word for word, uses in suffixes.items() if uses > 2} | {*self.vocabulary.enclitics},
        )

    # Words with spaces

    def _with_phrases(self, tokens: list[Token], keys: list[str]) -> list[Token]:
        if not self.vocabulary.phrases:
            return tokens
        joined = list(tokens)
        for place, question in reversed(list(self.phrase_questions(tokens))):
            if self._says_yes("phrase", question):
                left, right = joined[place - 1], joined.pop(place)
                key = left.key + " " * (left.end < right.start) + right.key
                joined[place - 1] = Token(left.start, right.end, key)
                keys[place : place + 2] = [key.lower()]
        return joined

    def phrase_questions(self, tokens: Sequence[Token]) -> Iterator[tuple[int, Question]]:
        """Whether each likely token goes on with the word before it."""
        keys = ["", *(token.key.lower() for token in tokens), ""]
        known, reached = self.vocabulary.known, 0
        are_common = len(self.vocabulary.phrases) > 0.05 * len(known)
        for place in range(1, len(tokens)):
            for phrase in self._phrases.get(keys[place], ()) if place > reached else ():
                if self._continue(keys[place : place + len(phrase)], phrase):
                    reached = place + len(phrase) - 1
                    break
            a, b, c, d = keys[place - 1 : place + 3]
            is_known, is_spaced = place < reached, tokens[place - 1].end < tokens[place].start
            if is_known or (is_spaced and (are_common or (b[-1].isdigit() and c[0].isdigit()))):
                kind = f"{is_known} {shape(tokens[place - 1].key)} {shape(tokens[place].key)}"
                features = [kind, f"b {b}", f"c {c}", f"bc {b} {c}", f"ab {a} {b}", f"cd {c} {d}"]
                features += [f"n {kind} {len(b)} {len(c)}", f"k {kind} {b in known} {c in known}"]
                features += [f"w {is_known} {f'{a} {b}' in known} {f'{c} {d}' in known}"]
                yield place, Question(CUT if is_known else JOIN, features)

    def _continue(self, keys: list[str], phrase: list[str]) -> bool:
        """Whether tokens are a phrase's, of which the last may have a clitic on it."""
        rest = keys[-1].removeprefix(phrase[-1])
        is_last = keys[-1] == phrase[-1] or (rest != keys[-1] and rest in self.vocabulary.enclitics)
        return is_last and keys[:-1] == phrase[:-1]

    @cached_property
    def _phrases(self) -> dict[str, list[list[str]]]:
        """The tokens of each word with a space, under the first."""
        phrases: dict[str, list[list[str]]] = {}
        for phrase in self.vocabulary.phrases:
            if keys := [token.key for token in self._tokens(phrase)]:
                phrases.setdefault(keys[0], []).append(keys)
        return phrases


class GivenWords(Tokenizer):
    """Finds sentences as any tokenizer does, and leaves their words to a function."""

    def __init__(self, tokenize: Callable[[str], Sequence[str]]) -> None:
        super().__init__()
        self._tokenize = tokenize

    def _written(self, text: str, tokens: list[Token], start: int, opens: bool = False) -> Written:
        left, right = (tokens[0].start, tokens[-1].end) if tokens else (0, 0)
        words = tuple(self._tokenize(text[left:right]))
        return words, located(words, Surface(text[left:right], (), (), start + left, opens))


def chunks_of(text: str) -> Iterator[tuple[int, str, str]]:
    """Where each stretch between spaces starts, the stretch, and the next."""
    found = [(match.start(), match[0]) for match in patterns().chunk.finditer(text)]
    for (start, chunk), (_, following) in pairwise([*found, (0, "")]):
        yield start, chunk, following


def _ended(lines: Iterable[str]) -> Iterator[str]:
    yield from filter(None, lines)
    yield ""


def _is_emoji(key: str) -> bool:
    return unicodedata.category(key[0]) == "So"


def _size(count: int) -> int:
    return min(count.bit_length(), 6)


def _spelled(token: str, words: list[str]) -> list[str]:
    """A token's words, which are given as keys in lower case, in the token's own spelling."""
    if "".join(words) == normalize(token).lower():
        spelled, rest = [], token
        for word in words[:-1]:
            ends = (
                end for end in range(len(rest) - 1, 0, -1) if normalize(rest[:end]).lower() == word
            )
            if not (end := next(ends, 0)):
                break
            spelled.append(rest[:end])
            rest = rest[end:]
        else:
            return [*spelled, rest]
    if token.isupper() and len(token) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize() if token[0].isupper() else words[0], *words[1:]]
