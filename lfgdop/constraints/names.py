"""The attributes, values and categories that a model has, and what a mistyped one may mean."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

from lfgdop.lfg import Representation, Value, forms, links

_LISTED = 40


@dataclass
class Names:
    """A function has units as its values, and a feature has atoms.

    An ``open`` feature may have any atom, as PCASE has any preposition.
    """

    categories: Counter[str] = field(default_factory=Counter)
    functions: Counter[str] = field(default_factory=Counter)
    features: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    open: set[str] = field(default_factory=set)
    ungoverned: set[str] = field(default_factory=set)
    """Functions that are known to occur where no semantic form governs them."""

    def update(self, other: Names) -> None:
        self.categories.update(other.categories)
        self.functions.update(other.functions)
        for feature, values in other.features.items():
            # A grammar's features all share one list of values, which is not to be copied.
            own = self.features.get(feature)
            self.features[feature] = own + values if own else values
        self.open |= other.open
        self.ungoverned |= other.ungoverned

    def add(self, attribute: str, value: Value) -> None:
        for member in value if type(value) is tuple else [value]:
            if type(member) is int:
                self.functions[attribute] += 1
            elif type(member) is str:
                self.features[attribute][member] += 1

    def add_all(self, representation: Representation) -> None:
        if representation.cstructure:
            self.categories.update(node.cat for node in representation.cstructure.walk())
        for unit in representation.fstructure:
            for attribute, value in unit.items():
                self.add(attribute, value)
            governed = {function for form in forms(unit) for function in form.governed}
            self.ungoverned |= {attribute for attribute, _ in links(unit)} - governed


def nearest(name: str, known: Iterable[str]) -> str:
    """A question that offers the names most like this one, or ``""`` if none is."""
    ranked = [each for each, _ in Counter(known).most_common()]
    spelled = {each.casefold(): each for each in ranked[::-1]}
    near = [spelled[each] for each in get_close_matches(name.casefold(), spelled, cutoff=0.75)]
    near = near or [each for each in ranked if each.startswith(f"{name}[")]
    return f"Did you mean {' or '.join(near)}?" if near else ""


def alternatives(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the `nearest` names, or else the commonest."""
    counts = Counter(known)
    if question := nearest(name, counts):
        return question
    ranked = [each for each, _ in counts.most_common()]
    listed = ", ".join(sorted(ranked[:_LISTED]))
    if len(ranked) > _LISTED:
        return f"The commonest are {listed}."
    return f"It has {listed or 'none'}."
