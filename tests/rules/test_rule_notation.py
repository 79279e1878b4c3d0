"""Right-hand sides: regular predicates, macros and complex categories."""

import itertools
import re

import pytest

LETTERS = "a A * . b B * . c C * ."


@pytest.mark.parametrize(
    ("predicate", "language"),
    [
        ("A (B) C*", "ab?c*"),
        ("{A | B C}+", "(a|bc)+"),
        ("A+ B", "a+b"),
        ("[A B]* C", "(ab)*c"),
        ("A#2 B#1#2", "aab{1,2}"),
        ("A#2#*", "aa+"),
        ("A, B, C", "abc|acb|bac|bca|cab|cba"),
        ("[A B], C", "abc|acb|cab"),
        ("[A, B, C] & A < B", "abc|acb|cab"),
        ("[A, B, C] & A > B & C > B", "bac|bca"),
        ("[A B] / C", "c*ac*bc*"),
        ("A ? C", "a.c"),
        ("\\{A | S} B", "[bc]b"),
        ("{A | B}+ - [?* A A ?*]", "(?!.*aa)[ab]+"),
        ("? ? & ~[A ?] - [?* S ?*]", "[bc]."),
        ("{A* B | B A*}", "a*b|ba*"),
        ("{(A) | (B)} C e", "[ab]?c"),
        ("[(A) (B)]*", "[ab]+"),
    ],
)
def test_a_predicate_accepts_its_language_once(toy, predicate, language):
    grammar = toy(f"S --> {predicate}.", LETTERS)
    for length in range(1, 5):
        for words in itertools.product("abc", repeat=length):
            expected = int(bool(re.fullmatch(language, "".join(words))))
            assert grammar.counts(" ".join(words)) == [expected], words


def test_alternatives_with_annotations_of_their_own_count_apart(toy):
    assert toy("S --> { (A) B: ^=! | B: ^=! }.", LETTERS).counts("b", "a b") == [2, 1]


def test_cat_knows_a_unit_with_no_node(toy):
    rules = "S --> {A: (^ X)=! | e: (^ X Y)=1} B: @(CAT (^ X) e)."
    assert toy(rules, LETTERS).counts("b", "a b") == [1, 0]


def test_a_daughter_that_does_not_mention_down_is_a_head(toy):
    grammar = toy("S --> A: (^ X)=1; B: (^ Y)=!.", "a A * (^ P)=p. b B * (^ Q)=q.")
    assert (grammar.at("a b", "P"), grammar.at("a b", "Y Q")) == ("p", "q")


def test_an_annotation_on_a_group_goes_to_each_category(toy):
    grammar = toy("S --> [A B]: ! $ (^ SET).", LETTERS)
    assert len(grammar.at("a b", "SET")) == 2


def test_an_empty_category_has_no_node_and_no_position(toy):
    grammar = toy("S --> e: (^ SUBJ PRED)='pro', V.", "go V * (^ PRED)='go<(^ SUBJ)>'.")
    (reading,) = grammar.readings("go")
    assert [node.cat for node in reading.cstructure.walk()] == ["S", "V"]
    assert grammar.at("go", "SUBJ PRED").word == 0


def test_macros_take_categories_descriptions_and_predicates(toy):
    rules = """S --> @(TWICE A (^ X)=1) @(MAYBE B: (^ Y)=2;) @END.
               TWICE(_cat _note) = _cat: _note; _cat.  MAYBE(_x) = (_x).  END = C*."""
    grammar = toy(rules, LETTERS)
    assert grammar.counts("a a", "a a b c c", "a b") == [1, 1, 0]
    assert (grammar.at("a a b", "X"), grammar.at("a a b", "Y")) == ("1", "2")


def test_a_meta_category_makes_no_node(toy):
    grammar = toy("S --> A XP: (^ GF)=!. XP = {B | C}. GF = {X | Y}.", LETTERS)
    assert grammar.counts("a b", "a c", "a a") == [2, 2, 0]
    assert [node.cat for node in grammar.readings("a b")[0].cstructure.walk()] == ["S", "A", "B"]


def test_the_metarule_macro_applies_to_every_rule(toy):
    rules = """S --> X B.  X --> A.
               METARULEMACRO(_CAT _BASECAT _RHS) =
                   { _RHS | _CAT: ! $ ^; C _CAT: ! $ ^ | C: _BASECAT $c {X}; C }."""
    counts = toy(rules, LETTERS).counts("a b", "a c a b", "a b c a b", "c c b", "c c")
    assert counts == [1, 1, 1, 1, 0]


def test_complex_categories_pass_and_test_parameters(toy):
    rules = """S --> { X[one, big] | X[two,big] C }.
               X[_n $ {one two}, _size] --> { A: _n = one; | B: _n ~= one (^ SIZE)=_size } Y[_n].
               Y[one] --> A.  Y[two] --> B."""
    grammar = toy(rules, LETTERS)
    assert grammar.counts("a a", "b b c", "a b", "b b", "a a c") == [1, 1, 0, 0, 0]
    assert grammar.at("b b c", "SIZE") == "big"


def test_a_rule_can_be_extended(toy):
    assert toy("S --> A. S +--> B.", LETTERS).counts("a", "b", "c") == [1, 1, 0]


@pytest.mark.parametrize(
    ("rules", "count"),
    [
        ("S --> {S | A}.", 1),
        ("S --> {X | A}. X --> {S | A}.", 2),
        ("S --> {X | Y | A}. X --> {S | Y | A}. Y --> {S | X | A}.", 5),
        ("S --> {E S E | A}. E --> (E) e.", 1),
        ("S --> {e: (^ X)=1; S | A}.", 1),
        ("S --> [e: (^ X)=1]* A.", 2),
    ],
)
def test_unary_and_empty_cycles_end(toy, rules, count):
    assert toy(rules, LETTERS).counts("a") == [count]


def test_relations_between_nodes(toy):
    rules = "S --> X: ! $ (^ SET); X: ! $ (^ SET). X --> { A: @FIRST | B: @LAST | C }."
    templates = "FIRST = ~(* MOTHER LEFT_SISTER). LAST = ~(M* RIGHT_SISTER)."
    assert toy(rules, LETTERS, templates).counts("a b", "c a", "b c", "c b") == [1, 0, 0, 1]
