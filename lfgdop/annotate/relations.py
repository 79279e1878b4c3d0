"""The dependency relation that a function stands for, given the word classes at its two ends."""

from string import digits

from lfgdop.annotate.reading import Reading
from lfgdop.annotate.tables import listed, table
from lfgdop.lfg import MEMBERS, Unit

_CLAUSAL = frozenset(["VTYPE", "SUBJ", "COMP-FORM", "INF-FORM"])
_NOMINAL = frozenset(["NTYPE", "NUM", "PERS", "SPEC", "PRON-TYPE", "DET-TYPE"])
_MARKED = frozenset(["PCASE", "PFORM", "PTYPE"])


def relation_of(reading: Reading, governor: int, function: str, unit: int) -> str:
    if function == MEMBERS:
        return "conj"
    holder = reading.units[governor]
    if function in ("OBJ", "OBJ-TH"):
        return _object(reading, governor, function, unit)
    function = function.rstrip(digits)
    attributes = reading.attributes(unit)
    if function == "SUBJ":
        clausal = not _CLAUSAL.isdisjoint(attributes) and attributes.get("NTYPE") != "verbal"
        relation = "csubj" if clausal else "nsubj"
        predicate = reading.cores.get(governor) if reading.is_copula(governor) else None
        if predicate is not None and "VTYPE" in reading.attributes(predicate):
            return f"{relation}:outer"
        return f"{relation}:pass" if holder.get("PASSIVE") == "+" else relation
    if function == "PREDLINK" and reading.is_existential(governor) and "OBJ" not in holder:
        return "nsubj"
    if function == "POSS" and "DET-TYPE" in attributes:
        return "det:poss"
    if function == "COMP" and "ATYPE" in holder and reading.lemma(governor) in listed("tough"):
        return "xcomp" if "INF-FORM" in attributes else "ccomp"
    if function == "COMP-EX" and _has_expletive(reading, governor, "OBJ"):
        return "xcomp"
    relations: dict[str, str] = table("ud")["relations"]
    if function in relations:
        return relations[function]
    if function.startswith("OBL"):
        return "obl"
    types: dict[str, str] = table("ud")["adjunct_types"]
    stated = (relation for relation in types if types[relation] == attributes.get("ADJUNCT-TYPE"))
    relation = next(stated, None) or modifier(reading.attributes(governor), attributes)
    relative = "TOPIC-REL" in attributes and relation in ("acl", "advcl")
    return f"{relation}:relcl" if relative else relation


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
    personal = attributes.get("PRON-TYPE") == "pers" and attributes.get("GEND") != "neut"
    addressee = personal or "XCOMP" in holder or "COMP" in holder
    return "iobj" if addressee and reading.lemma(governor) in listed("recipient_object") else "obj"


def is_oblique(unit: Unit) -> bool:
    return "PCASE" in unit or unit.get("CASE") == "dat"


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
            suffix = adjunct["ADV-TYPE"] == "particle" and of_noun and "POLARITY" not in adjunct
            return "nmod" if suffix else "advmod"
        if "ATYPE" in adjunct and (of_noun or "SPEC" not in adjunct):
            return "advmod" if "VTYPE" in governor or not of_noun else "amod"
        if _NOMINAL.isdisjoint(adjunct):
            return "amod" if of_noun else "advmod"
    return "nmod" if of_noun else "obl"
