"""What one word contributes, whatever stands around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from lfgdop.annotate.tables import table
from lfgdop.annotate.tokens import Token, Unconvertible

Atoms = tuple[tuple[str, str], ...]


class Role(Enum):
    CONTENT = auto()
    CONJUNCT = auto()
    COPULA = auto()
    AUXILIARY = auto()
    MARKER = auto()
    PUNCTUATION = auto()


CONTENT, CONJUNCT, COPULA, AUXILIARY, MARKER, PUNCTUATION = Role
_PHRASAL = (CONTENT, CONJUNCT, COPULA)
_ROLES = {"root": CONTENT, "conj": CONJUNCT, "cop": COPULA, "aux": AUXILIARY, "punct": PUNCTUATION}


@dataclass(frozen=True, slots=True)
class Entry:
    """``function`` is a content word's function, or the attribute that takes a marker's form.

    ``atoms`` go in the word's unit, ``tense`` under its TNS-ASP, and ``demands`` in its SUBJ.
    """

    role: Role
    relation: str
    subtype: str
    function: str
    upos: str
    atoms: Atoms = ()
    tense: Atoms = ()
    demands: Atoms = ()
    verbal: bool = False
    passive: bool = False
    wh: str = ""
    finite: bool = False
    imperative: bool = False
    negative: bool = False


@lru_cache(maxsize=1 << 16)
def entry_of(label: str, upos: str, xpos: str, feats: str, form: str, lemma: str) -> Entry:
    """The entry of a word. Only auxiliaries and copulas need their form and lemma given."""
    ud = table("ud")
    label = ud["aliases"].get(label.lower(), label.lower())
    relation, _, subtype = label.partition(":")
    role, function = _role(label, relation)
    features = dict(pair.partition("=")[::2] for pair in feats.split("|") if "=" in pair)
    upos = features.get("ExtPos", upos)
    if upos not in ud["classes"]:
        upos = ud["assumed_classes"].get(relation, "NOUN")
    if role in (MARKER, PUNCTUATION):
        if relation == "mark" and upos == "PART":
            function = "INF-FORM"
        elif relation == "expl" and not subtype and features.get("Reflex") is None:
            function = {"Nom": "SUBJ", "Acc": "OBJ"}.get(features.get("Case", "Nom"), function)
        return Entry(role, relation, subtype, function, upos)

    verbal = upos in ("VERB", "AUX") or role in (COPULA, AUXILIARY)
    atoms = _atoms(features)
    demands = _demands(atoms, xpos, form) if verbal and "VFORM" not in atoms else {}
    if role is AUXILIARY:
        atoms.pop("VFORM", None)
        atoms |= {"PASSIVE": "+"} if subtype == "pass" else ud["auxiliaries"].get(lemma, {})
        if not atoms and features.get("VerbForm") != "Inf":
            atoms["AUX-FORM"] = form
    elif role is COPULA:
        atoms["VTYPE"] = "copular"
    elif verbal and label in ("amod", "compound"):
        verbal, atoms["ATYPE"] = False, "participle"
    else:
        atoms = ud["classes"][upos] | atoms
        if upos == "DET":
            atoms["DET-TYPE"] = atoms.pop("PRON-TYPE", atoms["DET-TYPE"])
    return Entry(
        role,
        relation,
        subtype,
        function,
        upos,
        tuple([(path, value) for path, value in atoms.items() if " " not in path]),
        tuple([(path.split()[1], value) for path, value in atoms.items() if " " in path]),
        tuple(demands.items()),
        verbal,
        "PASSIVE" in atoms,
        features["PronType"] if features.get("PronType") in ("Rel", "Int") else "",
        features.get("VerbForm") == "Fin",
        features.get("Mood") == "Imp",
        features.get("Polarity") == "Neg",
    )


def _role(label: str, relation: str) -> tuple[Role, str]:
    ud = table("ud")
    if relation in _ROLES:
        return _ROLES[relation], ""
    for name in (label, relation):
        if name in ud["functions"]:
            return CONTENT, ud["functions"][name]
        if name in ud["markers"]:
            return MARKER, ud["markers"][name]
    raise Unconvertible(f"'{label}' is not a relation that grammars/ud.toml maps")


def _atoms(features: dict[str, str]) -> dict[str, str]:
    ud = table("ud")
    atoms = {}
    for name, value in features.items():
        if value and name and name not in ud["ignored_features"]:
            path = ud["features"].get(name) or "-".join(name.upper().replace("[", " ").split())
            atoms[path.rstrip("]")] = ud["values"].get(f"{name}={value}", value.lower())
    for reserved in (*ud["governable"], "PRED", "SPEC", "TNS-ASP", "$", *ud["relations"]):
        if reserved in atoms:
            atoms[f"{reserved}-FEATURE"] = atoms.pop(reserved)
    if atoms.get("VOICE") == "pass":
        del atoms["VOICE"]
        atoms["PASSIVE"] = "+"
    if atoms.get("VFORM") == "fin":
        del atoms["VFORM"]
    elif atoms.get("VFORM") == "part":
        # The tense of a participle names its form. It is not the tense of the clause.
        atoms["VFORM"] = atoms.pop("TNS-ASP TENSE", "") + "part"
    return atoms


def _demands(atoms: dict[str, str], xpos: str, form: str) -> dict[str, str]:
    """Take a finite verb's agreement features out of its atoms."""
    agreement = table("ud")["agreement"]
    marked = {name: atoms.pop(name) for name in agreement["attributes"] if name in atoms}
    return agreement["forms"].get(form, {}) if xpos in agreement["silent_tags"] else marked


def entries_of(tokens: Sequence[Token]) -> list[Entry]:
    """The entry of each word. A function word with modifiers of its own becomes a content word."""
    entries = [
        entry_of(relation, upos, xpos, feats, form.lower(), lemma)
        if upos == "AUX" or relation[:3] in ("aux", "cop") or lemma == "be"
        else entry_of(relation, upos, xpos, feats, "", "")
        for form, lemma, upos, xpos, feats, head, relation, _ in tokens
    ]
    for word, token in enumerate(tokens):
        if (entries[word].relation == "root") != (token.head == 0):
            if token.head:
                raise Unconvertible(f"word {word + 1} has the relation root, and a head")
            entries[word] = entry_of("root", token.upos, token.xpos, token.feats, "", "")
    for word, token in enumerate(tokens):
        while token.head and (role := entries[word].role) in _PHRASAL:
            word = token.head - 1
            above, token = entries[word].role, tokens[word]
            if above is CONTENT or above is CONJUNCT or (above is COPULA and role is CONTENT):
                break
            entries[word] = entry_of("advmod", token.upos, token.xpos, token.feats, "", "")
    return entries
