import io
from itertools import combinations, islice, pairwise
from xml.etree import ElementTree

import pytest

from lfgdop import formats
from lfgdop.evaluate.differences import differences
from lfgdop.lfg import Node, Representation
from lfgdop.views import layers, svg
from lfgdop.views.branches import branches
from lfgdop.views.marks import Look, Span
from lfgdop.views.matrix import unfold
from lfgdop.views.svg.avm import matrices_picture
from lfgdop.views.svg.tree import tree_picture


def texts(markup):
    return ["".join(t.itertext()) for t in ElementTree.fromstring(markup).findall(".//{*}text")]


def units_of(markup, kind):
    groups = ElementTree.fromstring(markup).findall(f".//*[@class='{kind}']")
    return sorted(int(group.get("data-unit")) for group in groups)


def overlapping(picture):
    labels = [spot for spot in picture.spots if spot.kind == "text"]
    return [
        (a, b)
        for a, b in combinations(labels, 2)
        if min(a.right, b.right) - max(a.left, b.left) > 0.1 and abs(a.top - b.top) < 15
    ]


def test_phi_has_an_arrow_to_each_unit_and_sharing_has_a_line(control):
    figure = svg.draw(control)
    assert units_of(figure, "arrow") == [0, 1, 2, 3]
    assert units_of(figure, "sharing") == units_of(figure, "reference") == [1]
    assert "‘promise⟨SUBJ, OBJ, XCOMP⟩’" in texts(figure)
    assert not units_of(svg.draw(control, tree=False), "node")


def test_words_stay_text(awkward, scripts):
    for shown in (awkward, scripts):
        assert set(shown.words) <= set(texts(svg.draw(shown)))
    unprintable = Representation(("\0",), Node("N", 0, (), "\0"), ({},))
    assert "\\x00" in texts(svg.draw(unprintable))


@pytest.mark.parametrize("count", [0, 1, 7])
def test_any_number_of_results_is_one_document(results, count):
    stream = io.StringIO()
    svg.write(results[:count], stream)
    found = texts(stream.getvalue())
    assert ("count 4, P = 0.25, from s1, s2" in found) == (count > 0)
    assert ({"Error: too long", "⇒", "want.v.01"} <= set(found)) == (count == 7)


def test_labels_never_overlap_and_words_read_from_left_to_right(data):
    gum = formats.read(data / "gum/dev.conllu", data / "gum/dev.ptb")
    for result in [
        *islice(gum, 25),
        *formats.read(data / "xle/norwegian/69.pl", all_readings=True),
    ]:
        shown = result.analyses[0].representation
        tree = tree_picture(branches(shown.cstructure, Look()))
        assert not overlapping(tree) and not overlapping(matrices_picture(unfold(shown)))
        words = sorted((s for s in tree.spots if s.kind == "word"), key=lambda s: s.left)
        assert [s.unit for s in words] == [leaf.f for leaf in shown.cstructure.leaves()]


def test_a_graph_with_cycles_and_a_stray_node_is_laid_out_apart(graph):
    layout = layers.lay_out(graph)
    places = {*layout.nodes, *(place for route in layout.routes for place in route)}
    assert len(layout.routes) == 5
    for a, b in pairwise(sorted(places, key=lambda place: (place.layer, place.x))):
        assert a.layer < b.layer or a.x + a.width / 2 < b.x - b.width / 2


def test_differences_are_marked_where_they_stand(examples):
    corpus = formats.read_corpus(examples / "number.jsonl")
    one = corpus[0]
    assert differences(one, one) == set()
    subject = one.fstructure[one.root]["SUBJ"]
    units = list(one.fstructure)
    units[subject] = {**units[subject], "NUM": "dual"}
    other = Representation(one.words, one.cstructure._replace(cat="IP"), tuple(units))
    marks = differences(other, one)
    assert marks == {(subject, "NUM"), Span("IP", 0, len(one.words))}
    assert svg.draw(other, marked=marks).count('class="marked"') == 2
    assert svg.draw(other, marked=marks, tree=False).count('class="marked"') == 1
