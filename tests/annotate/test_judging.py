"""Verdicts on given analyses, by the shipped corpus of constructions and the dictionary."""

from copy import deepcopy

import pytest

from lfgdop import formats
from lfgdop.dop.annotated.assembly import Disagreement
from lfgdop.dop.judging import Judge, Parsed, verdict
from lfgdop.dop.judging.choices import Usage, counted
from lfgdop.files import shipped
from lfgdop.lfg import Clash


@pytest.fixture(scope="module")
def corpus():
    return list(formats.read_corpus([shipped("corpora/constructions")]))


@pytest.fixture(scope="module")
def judge(corpus):
    return Judge(Usage(counted(corpus, {})), has_dictionary=True, backs_off=True)


def judged(judge, analysis, clashes=(), log=0.0):
    return verdict(judge.objections(Parsed(analysis, clashes, [[log]] * len(analysis.words))))


@pytest.mark.parametrize(
    ("text", "expected", "blame"),
    [
        ("She/NOM/3/nsubj can/MD/3/aux swim/VB/0/root", True, ""),
        ("She/NOM/3/nsubj can/MD/3/aux blick/VB/0/root", True, ""),
        (
            "She/NOM/3/nsubj can/MD/3/aux saw=see/VB/0/root it/ACC/3/obj",
            False,
            '"saw" is a past tense, but its place needs a base form',
        ),
        ("It/NOM/3/nsubj has=have/VBZ/3/aux slew=slay/VBN/0/root", False, '"slew" is a past tense'),
        (
            "She/NOM/2/nsubj arrived=arrive/VBD/0/root the/DT/4/det station/NN/2/obj",
            None,
            '"arrived" with an object',
        ),
        (
            "She/NOM/2/nsubj wanted=want/VBD/0/root him/ACC/2/obj go/VB/2/xcomp",
            None,
            "with just an object and a bare infinitive",
        ),
        (
            "She/NOM/2/nsubj saw=see/VBD/0/root big/JJ/5/amod the/DT/5/det dog/NN/2/obj",
            False,
            "an AP right before a D in an NP",
        ),
        (
            "Who/WP/6/obj did=do/VBD/4/aux she/NOM/4/nsubj leave/VB/0/root because/IN/6/mark"
            " hated=hate/VBD/4/advcl he/NOM/6/nsubj",
            False,
            '"hated" with a gap for a phrase outside it',
        ),
    ],
)
def test_forms_frames_order_and_islands_count(judge, convert, text, expected, blame):
    found = judged(judge, convert(text).representation)
    assert found["grammatical"] is expected
    assert blame in "; ".join(found.get("blame", ()))


def test_a_shaky_analysis_shows_no_fault(judge, convert):
    text = "She/NOM/2/nsubj saw=see/VBD/0/root big/JJ/5/amod the/DT/5/det dog/NN/2/obj"
    assert judged(judge, convert(text).representation, log=-1.0)["grammatical"] is None


@pytest.mark.parametrize(
    ("text", "noun", "verb", "expected"),
    [
        ("dogs=dog/NNS/2/nsubj barks=bark/VBZ/0/root", 0, 1, False),
        ("ten/CD/2/nummod dogs=dog/NNS/3/nsubj barks=bark/VBZ/0/root", 1, 2, False),
        ("ten/CD/2/nummod miles=mile/NNS/4/nsubj is=be/VBZ/4/cop far/JJ/0/root", 1, 2, None),
        ("flock/NN/2/nsubj graze/VBP/0/root", 0, 1, None),
        ("there/EX/2/expl 's=be/VBZ/0/root cats=cat/NNS/2/nsubj", 2, 1, None),
        ("there/EX/2/expl is=be/VBZ/0/root cats=cat/NNS/2/nsubj", 2, 1, False),
        ("the/DT/3/det couple/NN/3/compound days/NNS/4/nsubj came/VBD/0/root", 2, 0, None),
        ("the/DT/3/det long/JJ/3/amod days/NNS/4/nsubj came/VBD/0/root", 2, 0, False),
        ("these/THESE/2/det dog/NN/3/nsubj walks=walk/VBZ/0/root", 1, 0, None),
        ("these/THESE/2/det dog/NN/3/nsubj slept=sleep/VBD/0/root", 1, 0, False),
        ("sheep/NN/2/nsubj graze/VBP/0/root", 0, 1, None),
        ("Kim/NNP/2/nsubj quit/VBP/0/root", 0, 1, None),
        ("Kim/NNP/2/nsubj insists=insist/VBZ/0/root Lee/NNP/4/nsubj go/VBP/2/ccomp", 2, 3, None),
        ("Kim/NNP/2/nsubj thinks=think/VBZ/0/root Lee/NNP/4/nsubj go/VBP/2/ccomp", 2, 3, False),
    ],
)
def test_a_clash_is_a_fault_unless_english_allows_it(judge, convert, text, noun, verb, expected):
    analysis = convert(text).representation
    unit = analysis.cstructure.leaves()[noun].f
    numbers = ("sg", "pl") if analysis.morphology[noun].xpos == "NN" else ("pl", "sg")
    claims = list(zip((noun, verb), numbers, strict=True))
    clash = Disagreement(Clash(unit, "NUM", *numbers), unit, claims)
    found = judged(judge, analysis, [clash])
    assert found["grammatical"] is expected
    assert {noun, verb} <= set(found["blamed"])


@pytest.mark.parametrize(("persons", "expected"), [(["1 sg", "3 sg"], None), (["3 sg"], False)])
def test_a_rare_verb_may_have_the_persons_of_its_ending(convert, persons, expected):
    analysis = convert("je/ME/2/nsubj pose/VBD/0/root").representation
    usage = Usage({"ending": {"se": dict.fromkeys(persons, 2)}})
    unit = analysis.cstructure.leaves()[0].f
    clash = Disagreement(Clash(unit, "PERS", "1", "3"), unit, [(0, "1"), (1, "3")])
    assert judged(Judge(usage, False, True), analysis, [clash])["grammatical"] is expected


@pytest.mark.parametrize(("unsure", "expected"), [(2, None), (5, False)])
def test_a_clash_is_only_a_doubt_where_the_parser_is_unsure(judge, convert, unsure, expected):
    text = "dogs=dog/NNS/2/nsubj barks=bark/VBZ/0/root at/IN/6/case the/DT/6/det old/JJ/6/amod"
    analysis = convert(f"{text} gate/NN/2/obl").representation
    unit = analysis.cstructure.leaves()[0].f
    clash = Disagreement(Clash(unit, "NUM", "sg", "pl"), unit, [(0, "pl"), (1, "sg")])
    logs = [[-10.0 * (word == unsure)] for word in range(6)]
    assert verdict(judge.objections(Parsed(analysis, [clash], logs)))["grammatical"] is expected


def test_a_stranded_preposition_is_no_doubt(judge, convert):
    text = "what/WP/4/obl did=do/VBD/4/aux Kim/NNP/4/nsubj sleep/VB/0/root in/IN/1/case"
    usage = deepcopy(judge.usage.counts)
    usage["order in PP"]["P"] |= {"NP": 20_000, "": 300}
    usage["order in PP"]["NP"][""] = 20_000
    blame = judged(judge._replace(usage=Usage(usage)), convert(text).representation).get("blame")
    assert "ends in a P" not in str(blame)


def test_counts_can_be_taken_back(corpus):
    first = counted(corpus[:50], {})
    assert counted([], counted(corpus[50:90], deepcopy(first)), corpus[50:90]) == first
