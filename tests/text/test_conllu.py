"""CoNLL-U keeps a sentence's text, its multiword tokens and its words' columns."""

import re
from dataclasses import replace

import pytest
from format_samples import saved

from lfgdop import formats
from lfgdop.analysis import Result
from lfgdop.errors import InputError
from lfgdop.formats.conllu_writer import words_of
from lfgdop.lfg import Morphology, Surface, canonical, identity

FRENCH = """\
# newpar
# sent_id = a
# text = Il parle du chat.
1 Il il PRON P Number=Sing|Person=3 2 nsubj _ _
2 parle parler VERB V Mood=Ind 0 root _ _
3-4 du _ _ _ _ _ _ _ _
3 de de ADP P _ 5 case _ _
4 le le DET D Definite=Def 5 det _ _
5 chat chat NOUN N _ 2 obl:arg _ SpaceAfter=No
6 . . PUNCT . _ 2 punct _ _

"""


def conllu(text, tmp_path):
    path = tmp_path / "in.conllu"
    lines = [line if line[:1] == "#" else line.replace(" ", "\t") for line in text.split("\n")]
    path.write_text("\n".join(lines), "utf-8")
    return path


@pytest.mark.parametrize("comment", ["# text = Il parle du chat.", "# text = Il dort.", "#"])
def test_the_text_is_read_or_made_from_the_tokens(comment, tmp_path):
    path = conllu(FRENCH.replace("# text = Il parle du chat.", comment), tmp_path)
    (read,) = formats.read_corpus(path)
    offsets = ((0, 2), (3, 8), (9, 11), (9, 11), (12, 16), (16, 17))
    assert read.surface == Surface("Il parle du chat.", offsets, ((2, 4),), new_paragraph=True)
    assert read.morphology[3] == Morphology("le", "DET", "D", "Definite=Def")


def test_text_and_columns_survive_json_lines_and_renaming(tmp_path):
    (read,) = formats.read(conllu(FRENCH, tmp_path))
    assert list(formats.read(saved([read], "json", tmp_path))) == [read]
    given = read.analyses[0].representation
    named = canonical(given)
    assert (named.surface, named.morphology) == (given.surface, given.morphology)
    assert identity(given) == identity(type(given)(given.words, given.cstructure, given.fstructure))


@pytest.mark.parametrize("span", ["3-9", "4-5", "3-3"])
def test_a_range_over_the_wrong_words_is_refused(span, tmp_path):
    with pytest.raises(InputError, match=rf"in\.conllu:6: the range {span}"):
        list(formats.read(conllu(FRENCH.replace("3-4", span), tmp_path)))


GAPPED = """\
# sent_id = b
# text = Kim ate  “rice” and Lee soup
1 Kim Kim PROPN _ _ 2 nsubj 2:nsubj _
2 ate eat VERB _ _ 0 root 0:root _
3 “ " PUNCT _ _ 4 punct 4:punct SpaceAfter=No
4 rice _ _ _ _ 2 obj 2:obj SpaceAfter=No
5 ” " PUNCT _ _ 4 punct 4:punct _
6 and and CCONJ _ _ 7 cc 7.1:cc _
7 Lee Lee PROPN _ _ 2 conj 7.1:nsubj _
7.1 ate eat VERB _ _ _ _ 2:conj _
8 soup soup NOUN _ _ 7 orphan 7.1:obj _

# sent_id = unparsed
# text = Hi!
1 Hi hi INTJ UH _ _ _ _ SpaceAfter=No
2 ! ! PUNCT . _ _ _ _ _

"""


def rows_of(path):
    lines = path.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines]


@pytest.mark.parametrize("through", ["conllu", "json"])
def test_conversion_loses_no_column_but_deps(through, tmp_path):
    path = conllu(FRENCH + GAPPED, tmp_path)
    given = rows_of(path)
    back = saved(
        list(formats.read(saved(formats.read(path), through, tmp_path))), "conllu", tmp_path
    )
    assert [row[:8] + row[9:] for row in rows_of(back)] == [row[:8] + row[9:] for row in given]
    gapped = [row[8] for row in rows_of(back) if row[1:2] in (["and"], ["Lee"], ["soup"])]
    assert gapped == ["7.1:cc", "7.1:nsubj", "7.1:obj"]


@pytest.mark.parametrize("through", ["conllu", "json"])
@pytest.mark.parametrize("has_text", [True, False])
def test_conversion_keeps_misc(through, has_text, tmp_path):
    rows = [row for row in rows_of(conllu(FRENCH + GAPPED, tmp_path)) if row[0][:6] != "# text"]
    for number, row in enumerate(row for row in rows if len(row) == 10):
        row[9] = f"{row[9]}|Gloss=a {number}".removeprefix("_|")
    rows[-2][9] = "SpaceAfter=No"
    rows += [["1", "Go", "go", "VERB", "_", "_", "0", "root", "_", "Lang=en"]]
    path = tmp_path / "misc.conllu"
    path.write_text("# text = Il parle du chat.\n" * has_text + "\n".join(map("\t".join, rows)))
    read = list(formats.read(saved(formats.read(path), through, tmp_path)))
    back = rows_of(saved(read, "conllu", tmp_path))
    assert [row[9] for row in back if row[1:]] == [row[9] for row in rows if row[1:]]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("pre-\nand post-war", "pre- and post-war"),
        ("Vor-\n  oder Nachteil", "Vor- oder Nachteil"),
        ("so -\nthey", "so - they"),
        ("well-\nknown", "well-known"),
        ("well-\nordered", "well-ordered"),
        ("他们\n来了", "他们来了"),
        ("they\ncame", "they came"),
    ],
)
def test_a_line_break_is_a_space_unless_it_is_inside_a_word(text, written, tmp_path):
    found = list(re.finditer(r"\w+|-", text))
    surface = Surface(text, tuple(each.span() for each in found))
    result = Result("a", tuple(each[0] for each in found), surface=surface)
    assert [f"# text = {written}"] in rows_of(saved([result], "conllu", tmp_path))


WHERE = "town/NOUN/0/root where/ADV/4/advmod we/PRON/4/nsubj met/VERB/1/acl:relcl"
WHOSE = "men/NOUN/0/root whose/PRON/3/nmod:poss dog/NOUN/4/nsubj left/VERB/1/acl:relcl"
TO_BE_SEEN = "Kim/PROPN/2/nsubj wants/VERB/0/root be/AUX/4/aux:pass seen/VERB/2/xcomp"


@pytest.mark.parametrize(
    ("sentence", "word", "deps"),
    [
        ("Kim/PROPN/2/nsubj kept/VERB/0/root going/VERB/2/xcomp", 0, "2:nsubj|3:nsubj:xsubj"),
        ("Kim/PROPN/2/nsubj came/VERB/0/root went/VERB/2/conj", 0, "2:nsubj|3:nsubj"),
        ("See/VERB/0/root Kim/PROPN/1/obj and/CCONJ/4/cc Lee/PROPN/2/conj", 3, "1:obj|2:conj"),
        ("men/NOUN/0/root who/PRON/3/nsubj left/VERB/1/acl:relcl", 0, "0:root|3:nsubj"),
        ("men/NOUN/0/root who/PRON/3/nsubj left/VERB/1/acl:relcl", 1, "1:ref"),
        (WHERE, 0, "0:root|4:obl"),
        (WHERE, 1, "1:ref"),
        (WHOSE, 0, "0:root|3:nmod:poss"),
        (WHOSE, 1, "1:ref"),
        (TO_BE_SEEN, 0, "2:nsubj|4:nsubj:pass:xsubj"),
        ("was/AUX/2/aux reading/VERB/0/root or/CCONJ/4/cc resting/VERB/2/conj", 0, "2:aux|4:aux"),
    ],
)  # fmt: skip
def test_reentrancies_are_enhanced_dependencies(sentence, word, deps, tmp_path):
    lines = [
        f"{n} {form} {form} {upos} _ {'PronType=Rel' if 'wh' in form else '_'} {head} {name} _ _"
        for n, (form, upos, head, name) in enumerate((w.split("/") for w in sentence.split()), 1)
    ]
    (read,) = formats.read_corpus(conllu("\n".join(lines), tmp_path))
    assert words_of(Result.of(replace(read, dependencies=())))[word].enhanced == deps


def test_without_columns_the_fstructure_gives_what_it_can(tmp_path):
    path = tmp_path / "a.lfgbank"
    path.write_text(
        "[S %1 [NP %2 dogs] [V barked] [P .]] %1[PRED 'bark<SUBJ>'@2, VTYPE main@barked,"
        " TNS-ASP [TENSE past@barked], SUBJ %2[PRED 'dog', NTYPE common@dogs, PERS 3, NUM pl@dogs]]"
    )
    assert [word[1:5] for word in words_of(next(formats.read(path)))] == [
        ("dog", "NOUN", "NP", "Number=Plur"),
        ("bark", "VERB", "V", "Tense=Past"),
        (".", "PUNCT", "P", "_"),
    ]


def test_a_failure_is_a_valid_tree_that_reads_back_as_a_failure(tmp_path):
    failed = Result("f", ("a", "b"), error="too long")
    path = saved([failed], "conllu", tmp_path)
    assert [row[6:9] for row in rows_of(path)[3:5]] == [
        ["2", "dep", "2:dep"],
        ["0", "root", "0:root"],
    ]
    assert list(formats.read(path)) == [replace(failed, surface=Surface("a b", ((0, 1), (2, 3))))]
    assert formats.read_corpus(conllu("# error = a typo\n" + FRENCH, tmp_path))


def test_offsets_that_an_edit_has_shifted_are_not_believed(tmp_path, capsys):
    path = saved(formats.read(conllu(FRENCH, tmp_path)), "json", tmp_path)
    path.write_text(path.read_text("utf-8").replace("Il parle", "Elle parle"), "utf-8")
    assert formats.read_corpus(path)[0].surface is None
    assert "do not lead to its words" in capsys.readouterr().err


def test_files_joined_without_a_blank_line(tmp_path):
    assert len(formats.read_corpus(conllu(FRENCH[:-1] * 2, tmp_path))) == 2
