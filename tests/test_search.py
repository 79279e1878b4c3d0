import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from lfgdop import InputError, UsageError, build_bag, read, read_corpus, search, write
from lfgdop.lfg import Surface, identity
from lfgdop.query.corpus import suggestions

CORPUS = """
sentence control
[S [NP (^ SUBJ)=! Kim (^ PRED)='Kim' (^ NUM)=sg]
   [VP [V persuaded (^ PRED)='persuade<SUBJ,OBJ,XCOMP>' (^ XCOMP SUBJ)=(^ OBJ)]
       [NP (^ OBJ)=! Lee (^ PRED)='Lee' (^ NUM)=sg (^ CASE)={acc, dat}]
       [VPinf (^ XCOMP)=! [TO to] [V leave (^ PRED)='leave<SUBJ>']]]]

sentence lookalike
[S [NP (^ SUBJ)=! Lee (^ PRED)='Lee'] [AUX does] [NEG "n't"]
   [VP [V file (^ PRED)='file<SUBJ,OBJ>'] [NP (^ OBJ)=! applications (^ PRED)='application']
       [P ! $ (^ ADJUNCT) in (^ PRED)='in'] [P ! $ (^ ADJUNCT) to (^ PRED)='to']]]

sentence gap
[S [NP (^ TOPIC)=! (^ COMP COMP OBJ)=! Cats (^ PRED)='cat' (^ NUM)=pl]
   [NP (^ SUBJ)=! I (^ PRED)='pro'] [V say (^ PRED)='say<SUBJ,COMP>']
   [S (^ COMP)=! [NP (^ SUBJ)=! you (^ PRED)='pro'] [V think (^ PRED)='think<SUBJ,COMP>']
      [S (^ COMP)=! [NP (^ SUBJ)=! we (^ PRED)='pro'] [V like (^ PRED)='like<SUBJ,OBJ>']]]]

sentence conjuncts
[S [NP (^ SUBJ)=! Kim (^ PRED)='Kim']
   [VP [V ! $ ^ sang (^ PRED)='sing<SUBJ>'] [C and] [V ! $ ^ danced (^ PRED)='dance<SUBJ>']]]
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "corpus.lfgbank"
    path.write_text(CORPUS)
    return path


@pytest.fixture(scope="module")
def bag(file):
    from lfgdop import Settings

    return build_bag(read_corpus(file), file.with_suffix(".db"), Settings.of("kaplan", max_depth=1))


@pytest.fixture(scope="module")
def records(file):
    with file.with_suffix(".jsonl").open("w") as stream:
        write(read(file), stream, "json")
    return file.with_suffix(".jsonl")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("(^ XCOMP SUBJ)=(^ OBJ)", ["persuaded Lee leave"]),
        ("(↑ XCOMP SUBJ)=(↑ SUBJ)", []),
        ("(^ TOPIC)=(^ COMP+ OBJ)", ["Cats say think like"]),
        ("(^ TOPIC)=(^ COMP OBJ)", []),
        ("(^ TOPIC)=(^ COMP*: ~(-> TOPIC); OBJ)", ["Cats say think like"]),
        ("(^ TOPIC)=(^ COMP*: (-> OBJ); OBJ)", []),
        ("(^ COMP ?* {OBJ|OBL})", ["Cats say think like", "Cats think like"]),
        ("(^ ?* SUBJ PRED)=Kim (^ $)", ["Kim sang danced"]),
        ("(^ ?+ NUM)=pl ~(^ TOPIC)", ["Cats think like", "Cats like"]),
        ("(^ XCOMP) (^ ?+ FN)=leave", ["persuaded leave"]),
        ("(^ TOPIC) (^ {?* OBJ|SUBJ})=%x", ["Cats say think like", "Cats I say"]),
        ("(^ {OBJ|TOPIC} NUM)=pl", ["Cats like", "Cats say"]),
        ("(^ OBJ) ~(^ OBJ NUM)", ["file applications"]),
        ("(^ NUM)~=sg (^ NUM)", ["Cats"]),
        ("(^ CASE)=acc", ["Lee"]),
        ("(^ PRED)='persuade<SUBJ,OBJ,XCOMP>'", ["persuaded"]),
        ("(^ PRED)='persuade<(^ SUBJ)(^ OBJ)>'", []),
        ("(^ OBJ)='application'", ["file applications"]),
        ("(^ ADJUNCT PRED)='to'", ["file to"]),
        ("! $ (^ ADJUNCT) (! WORD)=IN", ["file in"]),
        ("(ADJUNCT ^)", ["in", "to"]),
        ("((ADJUNCT $ ^) PRED)=file (^ WORD)=to", ["file to"]),
        ("(^ XCOMP CAT)=VPinf", ["persuaded leave"]),
        ("@(CAT ^ {VPinf NEG})", ["leave", "n't file"]),
        ("(^ OBJ) <h (^ SUBJ)", ["Cats we like"]),
        ("(^ SUBJ PRED)=Kim ~(^ OBJ)", ["Kim sang", "Kim danced"]),
        ("(^ $ PRED)='dance' (^ $ PRED)='sing'", ["sang danced"]),
        ("cat", []),
        ("CATS", ["Cats"]),
        ("doesn’t file", ["does n't file"]),
        ("does n't", ["does n't"]),
        ("into", []),
        ("app lications", []),
    ],
)
def test_a_file_and_a_bag_give_the_same_matches(file, records, bag, query, expected):
    for source in (file, records, bag, bag.path, read(file)):
        found = [
            " ".join(hit.words[word] for word in match.words)
            for hit in search(source, query)
            for match in hit.matches
        ]
        assert sorted(found) == sorted(expected)


def test_a_contraction_is_found_as_it_was_written(file):
    surface = Surface("Kim sangen danced", ((0, 3), (4, 10), (4, 10), (11, 17)), ((1, 3),))
    (hit,) = search([replace(read_corpus(file)[3], surface=surface)], "Kim sangen")
    assert hit.marked_words == {0, 1, 2}


def test_a_broken_record_is_named(records, tmp_path):
    (tmp_path / "cut.jsonl").write_text(records.read_text()[:-9])
    with pytest.raises(InputError, match=r"cut\.jsonl:4"):
        search(tmp_path / "cut.jsonl", "(^ XCOMP)")


def test_a_bags_record_may_be_respelled_but_not_cut(bag, tmp_path):
    edited = shutil.copy(bag.path, tmp_path / "edited.db")
    with closing(sqlite3.connect(edited, isolation_level=None)) as database:
        database.execute("UPDATE sentences SET record = replace(record, '\":', '\": ')")
        assert search(edited, "(^ XCOMP CAT)=VPinf")[0].id == "control"
        database.execute("UPDATE sentences SET record = substr(record, 1, length(record) / 2)")
    with pytest.raises(InputError, match=r"edited\.db: a damaged bag: sentence control"):
        search(edited, "^=^")


def test_variables_are_tabulated(file):
    found = search(file, "(^ PRED FN)=%verb (^ SUBJ)=%who (^ OBJ)")
    assert str(found) == "3 matches in 3 of 4 sentences"
    assert found.table("verb", "who") == {
        ("persuade", "Kim"): 1,
        ("file", "Lee"): 1,
        ("like", "pro"): 1,
    }
    assert search(file, "(^ %f NUM)=pl").table("%f") == {("TOPIC",): 1, ("OBJ",): 1}
    with pytest.raises(UsageError, match="no variable %what"):
        found.table("%what")


def test_a_name_that_is_not_there_gets_suggestions(bag):
    assert search(bag, "(^ XCOPM CAT)=vp (^ NUM)=dual").hints == (
        "The corpus has no attribute XCOPM. Did you mean XCOMP?",
        "The corpus has no category vp. Did you mean VP?",
        "The corpus has no NUM dual. It has pl, sg.",
    )
    assert not search(bag, "(^ XCOMP TOPIC)").hints and not suggestions(bag, "NP", "OBJ")


@pytest.mark.parametrize("query", ["(^ SUBJ", "(SUBJ NUM)=sg", "(%x NUM)=sg", "(^ A) << (^ B)"])
def test_a_bad_query_is_a_bad_call(lfgdop, file, query):
    run = lfgdop("search", file, query)
    assert run.exit_code == 2 and "query" in run.stderr


def test_the_command_counts_marks_and_gives_corpus_records(lfgdop, file, tmp_path):
    query = "(^ XCOMP SUBJ)=(^ OBJ) (^ OBJ)=%x"
    listed = lfgdop("search", file, query).stdout
    assert "control: Kim «persuaded» «Lee» to «leave»" in listed and "1 match in 1 of 4" in listed
    assert lfgdop("search", file, query, "--table", "%x").stdout == "1\tLee\n"
    assert "«XCOMP»" in lfgdop("search", file, query, "--draw").stdout
    saved = tmp_path / "found.jsonl"
    lfgdop("search", file, query, "-o", saved)
    assert json.loads(saved.read_text())["matches"][0]["%x"] == "Lee"
    assert identity(read_corpus(saved)[0]) == identity(read_corpus(file)[0])
    assert 'class="marked"' in lfgdop("show", saved, "--format", "svg").stdout
