"""CoNLL-U keeps a sentence's text, its multiword tokens and its words' columns."""

import pytest
from format_samples import saved

from lfgdop import formats
from lfgdop.errors import InputError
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
