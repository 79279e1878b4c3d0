from hypothesis import given, settings
from hypothesis import strategies as st

from lfgdop.lfg import Representation, SemanticForm, make_set
from lfgdop.views import latex, svg, text
from lfgdop.views.marks import Look
from lfgdop.views.matrix import MAX_DEPTH, Matrix, Members, Reference, unfold


def walk(value):
    yield value
    if isinstance(value, Matrix):
        for _, inner in value.rows:
            yield from walk(inner)
    elif isinstance(value, Members):
        for item in value.items:
            yield from walk(item)


def read_back(matrices):
    def plain(value):
        if isinstance(value, Members):
            return make_set(map(plain, value.items))
        return value.unit if isinstance(value, Matrix | Reference) else value

    return [
        (m.unit, {name: plain(value) for name, value in m.rows + sum(m.runs, ())})
        for outer in matrices
        for m in walk(outer)
        if isinstance(m, Matrix)
    ]


@st.composite
def fstructures(draw):
    size = draw(st.integers(1, 14))
    unit, atom = st.integers(0, size - 1), st.sampled_from(["sg", "-", "<&>"])
    sets = st.lists(unit | atom, max_size=3).map(make_set)
    value = unit | atom | sets | st.just(SemanticForm("go", 0, ("SUBJ",)))
    names = st.sampled_from(["PRED", "SUBJ", "OBJ", "$", "NUM", "CASE"])
    return tuple(draw(st.dictionaries(names, value, max_size=5)) for _ in range(size))


@settings(max_examples=80, derandomize=True, deadline=None)
@given(fstructures())
def test_every_unit_is_written_out_once_and_in_full(fstructure):
    shown = Representation(("go",), None, fstructure)
    matrices = unfold(shown)
    assert sorted(read_back(matrices), key=lambda pair: pair[0]) == list(enumerate(fstructure))
    parts = [part for outer in matrices for part in walk(outer)]
    tagged = {part.unit for part in parts if isinstance(part, Matrix) and part.shared}
    assert tagged == {part.unit for part in parts if isinstance(part, Reference)}
    for view in (text, svg, latex):
        assert view.draw(shown) and view.draw(shown, preds_only=True)


def test_conjuncts_are_in_word_order_and_the_first_holds_what_they_share(tangled):
    root, unreached = unfold(tangled)
    sang, danced = root.rows[0][1].items
    assert (sang.unit, danced.unit, unreached.unit) == (2, 1, 4)
    assert isinstance(dict(sang.rows)["SUBJ"], Matrix)
    assert dict(danced.rows)["SUBJ"] == Reference(3, "Kim")
    assert dict(danced.rows)["WHOLE"] == Reference(0, "sing, dance")


def test_preds_only_keeps_forms_and_functions(tangled):
    units = dict(read_back(unfold(tangled, Look(preds_only=True))))
    assert {name for unit in units.values() for name in unit} == {"$", "PRED", "SUBJ", "WHOLE"}


def test_a_long_chain_is_cut_into_matrices_of_bounded_depth():
    chain = (*({"REST": n + 1} for n in range(2000)), {"PRED": SemanticForm("end", 0)})
    shown = Representation(("end",), None, chain)
    assert len(unfold(shown)) == -(-len(chain) // MAX_DEPTH)
    assert "‘end" in svg.draw(shown)
