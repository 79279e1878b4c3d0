"""The dependency relation that a function stands for, given the word classes at its two ends."""

from string import digits

from lfgdop.annotate.reading import Reading
from lfgdop.annotate.tables import listed, table
from lfgdop.lfg import MEMBERS, Unit

MODIFIERS = ("amod", "advmod", "nmod", "obl", "acl", "advcl")
"""The relations that ADJUNCT stands for."""
_CLAUSAL = frozenset(["VTYPE", "SUBJ", "COMP-FORM", "INF-FORM", "SUBORDINATOR"])
_NOMINAL = frozenset(["NTYPE", "NUM", "PERS", "SPEC", "PRON-TYPE", "DET-TYPE"])
_MARKED = frozenset(["PCASE", "PFORM", "PTYPE"])


def relation_of(reading: Reading, governor: int, function: str, unit: int) -> str:
    if function == MEMBERS:
        return "conj"
    if "ELIDED" in reading.units[governor]:
        return "orphan"
    if function in ("OBJ", "OBJ-TH"):
        return _object(reading, governor, function, unit)
    function = function.rstrip(digits)
    holder, attributes = reading.units[governor], reading.attributes(unit)
    if function == "SUBJ":
        return _subject(reading, reading.verb_of(governor), attributes)
    if function == "PREDLINK" and reading.is_existential(governor) and "OBJ" not in holder:
        return "nsubj"
    if function == "POSS" and "DET-TYPE" in attributes:
        return "det:poss"
    if function == "QUANT":
        return _quantifier(reading, holder, attributes)
    if function == "COMP":
        return _complement(holder, reading.lemma(governor), attributes)
    if function == "COMP-EX" and _has_expletive(reading, governor, "OBJ"):
        return "xcomp" if "INF-FORM" in attributes and "COMP-FORM" not in attributes else "ccomp"
    if function == "OBL":
        return _oblique(reading.lemma(governor), attributes)
    relations: dict[str, str] = table("ud")["relations"]
    if function in relations:
        return relations[function]
    if function.startswith("OBL"):
        return "obl"
    relation = _stated(attributes) or modifier(reading.attributes(governor), attributes)
    relative = "TOPIC-REL" in attributes and relation in ("acl", "advcl")
    return f"{relation}:relcl" if relative else relation


def _stated(adjunct: Unit) -> str | None:
    """The relation that the treebank gave an adjunct, if word classes would suggest another."""
    if adjunct.get("RELATION") in MODIFIERS:
        return str(adjunct["RELATION"])
    types: dict[str, str] = table("ud")["adjunct_types"]
    return next((name for name in types if types[name] == adjunct.get("ADJUNCT-TYPE")), None)


def _subject(reading: Reading, clause: int, subject: Unit) -> str:
    clausal = not _CLAUSAL.isdisjoint(subject) and subject.get("NTYPE") != "verbal"
    relation = "csubj" if clausal else "nsubj"
    predicate = reading.cores.get(clause) if reading.is_copula(clause) else None
    if predicate is not None and "VTYPE" in reading.attributes(predicate):
        return f"{relation}:outer"
    return f"{relation}:pass" if reading.units[clause].get("PASSIVE") == "+" else relation


def _oblique(lemma: str, oblique: Unit) -> str:
    if "SUBORDINATOR" in oblique:
        return "advcl"
    is_adverb = "ADV-TYPE" in oblique and _MARKED.isdisjoint(oblique)
    relation: str = table("ud")["relations"]["OBL"]
    return "advmod" if is_adverb and lemma in listed("placing") else relation


def _quantifier(reading: Reading, noun: Unit, quantifier: Unit) -> str:
    specifiers = reading.units[spec] if type(spec := noun.get("SPEC")) is int else {}
    predeterminer = "DET" in specifiers or "POSS" in specifiers
    return _stated(quantifier) or ("det:predet" if predeterminer else "det")


def _complement(holder: Unit, lemma: str, clause: Unit) -> str:
    if "ATYPE" in holder and "INF-FORM" in clause:
        return "xcomp" if "TOPIC" in clause or lemma in listed("tough") else "ccomp"
    of_noun = holder.get("NTYPE") == "common" and "VTYPE" not in holder
    is_marked = clause.get("COMP-FORM") in listed("complementizer") or "FOCUS-INT" in clause
    is_marked = is_marked or ("INF-FORM" in clause and lemma in listed("infinitival"))
    return "acl" if of_noun and is_marked else "ccomp"


def _has_expletive(reading: Reading, unit: int, function: str) -> bool:
    argument = reading.units[unit].get(function)
    return type(argument) is int and reading.is_expletive(argument)


def _object(reading: Reading, governor: int, function: str, unit: int) -> str:
    holder, attributes = reading.units[governor], reading.attributes(unit)
    second = holder.get("OBJ-TH")
    if type(second) is int and "OBJ" in holder and not is_oblique(reading.units[second]):
        return "iobj" if function == "OBJ" else "obj"
    if function == "OBJ-TH":
        return "obj" if holder.get("PARTICIPLE") == "passive" else "iobj"
    if _has_expletive(reading, governor, "SUBJ") and "COMP-EX" not in holder:
        return "nsubj"
    is_thing = attributes.get("GEND") == "neut" or attributes.get("GEND-SEM") == "nonhuman"
    personal = attributes.get("PRON-TYPE") in ("pers", "refl") and not is_thing
    addressee = personal or "XCOMP" in holder or "COMP" in holder
    return "iobj" if addressee and reading.lemma(governor) in listed("recipient_object") else "obj"


def is_oblique(unit: Unit) -> bool:
    return "PFORM" in unit or "PCASE" in unit or unit.get("CASE") == "dat"


def modifier(governor: Unit, adjunct: Unit) -> str:
    """The relation that an ADJUNCT is likely to have, by its class and its governor's."""
    if "VTYPE" in governor or "SUBJ" in governor:
        of_noun = False
    elif "ATYPE" in governor or governor.get("ADV-TYPE", "particle") != "particle":
        of_noun = "SPEC" in governor or "CASE" in governor
    else:
        # A particle that heads a phrase is a nominal suffix, as in Chinese.
        of_noun = "ADV-TYPE" in governor or not _NOMINAL.isdisjoint(governor)
    if not _CLAUSAL.isdisjoint(adjunct):
        return "acl" if of_noun else "advcl"
    if _MARKED.isdisjoint(adjunct):
        if "ADV-TYPE" in adjunct:
            negative = "POLARITY" in adjunct or adjunct.get("ADJUNCT-TYPE") == "neg"
            suffix = adjunct["ADV-TYPE"] == "particle" and of_noun and not negative
            return "nmod" if suffix else "advmod"
        if "ATYPE" in adjunct and (of_noun or "SPEC" not in adjunct):
            return "advmod" if "VTYPE" in governor or not of_noun else "amod"
        if _NOMINAL.isdisjoint(adjunct):
            return "amod" if of_noun else "advmod"
    return "nmod" if of_noun else "obl"
