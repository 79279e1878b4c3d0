import random

import pytest

from lfgdop.dag import graph
from lfgdop.dag.corpus import common_notation, examples_of, read_entries
from lfgdop.dag.grammar import Production, Rewriting, Step, derive, rewrite, statistics
from lfgdop.dag.graph import Link, Vertex, assemble
from lfgdop.dag.linear import delinearise, linearise
from lfgdop.dag.parts import moves
from lfgdop.errors import InputError
from lfgdop.evaluate.meanings import smatch
from lfgdop.formats import penman
from lfgdop.meaning import Edge, Graph

# Figure 3 of the paper: "Every ship in the dock needs a big anchor".
SHIP = (
    Vertex("b", None, edges=(("IMP1", 1), ("IMP2", 4))),
    Vertex("b", None, edges=(("DRS", 2),)),
    Vertex("x", "ship", edges=(("PartOf", 3),)),
    Vertex("x", "dock", (("box", "new"),)),
    Vertex("b", None, edges=(("DRS", 5),)),
    Vertex("e", "need", edges=(("Pivot", 2), ("Theme", 6))),
    Vertex("x", "anchor", edges=(("TopicOf", 7),)),
    Vertex("s", "big"),
)
RULES = {
    1: "T0 → (b/□ :IMP1 T1($1) :IMP2 T1($1))",
    2: "T0 → (x/L)",
    3: "T0 → (s/L)",
    4: "T0 → (x/L :TopicOf T0)",
    5: "T1($1) → (b/□ :DRS T1($1))",
    6: "T1($1) → (e/L :Pivot $1 :Theme T0)",
    7: "T1(x) → (x/L :PartOf T0)",
}


def random_dag(rng):
    size = rng.randint(1, 12)
    vertices = [Vertex(rng.choice("xe"), rng.choice([None, "a", "b"])) for _ in range(size)]
    tree = [Link(rng.randrange(n), rng.choice("PQ"), n) for n in range(1, size)]
    pairs = [rng.sample(range(size), 2) for _ in range(rng.randrange(2 * size) * (size > 1))]
    return assemble(vertices, 0, tree, [Link(a, rng.choice("PQ"), b) for a, b in pairs])[0]


def test_the_papers_derivation_uses_r1_to_r7():
    derivation = [str(step.production) for step in derive(SHIP)]
    assert derivation == [RULES[number] for number in (1, 5, 7, 2, 5, 6, 4, 3)]
    assert rewrite(derive(SHIP)) == SHIP


def test_figure_4_binds_the_variable_at_ship_and_passes_it_on():
    state, signatures = Rewriting(), []
    for step in derive(SHIP):
        signatures.append((state.incoming, state.signature))
        state = state.apply(step.production)
    assert signatures[1:6] == [
        ("IMP1", "-"),
        ("DRS", "-"),
        ("PartOf", ""),
        ("IMP2", "+"),
        ("DRS", "+"),
    ]


def test_statistics_count_distinct_productions():
    counted = statistics([SHIP, SHIP])
    assert (counted.graphs, counted.productions, counted.average_rank) == (2, 7, 3 / 7)


def test_random_dags_come_back_from_each_encoding():
    rng = random.Random(1)
    for dag in (random_dag(rng) for _ in range(1500)):
        assert rewrite(derive(dag)) == dag
        tokens = linearise(dag)
        assert delinearise(tokens, [None] * len(tokens)) == dag
        *_, (state, _) = moves(dag, ())
        assert state.vertices == dag


def test_every_variable_occurs_twice():
    rng = random.Random(2)
    for step in (step for _ in range(300) for step in derive(random_dag(rng))):
        production = step.production
        uses = [*range(1, production.rank + 1), production.binds]
        for _, target in production.edges:
            uses += [target] if isinstance(target, int) else target
        assert all(uses.count(variable) >= 2 for variable in uses if variable)


def test_productions_of_any_rank_still_give_a_dag():
    rng = random.Random(3)
    productions = [step.production for _ in range(50) for step in derive(random_dag(rng))]
    for _ in range(300):
        state = Rewriting()
        while not state.is_complete:
            leaf = Production("x", False)
            state = state.apply(rng.choice(productions) if len(state.vertices) < 15 else leaf)
        assert rewrite(derive(state.vertices)) == state.vertices


@pytest.mark.parametrize("steps", [derive(SHIP)[:-1], [*derive(SHIP), Step(Production("x", True))]])
def test_a_derivation_of_the_wrong_length_is_refused(steps):
    with pytest.raises(ValueError, match="nonterminal"):
        rewrite(steps)


@pytest.mark.parametrize(
    "text", ["(x :A .", "(x :A $x2 ) .", "(x :A $x1 ) .", "(x ) (x ) .", "(x (x ) ) .", "(x )", "."]
)
def test_ill_formed_strings_are_no_graph(text):
    assert delinearise(text.split(), [None] * len(text.split())) is None


@pytest.mark.parametrize(
    "text",
    [
        "(w / want :ARG0 (b / boy) :ARG1 (g / go :ARG0 b :polarity -))",
        '(p / person :name "Kim" :ARG0-of (s / sing :time (n / now)))',
        "(a / one :next (b / two :next (c / three :next a)))",
    ],
)
def test_penman_survives_the_grammar(text):
    read = penman.decode(text)
    back = graph.to_graph(rewrite(derive(graph.from_graph(read))))
    assert smatch(read, penman.decode(penman.encode(back))).f1 == 100


def test_graphs_that_no_dag_can_hold_are_refused():
    with pytest.raises(InputError, match="not connected"):
        graph.from_graph(Graph(("a", "b"), ()))
    with pytest.raises(InputError, match="itself"):
        graph.from_graph(Graph(("a",), (Edge(0, "same", 0),)))


def test_the_training_graphs_come_back(data):
    entries = read_entries([data / "pmb-2.2.0/train.txt"])
    for example in examples_of(entries, common_notation(entries)):
        unplaced = tuple(vertex._replace(anchor=None, place=None) for vertex in example.dag)
        assert rewrite(derive(example.dag)) == unplaced
