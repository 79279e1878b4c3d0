"""All that a bag learns of text. It comes from the bag's stored corpus and nothing else."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, zip_longest

from lfgdop.lfg import Morphology, Representation
from lfgdop.text.capitals import Capitals
from lfgdop.text.characters import atoms_of
from lfgdop.text.lemmas import Lemmatizer, Lexicon, count_lemmas
from lfgdop.text.linear import Example, Weights, train
from lfgdop.text.questions import Questions, Token
from lfgdop.text.spelling import normalize
from lfgdop.text.tokenizer import PLAIN, Tokenizer, chunks_of
from lfgdop.text.vocabulary import Context, Vocabulary

_COST = {"token": 0.3, "sentence": 0.05, "multiword": 0.3, "phrase": 0.3}
"""What a mistake costs each classifier, against the size of its weights."""


def is_english(counts: Mapping[str, int]) -> bool:
    """Whether a corpus with these counts of words has *the* as often as English does."""
    return counts.get("the", 0) + counts.get("The", 0) > 0.015 * sum(counts.values())


@dataclass(frozen=True)
class TextModel:
    """Counts, which more sentences add to, and the classifiers' weights. All of it is JSON."""

    vocabulary: dict[str, int]
    multiwords: dict[str, dict[str, int]]
    ranges: bool
    lexicon: Lexicon
    weights: dict[str, Weights]

    @classmethod
    def learn(
        cls,
        corpus: Iterable[Representation],
        contractions: Mapping[str, Sequence[str]] | None = None,
    ) -> TextModel:
        """``contractions`` gives the words in tokens such as *du*, for a corpus with no text."""
        corpus = list(corpus)
        pairs = _word_pairs(corpus) if contractions else set()
        given = {
            token: {"\t".join(words): 1}
            for token, words in (contractions or {}).items()
            if tuple(words[:2]) in pairs
        }
        lines = list(_lines(corpus))
        model = cls({}, given, bool(given), {}, {})._counting(corpus, lines)
        # Each word is taken to be seen once less, so that a word seen once is like a new one.
        ask = Questions(
            Vocabulary({word: count - 1 for word, count in model.vocabulary.items() if count > 1}),
            {
                token: uses if sum(uses.values()) > 1 else dict.fromkeys(uses, 0)
                for token, uses in model.multiwords.items()
            },
        )
        examples = {
            "token": _if_any_cut(_token_examples(ask, lines)),
            "sentence": _if_any_cut(_sentence_examples(ask, lines)),
            "multiword": _multiword_examples(ask, lines),
            "phrase": _phrase_examples(
                ask, lines if any(" " in w for w in model.vocabulary) else []
            ),
        }
        weights = {kind: train(each, _COST[kind]) for kind, each in examples.items()}
        return replace(model, weights=weights)

    def extended(self, new: Sequence[Representation]) -> TextModel:
        """The model with the words, lemmas and multiword tokens of more sentences."""
        return self._counting(new, list(_lines(new)))

    def _counting(self, corpus: Sequence[Representation], lines: list[_Line]) -> TextModel:
        vocabulary = Counter(self.vocabulary)
        vocabulary.update(map(normalize, chain.from_iterable(each.words for each in corpus)))
        multiwords = {token: dict(uses) for token, uses in self.multiwords.items()}
        uses = Counter(
            chain.from_iterable(zip(line.keys, line.words, strict=True) for line in lines)
        )
        for (token, words), count in sorted(uses.items(), key=lambda use: "\t" not in use[0][1]):
            if "\t" in words or token in multiwords:
                counts = multiwords.setdefault(token, {})
                counts[words] = counts.get(words, 0) + count
        lexicon = {
            tag: {form: dict(lemmas) for form, lemmas in words.items()}
            for tag, words in self.lexicon.items()
        }
        count_lemmas(corpus, lexicon)
        ranges = self.ranges or any(each.surface and each.surface.multiwords for each in corpus)
        return replace(
            self, vocabulary=dict(vocabulary), multiwords=multiwords, ranges=ranges, lexicon=lexicon
        )

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(Counter(self.vocabulary), self.multiwords, self.weights, self.ranges)

    def morphology(self, form: str, category: str, upos: str = "_", feats: str = "_") -> Morphology:
        """A word's columns, given its preterminal. With no UPOS, it gets the likeliest tag."""
        return self._lemmatizer.morphology(form, category, upos, feats)

    def with_morphology(self, analysis: Representation) -> Representation:
        """An analysis whose words have the likeliest columns for their preterminals."""
        leaves = analysis.cstructure.leaves() if analysis.cstructure else ()
        columns = [self.morphology(leaf.word or "", leaf.cat) for leaf in leaves]
        return replace(analysis, morphology=tuple(columns))

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.vocabulary)

    @cached_property
    def capitals(self) -> Capitals:
        return Capitals(self.lexicon, self.is_english)

    @cached_property
    def _lemmatizer(self) -> Lemmatizer:
        return Lemmatizer(self.lexicon, self.is_english)


def _word_pairs(corpus: Sequence[Representation]) -> set[tuple[str, ...]]:
    keys = ([normalize(word).lower() for word in each.words] for each in corpus)
    return set(chain.from_iterable(map(pairwise, keys)))


@dataclass
class _Line:
    """A corpus sentence. For each token, ``keys`` has it in lower case and ``words`` its words."""

    text: str
    tokens: list[Token]
    keys: list[str]
    words: list[str]
    opens: bool


def _lines(corpus: Iterable[Representation]) -> Iterator[_Line]:
    for each in corpus:
        if not (surface := each.surface):
            continue
        text, tokens, words = surface.text, list[Token](), list[str]()
        for (first, end), (left, right) in surface.tokens():
            key = normalize(text[left:right])
            inside = key if end == first + 1 else "\t".join(map(normalize, each.words[first:end]))
            if tokens and tokens[-1].end == left and _is_one_atom(text[left - 1 : left + 1]):
                # No token ends between letters, so "ca|n't" is learnt as a multiword token.
                left, inside = tokens.pop().start, f"{words.pop()}\t{inside}"
                key = normalize(text[left:right])
            if key:
                tokens.append(Token(left, right, key))
                words.append(inside.lower())
        if tokens:
            yield _Line(
                text, tokens, [token.key.lower() for token in tokens], words, surface.new_paragraph
            )


def _is_one_atom(pair: str) -> bool:
    return pair.isalpha() and atoms_of(pair).kinds == "a"


def _if_any_cut(examples: Iterable[Example]) -> list[Example]:
    """Text that was cut beforehand would teach never to cut, and so gives no examples."""
    listed = list(examples)
    return listed if any(is_cut for _, is_cut, _ in listed) else []


def _token_examples(ask: Questions, lines: list[_Line]) -> Iterator[Example]:
    chunks = Counter[tuple[str, Context, tuple[int, ...]]]()
    for number, line in enumerate(lines, 1):
        starts = {token.start for token in line.tokens}
        goes_on = number < len(lines) and not lines[number].opens
        for start, previous, chunk, following in chunks_of(line.text):
            if not PLAIN.fullmatch(chunk):
                following = following or (lines[number].tokens[0].key if goes_on else "")
                cuts = tuple([cut for cut in range(1, len(chunk)) if start + cut in starts])
                chunks[chunk, ask.context(previous, chunk, following), cuts] += 1
    for (chunk, context, cuts), count in chunks.items():
        atoms = atoms_of(chunk)
        for place, question in ask.token(atoms, context):
            yield question, atoms.starts[place] in cuts, count


def _sentence_examples(ask: Questions, lines: list[_Line]) -> Iterator[Example]:
    for line, following in zip_longest(lines, lines[1:]):
        tokens, size = line.tokens, len(line.tokens)
        if following and not following.opens:
            shift = len(line.text) + (len(atoms_of(following.text[:1]).kinds.strip("h")))
            tokens = tokens + [
                Token(a + shift, b + shift, key) for a, b, key in following.tokens[:2]
            ]
        for place, question in ask.sentence(tokens):
            if place <= size:
                yield question, place == size, 1


def _multiword_examples(ask: Questions, lines: list[_Line]) -> Iterator[Example]:
    for line in lines:
        keys = ["", *line.keys, ""]
        for before, key, after, words in zip(keys, keys[1:], keys[2:], line.words, strict=False):
            for proposed, question in ask.multiword(before, key, after):
                gold = words.split("\t")
                is_right = len(gold) > 1 and (proposed[0] == gold[0] or proposed[-1] == gold[-1])
                yield question, is_right, 1


def _phrase_examples(ask: Questions, lines: list[_Line]) -> Iterator[Example]:
    for line in lines:
        pieces, starts = [], {token.start for token in line.tokens}
        for token in line.tokens:
            found = chunks_of(line.text[token.start : token.end]) if " " in token.key else ()
            inside = [
                Token(token.start + a, token.start + a + len(b), normalize(b))
                for a, _, b, _ in found
            ]
            pieces += inside or [token]
        for place, question in ask.phrase(pieces):
            yield question, pieces[place].start not in starts, 1
