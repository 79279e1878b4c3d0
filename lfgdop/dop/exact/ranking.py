"""Ranking: composition kept to the derivations that could result in one candidate.

Each fragment must be part of the candidate, and together they must supply all its atoms. A rare
fragment may be the only one with some atom, so a pruned search can favour what supplies more.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from lfgdop.dop.exact.compose import Beam, Choice, Composer, Item, Layout
from lfgdop.dop.exact.estimators import Estimator, Weighted, least
from lfgdop.dop.exact.forest import ForestNode
from lfgdop.dop.exact.fragments import (
    Atom,
    Atoms,
    Fragment,
    Skeleton,
    Skeletons,
    choices,
    log,
    log_add,
)
from lfgdop.dop.subsumption import embed
from lfgdop.lfg import Representation

Image = dict[int, int]
"""Where units lie in the candidate."""


class Ranker(Composer):
    """Each of the candidate's atoms adds ``bonus`` to a score. A set of them is a bit mask."""

    def __init__(
        self,
        estimator: Estimator,
        beam: Beam,
        borrowed: Callable[[int, str], Sequence[Weighted]],
        lemmas: frozenset[str] | None,
        candidate: Representation,
        bonus: float,
    ) -> None:
        super().__init__(estimator, beam, borrowed, lemmas)
        self.candidate, self.bonus = candidate.fstructure, bonus
        self._wanted: list[dict[tuple[str, str], int]] = []
        bit = 1
        for unit in self.candidate:
            own = [
                (a, v) for a, v in unit.items() if type(v) is str and a not in self.index.governable
            ]
            self._wanted.append({atom: bit << place for place, atom in enumerate(own)})
            bit <<= len(own)
        self._images: dict[Skeleton, Image] = {}
        self._supplies: dict[Item, int] = {}
        self._image, self._bits = cache(self._image_of), cache(self._bits_of)
        self._agreeing = cache(self._agreeing_atoms)

    def _image_of(self, skeleton: Skeleton, layout: Layout) -> Image | None:
        """None if the fragment cannot be part of the candidate."""
        pairs = zip(skeleton.phi, [node.unit for node in layout.nodes], strict=True)
        found = embed(skeleton.units, self.candidate, pairs, layout.words.__getitem__)
        return found.units if found and not found.clashes else None

    def _bits_of(self, atoms: Atoms, unit: int) -> int:
        return sum([self._wanted[unit].get((atom.attribute, atom.value), 0) for atom in atoms])

    def _supplied(self, atoms: Sequence[Atoms], image: Image) -> int:
        found = 0
        for unit, there in image.items():
            found |= self._bits(atoms[unit], there)
        return found

    def _agreeing_atoms(self, atoms: Atoms, unit: int) -> Atoms | None:
        """Less the offers that Discard must delete. None if a firm atom has no place."""
        there, lenient = self.candidate[unit], self.settings.backoff == "all"
        odd = [atom for atom in atoms if there.get(atom.attribute) != atom.value]
        if any(not (atom.offers or (lenient and atom.attribute in there)) for atom in odd):
            return None
        return atoms.difference([atom for atom in odd if atom.offers])

    def _uses(self, node: ForestNode) -> Iterator[tuple[Layout, Sequence[Weighted]]]:
        for layout, uses in super()._uses(node):
            yield layout, list(filter(None, [self._suited(use, layout) for use in uses]))

    def _suited(self, use: Weighted, layout: Layout) -> Weighted | None:
        skeleton, atoms = use.fragment
        if (image := self._image(skeleton, layout)) is None:
            return None
        kept = list(atoms)
        for unit, there in image.items():
            if (agreed := self._agreeing(atoms[unit], there)) is None:
                return None
            kept[unit] = agreed
        if tuple(kept) == atoms:
            return use
        weight = use.weight + sum(map(choices, kept)) - sum(map(choices, atoms))
        fragment, relaxed = Fragment(skeleton, tuple(kept)), use.relaxed | {"discard"}
        return Weighted(fragment, weight, use.single, relaxed, use.intact)

    def _choice(self, use: Weighted, layout: Layout) -> Choice | None:
        if not (choice := super()._choice(use, layout)):
            return None
        own = self._supplied(use.fragment.atoms, self._image(use.fragment.skeleton, layout) or {})
        fillers, score, together = [], use.weight, own
        for fitting in choice.fillers:
            scored = [
                (w + self.bonus * (self._supplies[i] & ~own).bit_count(), i) for w, i in fitting
            ]
            fillers.append(sorted(scored, key=lambda pair: -pair[0]))
            best = fillers[-1][0][1]
            score, together = score + best.weight, together | self._supplies[best]
        return Choice(score + self.bonus * together.bit_count(), use, layout, fillers)

    def _unify(
        self, skeleton: Skeleton, layout: Layout, fillers: Sequence[Skeleton], known: Skeletons
    ) -> tuple[Skeleton, list[list[int]]]:
        result, places = super()._unify(skeleton, layout, fillers, known)
        images = [self._image(skeleton, layout) or {}, *[self._images[each] for each in fillers]]
        self._images[result] = {
            place[unit]: there
            for place, image in zip(places, images, strict=True)
            for unit, there in image.items()
        }
        return result, places

    def _scored(self, items: Iterable[Item], is_top: bool) -> Iterator[Item]:
        """A unit that nothing more can reach must have all its atoms, and keep those offered."""
        settled: dict[tuple, Item] = {}
        for item in items:
            image, atoms = self._images[item.skeleton], list(item.atoms)
            for unit in image.keys() - (() if is_top else self._open(item.skeleton, 0)):
                if self._bits(atoms[unit], image[unit]) != sum(self._wanted[image[unit]].values()):
                    break
                if offers := [atom.offers for atom in atoms[unit] if atom.offers]:
                    item.weight += sum(log(1 - 0.5**number) for number in offers)
                    atoms[unit] = frozenset([Atom(a.attribute, a.value) for a in atoms[unit]])
            else:
                item.atoms = tuple(atoms)
                if (same := settled.setdefault((item.skeleton, item.atoms), item)) is not item:
                    same.weight = log_add(same.weight, item.weight)
                    same.relaxed = least(same.relaxed, item.relaxed)
                    same.back += item.back
        for item in settled.values():
            self._supplies[item] = self._supplied(item.atoms, self._images[item.skeleton])
            item.score = item.weight + self.bonus * self._supplies[item].bit_count()
            yield item
