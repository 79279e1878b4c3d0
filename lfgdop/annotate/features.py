"""From a treebank's FEATS to atoms, and the bundles that ParGram keeps some of them in.

Conversion in either direction sees each unit flat. `nest` files its atoms at the very end::

    [PRED 'dog', NUM sg, NTYPE common, AGR 3sg]
    [PRED 'dog', NUM sg, NTYPE [NSYN common], CHECK [AGR 3sg]]
"""

from typing import NamedTuple

from lfgdop.annotate.draft import Draft
from lfgdop.annotate.tables import remembered, table
from lfgdop.lfg import CHECK, MEMBERS, PRED, Credit, FStructure, Unit

_STRUCTURAL = (PRED, MEMBERS, CHECK, "SPEC", "TNS-ASP", "ADJUNCT", "TOPIC-REL", "FOCUS-INT")


class Word(NamedTuple):
    """``tag`` is its Penn tag, or blank if the sentence is not English."""

    form: str
    lemma: str
    tag: str
    features: dict[str, str]

    @property
    def is_finite(self) -> bool:
        return self.features.get("VerbForm") == "Fin"


def features_of(feats: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in feats.split("|") if "=" in pair)


def atoms_of(word: Word) -> dict[str, str]:
    """The value at each path, such as ``TNS-ASP TENSE``."""
    ud = table("ud")
    english = table("words")["features"] if word.tag else {}
    atoms = {}
    for name, value in word.features.items():
        if renamed := english.get(f"{name}={value}"):
            atoms.update(renamed)
        elif value and name and name not in ud["ignored_features"]:
            atoms[_path(name)] = ud["values"].get(f"{name}={value}", value.lower())
    if atoms.get("VOICE") == "pass":
        del atoms["VOICE"]
        atoms["PASSIVE"] = "+"
    if atoms.get("VFORM") == "fin":
        del atoms["VFORM"]
    elif atoms.get("VFORM") == "part":
        # The tense of a participle names its form. It is not the tense of the clause.
        atoms["VFORM"] = atoms.pop("TNS-ASP TENSE", "") + "part"
    return atoms


def _path(feature: str) -> str:
    ud = table("ud")
    capitals = "-".join(feature.upper().replace("[", " ").split()).rstrip("]")
    path: str = ud["features"].get(feature, capitals)
    is_taken = path in _STRUCTURAL or path in ud["governable"] or path in ud["relations"]
    return f"{path}-FEATURE" if is_taken else path


@remembered
def _homes() -> dict[str, tuple[str, str]]:
    """The bundle of each attribute that has one, and its name there."""
    return {name: (CHECK, name) for name in table("ud")["check"]} | {"NTYPE": ("NTYPE", "NSYN")}


def nest(draft: Draft) -> tuple[Credit, ...]:
    """Move atoms into their bundles, and say who contributed each."""
    homes, units = _homes(), draft.units
    for number, unit in enumerate(units[:]):
        for attribute in [name for name in unit if name in homes]:
            value, (bundle, name) = unit.pop(attribute), homes[attribute]
            units[draft.bundle(number, bundle)][name] = value
    credits = [
        (word, units[unit][homes[name][0]], homes[name][1]) if name in homes else (word, unit, name)
        for word, unit, name in draft.credits
    ]
    return tuple(map(Credit._make, sorted(credits)))


def flattened(fstructure: FStructure) -> list[Unit]:
    """Each unit with the atoms of its CHECK and NTYPE in place of those bundles."""
    units = list(fstructure)
    for number, unit in enumerate(fstructure):
        check, kind = unit.get(CHECK), unit.get("NTYPE")
        if type(check) is int:
            atoms = {name: atom for name, atom in fstructure[check].items() if type(atom) is str}
            units[number] = atoms | unit
        if type(kind) is int and type(value := fstructure[kind].get("NSYN")) is str:
            units[number] = units[number] | {"NTYPE": value}
    return units
