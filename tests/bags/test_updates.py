"""Adding and removing sentences leaves what a rebuild would."""

import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from lfgdop.analysis import Options, Sentence
from lfgdop.dop.annotated.credits import with_credits
from lfgdop.dop.bag import Bag, build_bag, fragment_table, updating
from lfgdop.dop.bag.tables import TABLES
from lfgdop.dop.parser import BagParser
from lfgdop.dop.settings import Settings
from lfgdop.errors import InputError
from lfgdop.formats import read_corpus
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.lfg import governable_functions


def tables(bag):
    """As they stand, but for the list of which sentences came after the build."""
    with closing(sqlite3.connect(bag.path)) as database:
        found = {name: sorted(database.execute(f"SELECT * FROM {name}")) for name in TABLES}
    return found | {"meta": [row for row in found["meta"] if row[0] != "added"]}


def contents(bag):
    BagParser.open(bag.path)
    return tables(bag)


@pytest.mark.parametrize(
    ("changes", "most_written"),
    [({}, 5000), ({}, 1), ({"max_depth": 1}, 5000), ({"restrictions": "lexical-predicates"}, 1)],
)
def test_adding_to_a_packed_bag(english, tmp_path, monkeypatch, changes, most_written):
    monkeypatch.setattr(fragment_table, "MOST_WRITTEN", most_written)
    corpus, settings = english[::9], Settings.of(tagger=False, **changes)
    old, new = corpus[1:-1], [corpus[0], corpus[-1], replace(corpus[3], id="again")]
    assert governable_functions(new) <= governable_functions(old)
    bag = build_bag(old, tmp_path / "grown.db", settings)
    assert bag.add(new) == [each.id for each in new]
    assert contents(bag) == contents(build_bag(old + new, tmp_path / "whole.db", settings))


@pytest.mark.parametrize("preset", ["kaplan", "treebank"])
@pytest.mark.parametrize("name", ["number", "control"])
def test_adding_and_removing_where_old_counts_change(examples, tmp_path, preset, name):
    settings = Settings.of(preset, tagger=False)
    old = read_corpus(examples / "agreement.jsonl")
    new = [replace(each, id=f"new-{each.id}") for each in read_corpus(examples / f"{name}.jsonl")]
    bag = build_bag(old, tmp_path / "grown.db", settings)
    before = contents(bag)
    bag.add(new)
    assert contents(bag) == contents(build_bag(old + new, tmp_path / "whole.db", settings))
    bag.remove(each.id for each in new)
    assert contents(bag) == before


@pytest.fixture(scope="module")
def credited(english):
    return with_credits(english)


@pytest.fixture(scope="module")
def shared_large(credited, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(fragment_table, "MOST_WRITTEN", 1)
        return build_bag(credited[::5], tmp_path_factory.mktemp("bags") / "large.db").path


@pytest.fixture
def large(shared_large, tmp_path, monkeypatch):
    """A bag that is changed as a large one is: in place, and keeping its scorer."""
    monkeypatch.setattr(fragment_table, "MOST_WRITTEN", 1)
    monkeypatch.setattr(updating, "QUICKLY_TAUGHT", 0)
    monkeypatch.setattr(updating, "GROWTH", 1.6)
    return Bag(shutil.copy(shared_large, tmp_path / "large.db"))


def scorer(bag):
    return [row for row in contents(bag)["compiled"] if row[0].startswith("scorer")]


def counted(bag):
    """All but what depends on when the scorer was trained."""
    found = contents(bag)
    found["meta"] = [row for row in found["meta"] if not row[0].startswith(("taught", "weights"))]
    found["compiled"] = [row for row in found["compiled"] if row[0].startswith(("chart", "sub"))]
    return found


@pytest.mark.parametrize("changes", [{}, {"estimator": "root"}])
def test_a_large_bag_is_amended_to_the_counts_of_a_rebuild(
    credited, large, tmp_path, monkeypatch, changes
):
    settings = Settings.of(**changes)
    if changes:
        large = build_bag(credited[::5], large.path, settings)
    english = credited
    governable, first, before = governable_functions(english[::5]), scorer(large), contents(large)
    one, two, three, four = [e for e in english[1::20] if governable_functions([e]) <= governable][
        :4
    ]
    with monkeypatch.context() as patched:
        patched.delattr(updating, "write_bag")
        large.add([one, two, three])
        contents(large)
        large.add([replace(four, id=two.id)], if_known="replace")
        corpus = [*english[::5], one, replace(four, id=two.id), three]
    assert scorer(large) == first != []
    assert counted(large) == counted(build_bag(corpus, tmp_path / "whole.db", settings))
    large.remove([one.id, two.id, three.id])
    assert contents(large) == before


@pytest.fixture
def further(credited):
    """Sentences that a `large` bag can take without counting the others again."""
    governable = governable_functions(credited[::5])
    return [each for each in credited[1::10] if governable_functions([each]) <= governable]


def test_the_tables_count_at_once_and_the_arrays_on_opening(credited, large, further, tmp_path):
    before, inode = tables(large), large.path.stat().st_ino
    for each in further:
        large.add([each])
    large.remove(further[1].id)
    waiting, corpus = tables(large), [*credited[::5], further[0], *further[2:]]
    assert (large.path.stat().st_ino, waiting["compiled"]) == (inode, before["compiled"])
    whole = build_bag(corpus, tmp_path / "whole.db")
    assert large.stats() == whole.stats()
    for name in TABLES.keys() - {"meta", "compiled"}:
        assert waiting[name] == tables(whole)[name] != before[name]
    assert counted(large) == counted(whole)
    large.add([further[1]])
    large.remove(each.id for each in further)
    assert tables(large) == before


def test_a_bag_that_cannot_be_written_is_compiled_in_a_copy(large, further, records, lfgdop):
    large.add(further[:1])
    large.path.chmod(0o444)
    stored, command = large.path.read_bytes(), ("parse", large.path, " ".join(further[0].words))
    assert "cannot be written" in lfgdop(*command).stderr
    parsed = records(*command)
    assert large.path.read_bytes() == stored
    large.path.chmod(0o644)
    assert lfgdop(*command, "-o", large.path.with_suffix(".jsonl")).stderr == ""
    assert records(*command) == parsed


def test_a_reader_keeps_the_bag_that_it_began_with(large, further):
    size, under_way = large.stats()["sentences"], large.sentences()
    next(under_way)
    large.add(further[:1])
    assert (1 + len(list(under_way)), large.stats()["sentences"]) == (size, size + 1)


KILLED_AS_IT_COMMITS = """
import os, sys
from dataclasses import replace
from lfgdop.dop.bag import Bag, store, updating

def die(database, meta):
    database.execute("PRAGMA cache_size = 1")
    database.execute("UPDATE sentences SET record = ''")
    os._exit(9)

updating.QUICKLY_TAUGHT, store.write_meta = 0, die
bag = Bag(sys.argv[1])
bag.add([replace(next(bag.sentences()), id="again")])
"""


@pytest.mark.parametrize("then", ["read", "add", "build", "delete"])
def test_a_killed_change_in_place_is_undone(credited, large, further, tmp_path, then):
    before, stored, size = tables(large), large.path.read_bytes(), large.stats()["sentences"]
    assert subprocess.run([sys.executable, "-c", KILLED_AS_IT_COMMITS, large.path]).returncode == 9
    assert large.path.read_bytes() != stored
    if then == "read":
        assert large.stats()["sentences"] == size
        assert tables(large) == before
    elif then == "add":
        large.add(further[:1])
        assert len(list(large.sentences())) == size + 1
    else:
        if then == "delete":
            large.path.unlink()
        build_bag(credited[:2], large.path, Settings.of(tagger=False), force=True)
        assert len(list(large.sentences())) == 2
    assert list(tmp_path.iterdir()) == [large.path]


def test_the_scorer_is_trained_again_when_it_has_seen_too_little_or_too_much(english, large):
    first = scorer(large)
    large.add(english[1::5])
    second = scorer(large)
    large.remove(english[0].id)
    assert first != second != scorer(large)


def test_ids_that_repeat(lfgdop, examples, tmp_path):
    corpus, bag = examples / "agreement.jsonl", tmp_path / "bag.db"
    one, two = (each.id for each in read_corpus(corpus))

    def ids():
        return [each.id for each in Bag(bag).sentences()]

    assert "repeat" in lfgdop("build", corpus, corpus, "-o", bag, "--preset", "kaplan").stderr
    assert ids() == [one, two, f"{one}~2", f"{two}~2"]
    refused = lfgdop("bag", "add", bag, corpus)
    assert (refused.exit_code, one in refused.stderr, len(ids())) == (1, True, 4)
    assert lfgdop("bag", "add", bag, corpus, "--if-known", "keep-both").exit_code == 0
    assert ids()[4:] == [f"{one}~3", f"{two}~3"]
    Bag(bag).add([replace(read_corpus(corpus)[1], id=one)], if_known="replace")
    assert (len(ids()), Bag(bag).sentence(one).words) == (6, Bag(bag).sentence(two).words)


def test_a_refused_change_changes_nothing(lfgdop, own_bag):
    before, ids = own_bag.read_bytes(), [each.id for each in Bag(own_bag).sentences()]
    assert "'absent'" in lfgdop("bag", "remove", own_bag, ids[0], "absent").stderr
    assert lfgdop("bag", "remove", own_bag, *ids).exit_code == 1
    with pytest.raises(InputError, match="no valid"):
        Bag(own_bag).add([parse_fragment("[S go (^ PRED)='go<SUBJ>']")])
    assert own_bag.read_bytes() == before
    assert list(own_bag.parent.iterdir()) == [own_bag]


def test_a_new_sentence_may_not_push_an_old_one_out(tmp_path):
    old = parse_fragment("[S [N (^ OBL)=! here (^ PRED)='here'] [V rains (^ PRED)='rain']]")
    new = parse_fragment("[S [N (^ OBL)=! here (^ PRED)='here'] [V go (^ PRED)='go<OBL>']]")
    bag = build_bag([old], tmp_path / "bag.db", Settings.of("kaplan"))
    with pytest.raises(InputError, match="would make sentence-1 invalid"):
        bag.add([new])


def test_writers_take_turns_and_readers_go_on(own_bag):
    bag = Bag(own_bag)
    under_way = bag.sentences()
    copied = next(under_way)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: bag.add([replace(copied, id=f"copy-{n}")]), range(4)))
    assert len(list(under_way)) == 3
    assert bag.stats()["sentences"] == 8
    assert list(own_bag.parent.iterdir()) == [own_bag]


@pytest.mark.parametrize("options", [Options(explain=True), Options(objective="relations")])
def test_an_open_parser_never_mixes_old_counts_with_new(english, tmp_path, options):
    bag = build_bag(english[:20], tmp_path / "bag.db")
    parser = BagParser.open(bag.path)
    bag.add(english[20:21])
    (result,) = parser.parse([Sentence("s", english[0].words)], options)
    assert "has changed since it was opened" in result.error


def test_an_update_keeps_permissions_and_links(own_bag):
    link = own_bag.with_name("link.db")
    link.symlink_to(own_bag)
    own_bag.chmod(0o600)
    Bag(link).remove("lee-saw-kim")
    assert (link.is_symlink(), own_bag.stat().st_mode & 0o777) == (True, 0o600)
    assert [each.id for each in Bag(own_bag).sentences("LEE")] == ["lee-ate-pizza-with-olives"]
