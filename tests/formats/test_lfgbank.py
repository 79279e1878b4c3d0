import pytest

from lfgdop import formats
from lfgdop.errors import InputError
from lfgdop.files import shipped
from lfgdop.formats.checking import check
from lfgdop.formats.lfgbank import format_fragment, parse_fragment
from lfgdop.lfg import Node, Representation, identity


def test_the_shipped_examples(examples):
    typed = formats.read_corpus(shipped("corpora/bod-kaplan.lfgbank"))
    given = formats.read_corpus(examples / "agreement.jsonl")
    assert list(map(identity, typed)) == list(map(identity, given))
    assert str(check(shipped("corpora/kaplan.lfgbank"))) == "2 valid, 0 invalid"


@pytest.mark.parametrize(
    ("annotated", "matrix"),
    [
        ("[S [NP (^ SUBJ)=!] [VP ^=!]]", "[S %1 [NP %2] [VP]] %1[SUBJ %2]"),
        ("[S [NP (↑SUBJ) = ↓] [VP (↓ TENSE)=past]]", "[S %1 [NP %2] [VP]] %1[SUBJ %2, TENSE past]"),
        (
            "[VP [V tried (^ PRED)=‘try<(^ SUBJ)(^ XCOMP)>’ (^ XCOMP SUBJ)=(^ SUBJ)]]",
            "[VP %1 [V tried]] %1[PRED 'try<SUBJ,XCOMP>', SUBJ %2, XCOMP [SUBJ %2]]",
        ),
        (
            "[NP [N] [PP ! $ (^ ADJUNCT)] [PP ↓∈(↑ ADJUNCT)]]",
            "[NP %1 [N] [PP %2] [PP %3]] %1[ADJUNCT {%2, %3}]",
        ),
        (
            "[S (! NUM)=(! SUBJ NUM) [NP (^ SUBJ)=! we (^ NUM)=pl (^ CASE)={nom}]]",
            "[S %1 [NP %2 we]] %1[NUM pl, SUBJ %2[CASE {nom}, NUM pl]]",
        ),
        (
            "[VP (! SUBJ PRED)='pro' [TO to] [V go (^ PRED)='go<SUBJ>NULL']]",
            "[VP %1 [TO to] [V go]] %1[PRED 'go<SUBJ>NULL', SUBJ [PRED 'pro'@to]]",
        ),
        (
            "[S [NP (^ SUBJ)=!] [VP [V !$^ sang (^ PRED)='sing<SUBJ>' (^ SUBJ NUM)=sg]"
            " [V !$^ ran (^ PRED)='run<SUBJ>']]]",
            "[S %1 [NP %2] [VP [V %3 sang] [V %4 ran]]]"
            " %1[$ {%3[PRED 'sing<SUBJ>', SUBJ %2[NUM sg]], %4[PRED 'run<SUBJ>', SUBJ %2]}]",
        ),
    ],
)
def test_annotations_mean_what_the_matrix_says(annotated, matrix):
    assert format_fragment(parse_fragment(annotated)) == matrix


def test_annotations_under_a_word_give_its_credits():
    text = "[S (! MOOD)=decl [NP (^ SUBJ)=! Kim (^ NUM)=sg] [VP runs (^ SUBJ NUM)=sg]]"
    assert parse_fragment(text).credits == ((0, 1, "NUM"), (1, 1, "NUM"))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("[S [NP the dog]]", 1, "goes in quotes"),
        ("[S [PUNCT !]]", 1, "goes in quotes"),
        ("[S [NP x]\n\nsentence b\n[S x]", 3, "is a ] missing above"),
        ("[S\n[NP x]\n", 2, "is a ] missing"),
        ("[S x (^ NUM)=sg\n (^ NUM)=pl]", 2, "NUM cannot be both sg and pl"),
        ("[S [A a (^ PRED)='a']\n[B a (^ PRED)='a']]", 2, "PRED cannot be both"),
        ("[S x\n(^ PRED)=x]", 2, "single quotes"),
        ("[S x (^ PRED)='x]", 1, "not closed"),
        ("[S x (^ PRED)='x<SUBJ']", 1, "not closed"),
        ("[S x (^ NUM)=c sg]", 1, "in place of =c"),
        ("[S [NP x (^ SUBJ)=!]]", 1, "! means nothing under a word"),
        ("[S [A a] [B b]]\n%1[PRED 'c']", 2, "say which word gives 'c'"),
        ("[S [A a] [B a]]\n%1[PRED 'c'@a]", 2, "occurs more than once"),
        ("[S a]\n%1[PRED 'c'@2]", 2, "numbered 1 to 1"),
        ("[S %1 [A %2 a]]\n%1[SUBJ %2]\n%3[NUM sg] %1[OBJ %4]\ndependencies []", 4, "each word"),
        ("[S " * 300 + "]" * 300, 1, "nest more than 200"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_slip_is_named(text, line, cause, tmp_path):
    path = tmp_path / "typed.lfgbank"
    path.write_text(text)
    with pytest.raises(InputError, match=f"typed.lfgbank:{line}: .*{cause}"):
        list(formats.read(path))


def test_a_long_chain_of_units_is_no_deeper_than_the_limit():
    chain = Representation(("a",), Node("S", 0, (), "a"), (*({"X": n} for n in range(1, 2000)), {}))
    assert identity(parse_fragment(format_fragment(chain))) == identity(chain)


def test_sets_may_nest_as_deep_as_the_limit():
    assert len(parse_fragment("[S a] %1[" + "A {[" * 199 + "]}" * 199 + "]").fstructure) == 200
