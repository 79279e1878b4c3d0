from dataclasses import replace

import pytest

from lfgdop import formats, models
from lfgdop.analysis import Options, Sentence
from lfgdop.lfg import canonical
from lfgdop.web.discriminants import Decision, Readings


@pytest.fixture(scope="module")
def readings(grammar):
    sentence = Sentence("", ("Lee", "saw", "pizza", "with", "olives", "with", "spoons"))
    (result,) = models.load(grammar).parse([sentence], Options(n_best=None))
    return Readings.of(result)


def narrowed_to(readings, wanted):
    decisions = []
    while splits := readings.splits(readings.remaining(decisions)):
        text = splits[0].equivalents[0].text
        assert (
            len(readings.remaining([*decisions, Decision(text)])) == splits[0].holders.bit_count()
        )
        decisions.append(Decision(text, splits[0].holds_in(wanted)))
    return readings.remaining(decisions)


@pytest.mark.parametrize("likely", [(0, 1), (1, 4), (2, 3)])
def test_the_first_discriminant_parts_the_likely_readings(readings, likely):
    analyses = tuple(
        replace(analysis, probability=0.4 if place in likely else 0.001)
        for place, analysis in enumerate(readings.result.analyses)
    )
    first = Readings.of(replace(readings.result, analyses=analyses)).splits(range(5))[0]
    assert first.holds_in(likely[0]) != first.holds_in(likely[1])


def test_accepting_and_rejecting_narrow_the_readings(readings):
    assert len(readings.remaining([])) == 5
    on_pizza, not_on_olives = (
        Decision("ADJUNCT(#3, #4)"),
        Decision("ADJUNCT(olives, with#2)", False),
    )
    assert len(readings.remaining([on_pizza])) == 3
    assert len(readings.remaining([on_pizza, not_on_olives])) == 2
    splits = readings.splits(readings.remaining([on_pizza]))
    offered = {fact[3:] for split in splits for fact in split.equivalents}
    assert ("olives", "ADJUNCT", "with₂") in offered and (
        "pizza",
        "ADJUNCT",
        "with₁",
    ) not in offered


def test_a_discriminant_means_what_its_constraint_means(data):
    (result,) = formats.read(data / "xle/norwegian/69.pl", all_readings=True)
    readings = Readings.of(result)
    shown = [analysis.representation for analysis in readings.result.analyses]
    for fact, holders in readings.holders.items():
        constraint = Decision(fact.text).about(readings.words)
        assert holders == sum(constraint.holds(one) << n for n, one in enumerate(shown)), fact


def test_every_reading_can_be_singled_out(readings):
    assert [narrowed_to(readings, place) for place in range(5)] == [[0], [1], [2], [3], [4]]


def test_so_can_every_reading_of_a_real_packed_file(data):
    (result,) = formats.read(data / "xle/norwegian/69.pl", all_readings=True)
    readings = Readings.of(result)
    assert all(narrowed_to(readings, place) == [place] for place in range(len(readings.keys)))


def test_a_key_depends_on_neither_rank_nor_the_naming_of_units(readings):
    turned = [
        replace(analysis, representation=canonical(analysis.representation), probability=0.2)
        for analysis in readings.result.analyses[::-1] * 2
    ]
    assert Readings.of(replace(readings.result, analyses=tuple(turned))).keys == readings.keys[::-1]
