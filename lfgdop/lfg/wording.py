"""Faults in plain terms, for a reader who does not know the attributes' names.

>>> clash("NUM", Claim('"students"', "pl"), Claim('"says"', "sg", ("SUBJ",)))
'"students" is plural, but "says" needs a singular subject'
"""

from typing import NamedTuple

_GENDERS = {"masc": "masculine", "mas": "masculine", "fem": "feminine", "neut": "neuter"}
_ADJECTIVES = {
    "NUM": {"sg": "singular", "du": "dual", "pl": "plural"},
    "PERS": {"1": "first-person", "2": "second-person", "3": "third-person"},
    "AGR": {"3sg": "third-person singular", "non3sg": "plural, first- or second-person"},
    "GEND": _GENDERS,
    "GEN": _GENDERS,
    "CASE": {
        "nom": "nominative",
        "acc": "accusative",
        "gen": "genitive",
        "dat": "dative",
        "obl": "oblique",
        "erg": "ergative",
        "abs": "absolutive",
    },
    "TENSE": {"past": "past-tense", "pres": "present-tense", "fut": "future-tense"},
    "DEF": {"+": "definite", "-": "indefinite"},
    "VMORPH": {"base": "base-form", "finite": "finite", "participle": "participial"},
    "PASSIVE": {"+": "passive", "-": "active"},
}
_FUNCTIONS = {
    "SUBJ": "subject",
    "OBJ": "object",
    "OBJ2": "second object",
    "OBJ-TH": "second object",
    "OBL": "oblique",
    "OBL-AG": "agent phrase",
    "COMP": "complement clause",
    "COMP-EX": "extraposed clause",
    "XCOMP": "open complement",
    "XCOMP-PRED": "predicative complement",
    "PREDLINK": "predicative complement",
    "POSS": "possessor",
    "ADJUNCT": "adjunct",
    "TOPIC": "topic",
    "FOCUS": "focus",
}


class Claim(NamedTuple):
    """That ``source``, such as a word in quotes, gives an attribute this value.

    ``functions`` lead from the source's own f-structure to the one that gets the value.
    """

    source: str
    value: str
    functions: tuple[str, ...] = ()


def clash(attribute: str, first: Claim, second: Claim) -> str:
    """What a word is comes before what another needs."""
    claims = sorted((first, second), key=lambda claim: len(claim.functions))
    return ", but ".join(_claimed(attribute, claim) for claim in claims)


def _claimed(attribute: str, claim: Claim) -> str:
    source, value, functions = claim
    known = adjective(attribute, value)
    if not functions:
        return f"{source} is {known}" if known else f"{source} has {attribute} {value}"
    noun = function_name(functions[-1])
    needed = indefinite(f"{known} {noun}" if known else f"{noun} with {attribute} {value}")
    holders = "".join(f" in its {function_name(each)}" for each in reversed(functions[:-1]))
    return f"{source} needs {needed}{holders}"


def adjective(attribute: str, value: str) -> str | None:
    """*plural* for NUM pl, and None for a value with no everyday name."""
    return _ADJECTIVES.get(attribute, {}).get(value.lower())


def function_name(function: str) -> str:
    return _FUNCTIONS.get(function, function)


def indefinite(noun: str) -> str:
    # A category such as S or NP is read letter by letter.
    is_spelled = noun.split(" ")[0] in ("S", "Sinv", "N") or noun.startswith(("NP", "X"))
    return f"an {noun}" if is_spelled or noun.startswith((*"aeiouAEIOU",)) else f"a {noun}"
