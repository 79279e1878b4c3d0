import random
from functools import reduce
from operator import add

import pytest

from lfgdop import formats
from lfgdop.analysis import Analysis, Sentence
from lfgdop.dag import drs, fstructures, sbn
from lfgdop.dag.alignment import align
from lfgdop.dag.copying import Copier, learn_rules, simplest_rule
from lfgdop.dag.corpus import Entry, common_notation, examples_of, read_entries
from lfgdop.dag.graph import Link, assemble, original_links
from lfgdop.dag.notations import FSTRUCTURE, Notation
from lfgdop.errors import InputError
from lfgdop.evaluate.meanings import counter, graph_clauses, match
from lfgdop.files import shipped
from lfgdop.formats.sbn import decode, encode
from lfgdop.lfg import (
    Representation,
    SemanticForm,
    governable_functions,
    identity,
    renumber,
    violations,
)
from lfgdop.meaning import Drs
from lfgdop.meaning.wellformed import fault


def clauses(text):
    return Drs(tuple(tuple(clause.split()) for clause in text.split(";")))


DRSS = {
    "the paper's figure 1": """b1 IMP b2 b3; b2 REF x1; b2 ship "n.01" x1; b2 PartOf x1 x2;
        b4 REF x2; b4 dock "n.01" x2; b3 REF e1; b3 need "v.01" e1; b3 Pivot e1 x1; b3 Theme e1 x3;
        b3 REF x3; b3 anchor "n.01" x3; b3 REF s1; b3 big "a.01" s1; b3 Topic s1 x3""",
    "a name, and a constant first": """b2 REF x1; b2 Name x1 "ada~lee"; b2 female "n.02" x1;
        b1 REF t1; b1 TPR "now" t1; b1 time "n.08" t1; b1 NOT b3; b3 REF e1; b3 sing "v.01" e1;
        b3 Agent e1 x1; b3 Time e1 t1""",
    "two referents in one presupposition": """b2 REF x1; b2 person "n.01" x1; b2 Role x1 x2;
        b2 REF x2; b2 cook "n.01" x2; b3 REF x3; b3 pot "n.01" x3; b1 REF e1; b1 drop "v.01" e1;
        b1 Agent e1 x1; b1 Theme e1 x3""",
    "three segments": """b0 DRS b1; b0 DRS b2; b0 DRS b3; b0 CONTINUATION b1 b2; b0 CONTRAST b2 b3;
        b1 REF x1; b1 owl "n.01" x1; b2 REF e1; b2 hoot "v.01" e1; b2 Agent e1 x1; b3 REF e2;
        b3 rain "v.01" e2""",
    "a proposition and two concepts": """b1 REF e1; b1 hope "v.01" e1; b1 Theme e1 p1; b1 REF p1;
        b1 PRP p1 b2; b2 REF x1; b2 cat "n.01" x1; b2 female "n.02" x1""",
    "a negation in a presupposition": """b2 REF x1; b2 cat "n.01" x1; b2 NOT b3; b3 REF e1;
        b3 eat "v.01" e1; b3 Agent e1 x1; b1 REF e2; b1 sleep "v.01" e2; b1 Agent e2 x1""",
}


@pytest.mark.parametrize("text", DRSS.values(), ids=DRSS)
def test_a_drs_comes_back(text):
    assert counter(clauses(text), drs.from_dag(drs.to_dag(clauses(text)))).f1 == 100


def test_figure_1_becomes_figure_2():
    dag = drs.to_dag(clauses(DRSS["the paper's figure 1"]))
    assert [v.label for v in dag] == [None, None, "ship", "dock", None, "need", "anchor", "big"]
    assert [v.label for v in dag if v.tag("box")] == ["dock"]
    assert dag[6].edges == (("Topic⁻¹", 7),)


def test_an_unknown_operator_is_named():
    with pytest.raises(InputError, match="b1 Agnet e1 x1"):
        drs.to_dag(clauses("b1 REF e1; b1 Agnet e1 x1"))


SBNS = [
    'female.n.02 Name "Ada Lee" time.n.08 EQU now NEGATION <1 sing.v.01 Agent -2 Time -1',
    "big.a.01 AttributeOf +1 owl.n.01 Quantity 2 hoot.v.01 Agent -1 rain.v.01",
    "person.n.01 EQU speaker hope.v.01 Agent -1 Proposition >1 CONTINUATION <0 win.v.01 Agent -2",
    "NEGATION <1 owl.n.01 NEGATION <1 hoot.v.01 Agent -1 CONTRAST <3 cat.n.01",
]


@pytest.mark.parametrize("text", SBNS)
def test_sbn_comes_back(text):
    back = decode(encode(sbn.from_dag(sbn.to_dag(decode(text)))))
    assert match(graph_clauses(decode(text)), graph_clauses(back)).f1 == 100


def test_a_model_gives_no_role_that_the_pmb_lacks():
    back = sbn.from_dag(sbn.to_dag(decode("owl.n.01 hoot.v.01 Doer -1 Time now")))
    assert encode(back) == "hoot.v.01 Time now owl.n.01"


LATER = """b1 REF x1; b1 female "n.02" x1; b1 PRESUPPOSITION b2; b2 REF e1; b2 hope "v.01" e1;
    b2 Experiencer e1 x1; b2 ATTRIBUTION b3; b2 Proposition e1 b3; b3 NEGATION b4; b4 REF s1;
    b4 ill "a.01" s1; b4 AttributeOf s1 x2; b4 REF x2; b4 owl "n.01" x2"""


def test_a_drs_of_a_later_release_comes_back():
    analysis = Analysis(meaning=clauses(LATER))
    notation = common_notation([Entry(Sentence("1", ()), analysis)])
    back = notation.from_dag(notation.to_dag(analysis), ())
    assert counter(analysis.meaning, back.meaning).f1 == 100


def without_tree(representation):
    """The f-structure alone, with its outermost unit first."""
    swap = {representation.root: 0, 0: representation.root}
    units = representation.fstructure
    swapped = (renumber(units[swap.get(n, n)], lambda u: swap.get(u, u)) for n in range(len(units)))
    return Representation(representation.words, None, tuple(swapped))


AWKWARD = Representation(
    ("a", "b", "c"),
    None,
    (
        {"PRED": SemanticForm("a", 0, (None, "OBJ"), ("SUBJ",)), "SUBJ": 1, "OBJ": 2, "SELF": 0},
        {"FORM": SemanticForm("it", 1), "UP": 0, "NONE": (), "MIXED": (1, 2, "x", "y")},
        {"$": (3,), "NUM": "pl"},
        {"PRED": SemanticForm("c", 2), "ADJUNCT": (0,)},
        {"PRED": SemanticForm("apart", 1), "TO": 3},
    ),
)


def assert_come_back(corpus):
    governable = governable_functions(corpus)
    for one in corpus:
        back = fstructures.from_dag(fstructures.to_dag(one, governable), one.words, governable)
        assert identity(back) == identity(without_tree(one)), one.id


def test_cycles_sets_and_loose_units_come_back():
    assert_come_back([AWKWARD])


def test_the_shipped_corpus_comes_back():
    assert_come_back(formats.read_corpus(shipped("corpora/english-dev.lfgbank")))


@pytest.mark.parametrize("name", ["gum/dev.conllu", "xle/norwegian"])
def test_real_f_structures_come_back(data, name):
    assert_come_back(formats.read_corpus(data / name))


def test_real_drss_come_back(data):
    gold = [r.analyses[0].meaning for r in formats.read(data / "pmb-2.2.0/dev.txt")]
    assert reduce(add, (counter(one, drs.from_dag(drs.to_dag(one))) for one in gold)).f1 >= 99


def scrambled(dags, count):
    """Random DAGs made of the vertices and edge labels of real ones."""
    rng = random.Random(4)
    vertices = [vertex for dag in dags for vertex in dag]
    labels = [link.label for dag in dags for link in original_links(dag)]
    for _ in range(count):
        size = rng.randint(2, 10)
        tree = [Link(rng.randrange(n), rng.choice(labels), n) for n in range(1, size)]
        pairs = [rng.sample(range(size), 2) for _ in range(rng.randrange(4))]
        others = [Link(a, rng.choice(labels), b) for a, b in pairs]
        yield assemble(rng.choices(vertices, k=size), 0, tree, others)[0]


def test_any_dag_gives_a_well_formed_drs():
    for dag in scrambled([drs.to_dag(clauses(text)) for text in DRSS.values()], 1500):
        assert fault(drs.from_dag(dag)) is None


def test_any_dag_gives_well_formed_sbn():
    for dag in scrambled([sbn.to_dag(decode(text)) for text in SBNS], 1500):
        graph = sbn.from_dag(dag)
        assert sorted(decode(encode(graph)).labels) == sorted(graph.labels)


def test_any_dag_gives_a_valid_f_structure():
    corpus = [AWKWARD, *formats.read_corpus(shipped("corpora/english-dev.lfgbank"))[:5]]
    notation = Notation(FSTRUCTURE, governable_functions(corpus))
    for dag in scrambled([notation.to_dag(Analysis(one)) for one in corpus], 1500):
        found = notation.from_dag(dag, ["word"] * 20).representation
        assert not list(violations(found, notation.governable))


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Tried", "try"),
        ("Ada Lee sang", "ada~lee"),
        ("Ada Lee", "Ada Lee"),
        ("picked up", "pick_up"),
        ("credit cards", "credit_card"),
    ],
)
def test_rules_spell_labels_from_spans(text, label):
    rule = simplest_rule(text.split(), 0, label)
    assert Copier([rule]).spellings(text.split(), 0) == {0: label}


def test_a_rule_for_one_word_is_not_kept():
    pairs = {"cats": "cat", "owls": "owl", "pots": "pot", "children": "child", "went": "go"}
    rules = learn_rules(([word], 0, label) for word, label in pairs.items())
    assert [(rule.strip, rule.add) for rule in rules] == [("s", "")]


def test_nodes_are_anchored_by_spelling_association_and_kinship():
    nouns = {"Eule": "owl", "Katze": "cat", "Hund": "dog", "Maus": "mouse"}
    verbs = {"sieht": "see", "hört": "hear", "mag": "like", "malt": "paint"}
    sentences, dags = [], []
    for noun, thing in nouns.items():
        for verb, event in verbs.items():
            sentences.append(["Ada", verb, "die", noun])
            meaning = f'female.n.02 Name "Ada" {event}.v.01 Agent -1 Time +1 Theme +2 time.n.08'
            dags.append(sbn.to_dag(decode(f"{meaning} {thing}.n.01")))
    anchors = {vertex.label: vertex.anchor for vertex in align(sentences, dags)[0]}
    assert anchors == {None: None, "female": 0, "Ada": 0, "see": 1, "time": 1, "owl": 3}


def test_a_concept_that_no_word_spells_is_anchored_where_its_file_notes(tmp_path):
    path = tmp_path / "noted.clf"
    path.write_text(
        "%%% It really poured .\n"
        "b1 REF e1 % poured [10...16]\n"
        'b1 rain "v.01" e1 % poured [10...16]\n',
        "utf-8",
    )
    entries = read_entries([path])
    (example,) = examples_of(entries, common_notation(entries))
    (dag,) = align([example.sentence.words], [example.dag])
    assert {vertex.label: vertex.anchor for vertex in dag}["rain"] == 2


@pytest.mark.parametrize(("marker", "found"), [("astride", "astride"), ("on", "on"), ("sat", None)])
def test_a_marker_spells_a_word_of_its_own_sentence(marker, found):
    units = {"PRED": SemanticForm("sit", 0), "OBL": 1}, {"PRED": SemanticForm("it", 2)}
    guessed = Representation(("sat", marker, "it"), None, (units[0], units[1] | {"PCASE": "on"}))
    mended = fstructures.with_own_markers(guessed, {"sat", "on", "it"})
    assert mended.fstructure[1].get("PCASE") == found


@pytest.mark.parametrize(("box", "is_named"), [("b1", False), ("b2", True)])
def test_a_drs_that_its_graph_changes_is_named(box, is_named, capsys):
    clauses = f"""b1 REF x7; b1 dog "n.01" x7; b1 REF x8; b1 cat "n.01" x8; b1 NOT b2
        ; b2 REF e1; b2 run "v.01" e1; b2 Agent e1 x7; {box} NEQ x7 x8"""
    meaning = Drs(tuple(tuple(clause.split()) for clause in clauses.split(";")))
    entries = [Entry(Sentence("odd", ("x",)), Analysis(meaning=meaning))]
    assert len(list(examples_of(entries, common_notation(entries)))) == 1
    assert ("to make a graph of: odd" in capsys.readouterr().err) == is_named
