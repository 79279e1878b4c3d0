"""Generation, from a bag of some of the shipped constructions and from tiny ones."""

import json
import random
from collections import Counter
from types import SimpleNamespace

import pytest

from lfgdop import (
    BagGenerator,
    LimitError,
    Settings,
    UsageError,
    build_bag,
    generate,
    read_corpus,
)
from lfgdop.files import shipped
from lfgdop.formats.jsonl import from_record, result_from_record, to_record
from lfgdop.generation.inflection import Inflection
from lfgdop.generation.lexicon import Cell
from lfgdop.lfg import SemanticForm, governable_functions, violations
from lfgdop.lfg.ignoring import without

CORPORA = shipped("corpora")
TAUGHT = ("auxiliaries", "control", "coordination", "fronting", "questions", "relatives")
COUNTS = Settings.of("treebank", tagger=False)


def constructions(*names):
    return read_corpus([CORPORA / "constructions" / f"{name}.conllu" for name in names])


@pytest.fixture(scope="module")
def corpus():
    return constructions(*TAUGHT)


@pytest.fixture(scope="module")
def english(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("generation") / "english.db"
    return BagGenerator(build_bag(corpus, path, COUNTS).path)


@pytest.fixture(scope="module")
def unseen():
    return constructions("complements", "passives", "mixed", "expletives")[::6]


def unit(lemma, *args, **attributes):
    named = {name.replace("_", "-"): value for name, value in attributes.items()}
    return {"PRED": {"lemma": lemma, "args": list(args)}, **named}


def noun(lemma, number="sg", **attributes):
    return unit(lemma, NUM=number, **attributes)


def given(*units):
    return from_record({"id": "x", "fstructure": list(units)})


def chased():
    """The dog chased the cat."""
    return given(
        unit("chase", "SUBJ", "OBJ", SUBJ=1, OBJ=2, CLAUSE_TYPE="decl", TNS_ASP=3),
        noun("dog", SPEC=4),
        noun("cat", SPEC=5),
        {"TENSE": "past"},
        {"DET": 6},
        {"DET": 7},
        unit("the"),
        unit("the"),
    )


def scrambled(representation, seed):
    """With no tree and no anchors, other unit numbers, and its sets but conjuncts shuffled."""
    shuffler, units = random.Random(seed), to_record(representation)["fstructure"]
    others = [number for number in range(len(units)) if number != representation.root]
    order = [representation.root, *shuffler.sample(others, len(others))]

    def moved(attribute, value):
        if isinstance(value, list):
            members = value if attribute == "$" else shuffler.sample(value, len(value))
            return [moved("", member) for member in members]
        if isinstance(value, dict):
            return {key: each for key, each in value.items() if key != "word"}
        return order.index(value) if isinstance(value, int) else value

    shuffled = [shuffler.sample(list(units[n].items()), len(units[n])) for n in order]
    return given(*({a: moved(a, value) for a, value in pairs} for pairs in shuffled))


def holds(whole, part, pairs, mapped):
    """Whether the units of ``part`` lie in ``whole``, with each pair's first at its second."""
    if not pairs:
        return True
    (small, large), *rest = pairs
    if small in mapped:
        return mapped[small] == large and holds(whole, part, rest, mapped)
    if large in mapped.values():
        return False
    ways = [rest]
    for attribute, value in part[small].items():
        there = whole[large].get(attribute)
        if type(value) is not type(there):
            return False
        if type(value) is int:
            ways = [[(value, there), *way] for way in ways]
        elif type(value) is tuple:
            for member in value:
                ways = [[(member, other), *way] for way in ways for other in there]
        elif value != there and not (
            type(value) is SemanticForm and value.anchored_at(there.word) == there
        ):
            return False
    return any(holds(whole, part, way, mapped | {small: large}) for way in ways)


def test_each_sentence_is_valid_and_holds_all_of_its_input(english, corpus, unseen):
    governable = governable_functions([*corpus, *unseen])
    roots, checked = {each.cstructure.cat for each in corpus}, 0
    for whole, generated in zip(unseen, generate(english, unseen, 3), strict=True):
        probabilities = [each.probability for each in generated.sentences]
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1 + 1e-9
        for sentence in generated.sentences:
            said = sentence.representation
            assert not list(violations(said, governable, roots))
            assert said.words == tuple(leaf.word for leaf in said.cstructure.leaves())
            part = [{a: v for a, v in u.items() if a != "CHECK"} for u in whole.fstructure]
            assert holds(said.fstructure, part, [(whole.root, said.root)], {})
            # Unless it is marked, some word says each atom.
            credited = {credit[1:] for credit in said.credits}
            unsaid = [
                (number, attribute)
                for number, each in enumerate(said.fstructure)
                for attribute, value in each.items()
                if type(value) is str and value != "null" and (number, attribute) not in credited
            ]
            hidden = {each.get("CHECK") for each in said.fstructure}
            assert sentence.relaxed or all(number in hidden for number, _ in unsaid)
            checked += 1
    assert checked > 2 * len(unseen)


def test_most_sentences_of_the_corpus_come_back(english, corpus):
    """Control, coordination and gaps are most of it."""
    sample = corpus[::12]
    results = generate(english, [scrambled(each, 0) for each in sample], 3)
    found = [
        [w for w in whole.words if w.isalnum()]
        in [[w for w in each.representation.words if w.isalnum()] for each in result.sentences]
        for whole, result in zip(sample, results, strict=True)
    ]
    assert sum(found) > 0.85 * len(found)


def test_gapping_inversion_and_extraposition_come_back(tmp_path):
    corpus = constructions("coordination", "fronting", "comparatives", "objects")
    generator = BagGenerator(build_bag(corpus, tmp_path / "bag.db", COUNTS).path)
    kinds = {"gapping": "gapping", "inversion": "inversion", "extraposition": "clausal"}
    for name, part in kinds.items():
        sample = [each for each in corpus if f"-{part}-" in each.id]
        said = [result.sentences[0] for result in generate(generator, sample)]
        same = [
            [*filter(str.isalnum, a.words)] == [*filter(str.isalnum, b.representation.words)]
            for a, b in zip(sample, said, strict=True)
        ]
        assert sum(same) > len(same) / 2, name


@pytest.mark.parametrize(
    ("names", "texts"),
    [
        (("passives",), ["My brother got fired.", "The window got smashed by a ball."]),
        (("questions", "passives"), ["Am I needed?", "Why was I invited?"]),
        (
            ("comparatives", "nominals", "predicates"),
            ["They bought more chairs than they needed.", "We grow more apples than we can eat."],
        ),
    ],
)
def test_rare_auxiliaries_and_comparatives_come_back_without_check(tmp_path, names, texts):
    corpus = constructions(*names)
    generator = BagGenerator(build_bag(corpus, tmp_path / "bag.db", COUNTS).path)
    by_text = {each.surface.text: without(each, ["CHECK"]) for each in corpus}
    assert [generate(generator, by_text[text]).texts[0] for text in texts] == texts


def test_a_comma_that_opens_a_last_item_is_closed(tmp_path):
    corpus = constructions("relatives", "nominals", "mixed")
    generator = BagGenerator(build_bag(corpus, tmp_path / "bag.db", COUNTS).path)
    sample = [each for each in corpus if each.words.count(",") == 2 and "relatives" in each.id]
    commas = [result.texts[0].count(",") for result in generate(generator, sample)]
    assert 2 in commas
    assert 1 not in commas


def test_an_unspoken_subject_does_not_make_a_participle_an_infinitive(tmp_path):
    corpus = constructions("relatives", "adjuncts", "complements", "control")
    generator = BagGenerator(build_bag(corpus, tmp_path / "bag.db", COUNTS).path)
    by_text = {each.surface.text: without(each, ["CHECK"]) for each in corpus}
    for text in (
        "I know the people living upstairs.",
        "The man standing by the door is my uncle.",
        "He got up early in order to catch the ferry.",
        "We demand that the prisoners be released.",
    ):
        assert generate(generator, by_text[text]).texts[0] == text


def test_an_abbreviation_ends_a_sentence_with_its_own_stop(english):
    see = unit("see", "SUBJ", "OBJ", SUBJ=1, OBJ=2, CLAUSE_TYPE="decl", TNS_ASP=3)
    seen = given(see, noun("Kim"), noun("Inc."), {"TENSE": "past"})
    assert generate(english, seen).texts[0] == "Kim saw Inc."


def test_anchors_numbers_and_the_order_of_sets_change_nothing(english, corpus, unseen):
    for whole in [*unseen[::2], *corpus[::40]]:
        first, *others = generate(english, [whole, scrambled(whole, 1), scrambled(whole, 2)], 3)
        assert all(each.sentences == first.sentences for each in others)


def test_twins_in_a_set_are_told_apart_by_what_is_deep_inside_them(english):
    places = [unit("in", "OBJ", OBJ=3), unit("in", "OBJ", OBJ=4), noun("zog"), noun("wug")]
    texts = {generate(english, given(noun("dog", ADJUNCT=order), *places[:2], *rest)).texts[0]
             for order in ([1, 2], [2, 1]) for rest in (places[2:], places[:1:-1])}  # fmt: skip
    assert len(texts) == 1


def test_conjuncts_keep_the_order_of_their_list(english):
    for members, text in ([1, 2], "Dogs and cats"), ([2, 1], "Cats and dogs"):
        both = given({"$": members, "COORD-FORM": "and"}, noun("dog", "pl"), noun("cat", "pl"))
        assert generate(english, both).texts[0].rstrip(".") == text


def test_asking_for_more_changes_nothing(english, unseen):
    for whole in unseen[::3]:
        assert generate(english, whole).sentences == generate(english, whole, 5).sentences[:1]


@pytest.mark.parametrize(
    ("edits", "text"),
    [
        ("", "The dog chased the cat."),
        ("TENSE=pres", "The dog chases the cat."),
        ("TENSE=pres; SUBJ NUM=pl", "The dogs chase the cat."),
        ("cat NUM=pl", "The dog chased the cats."),
        ("(^ TNS-ASP TENSE)=fut; CLAUSE-TYPE=int", "Will the dog chase the cat?"),
        ("CLAUSE-TYPE=int", "Did the dog chase the cat?"),
        ("TOPIC=OBJ", "The cat, the dog chased."),
        ("PERF=+; PROG=+", "The dog had been chasing the cat."),
        ("PRED=blick; OBJ PRED=wug; OBJ NUM=pl", "The dog blicked the wugs."),
        ("PRED=outgrow", "The dog outgrew the cat."),
        ("PRED=relay; PERF=+", "The dog had relayed the cat."),
        ("TENSE=pres; CLAUSE-TYPE=int", "Does the dog chase the cat?"),
    ],
)
def test_an_edit_changes_the_sentence(english, edits, text):
    assert generate(english, chased(), set=edits).texts == [text]


def test_what_is_left_out_is_left_open(english):
    texts = generate(english, chased(), 3, "TENSE=").texts
    assert {"The dog chased the cat.", "The dog chases the cat."} <= set(texts)


def test_control_is_supplied(english):
    promise = unit("persuade", "SUBJ", "OBJ", "XCOMP", SUBJ=1, OBJ=2, XCOMP=3, TNS_ASP=4)
    whole = given(promise, noun("Kim"), noun("Lee"), unit("leave", "SUBJ"), {"TENSE": "past"})
    generated = generate(english, whole)
    assert generated.texts == ["Kim persuaded Lee to leave."]
    assert generated.sentences[0]["XCOMP SUBJ"].lemma == "Lee"


@pytest.mark.parametrize(
    ("edits", "message"),
    [
        ("OBJ=", "unit 0, 'chase': completeness: 'chase<SUBJ,OBJ>' lacks its OBJ"),
        ("COMP=OBJ", "unit 0, 'chase': coherence: 'chase<SUBJ,OBJ>' does not govern COMP"),
        (
            "TENSE=aorist",
            "unit 3, the TNS-ASP of 'chase': no word in the corpus gives TENSE aorist",
        ),
        ("SUBJ NUMM=pl", "unit 1, 'dog': no word in the corpus gives NUMM. Did you mean NUM?"),
        ("OBL NUM=pl", "unit 0, 'chase': OBL leads to no unit"),
        ("OBJ TENSE=past", "unsaid: TENSE past in 'cat'"),
        ("OBJ SPEC DET PRED=a; OBJ NUM=pl", "agreement: \"a\" needs NUM sg, but 'cat' has pl"),
    ],
)
def test_what_cannot_be_said_is_named(english, edits, message):
    assert generate(english, chased(), set=edits).messages()[0].startswith(message)


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ([], "the f-structure is empty"),
        ([{"$": [0]}], "it has nothing that a word could say"),
        ([unit(" ")], "its lemma is blank"),
        ([noun("dog"), noun("cat")], "unit 1, 'cat': no function leads to it"),
        ([noun("dog", OWNER=1), noun("cat")], "no phrase in the corpus has the function OWNER"),
        ([noun("dog", ADJUNCT=[n + 1]) for n in range(300)] + [noun("dog")], "over 200 levels"),
    ],
)
def test_odd_input_gets_an_error_and_no_sentence(english, units, message):
    generated = generate(english, given(*units))
    assert message in generated.error
    assert not generated.sentences


def test_many_adjuncts_and_a_cycle_are_each_said_once(english):
    adjectives = [unit(f"big{n}", ATYPE="attributive", DEGREE="positive") for n in range(200)]
    adjectives[0]["ADJUNCT"] = [0]
    generated = generate(english, given(noun("dog", ADJUNCT=list(range(1, 201))), *adjectives), 3)
    for sentence in generated.sentences:
        words = [word.lower() for word in sentence.representation.words if word.isalnum()]
        assert sorted(words) == sorted(["dog", *(f"big{n}" for n in range(200))])
    assert generated.sentences


def test_bad_calls_are_refused(english):
    with pytest.raises(UsageError, match="is no change"):
        generate(english, chased(), set="plural")
    with pytest.raises(LimitError, match="at most 100"):
        generate(english, chased(), 101)
    with pytest.raises(UsageError, match="expected a bag"):
        generate(None, chased())


def test_another_language_has_its_own_order_forms_and_spaces(tmp_path):
    def entry(head, owner, gender, article, adjective):
        article_line = f"{article}\tle\tDET\t_\tDefinite=Def|Number=Sing|PronType=Art"
        text = f"{head} {adjective} " + ("du " if article == "le" else f"de {article}") + owner
        lines = [
            f"# text = {text} !",
            f"1\t{head}\t{head}\tNOUN\t_\tGender=Fem|Number=Sing\t0\troot\t_\t_",
            f"2\t{adjective}\t{adjective[:-1]}\tADJ\t_\tGender=Fem|Number=Sing\t1\tamod\t_\t_",
            *["3-4\tdu" + "\t_" * 8] * (article == "le"),
            "3\tde\tde\tADP\t_\t_\t5\tcase\t_\t_",
            f"4\t{article_line}\t5\tdet\t_\t" + ("_" if article == "le" else "SpaceAfter=No"),
            f"5\t{owner}\t{owner}\tNOUN\t_\tGender={gender}|Number=Sing\t1\tnmod\t_\t_",
            "6\t!\t!\tPUNCT\t_\t_\t1\tpunct\t_\t_",
        ]
        return "\n".join(lines) + "\n\n"

    owners = [("le", "chat"), ("le", "roi"), ("le", "chien"), ("l'", "ami"), ("l'", "avocat")]
    path = tmp_path / "french.conllu"
    path.write_text(
        "".join(
            entry(head, owner, "Masc", article, adjective)
            for head, adjective in [("porte", "verte"), ("table", "ronde"), ("robe", "noire")]
            for article, owner in owners
        )
    )
    corpus = read_corpus(path)
    bag = BagGenerator(build_bag(corpus, tmp_path / "french.db", COUNTS).path)
    for owner, text in ("berger", "du berger"), ("artiste", "de l'artiste"):
        edits = f"chat PRED={owner}; vert PRED=gris"
        assert generate(bag, corpus[0], set=edits).texts == [f"porte grise {text} !"]


def test_a_bag_learns_at_once_from_an_added_sentence(tmp_path):
    bag = build_bag(read_corpus(CORPORA / "bod-kaplan.lfgbank"), tmp_path / "toy.db", COUNTS)
    (tmp_path / "new.lfgbank").write_text(
        "[S [NP (^ SUBJ)=! kine (^ PRED)='cow' (^ NUM)=pl] [VP fell (^ PRED)='fall<SUBJ>']]"
    )
    (new,) = read_corpus(tmp_path / "new.lfgbank")
    assert "kine" not in generate(bag, new).texts[0].lower()
    bag.add([new])
    assert generate(bag, new).texts[0].lower() == "kine fell"


def test_a_bag_of_the_published_theory_generates(examples, tmp_path):
    corpus = read_corpus(examples / "control.jsonl")
    bag = build_bag(corpus, tmp_path / "toy.db", Settings.of("kaplan", tagger=False))
    said = [each.sentences[0].representation.words for each in generate(bag, corpus)]
    assert said == [each.words for each in corpus]


def test_the_command_gives_records_lines_and_fragments(lfgdop, english, corpus, tmp_path):
    path = tmp_path / "input.jsonl"
    broken = {"id": "broken", "fstructure": [unit("walk", "SUBJ")]}
    path.write_text(json.dumps(to_record(chased())) + "\n" + json.dumps(broken))
    done = lfgdop("generate", english.path, path, "--format", "json", "--explain")
    good, bad = map(json.loads, done.stdout.splitlines())
    (sentence,) = good["sentences"]
    assert {"words", "text", "probability", "cstructure", "fstructure"} <= sentence.keys()
    assert from_record(sentence).words == ("The", "dog", "chased", "the", "cat", ".")
    (derivation, *_) = (
        result_from_record({"words": sentence["words"], "analyses": [sentence]})
        .analyses[0]
        .best_derivations
    )
    sources = {source for use in derivation.fragments for source in use.sources}
    assert sources
    assert sources <= {each.id for each in corpus}
    assert (bad["id"], bad["sentences"]) == ("broken", [])
    assert f"broken: {bad['error']}" in done.stderr
    assert done.exit_code == 0

    done = lfgdop(
        "generate", english.path, path, "-s", "Kim tried to leave.", "--set", "TENSE=pres"
    )
    assert done.stdout.splitlines() == ["Kim tries to leave.", "The dog chases the cat.", ""]
    assert lfgdop("generate", english.path).exit_code == 2


def test_a_verb_is_not_said_as_a_pronoun_that_its_unit_names(english):
    clause = unit("sing", "SUBJ", SUBJ=1, CLAUSE_TYPE="decl", TNS_ASP=2, PRON_FORM="it")
    assert "sang" in generate(english, given(clause, noun("dog"), {"TENSE": "past"})).texts[0]


def test_a_participle_is_not_the_past_tense_where_its_own_cell_has_only_regular_verbs():
    rare, common = Cell("V[pass]", 1), Cell("V[pass]", 2)
    regular = {lemma: Counter([f"{lemma}ed"]) for lemma in ("walk", "paint", "kick")}
    words = {rare: regular, common: {"take": Counter(["taken"]), **regular}}
    lexicon = SimpleNamespace(
        words=words, cells={"V[pass]": list(words)}, paradigms={}, is_english=True
    )
    assert list(Inflection(lexicon).forms("eat", rare)) == ["eaten"]
