"""A bag as a generator: plan the phrases, choose their words, order them, and spell them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from heapq import nlargest
from math import exp, log
from typing import NamedTuple

from lfgdop.analysis import Analysis
from lfgdop.generation.choice import best_choices
from lfgdop.generation.examples import HEAD, LAST, ROOT, Examples, Item, frame_of, size_of
from lfgdop.generation.extraposition import Extraposition
from lfgdop.generation.features import Features
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Lexicon, Word
from lfgdop.generation.options import Choice, Options
from lfgdop.generation.order import Order, Orders, Whole
from lfgdop.generation.patterns import Patterns
from lfgdop.generation.plan import Phrase, Plan, Unsayable
from lfgdop.generation.planning import Planner
from lfgdop.generation.punctuation import Punctuation
from lfgdop.generation.selection import Selection
from lfgdop.generation.sentence import Layout, Sentence
from lfgdop.generation.spacing import Spacing
from lfgdop.generation.spelling import Spelling
from lfgdop.generation.trees import Branch, Trees
from lfgdop.generation.wording import Wordings
from lfgdop.lfg import Unit

WIDTH = 8
"""How many ways of wording a sentence are kept, unless more sentences than that are wanted."""
SPARE = 2
"""So many times as many sentences are built as are wanted, since some will be spelled alike."""
LEAST = 1e-3
"""A sentence that is less likely than this, beside the first, is not given."""


class _Draft(NamedTuple):
    """``ranks`` says which order a phrase has, where that is not its best."""

    score: float
    wording: float
    plan: Plan
    choices: dict[Phrase, Choice]
    ranks: Mapping[Phrase, int]


class Realizer:
    def __init__(
        self, examples: Examples, governable: frozenset[str], spacing: Spacing, is_english: bool
    ) -> None:
        self.spacing, self.governable = spacing, governable
        self.features = Features(examples.roles, governable)
        self.lexicon = Lexicon(examples, self.features, is_english)
        self.inflection = Inflection(self.lexicon)
        self.patterns = Patterns(examples, self.lexicon)
        self.planner = Planner(examples, self.lexicon, governable)
        wordings = Wordings(self.lexicon, self.patterns)
        selection = Selection(examples, self.patterns, self.lexicon)
        self.options = Options(wordings, selection, self.inflection, self.planner.stranded)
        self.order, self.trees = Order(examples, self.patterns.shapes), Trees(examples)
        self.extraposition = Extraposition(examples, governable)
        self.punctuation, self.spelling = Punctuation(examples), Spelling(examples, self.inflection)

    def sentences(self, units: list[Unit], n_best: int) -> list[Analysis]:
        """The likeliest, each with other words than those before it. Raises `Unsayable`."""
        worded = nlargest(SPARE * n_best, self._worded(units, n_best), lambda draft: draft.score)
        first, *others = worded[: 1 if n_best == 1 else None]
        layouts, ordering, orders = self._arranged(first)
        spellings = self._spelled(first, layouts)
        # What the first sentence loses to its order and spelling, each other loses at the least.
        # So no other can overtake it, and asking for one sentence needs no look at the rest.
        loss = ordering + spellings[0][0]
        found = [(first.score + ordering + score, each) for score, each in spellings]
        if n_best > 1:
            drafts = _reordered(first, orders, n_best)[1:]
            for draft in others:
                drafts += _reordered(draft, self._arranged(draft)[2], n_best)
            for draft in nlargest(SPARE * n_best, drafts, lambda draft: draft.score):
                layouts, ordering, _ = self._arranged(draft)
                spellings = self._spelled(draft, layouts)
                most = min(draft.wording + ordering + spellings[0][0], draft.score + loss)
                found += [(most + score - spellings[0][0], each) for score, each in spellings]
            found.sort(key=lambda each: -each[0])
        analyses: dict[tuple[str, ...], Analysis] = {}
        for score, sentence in found:
            if len(analyses) == n_best or score < found[0][0] + log(LEAST):
                break
            if sentence.forms not in analyses:
                analyses[sentence.forms] = sentence.analysis(
                    exp(score), self.inflection, self.spacing
                )
        return list(analyses.values())

    def _worded(self, units: list[Unit], n_best: int) -> Iterator[_Draft]:
        failures, plans = [], self.planner.plans(units)
        for weight, plan in plans:
            try:
                options: dict[Phrase, list[Choice]] = {}
                for phrase in plan.phrases:
                    options[phrase] = self.options.of(plan, phrase, options)
                best = best_choices(plan, options, max(WIDTH, n_best))
            except Unsayable as failure:
                failures.append(failure)
                continue
            yield from (_Draft(weight + s, weight + s, plan, choices, {}) for s, choices in best)
        if len(failures) == len(plans):
            raise failures[0]

    def _arranged(self, draft: _Draft) -> tuple[dict[Phrase, Layout], float, dict[Phrase, Orders]]:
        """Each phrase's layout, the log probability of all their orders, and the other orders."""
        layouts, score, found = dict[Phrase, Layout](), 0.0, {}
        extraposed = set(self.extraposition.among(draft.choices))
        for phrase in draft.plan.phrases:
            choice = draft.choices[phrase]
            parts = self._parts(phrase, choice, extraposed)
            items = _items(phrase, parts, layouts, extraposed)
            more, order = 0.0, [0]
            if len(items) > 1:
                orders = found[phrase] = self.order.best(tuple(items), _whole(phrase, choice))
                more, order = orders[min(draft.ranks.get(phrase, 0), len(orders) - 1)]
            layouts[phrase] = self._layout(
                phrase, choice, [(parts[n], items[n]) for n in order], parts[0]
            )
            score += more
        return layouts, score, found

    def _parts(
        self, phrase: Phrase, choice: Choice, extraposed: set[Phrase]
    ) -> list[Word | Phrase]:
        """The head, and then first those that most need to be compared with all the rest."""
        words = [word for word in choice.option.words if word.cell not in self.patterns.marks]
        head = [] if phrase.form else phrase.conjuncts[:1]
        daughters = [
            each for each in phrase.daughters if each not in head and each not in extraposed
        ]
        if extraposed:
            daughters += [p for each in phrase.daughters for p in each.daughters if p in extraposed]
        daughters.sort(key=lambda each: each.role != LAST and each.role not in self.governable)
        if not (head or words or daughters):
            raise Unsayable(phrase.unit, "it has nothing that a word could say")
        return [*head, *words, *daughters]

    def _layout(
        self,
        phrase: Phrase,
        choice: Choice,
        ordered: list[tuple[Word | Phrase, Item]],
        head: Word | Phrase,
    ) -> Layout:
        if phrase.twin:
            remnants = [part for part, _ in ordered if isinstance(part, Phrase) or part.is_fixed]
            cat = self.trees.gapped
            return Layout(remnants, Branch(cat, tuple(range(len(remnants)))), cat)
        marks = self.punctuation.between([item for _, item in ordered], choice.setting, phrase.role)
        for word in choice.option.words:
            if word.cell in self.patterns.marks:
                marks[-1] = word
        parts, kinds, middle = list[Word | Phrase](), [], 0
        for place, mark in enumerate(marks):
            if mark:
                parts.append(mark)
                kinds.append((mark.cell.cat, mark.cell.cat))
            for part, item in ordered[place : place + 1]:
                middle = len(parts) if part is head else middle
                parts.append(part)
                kinds.append((item.role, item.cat))
        tree = self.trees.built(tuple(kinds), middle, isinstance(head, Word), phrase.role)
        return Layout(parts, tree, kinds[tree][1] if isinstance(tree, int) else tree.cat)

    def _spelled(
        self, draft: _Draft, layouts: dict[Phrase, Layout]
    ) -> list[tuple[float, Sentence]]:
        sentence = Sentence.of(draft.plan, draft.choices, layouts)
        spellings = self.spelling.best(
            sentence.words, sentence.owners, sentence.spare(self.features)
        )
        return [(score, sentence._replace(words=words)) for score, words in spellings]


def _whole(phrase: Phrase, choice: Choice) -> Whole:
    force, function = choice.setting.force, choice.setting.function
    return Whole(force, function == ROOT, function, choice.option.shape, frame_of(phrase.form))


def _items(
    phrase: Phrase,
    parts: list[Word | Phrase],
    layouts: dict[Phrase, Layout],
    extraposed: set[Phrase],
) -> list[Item]:
    items, cats = [], [part.cell.cat if isinstance(part, Word) else "" for part in parts]
    for place, (part, cat) in enumerate(zip(parts, cats, strict=True)):
        if isinstance(part, Phrase):
            size = part.size - sum([each.size for each in part.daughters if each in extraposed])
            items.append(Item(part.role, layouts[part].cat, part.key, size_of(size)))
        else:
            rank = cats[: place + 1].count(cat) * (cats.count(cat) > 1)
            items.append(
                Item(HEAD, cat, phrase.key, rank) if part.lemma else Item(cat, cat, part.form, rank)
            )
    return items


def _reordered(draft: _Draft, orders: dict[Phrase, Orders], n_best: int) -> list[_Draft]:
    """The draft, and the likeliest that differ from it in the order of some phrases."""
    drafts = [draft]
    for phrase, (best, *others) in orders.items():
        drafts += [
            each._replace(score=each.score + score - best[0], ranks={**each.ranks, phrase: rank})
            for each in drafts
            for rank, (score, _) in enumerate(others, 1)
        ]
        drafts = nlargest(SPARE * n_best, drafts, lambda each: each.score)
    return drafts
