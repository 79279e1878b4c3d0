"""The counts that EVALB and the CoNLL 2018 scorer give, and predictions that are broken."""

from dataclasses import replace

import pytest

from lfgdop.analysis import Result
from lfgdop.errors import InputError
from lfgdop.evaluate import Counts, evaluate, evaluate_files
from lfgdop.evaluate.differences import differences
from lfgdop.lfg import Representation, SemanticForm

RAN = "(ROOT (S (NP (NNP Bo)) (VP (VBD ran)) (. .)))\n"
ATE = "(ROOT (S (NP (PRP We)) (VP (VBD ate) (NP (NNS figs))) (. .)))\n"


@pytest.fixture
def score(tmp_path):
    def run(ending, gold, predicted, **options):
        paths = tmp_path / f"gold.{ending}", tmp_path / f"predicted.{ending}"
        for path, text in zip(paths, (gold, predicted), strict=True):
            path.write_text(text, "utf-8")
        return evaluate_files(*paths, **options)

    return run


def conllu(*sentences):
    """Words are ``form/head/relation``, and ``form=2`` opens a token of two words."""
    lines = []
    for sentence in sentences:
        number = 1
        for item in sentence.split():
            form, *arc = item.split("/")
            if arc:
                lines.append(f"{number}\t{form}\t{form}\tNOUN\t_\t_\t{arc[0]}\t{arc[1]}\t_\t_")
                number += 1
            else:
                lines.append(f"{number}-{number + int(form[-1]) - 1}\t{form[:-2]}" + "\t_" * 8)
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("gold", "predicted", "counts"),
    [
        (RAN, RAN.replace("(VBD ran)", "(S (VP (VBD ran)))"), Counts(3, 5, 3)),
        (RAN, "(S (NP-SBJ=2 (NNP Bo)) (VP (VBD ran) (. .)))", Counts(3, 3, 3)),
        ("(VP (VB give) (PRT (RP up)))", "(VP (VB give) (ADVP (RB up)))", Counts(2, 2, 2)),
        ("(S (NP (NN a) (HYPH -)) (NN b))", "(S (NP (NN a)) (HYPH -) (NN b))", Counts(1, 2, 2)),
        ("(S (NP (NN a) (: -)) (NN b))", "(S (NP (NN a)) (HYPH -) (NN b))", Counts(2, 2, 2)),
        ("( (S (NP (-NONE- *)) (VP (VB Go))) )", "(TOP (S (VP (VB Go))))", Counts(2, 2, 2)),
    ],
)
def test_brackets_are_evalbs(score, gold, predicted, counts):
    assert score("ptb", gold, predicted)["brackets"] == counts


def test_trees_beside_conllu_are_scored_as_written(tmp_path):
    trees, gold = tmp_path / "gold.ptb", tmp_path / "gold.conllu"
    trees.write_text(RAN.replace("(VBD ran)", "(S (VP (VBD ran)))"))
    gold.write_text(conllu("Bo/2/nsubj ran/0/root ./2/punct"))
    assert evaluate_files(gold, trees, trees)["brackets"] == Counts(5, 5, 5)
    assert "brackets" in evaluate_files(gold, gold).measures
    for sides in (gold, trees), (trees, gold):
        assert "brackets" not in evaluate_files(*sides).measures


@pytest.mark.parametrize("broken", ["(())", "()", "", "(ROOT (S (NP (NNP Bo)", "null", "(A b))"])
def test_a_broken_tree_loses_its_recall_and_is_named(score, capsys, broken):
    assert score("ptb", RAN + ATE, f"{broken}\n{ATE}")["brackets"] == Counts(4, 4, 7)
    assert "sentence gold-1 scores nothing" in capsys.readouterr().err


@pytest.mark.parametrize("broken", ["a/2/nsubj b/1/root", "a/7/nsubj b/0/root"])
def test_a_broken_conllu_sentence_loses_its_recall(score, broken):
    good = "a/2/nsubj b/0/root"
    assert score("conllu", conllu(good, good), conllu(broken, good))["las"] == Counts(2, 2, 4)


def test_a_broken_json_record_loses_its_recall(score, examples, capsys):
    first, rest = (examples / "agreement.jsonl").read_text().split("\n", 1)
    assert score("jsonl", f"{first}\n{rest}", f"{first[:30]}\n{rest}")["exact"].f1 == 50
    assert "predicted.jsonl:" in capsys.readouterr().err


def test_a_file_of_another_kind_is_refused(score):
    assert score("ptb", RAN, "(())\n")["brackets"] == Counts(0, 0, 3)
    with pytest.raises(InputError, match=r"predicted\.ptb:1: "):
        score("ptb", RAN, "no tree here\n")


def test_words_align_across_tokens_and_sentences(score):
    gold = conllu(
        "Il/2/nsubj vient/0/root du=2 de/5/case le/5/det pré/2/obl", "Oui/0/root !/1/punct"
    )
    run_on = "Il/2/nsubj vient/0/root du=2 de/5/case la/5/det pré/2/obl Oui!/2/discourse"
    evaluation = score("conllu", gold, conllu(run_on))
    assert {m: evaluation[m] for m in ("sentences", "tokens", "words", "las", "clas")} == {
        "sentences": Counts(0, 1, 2),
        "tokens": Counts(4, 5, 6),
        "words": Counts(4, 6, 7),
        "las": Counts(4, 6, 7),
        "clas": Counts(3, 4, 4),
    }
    assert [sentence.counts["las"] for sentence in evaluation.sentences] == [
        Counts(4, 5, 5),
        Counts(0, 1, 2),
    ]
    assert sum(evaluation.by("relation").values(), Counts()) == evaluation["clas"]
    assert evaluation.by("function")["SUBJ"].f1 == 100
    assert score("conllu", gold, conllu(run_on), max_words=2)["words"] == Counts(0, 1, 2)


def test_a_split_sentence_keeps_the_arcs_within_its_halves(score):
    gold = conllu("a/2/nsubj b/0/root c/4/nsubj d/2/conj")
    evaluation = score("conllu", gold, conllu("a/2/nsubj b/0/root", "c/2/nsubj d/0/root"))
    assert (evaluation["las"], evaluation["sentences"]) == (Counts(3, 4, 4), Counts(0, 2, 1))
    assert evaluation.by("function")["SUBJ"].f1 == 100


def test_another_text_is_refused(score):
    with pytest.raises(InputError, match='sentence 1 has "x" where the gold data has "c"'):
        score("conllu", conllu("a/0/root", "c/0/root"), conllu("a/0/root x/1/obj"))


def test_tags_and_lemmas(score):
    gold = "1\tOwls\t_\tNOUN\tNNS\tNumber=Plur|Typo=Yes\t2\tnsubj\t_\t_\n"
    gold += "2\tflew\tfly\tVERB\tVBD\tTense=Past\t0\troot\t_\t_\n\n"
    predicted = gold.replace("s\t_\tNOUN", "s\towl\tPROPN").replace("|Typo=Yes", "")
    evaluation = score("conllu", gold, predicted.replace("fly", "flow"))
    assert [evaluation[m].matched for m in ("upos", "xpos", "ufeats", "lemmas")] == [1, 2, 2, 1]


def test_a_second_form_does_not_rename_a_words_first():
    units = (
        {"PRED": SemanticForm("sing", 1, ("SUBJ",)), "SUBJ": 1},
        {"PRED": SemanticForm("Mia", 0)},
    )
    gold = Representation(("Mia", "sang"), None, units)
    more = (units[0] | {"ADJUNCT": (2,)}, units[1], {"PRED": SemanticForm("sing", 1)})
    predicted = replace(gold, fstructure=more)
    assert evaluate([gold], [Result.of(predicted)])["preds"] == Counts(1, 2, 1)
    assert (0, "SUBJ") not in differences(predicted, gold)
