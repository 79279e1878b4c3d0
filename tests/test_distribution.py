import pytest

from lfgdop.lfg import Clash, SemanticForm, Unifier
from lfgdop.lfg.distribution import distribute

SING, DANCE = SemanticForm("sing", 1, ("SUBJ",)), SemanticForm("dance", 3, ("SUBJ",))


def distributed(*units):
    unifier = Unifier()
    unifier.add(units)
    distribute(unifier)
    return list(unifier.freeze()[0])


def test_a_governed_function_reaches_nested_conjuncts_and_an_atom_stays():
    assert distributed(
        {"$": (1, 2), "SUBJ": 4, "COORD": "and"}, {"PRED": SING}, {"$": (3,)}, {"PRED": DANCE}, {}
    ) == [
        {"$": (1, 2), "COORD": "and"},
        {"PRED": SING, "SUBJ": 4},
        {"$": (3,)},
        {"PRED": DANCE, "SUBJ": 4},
        {},
    ]


def test_a_marked_attribute_distributes_and_loses_its_mark():
    assert distributed({"$": (1,), "*TOPIC": 2}, {}, {"*NUM": "sg"}) == [
        {"$": (1,)},
        {"TOPIC": 2},
        {"NUM": "sg"},
    ]


def test_a_unit_with_a_form_of_its_own_keeps_its_functions():
    units = [{"$": (1,), "PRED": SING, "SUBJ": 2}, {"PRED": DANCE}, {}]
    assert distributed(*units) == units


def test_a_set_that_contains_itself_ends():
    assert distributed({"$": (0,), "*NUM": "sg"}) == [{"$": (0,), "NUM": "sg"}]


def test_a_conjunct_with_another_value_clashes():
    with pytest.raises(Clash):
        distributed({"$": (1,), "*NUM": "sg"}, {"NUM": "pl"})
