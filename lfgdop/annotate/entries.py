"""What one word contributes, whatever stands around it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from lfgdop.annotate.features import Word, atoms_of, features_of
from lfgdop.annotate.tables import listed, remembered, table
from lfgdop.annotate.tokens import Token, Unconvertible

Atoms = tuple[tuple[str, str], ...]
FILLERS = ("TOPIC", "TOPIC-REL", "FOCUS-INT")
"""The discourse functions. A unit that has one also has a function in the clause, its gap."""


class Role(Enum):
    CONTENT = auto()
    CONJUNCT = auto()
    COPULA = auto()
    MODAL = auto()
    ADPOSITION = auto()
    AUXILIARY = auto()
    MARKER = auto()
    PUNCTUATION = auto()


CONTENT, CONJUNCT, COPULA, MODAL, ADPOSITION, AUXILIARY, MARKER, PUNCTUATION = Role
GOVERNORS = {COPULA: "PREDLINK", MODAL: "XCOMP", ADPOSITION: "OBJ"}
"""Function words with a PRED, and the function that each gives the word that UD makes its head."""
_CLOSED = ("AUX", "PRON", "DET")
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
    role, function = _role(label, relation, lemma)
    if tag and upos == "PRON" and role is not MARKER:
        feats += "|" + table("words")["pronouns"].get(form, "")
    features = features_of(feats)
    upos = features.get("ExtPos", upos)
    if upos not in ud["classes"]:
        upos = ud["assumed_classes"].get(relation, "NOUN")
    if tag == "TO" and upos == "PART" and role in (CONTENT, CONJUNCT):
        upos = "AUX"  # It stands for an elided verb: "I want to".
    entry = Entry(role, relation, subtype, function, upos)
    if role in (MARKER, PUNCTUATION):
        return replace(entry, function=_marked_attribute(entry, features))
    if role is ADPOSITION:
        kind = [("SUBORDINATOR", "+")] if relation == "mark" else []
        return replace(entry, atoms=(("PTYPE", "sem"), *kind))
    return _inflected(entry, Word(form, lemma, tag, features))


def _role(label: str, relation: str, lemma: str) -> tuple[Role, str]:
    ud = table("ud")
    if label in ("case:sem", "mark:sem"):
        return ADPOSITION, ""
    if label == "aux" and lemma in listed("modal"):
        return MODAL, ""
    if relation in _ROLES:
        return _ROLES[relation], ""
    for name in (label, relation):
        if name in ud["functions"]:
            return CONTENT, ud["functions"][name]
        if name in ud["markers"]:
            return MARKER, ud["markers"][name]
    raise Unconvertible(f"'{label}' is not a relation that grammars/ud.toml maps")


def _marked_attribute(entry: Entry, features: dict[str, str]) -> str:
    """The attribute that takes a marker's form, or the function of an expletive."""
    if entry.relation == "mark" and entry.upos == "PART":
        return "INF-FORM"
    if entry.relation == "expl" and not entry.subtype and "Reflex" not in features:
        return {"Nom": "SUBJ", "Acc": "OBJ"}.get(features.get("Case", "Nom"), entry.function)
    return entry.function


def _inflected(entry: Entry, word: Word) -> Entry:
    """The entry with all that a word's features say."""
    features, atoms = word.features, atoms_of(word)
    verbal = entry.upos in ("VERB", "AUX") or entry.role in (COPULA, MODAL, AUXILIARY)
    demands = _demands(word, atoms) if verbal else {}
    concord = _concord(word, atoms) if entry.relation == "det" and not verbal else {}
    if verbal and entry.role is CONTENT and entry.relation in ("amod", "compound"):
        verbal = False
        atoms["ATYPE"] = "attributive" if entry.relation == "amod" else "participle"
    elif verbal:
        atoms = _as_verb(entry, word, atoms)
    else:
        atoms = _as_other(entry, word, atoms)
    return replace(
        entry,
        atoms=tuple([(path, value) for path, value in atoms.items() if " " not in path]),
        tense=tuple([(path.split()[1], value) for path, value in atoms.items() if " " in path]),
        demands=tuple(demands.items()),
        concord=tuple(concord.items()),
        verbal=verbal,
        wh=features["PronType"] if features.get("PronType") in ("Rel", "Int") else "",
        finite=word.is_finite,
        nonfinite=not word.is_finite and "VerbForm" in features,
        imperative=features.get("Mood") == "Imp",
        negative=features.get("Polarity") == "Neg",
    )


def _demands(verb: Word, atoms: dict[str, str]) -> dict[str, str]:
    """Take from a verb's atoms those that are about its subject."""
    attributes = table("ud")["agreement"]["attributes"]
    demands = _taken(atoms, attributes) if verb.tag or "VFORM" not in atoms else {}
    if "Elided" in verb.features:
        return {}  # In "Kim likes rice and we soup", the verb agrees only where it is spoken.
    if not verb.tag:
        return demands
    # An English treebank's FEATS are from the context. Only what the form shows is demanded.
    mood, subjects = verb.features.get("Mood"), table("words")["subjects"]
    if not verb.is_finite or mood == "Imp":
        return {}
    shown = {} if mood == "Sub" else subjects.get(verb.form, subjects.get(verb.tag, {}))
    return {**shown, "CASE": "nom"}


def _concord(determiner: Word, atoms: dict[str, str]) -> dict[str, str]:
    """Take from a determiner's atoms those that are about its noun."""
    concord = _taken(atoms, table("ud")["agreement"]["concord"])
    if determiner.tag and (number := table("words")["determiners"].get(determiner.form)):
        concord["NUM"] = number
    return concord


def _taken(atoms: dict[str, str], attributes: list[str]) -> dict[str, str]:
    return {name: atoms.pop(name) for name in attributes if name in atoms}


def _as_verb(entry: Entry, word: Word, atoms: dict[str, str]) -> dict[str, str]:
    if word.tag == "MD":
        atoms.setdefault("TNS-ASP MOOD", "indicative")
    if entry.role is AUXILIARY:
        return _as_auxiliary(entry, word, atoms)
    kinds = {COPULA: {"VTYPE": "copular"}, MODAL: {"VTYPE": "modal"}}
    atoms = kinds.get(entry.role, table("ud")["classes"][entry.upos]) | atoms
    if word.tag == "MD" or (entry.role is MODAL and word.tag):
        # A modal keeps its tense where its verb is elided: "Kim can", "Kim will".
        tense = table("words")["auxiliaries"].get(word.lemma, {"TNS-ASP TENSE": "pres"})
        atoms = tense | atoms
    if word.tag == "TO":
        atoms["INF-FORM"] = "to"
    if entry.relation == "nsubj":
        atoms["NTYPE"] = "verbal"
    if form := table("words")["forms"].get(word.tag):
        atoms.pop("VFORM", None)
        atoms |= {"VMORPH": "participle", "PARTICIPLE": "passive"} if "PASSIVE" in atoms else form
    return atoms


def _as_auxiliary(entry: Entry, word: Word, atoms: dict[str, str]) -> dict[str, str]:
    atoms.pop("VFORM", None)
    if entry.subtype == "pass":
        atoms |= {"PASSIVE": "+"} | table("words")["passive_auxiliaries"].get(word.lemma, {})
    else:
        atoms |= table("words")["auxiliaries"].get(word.lemma, {})
    if entry.subtype == "pass" and word.tag == "VBG":
        atoms["TNS-ASP PROG"] = "+"  # "Being" shows it, whatever label the "be" before it has.
    if not atoms and word.features.get("VerbForm") != "Inf":
        atoms["AUX-FORM"] = word.form
    if word.tag and word.is_finite:
        # A clause has one finite auxiliary, so "will is" does not unify.
        atoms["FINITE"] = "modal" if word.tag == "MD" else "auxiliary"
    return atoms


def _as_other(entry: Entry, word: Word, atoms: dict[str, str]) -> dict[str, str]:
    """The atoms of a word that is no verb."""
    if entry.function == "SPEC QUANT":
        return {"RELATION": "amod"} if entry.relation == "amod" else {}
    third_singular = atoms.get("NUM") == "sg" and atoms.get("PERS", "3") == "3"
    if (
        word.tag
        and third_singular
        and entry.upos != "ADJ"
        and word.lemma not in listed("collective")
    ):
        atoms["AGR"] = "3sg"
    if entry.function != "SPEC NUMBER" or entry.upos != "NUM":
        atoms = table("ud")["classes"][entry.upos] | atoms
    if entry.upos == "DET":
        kind = atoms.pop("PRON-TYPE", atoms["DET-TYPE"])
        if kind == "art" and atoms.get("DEF") in ("+", "-"):
            kind = "def" if atoms.pop("DEF") == "+" else "indef"
        atoms["DET-TYPE"] = kind
    elif entry.upos == "PRON" and atoms.get("PRON-TYPE") in ("pers", "rcp"):
        _as_personal_pronoun(word, atoms)
    elif entry.relation == "advmod" and atoms.get("POLARITY") == "neg":
        atoms["ADJUNCT-TYPE"] = atoms.pop("POLARITY")
    return atoms


def _as_personal_pronoun(word: Word, atoms: dict[str, str]) -> None:
    """Its PRED is ``pro``, and its PRON-FORM the nominative."""
    lemma = word.form if word.lemma in ("_", "") else word.lemma
    atoms["PRON-FORM"] = table("words")["nominatives"].get(lemma.lower() * bool(word.tag), lemma)
    if word.features.get("Poss") == "Yes" or word.tag == "PRP$":
        atoms["PRON-TYPE"] = "poss"
        if word.tag:
            atoms.pop("CASE", None)
        if word.tag == "PRP":
            # "Mine" stands for a thing. Its person and number are only those of the owner.
            _taken(atoms, ["PERS", "NUM", "GEND-SEM", "AGR"])
            atoms["PRON-FORM"] = word.form
    elif atoms.pop("REFL", None):
        atoms["PRON-TYPE"] = "refl"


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
        tag = token.xpos if english else ""
        return entry_of(relation, token.upos, tag, token.feats, token.form.lower(), token.lemma)

    for word, token in enumerate(tokens):
        if (entries[word].relation == "root") != (token.head == 0):
            if token.head:
                raise Unconvertible(f"word {word + 1} has the relation root, and a head")
            entries[word] = as_content(token, "root")
    for word, token in enumerate(tokens):
        while token.head and (role := entries[word].role) not in (AUXILIARY, MARKER, PUNCTUATION):
            word = token.head - 1
            above, token = entries[word].role, tokens[word]
            if above in (CONTENT, CONJUNCT) or (above in GOVERNORS and role is CONTENT):
                break
            entries[word] = as_content(token, "advmod")
    return entries
