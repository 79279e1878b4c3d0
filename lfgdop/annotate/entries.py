"""What one word contributes, whatever stands around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from lfgdop.annotate.tables import listed, remembered, table
from lfgdop.annotate.tokens import Token, Unconvertible

Atoms = tuple[tuple[str, str], ...]
FILLERS = ("TOPIC", "TOPIC-REL", "FOCUS-INT")
"""The discourse functions. A unit that has one also has a function in the clause, its gap."""


class Role(Enum):
    CONTENT = auto()
    CONJUNCT = auto()
    COPULA = auto()
    AUXILIARY = auto()
    MARKER = auto()
    PUNCTUATION = auto()


CONTENT, CONJUNCT, COPULA, AUXILIARY, MARKER, PUNCTUATION = Role
_CLOSED = ("AUX", "PRON", "DET")
_PHRASAL = (CONTENT, CONJUNCT, COPULA)
_ROLES = {"root": CONTENT, "conj": CONJUNCT, "cop": COPULA, "aux": AUXILIARY, "punct": PUNCTUATION}


@dataclass(frozen=True, slots=True)
class Entry:
    """``function`` is a content word's function, or the attribute that takes a marker's form.

    ``atoms`` go in the word's unit, ``tense`` under its TNS-ASP, ``demands`` in its SUBJ, and
    a determiner's ``concord`` in the unit of its noun.
    """

    role: Role
    relation: str
    subtype: str
    function: str
    upos: str
    atoms: Atoms = ()
    tense: Atoms = ()
    demands: Atoms = ()
    concord: Atoms = ()
    verbal: bool = False
    wh: str = ""
    finite: bool = False
    nonfinite: bool = False
    imperative: bool = False
    negative: bool = False


@remembered
def entry_of(label: str, upos: str, tag: str, feats: str, form: str, lemma: str) -> Entry:
    """The entry of a word. ``tag`` is blank unless the sentence is English, with Penn tags.

    Only the words that the tables list need their form and lemma given.
    """
    ud = table("ud")
    label = ud["aliases"].get(label.lower(), label.lower())
    relation, _, subtype = label.partition(":")
    role, function = _role(label, relation)
    words = table("words")
    if tag and upos == "PRON" and role is not MARKER:
        feats += "|" + words["pronouns"].get(form, "")
    features = dict(pair.partition("=")[::2] for pair in feats.split("|") if "=" in pair)
    upos = features.get("ExtPos", upos)
    if upos not in ud["classes"]:
        upos = ud["assumed_classes"].get(relation, "NOUN")
    if tag == "TO" and upos == "PART" and role in (CONTENT, CONJUNCT):
        upos = "AUX"  # It stands for an elided verb: "I want to".
    if role in (MARKER, PUNCTUATION):
        if relation == "mark" and upos == "PART":
            function = "INF-FORM"
        elif relation == "expl" and not subtype and features.get("Reflex") is None:
            function = {"Nom": "SUBJ", "Acc": "OBJ"}.get(features.get("Case", "Nom"), function)
        return Entry(role, relation, subtype, function, upos)

    verbal = upos in ("VERB", "AUX") or role in (COPULA, AUXILIARY)
    atoms = _atoms(features)
    finite = features.get("VerbForm") == "Fin"
    demands, concord = {}, {}
    if verbal and (tag or "VFORM" not in atoms):
        demands = _taken(atoms, ud["agreement"]["attributes"])
    if verbal and tag:
        demands = _english_demands(tag, form, features) if finite else {}
    elif function == "SPEC DET":
        concord = _taken(atoms, ud["agreement"]["concord"])
        if tag and form in words["determiners"]:
            concord["NUM"] = words["determiners"][form]
    third_singular = atoms.get("NUM") == "sg" and atoms.get("PERS", "3") == "3"
    if tag and third_singular and upos != "ADJ" and lemma not in listed("collective"):
        atoms["AGR"] = "3sg"
    if role is AUXILIARY:
        atoms.pop("VFORM", None)
        atoms |= {"PASSIVE": "+"} if subtype == "pass" else words["auxiliaries"].get(lemma, {})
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
    if verbal and relation == "nsubj":
        atoms["NTYPE"] = "verbal"
    if verbal and role is not AUXILIARY and tag in words["forms"]:
        atoms.pop("VFORM", None)
        atoms |= words["forms"][tag]
        if "PASSIVE" in atoms:
            atoms |= {"VMORPH": "participle", "PARTICIPLE": "passive"}
    elif role is AUXILIARY and tag and finite:
        # A clause has one finite auxiliary, so "can is" does not unify.
        atoms["FINITE"] = "modal" if tag == "MD" else "auxiliary"
    return Entry(
        role,
        relation,
        subtype,
        function,
        upos,
        tuple([(path, value) for path, value in atoms.items() if " " not in path]),
        tuple([(path.split()[1], value) for path, value in atoms.items() if " " in path]),
        tuple(demands.items()),
        tuple(concord.items()),
        verbal,
        features["PronType"] if features.get("PronType") in ("Rel", "Int") else "",
        finite,
        not finite and "VerbForm" in features,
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
    for reserved in (
        *ud["governable"],
        "PRED",
        "SPEC",
        "TNS-ASP",
        "$",
        "ADJUNCT",
        *FILLERS,
        *ud["relations"],
    ):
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


def _taken(atoms: dict[str, str], attributes: list[str]) -> dict[str, str]:
    return {name: atoms.pop(name) for name in attributes if name in atoms}


def _english_demands(tag: str, form: str, features: dict[str, str]) -> dict[str, str]:
    if features.get("Mood") == "Imp":
        return {}
    subjects = table("words")["subjects"]
    shown = {} if features.get("Mood") == "Sub" else subjects.get(form, subjects.get(tag, {}))
    return {**shown, "CASE": "nom"}


def entries_of(tokens: Sequence[Token], english: bool) -> list[Entry]:
    """The entry of each word. A function word with modifiers of its own becomes a content word."""
    collective = listed("collective")
    entries = [
        entry_of(relation, upos, tag if english else "", feats, form.lower(), lemma)
        if upos in _CLOSED or relation[:3] in ("aux", "cop") or lemma == "be" or lemma in collective
        else entry_of(relation, upos, tag if english else "", feats, "", "")
        for form, lemma, upos, tag, feats, _, relation, _ in tokens
    ]

    def as_content(token: Token, relation: str) -> Entry:
        return entry_of(relation, token.upos, token.xpos if english else "", token.feats, "", "")

    for word, token in enumerate(tokens):
        if (entries[word].relation == "root") != (token.head == 0):
            if token.head:
                raise Unconvertible(f"word {word + 1} has the relation root, and a head")
            entries[word] = as_content(token, "root")
    for word, token in enumerate(tokens):
        while token.head and (role := entries[word].role) in _PHRASAL:
            word = token.head - 1
            above, token = entries[word].role, tokens[word]
            if above is CONTENT or above is CONJUNCT or (above is COPULA and role is CONTENT):
                break
            entries[word] = as_content(token, "advmod")
    return entries
