"""The names that a bag's analyses can have, for checking those in constraints."""

from collections.abc import Iterable

from lfgdop.constraints.names import Names
from lfgdop.dop.annotated.descriptions import UNCERTAIN, WORD
from lfgdop.dop.annotated.subtrees import Symbol, decoded
from lfgdop.lfg.distribution import DISTRIBUTED


def names_in(symbols: Iterable[Symbol], descriptions: Iterable[str]) -> Names:
    names = Names()
    names.categories.update(symbol.cat for symbol in symbols if symbol.cat)
    for description in map(decoded, descriptions):
        for _, written, value in description.equations:
            attribute = written.lstrip(DISTRIBUTED).removeprefix(UNCERTAIN)
            names.add(attribute, value)
            if value == WORD:
                names.open.add(attribute)
    return names
