"""The fragments table, searching and counting."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from lfgdop.dop.bag import Bag, build_bag
from lfgdop.dop.exact import ExactModel
from lfgdop.dop.fragments.queries import bare_tree, depth_of
from lfgdop.dop.settings import Settings
from lfgdop.dop.sums.fragments import with_arguments
from lfgdop.formats import read_corpus
from lfgdop.formats.lfgbank import format_fragment, parse_fragment


def table(bag, columns="form, depth, count, sources", where="1"):
    with closing(sqlite3.connect(bag)) as database:
        query = f"SELECT {columns} FROM fragments WHERE {where} ORDER BY count DESC, form"
        return database.execute(query).fetchall()


def described(use):
    return format_fragment(use.fragment), depth_of(use.fragment.cstructure), use.count, use.sources


@pytest.mark.parametrize(
    ("restrictions", "max_depth"),
    [
        (None, None),
        ("lexical-predicates,sisters", None),
        ("lexical-predicates,control,sisters", 2),
        ("lexical-predicates,control", 2),
        ("lexical-predicates,head-chains", 3),
    ],
)
def test_the_table_a_search_and_the_size_agree(examples, tmp_path, restrictions, max_depth):
    settings = Settings.of(restrictions=restrictions, max_depth=max_depth, tagger=False)
    bag = build_bag(read_corpus(examples / "control.jsonl"), tmp_path / "bag.db", settings)
    rows, stats = table(bag.path), bag.stats()
    assert (sum(row[2] for row in rows), len(rows)) == (stats["tokens"], stats["types"])
    assert sorted(map(described, bag.search(limit=None))) == sorted(
        (
            format_fragment(with_arguments(parse_fragment(form))),
            depth,
            count,
            tuple(json.loads(sources)),
        )
        for form, depth, count, sources in rows
    )


@pytest.mark.parametrize("estimator", ["bag", "root", "damped"])
def test_both_forms_give_a_fragment_the_same_figures(examples, tmp_path, estimator):
    corpus = read_corpus(examples / "attachment.jsonl")
    settings = Settings.of(estimator=estimator, backoff="none", max_depth=3)
    listed = ExactModel(corpus, settings).fragments(10_000)[1]
    packed = build_bag(corpus, tmp_path / "bag.db", settings).search(limit=None)
    assert {described(use): use.probability for use in packed} == pytest.approx(
        {described(use): use.probability for use in listed}
    )


def answers(use, word=(), category=None, function=(), depth=None, min_count=1):
    tree = use.fragment.cstructure
    text = " ".join(["", *(leaf.word or "_" for leaf in tree.leaves()), ""]).lower()
    attributes = set().union(*use.fragment.fstructure)
    return (
        all(f" {each.lower()} " in text for each in ([word] if type(word) is str else word))
        and attributes.issuperset([function] if type(function) is str else function)
        and category in (None, tree.cat)
        and depth in (None, depth_of(tree))
        and use.count >= min_count
    )


@pytest.mark.parametrize(
    "query",
    [
        {"word": "WITH", "depth": 2},
        {"category": "S", "function": "ADJUNCT", "min_count": 2},
        {"word": "saw", "function": "OBJ", "depth": 3},
        {"word": ["saw", "with"], "function": ["OBJ", "ADJUNCT"]},
        {"word": "stars with"},
        {"word": ["Saw stars", "with"], "depth": 3},
        {"word": "nowhere"},
        {"word": "with stars"},
    ],
)
@pytest.mark.parametrize("preset", ["kaplan", "treebank"])
def test_a_search_finds_what_a_filter_would(examples, tmp_path, query, preset):
    corpus = read_corpus(examples / "attachment.jsonl")
    bag = build_bag(corpus, tmp_path / "bag.db", Settings.of(preset, tagger=False, max_depth=3))
    expected = [use for use in bag.search(limit=None) if answers(use, **query)]
    assert expected or query["word"] in ("nowhere", "with stars")
    assert sorted(map(described, bag.search(**query, limit=None))) == sorted(
        map(described, expected)
    )
    assert [use.count for use in bag.search(**query, limit=3)] == [u.count for u in expected[:3]]


def test_a_search_with_no_condition_opens_with_phrases(english_bag):
    bag = Bag(english_bag)
    assert all(use.fragment.cstructure.children for use in bag.search())
    assert not all(use.fragment.cstructure.children for use in bag.search(depth=1))


def test_a_large_bag_is_listed_to_a_stated_depth_and_searched_beyond(english_bag):
    bag = Bag(english_bag)
    stats = bag.stats()
    assert stats["types"] is None
    assert table(english_bag, "max(depth), count(*)") == [
        (stats["listed_depth"], stats["listed_types"])
    ]
    deep = bag.search(depth=stats["listed_depth"] + 2, limit=5)
    assert [bag.count(format_fragment(use.fragment)) for use in deep] == [u.count for u in deep]
    assert len(deep) == 5


def test_a_whole_sentence_is_one_of_its_own_fragments(english, english_bag):
    for sentence in english[::7]:
        assert sentence.id in Bag(english_bag).look_up(sentence).sources


def test_counts_are_those_of_the_corpus_trees(english, english_bag):
    shapes = Counter(
        f"[NP {' '.join(f'[{daughter.cat}]' for daughter in node.children)}]"
        for sentence in english
        for node in sentence.cstructure.walk()
        if node.cat == "NP" and node.children and all(d.word for d in node.children)
    )
    for shape, count in shapes.items():
        variants = Bag(english_bag).variants(shape)
        assert sum(use.count for use in variants) == count
        assert {bare_tree(use.fragment) for use in variants} == {bare_tree(parse_fragment(shape))}


@pytest.mark.parametrize("preset", ["kaplan", "treebank"])
def test_the_count_command(lfgdop, records, examples, tmp_path, preset):
    bag = tmp_path / "bag.db"
    lfgdop("build", examples / "attachment.jsonl", "-o", bag, "--preset", preset, "--no-tagger")
    kim = "[N Kim (^ PRED)='Kim']"
    assert lfgdop("bag", "count", bag, kim).stdout == "3\n"
    assert lfgdop("bag", "count", bag, "-", input=kim).stdout == "3\n"
    assert records("bag", "count", bag, kim)[0]["sources"][-1] == "lee-saw-kim"
    near = lfgdop("bag", "count", bag, "[N Kim]")
    assert (near.stdout, "PRED 'Kim'" in near.stderr) == ("0\n", True)
    assert [r["count"] for r in records("bag", "count", bag, "[N Kim]", "--tree-only")] == [3]
    for absent in ("[NP]", "[XP [NP]]", "[NP [NP] [NP] [NP]]", "[NP Robert\\';--]"):
        assert lfgdop("bag", "count", bag, absent).stdout == "0\n"
    assert lfgdop("bag", "count", bag, "[NP").exit_code == 1


@pytest.mark.parametrize("name", ["found.txt", "found.jsonl", "found.lfgbank", "found.html"])
def test_a_search_can_be_saved_twice(lfgdop, toy_bag, tmp_path, name):
    for _ in range(2):
        outcome = lfgdop("bag", "search", toy_bag, "--word", "soup", "-o", tmp_path / name)
        assert outcome.exit_code == 0
    assert "soup" in (tmp_path / name).read_text()
