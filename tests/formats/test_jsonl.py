import json

import pytest

from lfgdop import formats
from lfgdop.analysis import Analysis, Derivation, FragmentUse, Result
from lfgdop.errors import InputError
from lfgdop.formats import jsonl
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.meaning import Drs, Edge, Graph

GOOD = (
    '{"id": "a", "words": ["Kim"], "cstructure": {"cat": "N", "f": 0, "word": "Kim"},'
    ' "fstructure": [{"PRED": {"lemma": "Kim", "word": 0}, "NUM": "sg"}]}'
)


def test_corpus_records_are_written_as_they_were_read(examples):
    for path in examples.glob("*.jsonl"):
        records = list(map(json.loads, path.read_text().splitlines()))
        assert list(map(jsonl.result_to_record, formats.read(path))) == records


def test_every_field_of_a_result_comes_back():
    whole = jsonl.from_record(json.loads(GOOD))
    use = FragmentUse(parse_fragment("[S [NP (^ SUBJ)=!] [VP]]"), 2, 0.5, ("a", "b"))
    analyses = (
        Analysis(whole, 0.5, ("x",), True, None, (Derivation((use,), 0.1),), {"derivations": 5}),
        Analysis(meaning=Graph(("box", "dog"), (Edge(0, "member", 1), Edge(1, "Name", "Rex")))),
        Analysis(meaning=Drs((("b1", "REF", "x1"),))),
    )
    result = Result("a", ("Kim",), analyses, False, ("why",), "fault", {"text": "Kim"})
    assert (
        jsonl.result_from_record(json.loads(json.dumps(jsonl.result_to_record(result)))) == result
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"f": 0', '"f": 1', "there is no unit 1"),
        ('"f": 0', '"f": false', '"f" must be an integer'),
        ('"word": 0', '"word": 1', "there is no word 1"),
        ('["Kim"]', '["Lee"]', '"words" differs from the words of the tree'),
        ('"NUM": "sg"', '"NUM": "sg", "NUM": "pl"', '"NUM" is given twice'),
        ('"sg"', "true", "the value of NUM must be"),
        ('"sg"', '"\\ud800"', "surrogate"),
        ('"fstructure"', '"fstructures"', '"fstructure" is missing'),
        ('"word": 0', '"word": 0, "arg": ["SUBJ"]', 'no field "arg"'),
        ('"sg"', "[" * 100_000, "nested more than"),
        ("}]}", "}]", "not JSON"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_record_is_named(old, new, cause, tmp_path):
    path = tmp_path / "bad.jsonl"
    path.write_text(f"{GOOD}\n\n{GOOD.replace(old, new)}\n")
    with pytest.raises(InputError, match=f"bad.jsonl:3: .*{cause}"):
        list(formats.read(path))
