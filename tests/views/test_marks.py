"""Marks, folds, directions and captions, which every view shares."""

import io
import re
from dataclasses import replace

import pytest

from lfgdop import formats
from lfgdop.analysis import Analysis, Result
from lfgdop.formats.lfgbank import parse_fragment as read
from lfgdop.views import svg, text
from lfgdop.views.branches import branches
from lfgdop.views.contrast import Parts, contrast, occurrences
from lfgdop.views.marks import Look, Span
from lfgdop.views.svg.tree import sideways_picture

VIEWS = ("text", "svg", "html", "latex")
SAW = "[S [NP (^ SUBJ)=! Lee (^ PRED)='Lee'] [VP [V saw (^ PRED)='see<SUBJ,OBJ>'] {}]]"
STARS = "[N stars (^ PRED)='star' (^ NUM)=pl]"
HERE = "[ADV ! $ (^ ADJUNCT) here (^ PRED)='here']"
ON_VERB = SAW.format(f"[NP (^ OBJ)=! {STARS}] {HERE}")
ON_NOUN = SAW.format(f"[NP (^ OBJ)=! {STARS} {HERE}]")


def written(result, view):
    stream = io.StringIO()
    formats.write([result], stream, view)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("other", "line", "mark"),
    [
        (ON_NOUN, "here: ADJUNCT of stars, not of saw; stars: not NP; [stars here]: NP", None),
        (ON_VERB.replace("=pl", "=sg"), "stars NUM: sg, not pl", (2, "NUM")),
        (ON_VERB.replace("(^ NUM)=pl", ""), "stars NUM: absent, not pl", 2),
        (ON_VERB.replace("'star'", "'stars'"), "stars: ‘stars’, not ‘star’", (2, "PRED")),
        (ON_VERB.replace("[VP", "").removesuffix("]"), "[saw stars here]: not VP", Span("S", 0, 4)),
    ],
)
def test_a_difference_is_said_and_marked_even_if_it_is_a_lack(other, line, mark):
    found = contrast(Parts(read(other)), Parts(read(ON_VERB)))
    assert found.line() == line
    assert found.marked == ({mark} if mark else {(2, "ADJUNCT", 3), Span("NP", 2, 4)})


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_says_how_a_reading_differs_and_obeys_marks_and_folds(view):
    first, second = read(ON_VERB), read(ON_NOUN)
    both = Result("", first.words, (Analysis(first, 0.7), Analysis(second, 0.3)))
    assert "ADJUNCT of stars, not of saw" in written(both, view)
    details = {"number": 3, "marked": [[0, "SUBJ"]], "folded": [2], "optimal": True}
    third = Result(
        "", first.words, (Analysis(second, 0.1, details=details),), details={"listed": 9}
    )
    page = written(third, view)
    assert "Analysis 3 of 9" in page and "Optimal" not in page and "ADV" not in page
    assert re.search(r'«SUBJ»|class="marked"|\\lfgmark\{SUBJ', page) and "stars here" in page


def test_the_terminal_gives_the_probability_of_a_structure_and_says_if_a_list_is_whole():
    shown = Analysis(read(ON_VERB), 0.25, details={"preds_probability": 0.5, "odd_field": 7})
    result = Result("", (), (shown,), details={"complete": False})
    page = written(result, "text")
    assert "P = 0.5 for its predicates and arguments, 0.25" in page and "may be other" in page
    assert "Odd field: 7" in page and "Odd" not in written(result, "svg") + written(result, "latex")


@pytest.mark.parametrize(
    ("fragment", "marks"),
    [
        ("[NP [N Stars (^ NUM)=pl]]", {Span("NP", 2, 3), Span("N", 2, 3), (2, "NUM")}),
        ("[S [NP (^ SUBJ)=!] [S|VP]]", {Span("S", 0, 4), Span("NP", 0, 1), (0, "SUBJ")}),
        ("[VP|V [V] [NP (^ OBJ)=!]]", {Span("VP", 1, 4), ("V", 1, 2), ("NP", 2, 3), (0, "OBJ")}),
        ("[VP [V] [NP]]", set()),
    ],
)
def test_a_fragment_is_found_in_its_source(fragment, marks):
    assert occurrences(read(fragment), read(ON_VERB)) == marks


@pytest.mark.parametrize("view", VIEWS)
def test_what_is_new_to_the_corpus_is_told_from_what_is_ungrammatical(view):
    relaxed = ("unknown word: Lee", "unknown word: here", "sisters", "agreement", "BadTense")
    shown = Analysis(read(ON_VERB), 0.5, relaxed)
    page = written(Result("", (), (shown,), details={"blame": ["NUM clashes"]}), view)
    assert "New to the corpus: the words “Lee”, “here”; the row of daughters" in page
    assert "Ungrammatical: features clash; the grammar marks it BadTense." in page
    assert "Fault in the best analysis: NUM clashes" in page


def test_a_cut_between_sisters_is_named_plainly():
    assert "part of S:0" in text.draw(read("[S [NP (^ SUBJ)=!] [S|VP]]"))


def test_a_right_to_left_script_is_drawn_from_the_right():
    shown = read("[S [NP (^ SUBJ)=! דני] [VP ישן]]")
    figure = svg.draw(shown)
    assert figure.index("ישן") < figure.index("דני")
    latex = written(Result.of(replace(shown, id="x")), "latex")
    assert latex.index("{VP}") < latex.index("{NP}")
    assert "├ NP:1  דני" in text.draw(shown)
    spots = sideways_picture(branches(shown.cstructure, Look()), from_right=True).spots
    words, nodes = ([s for s in spots if s.kind == kind] for kind in ("word", "node"))
    assert words[0].top < words[1].top and words[0].right < min(node.left for node in nodes)


def coordination(*parts, features=""):
    nodes = [
        f"[C {part} (^ COORD-FORM)={part}]"
        if part.islower() and part.isalpha()
        else part.replace("[NP", "[NP ! $ ^", 1)
        if part[0] == "["
        else f"[N ! $ ^ {part} (^ PRED)='{part}' {features}]"
        for part in parts
    ]
    return f"[NP {' '.join(nodes)}]"


def test_a_coordination_is_told_by_its_grouping():
    left = read(coordination(coordination("John", "or", "Mary"), "and", "Bill"))
    right = read(coordination("John", "or", coordination("Mary", "and", "Bill")))
    found = contrast(Parts(left), Parts(right))
    assert found.gist() == "[John or Mary] and Bill, not John or [Mary and Bill]"
    assert "conjunct," not in found.line(99) and found.marked


def test_a_feature_on_a_set_is_the_same_as_on_each_member():
    each = coordination("Kim", "and", "Lee", features="(^ CASE)=nom")
    whole = coordination("Kim", "and", "Lee").replace("=and", "=and (^ CASE)=nom")
    one = each.replace("(^ CASE)=nom", "", 1)
    for ours, theirs in [(each, whole), (whole, each)]:
        assert contrast(Parts(read(ours)), Parts(read(theirs)))[:2] == ([], set())
    assert contrast(Parts(read(one)), Parts(read(whole))).points


def test_who_does_what_comes_first_and_the_rest_can_be_opened():
    swapped = ON_NOUN.replace("(^ SUBJ)=!", "(^ X)=!").replace("(^ OBJ)=!", "(^ SUBJ)=!")
    first, second = read(ON_VERB), read(swapped.replace("(^ X)", "(^ OBJ)"))
    points = contrast(Parts(second), Parts(first)).points
    assert [point.split(":")[0] for point in points[2:3]] == ["here"] and len(points) == 5
    page = written(Result("", first.words, (Analysis(first), Analysis(second))), "html")
    assert f"<summary>and 2 more</summary>{'; '.join(points[3:])}</details>" in page


def test_a_marked_feature_is_not_hidden():
    shown = read(ON_VERB.replace("(^ NUM)=pl", "(^ NUM)=pl (^ SPEC DEF)=no (^ PERS)=3"))
    spec = shown["OBJ SPEC"].number
    figure = svg.draw(shown, preds_only=True, marked=[(2, "NUM"), (spec, "DEF")])
    assert figure.count('class="marked"') == 2 and "DEF" in figure and "PERS" not in figure


def test_an_uncertain_path_is_named_plainly():
    assert "OBJ (at any depth)" in text.draw(read('[S [NP (^ "GF*OBJ")=!] [S]]'))


def test_a_whole_list_says_how_long_it_is():
    shown = Analysis(read(ON_VERB), 0.25, details={"number": 1})
    page = written(Result("", (), (shown,), details={"complete": True, "listed": 3}), "text")
    assert "There are 3 readings in all." in page and "Analysis 1 of 3" in page
