"""What validity lets through, but a person who types an analysis does not mean."""

from collections.abc import Collection, Iterator

from lfgdop.constraints.names import Names, nearest
from lfgdop.lfg import MEMBERS, Representation, Violation, forms, links


def slips(shown: Representation, names: Names, governable: Collection[str]) -> Iterator[Violation]:
    """``names`` and ``governable`` are those of the corpus that the analysis is to join."""
    units, leaves = shown.fstructure, shown.cstructure.leaves() if shown.cstructure else ()
    worded = {leaf.f for leaf in leaves if any(map(str.isalnum, leaf.word or ""))}
    if worded and not any(map(forms, units)):
        yield Violation("no f-structure", shown.root, "give the words their PREDs")
        return
    reached = [shown.root]
    for number in reached:
        reached += {target for _, target in links(units[number])}.difference(reached)
    held = {target for unit in units for _, target in links(unit)}
    apart = [n for n, unit in enumerate(units) if n not in reached and (unit or n in worded)]
    for number in [n for n in apart if n not in held] or apart[:1]:
        yield Violation("unconnected", number, f"no function leads to unit {number}")
    for number, unit in enumerate(units):
        for form in forms(unit):
            for function in form.governed:
                if function not in governable and function in names.ungoverned:
                    detail = f"the corpus has {function} without a governor, so '{form}' may not"
                    yield Violation("coherence", number, f"{detail} name it")


def new_names(shown: Representation, names: Names, governable: Collection[str]) -> Iterator[str]:
    """A line for each name that the corpus lacks. A value counts only if it looks mistyped."""
    own = Names()
    own.add_all(shown)
    attributes = [*names.functions, *names.features, MEMBERS]
    kinds = [
        ("category", own.categories, names.categories),
        ("attribute", [*own.functions, *own.features], attributes),
    ]
    for kind, used, known in kinds:
        for name in used:
            if name not in known:
                yield f"New {kind}: {name}. {nearest(name, known)}".rstrip()
    for feature in own.features.keys() - names.open:
        values = names.features.get(feature, ())
        for value in own.features[feature]:
            if value not in values and (advice := nearest(value, values)):
                yield f"New {feature} value: {value}. {advice}"
    for form in (form for unit in shown.fstructure for form in forms(unit)):
        for function in form.governed:
            if function not in governable and function in attributes:
                yield f"New argument: {function}. Every later {function} would need a governor."
