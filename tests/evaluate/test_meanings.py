import json

import pytest

from lfgdop.errors import InputError
from lfgdop.evaluate import Counts, evaluate_files
from lfgdop.evaluate.meanings import counter, smatch
from lfgdop.evaluate.significance import Bootstrap
from lfgdop.formats import penman, sbn
from lfgdop.meaning import Drs
from lfgdop.meaning.wellformed import fault

OWL = 'b1 REF x; b1 owl "n.01" x; b2 NOT b3; b3 REF e; b3 hoot "v.01" e; b3 Agent e x'


def drs(text):
    return Drs(tuple(tuple(clause.split()) for clause in text.split(";")))


@pytest.mark.parametrize(
    "text",
    [
        OWL,
        'b0 IMP b1 b2; b1 REF x; b1 owl "n.01" x; b2 Name x "ada"',
        "b0 DRS b1; b0 DRS b2; b0 CONTRAST b1 b2; b1 REF x; b2 REF y; b2 NEQ x y",
        "b0 REF p; b0 PRP p b1; b1 REF x",
    ],
)
def test_well_formed(text):
    assert fault(drs(text)) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("b1 REF x y", "takes 1"),
        ("b1", "no known operator"),
        ("b1 REF x; b1 Doer x x", "no known operator"),
        ('b1 REF x; b1 owl "n.1" x', "no known operator"),
        ('b1 REF "now"', "takes a referent"),
        ("b1 REF b2; b1 NOT b2", "also a referent"),
        ('b1 owl "n.01" x', "x is not bound"),
        ("b1 NOT b2; b2 NOT b1", "subordinate to itself"),
        ('b1 NOT b2; b2 REF x; b1 owl "n.01" x', "subordinate to itself"),
        ('b0 IMP b1 b2; b2 REF x; b1 owl "n.01" x', "subordinate to itself"),
        ("b1 REF x; b2 REF y", "no main box"),
        ("b0 DRS b1; b0 CONTRAST b1 b2", "DRS children"),
    ],
)
def test_ill_formed(text, reason):
    assert reason in fault(drs(text))


def test_counter_renames_variables_and_drops_implied_referents():
    renamed = OWL.replace("b1", "b7").replace(" x", " y")
    assert counter(drs(OWL), drs(f"{renamed}; b3 Agent e y")) == Counts(4, 4, 4)
    assert counter(drs("b REF x; b REF y"), drs("b REF x")) == Counts(1, 1, 2)


def test_an_ill_formed_drs_is_one_wrong_clause():
    assert counter(drs(OWL), drs(f"{OWL}; b3 Theme e z")) == Counts(0, 1, 4)
    assert counter(drs(OWL), None) == Counts(0, 1, 4)


@pytest.mark.parametrize(
    ("gold", "predicted", "same"),
    [
        ("PartOf x y", "Part y x", True),
        ("Of x y", "Of y x", False),
        ("EQU x y", "EQU y x", True),
        ('TAB x "now"', 'TAB "now" x', True),
        ("TPR x y", "TPR y x", False),
    ],
)
def test_argument_order(gold, predicted, same):
    both = 'b REF x; b REF y; b wing "n.01" x; b owl "n.01" y; b '
    assert counter(drs(both + gold), drs(both + predicted)).matched == 2 + same


def test_smatch_counts_top_concepts_and_edges_once():
    gold = penman.decode('(h / hoot :ARG0 (o / owl :name "Ada"))')
    twice = penman.decode("(h / hoot :ARG0 (o / owl :name ada) :ARG0 o)")
    inverted = penman.decode('(o / owl :name "Ada" :ARG0-of (h / hoot))')
    assert smatch(gold, twice) == Counts(5, 5, 5)
    assert smatch(gold, inverted) == Counts(4, 5, 5)


def test_smatch_inverts_sbn_roles():
    gold = sbn.decode("owl.n.01 EQU now grey.a.01 AttributeOf -1")
    turned = sbn.decode("owl.n.01 EQU now Attribute +1 grey.a.01")
    # All but grey.a.01 itself, which has an edge on one side only.
    assert smatch(gold, turned) == Counts(6, 7, 7)


def test_ill_formed_and_missing_graphs_are_counted(lfgdop, tmp_path):
    (tmp_path / "gold.sbn").write_text("An owl.\towl.n.01\n" * 3)
    (tmp_path / "bare.sbn").write_text("owl.n.01\n\nowl.n.01 Theme +1\n")
    run = lfgdop("eval", tmp_path / "gold.sbn", tmp_path / "bare.sbn", "--format", "json")
    scores = json.loads(run.stdout)
    assert scores["ill_formed"] == 2
    assert [scores["smatch"][key] for key in ("matched", "predicted", "gold")] == [3, 5, 9]


def test_the_breakdown_of_clauses(tmp_path):
    (tmp_path / "gold.clf").write_text(OWL.replace("; ", "\n"))
    (tmp_path / "ours.clf").write_text(OWL.replace("; ", "\n").replace("v.01", "v.02"))
    assert evaluate_files(tmp_path / "gold.clf", tmp_path / "ours.clf").by() == {
        "operators": Counts(1, 1, 1),
        "roles": Counts(1, 1, 1),
        "concepts": Counts(1, 2, 2),
        "nouns": Counts(1, 1, 1),
        "verbs": Counts(0, 1, 1),
        "all, senses ignored": Counts(4, 4, 4),
    }


@pytest.mark.parametrize(
    ("system", "synonyms"), [("boxer", 2), ("spar", 0), ("opennmt", 1), ("bert", 1)]
)
def test_counts_are_counters_but_for_wordnet_synonyms(data, system, synonyms):
    outputs = data / "pmb-2.2.0" / "outputs"
    evaluation = evaluate_files(outputs.parent / "dev.txt", outputs / f"{system}.txt")
    lines = (outputs / f"{system}.tsv").read_text().splitlines()[1:]
    short = 0
    for sentence, line in zip(evaluation.sentences, lines, strict=True):
        ours, theirs = sentence.counts["counter"], Counts(*map(int, line.split()))
        assert (ours.predicted, ours.gold) == (theirs.predicted, theirs.gold)
        short += max(0, theirs.matched - ours.matched)
    assert short == synonyms


def test_later_releases_have_their_own_conditions(tmp_path):
    later = OWL.replace("NOT", "NEGATION") + "; b1 PRESUPPOSITION b3"
    assert fault(drs(later)) is None
    assert "subordinate to itself" in fault(drs(f"{later}; b3 CONTINUATION b1"))
    assert "not all connected" in fault(drs(f"{later}; b9 REF z"))
    assert "must be a constant" in fault(drs(f"{later}; b3 Name e x"))
    assert "nor a concept" in fault(drs(later.replace("owl", "~")))
    assert counter(drs(later), drs(later)).f1 == 100
    assert counter(drs(OWL), drs(later)).matched == 0


@pytest.mark.parametrize("release", ["3.0.0", "4.0.0"])
def test_later_releases_score_100_against_themselves(data, release):
    path = data / "pmb-later" / f"{release}.txt"
    assert evaluate_files(path, path)["counter"].f1 == 100


def scored(tmp_path, ending, gold, predicted):
    paths = tmp_path / f"gold.{ending}", tmp_path / f"predicted.{ending}"
    for path, text in zip(paths, (gold, predicted), strict=True):
        path.write_text(text)
    return evaluate_files(*paths)


def test_smatch_on_sbn_is_a_mean_over_sentences(tmp_path):
    long = "owl.n.01 hoot.v.01 Agent -1 Time +1 time.n.08 EQU now\n"
    evaluation = scored(tmp_path, "sbn", long + "owl.n.01\n", long + "cat.n.01\n")
    assert evaluation["smatch"].f1 == pytest.approx((100 + 200 / 3) / 2)
    counts = [sentence.counts["smatch"] for sentence in evaluation.sentences]
    interval = Bootstrap([counts], resamples=200).score(0)
    assert (interval.low, interval.high) == pytest.approx((200 / 3, 100))
    assert scored(tmp_path, "sbn", long + "owl.n.01 Of +1\n", long * 2)["smatch"].f1 == 50


@pytest.mark.parametrize(
    ("predicted", "counts"),
    [
        ('owl.n.01 Name "Ada Lee" hoot.v.01 Agent -1', Counts(7, 7, 7)),
        ('owl.n.01 Name "Ada Day" hoot.v.01 Agent -1', Counts(7, 7, 7)),
        ('owl.n.01 Name "Ada Lee" hoot.v.01 Agent -1 Theme -1', Counts(6, 7, 7)),
        ('hoot.v.01 Agent +1 owl.n.01 Name "Ada Lee"', Counts(6, 7, 7)),
        ('owl.n.01 Name "Ada Lee" hoot.v.01 Agent -1 CONTRAST <0 cat.n.01', Counts(7, 7, 7)),
        ('owl.n.01 Name "Ada Lee" hoot.v.01 Doer -1', Counts(0, 1, 7)),
        ('owl.n.01 Name "Ada Lee" BECAUSE <1 hoot.v.01 Agent -1', Counts(0, 1, 7)),
    ],
)
def test_sbn_is_read_as_the_pmbs_script_reads_it(predicted, counts):
    gold = sbn.decode('owl.n.01 Name "Ada Lee" hoot.v.01 Agent -1')
    assert smatch(gold, sbn.decode(predicted)) == counts


CAT, DOG = "(c / cat)\n\n", "(d / dog)\n\n"


def test_ids_decide_the_pairs_where_both_sides_have_them(tmp_path):
    gold = f"# ::id 2\n{CAT}# ::id 1\n{DOG}"
    assert scored(tmp_path, "amr", gold, f"# ::id 1\n{DOG}# ::id 2\n{CAT}")["smatch"].f1 == 100
    assert scored(tmp_path, "amr", gold, CAT + DOG)["smatch"].f1 == 100
    with pytest.raises(InputError, match="sentence 1 has the id b, but in the gold data a"):
        scored(
            tmp_path, "amr", f"# ::id a\n{CAT}# ::id b\n{DOG}", f"# ::id b\n{DOG}# ::id c\n{CAT}"
        )


@pytest.mark.parametrize("broken", ["(c / cat) (d / dog)", "(c / cat", "failed", "()", ""])
def test_a_broken_graph_loses_its_recall_and_is_named(tmp_path, capsys, broken):
    gold = f"# ::id a\n{CAT}# ::id b\n{DOG}"
    evaluation = scored(tmp_path, "amr", gold, gold.replace("(c / cat)", broken))
    assert (evaluation["smatch"], evaluation.ill_formed) == (Counts(2, 3, 4), 1)
    assert "sentence a scores nothing" in capsys.readouterr().err


def test_a_drs_with_only_its_header_is_missing(tmp_path):
    gold = "%%% id: a\nb1 REF x\n\n%%% id: b\nb1 REF y\n"
    evaluation = scored(tmp_path, "clf", gold, gold.replace("b1 REF x\n", ""))
    assert (evaluation["counter"].recall, evaluation.ill_formed) == (50, 1)
