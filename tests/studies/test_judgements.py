import json
from pathlib import Path

import pytest

from lfgdop.analysis import Result
from lfgdop.errors import InputError
from lfgdop.studies.judgements import Judgement, Pair, holds_pairs, read_pairs

GRAMMAR = Path(__file__).parents[2] / "grammars" / "english.lfg"


@pytest.fixture
def file(tmp_path):
    def write(text, name="items.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_pairs_are_read_in_either_form(file):
    blimp = {"sentence_good": "a b", "sentence_bad": "b a", "linguistics_term": "order", "UID": "x"}
    assert read_pairs(file(json.dumps(blimp))) == [Pair(1, "a b", "b a", "order", "x")]
    assert read_pairs(file("good\tbad\tphenomenon\na\tb\n\n# case\nc\t*d\ne\tf\tgaps\n")) == [
        Pair(2, "a", "b", "items"),
        Pair(5, "c", "d", "case"),
        Pair(6, "e", "f", "gaps"),
    ]


def test_a_spreadsheet_names_its_columns_and_quotes_its_fields(file):
    text = '"Bad"\tnote\t"Good"\n"Say ""b""."\t\ta\n'
    assert read_pairs(file(text)) == [Pair(2, "a", 'Say "b".', "items")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\tb\nc d\n", ":2: a pair is a good sentence"),
        ("*a\tb\n", ":1: the starred sentence"),
        ("a\t*\n", ":1: a sentence of the pair is empty"),
        ('{"sentence_good": "a"}', ":1: a pair needs the text sentence_bad"),
        ('{"sentence_good": ', ":1: not JSON"),
        ("# nothing\n", "no pairs"),
    ],
)
def test_faulty_pairs_are_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_pairs(file(text))


def test_a_suite_with_tabs_is_no_file_of_pairs(file):
    assert not holds_pairs(file('Kim sleeps.\t(1+2 0.01 14)\n*Kim sleep.\t# why\nOi.\t"Hi."\n'))
    assert holds_pairs(file("# agreement\nKim sleeps.\tKim sleep.\n"))


@pytest.mark.parametrize(
    ("good", "bad", "verdict"),
    [
        (-1, -2, (True, False)),
        (-2, -1, (False, False)),
        (-9, None, (True, False)),
        (None, None, (False, True)),
        (-1, -1, (False, True)),
    ],
)
def test_the_likelier_sentence_wins(good, bad, verdict):
    results = [Result("1", (), details={"log_probability": each}) for each in (good, bad)]
    judgement = Judgement(Pair(1, "a", "b", ""), *results)
    assert (judgement.correct, judgement.tied) == verdict


def test_a_grammar_must_accept_only_the_good_sentence(lfgdop, file):
    pairs = file("Kim sleeps.\tKim sleep.\tagreement\nKim sleeps.\tKim slept.\ttense\n")
    run = lfgdop("test", GRAMMAR, pairs, "--format", "csv")
    assert run.exit_code == 0
    assert run.stdout.splitlines()[1:] == [
        "agreement,1,100.0,0.0,100.0,100.0",
        "tense,1,0.0,100.0,100.0,0.0",
        "(all),2,50.0,50.0,100.0,50.0",
    ]
