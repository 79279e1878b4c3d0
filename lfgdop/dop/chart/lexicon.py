"""The categories and entries that a word may have, and their probabilities.

Under back-off a word may also have an entry that is put together from parts:

    frame       those of its lemma in any form, their passives, and last those of its category
    inflection  its own, or one that neither contradicts nor weakens one of its own; for a new
                word, those of the words that end as it does
    pro         those of its category

So *promises* has the frames of *promised*, and *sailor* is never plural.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from lfgdop.dop.annotated.subtrees import PARTS
from lfgdop.dop.beams import Beam, Contest, begin, is_wanted, offer, settle
from lfgdop.dop.chart.vocabulary import ACTIVE, PASSIVE, VOICES, Habits, Vocabulary, sort_key
from lfgdop.dop.kernel import Array, Record, inner, kernel
from lfgdop.text import normalize

NEW_CATEGORY, NEW_ENTRY = 0.5, 1.0
"""The counts that a word's unseen categories share, and its unseen entries in one category."""
NEW_FRAME, NEW_INFLECTION, NEW_VOICE = 2.0, 0.3, 0.5
"""The weights of a category's habits beside those of a lemma or a word."""
PASSIVE_SHARE = 0.5
"""How much a frame counts towards its passive."""
OTHER_LEMMA = -3.0
"""The log factor for an entry that a word has only under another lemma than the given one."""
USUAL, POSSIBLE = 0.1, 0.01
"""The shares of a voice's words that must have a value for a word to keep it there: for agreement,
and for any other feature."""
LONGEST_SUFFIX = 4

_RUNS = ("own", "own_end", "lower", "lower_end", "rhymes", "rhymes_end")
SITE = np.dtype([(name, np.int64) for name in ("edge", "word", "category", "lemma", *_RUNS)])
"""A word in a category, with its runs of lexemes."""
ENTRY = np.dtype(
    [
        # Those of its `SITE`, and the lexeme or -1 for a borrowed entry.
        *((name, np.int32) for name in ("edge", "word", "category", "lexeme", "lemma")),
        ("parts", np.int32, len(PARTS)),
        # log P(entry | word, category), and the scorer's factors.
        *((name, np.float64) for name in ("score", "scorer")),
    ]
)


class Lexicon:
    def __init__(
        self,
        vocabulary: Vocabulary,
        smoothed: bool,
        lemmatize: Callable[[str, int], str],
    ) -> None:
        self.vocabulary, self.smoothed, self._lemmatize = vocabulary, smoothed, lemmatize
        self.lexemes = lexemes = vocabulary.habits.lexemes
        self._category, self._count = lexemes["category"].copy(), lexemes["count"].astype(float)
        self._lemma_numbers = {lemma: number for number, lemma in enumerate(vocabulary.lemmas)}
        self.size = len(vocabulary.symbols)
        # Bounded, so that memory stays flat however many words a run meets.
        remember: Callable = lru_cache(maxsize=20_000)
        self.counts, self.lemma = remember(self._counts), remember(self._lemma)
        self._site = remember(self._find_site)
        self._by_suffix, self._runs = remember(self._suffix_shares), remember(self._find_runs)

    def find(self, word: str, initial: bool) -> list[int]:
        """A word's lexemes. A capital may be just the sentence's, or a title's."""
        runs = self._runs(word, initial)
        return [*range(*runs[:2]), *range(*runs[2:4])]

    def _find_runs(self, word: str, initial: bool) -> tuple[int, ...]:
        """The lexemes of the word, of its lower case, and of the words that end like it."""
        word = normalize(word)
        own, lower = self._run(sort_key(word), "\0"), (0, 0)
        if word != word.lower() and (initial or (self.smoothed and own[0] == own[1])):
            lower = self._run(sort_key(word.lower()), "\0")
        return *own, *lower, *self._run(sort_key(word)[:3], "\U0010ffff")

    def _run(self, prefix: str, beyond: str) -> tuple[int, int]:
        keys = self.vocabulary.keys
        return bisect_left(keys, prefix), bisect_left(keys, prefix + beyond)

    def _suffix_shares(self, key: str) -> Array:
        """P(category | shape and suffix) over word types, each suffix backed by a shorter one."""
        run = slice(*self._run(key, "\U0010ffff"))
        counts = np.bincount(self._category[run], 1 / self._count[run], self.size)
        shorter = self._by_suffix(key[:-1]) if key else 1 / self.size
        return (counts + 3 * shorter) / (counts.sum() + 3)

    def _counts(self, word: str, initial: bool) -> Array:
        """[categories]: how often the word has each, smoothed."""
        found = self.find(word, initial)
        counts = np.bincount(self._category[found], self._count[found], self.size).astype(float)
        if not self.smoothed:
            return counts
        key = sort_key(normalize(word))
        shares = self._by_suffix(key[: LONGEST_SUFFIX + 1])
        if found:
            shares = np.sqrt(shares * (counts @ self.vocabulary.kinship) / counts.sum())
        if found and not any(map(str.isalnum, word)):
            # A known mark keeps to the categories of marks: a full stop is no noun.
            marks = self._category[slice(*self._run(key[:1], "\U0010ffff"))]
            shares[np.bincount(marks, minlength=self.size) == 0] = 0
        return counts + NEW_CATEGORY * shares

    def _lemma(self, word: str, initial: bool, category: int) -> str:
        """The word's commonest lemma in this category, or else the lemmatiser's."""
        own = [n for n in self.find(word, initial) if self._category[n] == category]
        for number in sorted(own, key=self._count.__getitem__, reverse=True):
            if lemma := self.vocabulary.lemmas[self.lexemes["lemma"][number]]:
                return lemma
        return self._lemmatize(word, category)

    def lemma_given(self, word: str, initial: bool, category: int, given: str) -> str:
        """The given lemma, if there is one, unless the word's PRED is a pro."""
        own = self.lemma(word, initial, category)
        return given if given and own != "pro" else own

    def _find_site(self, word: str, initial: bool, category: int, given: str) -> tuple[int, ...]:
        """The last fields of a `SITE`."""
        habits = self.vocabulary.habits
        # Lemmatising is slow, and matters only to the categories that take a subject.
        has_frames = self.smoothed and habits.voice_shares[category, ACTIVE:].sum() > 0.01
        lemma = normalize(word).lower()
        if has_frames or given:
            lemma = self.lemma_given(word, initial, category, given)
        number = self._lemma_numbers.get(lemma, len(self._lemma_numbers))
        return number, *self._runs(word, initial)

    def entries(
        self,
        words: Sequence[str],
        sites: Sequence[tuple[int, int, int]],
        scores: Array,
        power: float,
        beam: Beam,
        given: Sequence[str] = (),
    ) -> Array:
        """The entries of some words, each given as its edge, its place and its category.
        They are in order of edge.

        ``scores[word, kind, part]`` are the scorer's, and ``power`` is the lexicon's weight.
        A word with a lemma in ``given`` only borrows the entries that it has under another.
        """
        given = given or [""] * len(words)
        known = [self._site(words[at], not at, category, given[at]) for _, at, category in sites]
        rows = [(*site, *fields) for site, fields in zip(sites, known, strict=True)]
        habits, borrowing = self.vocabulary.habits, NEW_ENTRY * self.smoothed
        table, room = np.array(rows, SITE), 4096
        while True:
            out, contests = np.empty(room, ENTRY), (Contest.with_room(room), self._options())
            weights = np.zeros((len(PARTS) + 1, max(len(habits.voices), len(VOICES))))
            size = _entries(habits, table, scores, power, borrowing, beam, contests, weights, out)
            if size >= 0:
                break
            room *= 8
        found = out[:size]
        if any(given):
            site = table["edge"].searchsorted(found["edge"])
            wanted, free = (
                table["lemma"][site],
                [self._lemma_numbers.get(x, -1) for x in ("", "pro")],
            )
            other = np.array(list(map(bool, given)))[table["word"][site]]
            other &= (found["lemma"] != wanted) & ~np.isin(found["lemma"], free)
            found["lexeme"][other], found["lemma"][other] = -1, wanted[other]
            found["score"][other] += OTHER_LEMMA
        return found

    def _options(self) -> Contest:
        return Contest.with_room(len(PARTS) * len(self.vocabulary.habits.voices))


@kernel
def _entries(
    habits: Habits,
    sites: Array,
    scores: Array,
    power: float,
    borrowing: float,
    beam: Beam,
    contests: tuple[Contest, Contest],
    weights: Array,
    out: Array,
) -> int:
    """P(entry | word, category) = (its count, or else borrowing · Π P(part)) / (count + borrowing).

    Returns the number of entries, or -1 if there is no room. ``weights`` are zeros to work in.
    """
    lexemes, (borrowed, options), by_voice, size = habits.lexemes, contests, weights[-1], 0
    for place in range(len(sites)):
        site, first, total, now = sites[place], size, borrowing, borrowed.round
        for low, high in ((site.own, site.own_end), (site.lower, site.lower_end)):
            for number in range(low, high):
                lexeme = lexemes[number]
                if lexeme.category == site.category:
                    if size == len(out):
                        return -1
                    entry, size = out[size], size + 1
                    entry.lexeme, entry.lemma, entry.score = number, lexeme.lemma, lexeme.count
                    for kind in range(3):
                        entry.parts[kind] = lexeme.parts[kind]
                    by_voice[habits.voices[lexeme.parts[0]]] += lexeme.count
                    total += lexeme.count
        own, now.winners = out[first:size], 0
        begin(now, beam.margin)
        for number in range(len(own)):
            own[number].score = np.log(own[number].score / total)
            now.top = max(now.top, _finish(site, scores, power, own[number]))
        for voice in range(4):
            share = by_voice[voice] + NEW_VOICE * habits.voice_shares[site.category, voice]
            base = np.log(share * borrowing / total / (total - borrowing + NEW_VOICE))
            by_voice[voice] = 0.0
            if is_wanted(now, power * base):
                _weigh_parts(habits, own, site, voice, weights)
                margin = beam.margin + min(power * base - now.top, 0.0)
                ends = _best_parts(
                    weights, scores[site.word], power, Beam(margin, beam.size), options
                )
                if not _borrow(own, options.winners, ends, base, power, borrowed):
                    return -1
        settle(borrowed, beam.size)
        if size + now.winners > len(out):
            return -1
        for number in range(now.winners):
            winner, entry, size = borrowed.winners[number], out[size], size + 1
            entry.lexeme, entry.lemma, entry.score = -1, site.lemma, winner.score
            entry.parts[0], entry.parts[1], entry.parts[2] = winner.edge, winner.head, winner.sister
            _finish(site, scores, power, entry)
    return size


@inner
def _finish(site: Record, scores: Array, power: float, entry: Record) -> float:
    """Give an entry its other factors, and return its merit."""
    entry.edge, entry.word, entry.category, entry.scorer = site.edge, site.word, site.category, 0.0
    for kind in range(3):
        entry.scorer += scores[site.word, kind, entry.parts[kind]]
    return power * entry.score + entry.scorer


@inner
def _best_parts(
    weights: Array, scores: Array, power: float, beam: Beam, options: Contest
) -> tuple[int, int, int]:
    """Where the winning frames, inflections and pros end. It clears the ``weights``."""
    now, frames, inflections = options.round, 0, 0
    now.winners = 0
    for kind in range(3):
        own, total, frames, inflections = weights[kind], 0.0, inflections, now.winners
        for part in range(len(own)):
            total += own[part]
        begin(now, beam.margin)
        for part in range(len(own)):
            if own[part] > 0:
                log, own[part] = np.log(own[part] / total), 0.0
                if is_wanted(now, power * log + scores[kind, part]):
                    offer(options, part, power * log + scores[kind, part], log)
        settle(options, beam.size)
    return frames, inflections, now.winners


@inner
def _borrow(
    own: Array, parts: Array, ends: tuple, base: float, power: float, borrowed: Contest
) -> bool:
    """Offer each frame with each inflection and each pro. False if there is no room."""
    for f in range(ends[0]):
        for i in range(ends[0], ends[1]):
            for p in range(ends[1], ends[2]):
                frame, inflection, pro = parts[f], parts[i], parts[p]
                merit = power * base + frame.merit + inflection.merit + pro.merit
                if not is_wanted(borrowed.round, merit):
                    break
                if borrowed.round.keys == len(borrowed.offers):
                    return False
                if not _has(own, frame.key, inflection.key, pro.key):
                    score = base + frame.score + inflection.score + pro.score
                    new = borrowed.offers[offer(borrowed, borrowed.round.keys, merit, score)]
                    new.edge, new.head, new.sister = frame.key, inflection.key, pro.key
    return True


@inner
def _has(entries: Array, frame: int, inflection: int, pro: int) -> bool:
    for number in range(len(entries)):
        parts = entries[number].parts
        if parts[0] == frame and parts[1] == inflection and parts[2] == pro:
            return True
    return False


@inner
def _weigh_parts(habits: Habits, own: Array, site: Record, voice: int, weights: Array) -> None:
    """A category's habits, and then those of the lemma and the word."""
    for kind in range(3):
        run = habits.starts[site.category, voice, kind]
        for option in range(run[0], run[1]):
            weights[kind, habits.options[option]] = habits.shares[option] * (
                1 if kind else NEW_FRAME
            )
    _weigh_frames(habits, site.lemma, voice, weights[0])
    _weigh_inflections(habits, own, site, voice, weights[1])


@inner
def _weigh_frames(habits: Habits, lemma: int, voice: int, weights: Array) -> None:
    """Add the lemma's frames in all its forms, and their passives."""
    for place in range(habits.lemma_starts[lemma], habits.lemma_starts[lemma + 1]):
        lexeme = habits.lexemes[habits.by_lemma[place]]
        frame = lexeme.parts[0]
        if habits.voices[frame] == voice:
            weights[frame] += lexeme.count
        for passive in (habits.passives[frame, 0], habits.passives[frame, 1]):
            if passive >= 0 and voice == PASSIVE:
                weights[passive] += PASSIVE_SHARE * lexeme.count


@inner
def _weigh_inflections(
    habits: Habits, own: Array, site: Record, voice: int, weights: Array
) -> None:
    """Add the inflections of the word's rhymes, or its own. Bar those that it contradicts."""
    lexemes, total = habits.lexemes, 1.0
    for number in range(site.rhymes, site.rhymes if len(own) else site.rhymes_end):
        rhyme = lexemes[number]
        if rhyme.category == site.category and habits.voices[rhyme.parts[0]] == voice:
            weights[rhyme.parts[1]] += 0.5
            total += 0.5
    first, last = (
        habits.starts[site.category, voice, 1, 0],
        habits.starts[site.category, voice, 1, 1],
    )
    options, shares, usual = habits.options[first:last], habits.shares[first:last], 0
    for n in range(len(options)):
        usual |= habits.agreement[options[n]] * (shares[n] > USUAL)
    for n in range(len(options)):
        fits = not len(own)
        for number in range(len(own)):
            has_voice = habits.voices[own[number].parts[0]] == voice
            agreement = habits.agreement[own[number].parts[1]] & (-1 if has_voice else usual)
            fits = not agreement & ~habits.agreement[options[n]] and _agrees(
                habits.atoms, own[number].parts[1], options[n], options, shares, has_voice
            )
            if fits:
                break
        weights[options[n]] *= fits * NEW_INFLECTION / total
    for number in range(len(own)):
        if habits.voices[own[number].parts[0]] == voice:
            weights[own[number].parts[1]] += lexemes[own[number].lexeme].count


@inner
def _agrees(
    atoms: Array, own: int, other: int, options: Array, shares: Array, has_voice: bool
) -> bool:
    """Whether another inflection contradicts no value of a word's own."""
    for feature in range(atoms.shape[1]):
        value = atoms[own, feature]
        if value and atoms[other, feature] and atoms[other, feature] != value:
            # A value that is seldom seen in this voice, such as another voice's form, is free.
            share = 0.0
            for n in range(0 if has_voice else len(options)):
                share += shares[n] * (atoms[options[n], feature] == value)
            if has_voice or share > POSSIBLE:
                return False
    return True
