"""Constructions against brute force, their ranking, their keyness and their formats.

LFGDOP_SEEDS=500 runs more seeds.
"""

import csv
import io
import json
import math
import os
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest
from dop import brute_force
from dop.constructions import corpus_of, random_attachment, random_tree

from lfgdop import Settings, build_bag, constructions
from lfgdop.dop.annotated.credits import with_credits
from lfgdop.lfg import governable_functions, identity, links
from lfgdop.studies.constructions.construction import Keyness

SEEDS = range(int(os.environ.get("LFGDOP_SEEDS", "12")))
COUNTS = Settings(tagger=False)


def key_of(construction):
    """Its fragment, and which word gives each atom."""
    fragment = construction.fragment
    return identity(fragment), frozenset((word, name) for word, _, name in fragment.credits)


def occurrences(corpus, settings):
    """For each type, the expanded nodes of each token, root first, as (sentence, place)."""
    found = defaultdict(list)
    for source in corpus:
        top = brute_force.numbered(source.cstructure, [])
        if "sisters" not in settings.restrictions:
            top = brute_force.built_outward(top, source.fstructure)
        number = {node: (source.id, place) for place, node in enumerate(top.walk())}
        for root in top.walk():
            for tree, bonds in brute_force.prunings(root):
                cuts = [brute_force.bond_of(node, above) for node, above, cut in bonds if cut]
                if set(cuts).isdisjoint(settings.restrictions):
                    expanded = [number[root], *(number[node] for node, _, cut in bonds if not cut)]
                    fragment = brute_force.fragment_of(source, tree, settings)
                    words = [leaf.word for leaf in tree.leaves() if leaf.word is not None]
                    given = {(words.index(w), name) for w, _, name in source.credits if w in words}
                    found[identity(brute_force.shown(fragment)), frozenset(given)].append(expanded)
    return found


def maximal(types):
    """The recurring types that no other one holds, in one place, wherever they occur."""
    recurring = {key: tokens for key, tokens in types.items() if len(tokens) > 1}
    # A type is filed under the nodes that its tokens have in each place.
    holders = defaultdict(list)
    for tokens in recurring.values():
        for nodes in zip(*tokens, strict=True):
            holders[frozenset(nodes)].append(set().union(*tokens))
    return {
        key: tokens
        for key, tokens in recurring.items()
        if not any(
            set().union(*tokens) < nodes for nodes in holders[frozenset(t[0] for t in tokens)]
        )
    }


@pytest.mark.parametrize("seed", SEEDS)
def test_constructions_are_the_maximal_recurring_fragments(seed, tmp_path):
    random = Random(seed)
    trees = [random_tree(random) for _ in range(5)]
    kept = [("head-chains", "sisters"), ("sisters",), ()][seed % 3]
    trees += [random_attachment(random, random.random() < 0.5) for _ in kept]
    drawn = enumerate(corpus_of(*trees, random.choice(trees)))
    corpus = with_credits([replace(each, id=str(number)) for number, each in drawn])
    # The five rules keep a control identity even in fragments without its verb.
    free = [each for each in corpus if "XCOMP" not in governable_functions([each])]
    corpus = corpus if "head-chains" in kept else free
    restrictions = ("lexical-predicates", "control", *kept)
    settings = replace(COUNTS, restrictions=restrictions, backoff="none")
    expected = {
        key: (len(tokens), tuple(dict.fromkeys(id for (id, _), *_ in tokens)))
        for key, tokens in maximal(occurrences(corpus, settings)).items()
    }
    bag = build_bag(corpus, tmp_path / "bag.db", settings)
    found = constructions(bag, limit=None)
    assert len(found) == len(expected) > 0
    assert {key_of(each): (each.count, each.sources) for each in found} == expected
    assert [each.score for each in found] == sorted([each.score for each in found], reverse=True)

    narrowed = constructions(bag, "sheep", function="SUBJ", min_count=3, limit=None)
    assert set(map(key_of, narrowed)) == {
        key_of(each)
        for each in found
        if "sheep" in each.fragment.words and each.count >= 3
        if any(name == "SUBJ" for unit in each.fragment.fstructure for name, _ in links(unit))
    }


def clause(subject, verb, thing, preposition, other):
    def noun(word, function):
        return f"[NP (^ {function})=! [N {word} (^ PRED)='{word.strip('<>&%')}']]"

    return (
        f"[S {noun(subject, 'SUBJ')} [VP [V {verb} (^ PRED)='{verb}<SUBJ,OBJ,OBL>'] "
        f"{noun(thing, 'OBJ')} [PP (^ OBL)=! [P {preposition} (^ PRED)='{preposition}<OBJ>'] "
        f"{noun(other, 'OBJ')}]]]"
    )


@pytest.fixture(scope="module")
def corpus():
    """Eight *take care of* among 40 clauses whose words are drawn freely. All are in talk-*."""
    random, nouns = Random(0), ["cats", "dogs", "<b>&%", "books", "kids", "tea", "hats", "cars"]
    objects = ["kids"] * 3 + nouns[:4] + ["hats"]
    idioms = [clause(random.choice(nouns), "take", "care", "of", each) for each in objects]
    verbs, prepositions = ["put", "send", "give", "bring"], ["on", "to", "in", "for"]
    columns = nouns, verbs, nouns, prepositions, nouns
    others = [clause(*map(random.choice, columns)) for _ in range(40)]
    ids = [f"{'talk' if number < 16 else 'news'}-{number}" for number in range(48)]
    return [replace(each, id=id) for each, id in zip(corpus_of(*idioms, *others), ids, strict=True)]


@pytest.fixture(scope="module")
def bag(corpus, tmp_path_factory):
    return build_bag(corpus, tmp_path_factory.mktemp("constructions") / "bag.db", COUNTS)


def test_an_idiom_comes_first_and_its_parts_do_not_follow(bag):
    best, *rest = constructions(bag, limit=None)
    assert (best.line, best.category, best.count) == ("N take care of N", "S", 8)
    assert best.slots[1].fillers[0] == ("kids", 3)
    assert best.example.startswith("«") and "take care of" in best.example
    # 48 clauses, in which the verb, the object and the preposition are chosen one by one.
    assert best.expected == pytest.approx(48 * (8 / 48) * (8 / 144) * (8 / 48))
    assert all(each.score < best.score / 2 for each in rest)
    assert all(len(each.fragment.words) >= 4 for each in constructions(bag, min_words=4))


def test_a_refrain_of_one_passage_ranks_below_an_idiom_that_is_spread(corpus, tmp_path):
    sentences = corpus[8:] * 20
    for place in range(0, len(sentences), 100):
        sentences[place] = corpus[place // 100]
    nouns = ["cats", "dogs", "books", "kids", "tea", "hats", "cars"]
    refrain = [clause(nouns[n % 7], "sing", "songs", "about", nouns[n // 2]) for n in range(10)]
    numbered = [replace(e, id=str(n)) for n, e in enumerate([*corpus_of(*refrain), *sentences])]
    listed = constructions(build_bag(numbered, tmp_path / "bag.db", COUNTS), limit=None)
    lines = [each.line for each in listed]
    assert lines.index("N take care of N") < lines.index("N sing songs about N")


def test_keyness_is_the_log_likelihood_test():
    found = Keyness.of((30, 10), (1000, 2000))
    assert found.g2 == pytest.approx(2 * (30 * math.log(30 / 40 * 3) + 10 * math.log(10 / 80 * 3)))
    assert found.log_ratio == pytest.approx(math.log2(6))
    assert Keyness.of((5, 10), (100, 200))[1:] == pytest.approx((0, 0, 1))
    # The 5% point of χ² with one degree of freedom is 3.84, and G² is 2 log 2 for each token here.
    assert Keyness.of((2, 0), (9, 9)).p > 0.05 > Keyness.of((3, 0), (9, 9)).p


def test_two_sets_of_ids_and_two_bags_give_one_contrast(bag, corpus, tmp_path):
    by_ids = constructions(bag, ids="talk-*", against_ids="*", limit=None)
    best = by_ids[0]
    assert (best.line, best.count, best.keyness.other_count) == ("N take care of N", 8, 0)
    assert best.keyness.g2 == pytest.approx(2 * 8 * math.log(3))
    talk = build_bag(corpus[:16], tmp_path / "talk.db", COUNTS)
    news = build_bag(corpus[16:], tmp_path / "news.db", COUNTS)
    assert constructions(talk, against=news, limit=None) == by_ids
    reverse = constructions(news, against=talk.path)[0]
    assert (reverse.count, reverse.keyness.log_ratio) == (0, -best.keyness.log_ratio)
    assert reverse.example == best.example


def test_the_command_writes_each_format(lfgdop, bag, tmp_path):
    def run(*options):
        outcome = lfgdop("bag", "constructions", bag.path, *options)
        assert outcome.exit_code == 0, outcome.stderr
        return outcome.stdout

    assert "N take care of N  [S]" in run() and "N: kids 3" in run()
    record = json.loads(run("--format", "json", "--limit", "all").splitlines()[0])
    assert record.keys() >= {"words", "cstructure", "fstructure", "count", "sources", "score"}
    assert record["sources"] == [f"talk-{number}" for number in range(8)]
    assert "take<SUBJ,OBJ,OBL>" in run("--limit", 1, "--draw").replace("⟨", "<").replace("⟩", ">")
    latex = run("--format", "latex", "--word", "<b>&%")
    assert r"\textless{}b\textgreater{}\&\%" in latex
    (tmp_path / "ids").write_text("talk-0\r\n\r\ntalk-1 \ntalk-2\n")
    table = run("--format", "csv", "--ids", f"@{tmp_path / 'ids'}", "--against-ids", "news-*")
    assert next(csv.DictReader(io.StringIO(table)))["other count"] == "0"


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--ids", "nothing-*"], 1, "no sentence id matches 'nothing-*'"),
        (["--ids", "*", "--against-ids", "talk-*"], 1, "no sentence of its own"),
        (["--against-ids", "talk-*"], 2, "both sets"),
        (["--limit", "some"], 2, "--limit"),
        (["--category", "vp"], 0, "Did you mean VP"),
    ],
)
def test_what_cannot_be_listed_is_explained(lfgdop, bag, options, status, message):
    outcome = lfgdop("bag", "constructions", bag.path, *options)
    assert (outcome.exit_code, outcome.stdout) == (status, "")
    assert message in outcome.stderr
