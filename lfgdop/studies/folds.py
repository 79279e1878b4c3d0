"""Splitting an experiment's data into what is learnt from and what is tested."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import InputError
from lfgdop.evaluate import read_gold
from lfgdop.evaluate.alignment import has_answer, holds_meanings, within
from lfgdop.evaluate.reading import first_representation
from lfgdop.lfg import Representation
from lfgdop.running.progress import notice
from lfgdop.studies.design import Design
from lfgdop.studies.kinds import LFG, held_in
from lfgdop.studies.learning import shuffled

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Fold:
    """In a ranking task each tested entry has all its readings, one of them selected."""

    training: Sequence[Representation]
    tested: Sequence[Result]
    seed: int = 0

    def sampled(self, size: int | None, seed: int | None) -> "Fold":
        """Under one seed, each sample is part of every larger one."""
        if size is None and seed is None:
            return self
        seed = self.seed if seed is None else seed
        return Fold(shuffled(self.training, seed)[:size], self.tested, seed)


def require_lfg(design: Design) -> None:
    """Refuse meanings by their first sentence, before a corpus is read."""
    for paths in filter(None, (design.dev, design.corpus)):
        if (held := held_in(paths)) not in (None, LFG):
            raise InputError(f"an experiment needs {LFG}, but this has {held}", paths[0])


def make_folds(design: Design) -> list[Fold]:
    """One fold for a train/dev design; otherwise each tested sentence is in exactly one."""
    require_lfg(design)
    entries = _read(design, design.corpus, design.trees)
    pool = _read(design, design.dev, design.dev_trees) if design.dev else entries
    testable = _is_choice if design.task == "rank" else has_answer
    tested = _sample(list(filter(testable, within(pool, design.max_words))), design.sample, design)
    corpus = {id(entry): first_representation(formats.settle(entry)) for entry in entries}
    if unusable := [entry.id for entry in entries if not corpus[id(entry)]]:
        notice(f"Not learnt from, since they have no one reading: {', '.join(unusable)}")
    if not tested:
        wanted = "has several readings and selects one" if design.task == "rank" else "is analysed"
        raise InputError(f"nothing to test: no sentence {wanted}, within any limit on length")
    count = 1 if design.dev else design.folds if isinstance(design.folds, int) else len(tested)
    if count > len(tested):
        raise InputError(f"{count} folds need as many sentences to test; there are {len(tested)}")
    order = random.Random(design.seed).sample(range(len(tested)), len(tested))
    folds = []
    for number in range(count):
        held_out = [tested[place] for place in sorted(order[number::count])]
        keys = set(map(id, held_out))
        training = [reading for key, reading in corpus.items() if reading and key not in keys]
        if not training:
            raise InputError("no analysed sentence is left to learn from")
        folds.append(Fold(_sample(training, design.train_sample, design), held_out, design.seed))
    return folds


def _read(design: Design, paths: formats.Paths, trees: formats.Paths) -> list[Result]:
    if design.task == "rank":
        entries = list(formats.read(paths, trees, all_readings=True))
    else:
        entries = read_gold(paths, trees)
    if holds_meanings(entries):
        raise InputError("an experiment builds bags, so it needs LFG analyses, not meanings")
    return entries


def _is_choice(entry: Result) -> bool:
    selects = any(analysis.selected for analysis in entry.analyses)
    return selects and len(entry.analyses) > 1 and bool(formats.settle(entry).analyses)


def _sample(items: list[T], size: int | None, design: Design) -> list[T]:
    if size is None or size >= len(items):
        return items
    return [items[n] for n in sorted(random.Random(design.seed).sample(range(len(items)), size))]
