import re
import unicodedata
from itertools import islice, repeat
from random import Random

import pytest

from lfgdop.errors import InputError
from lfgdop.formats.sentences import read_sentences
from lfgdop.limits import MAX_WORDS
from lfgdop.text import Tokenizer, normalize

FILLER = [f"word{number}" for number in range(1000)]
WORDS = "it it's 's n't ’ve ca can not no no. Mr. - . -LRB- :) non-stop non-native café"
TREEBANK = Tokenizer([*WORDS.split(), *FILLER])


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It's Kim's, isn't it?", "It 's Kim 's , is n't it ?"),
        ("We can’t’ve, “cannot”.", "We ca n’t ’ve , “ can not ” ."),
        ("'Mr. Li' said no.", "' Mr. Li ' said no ."),
        ("(see https://example.org/a_(b)?q=1).", "( see https://example.org/a_(b)?q=1 ) ."),
        (
            "mail kim@example.org, or www.example.org.",
            "mail kim@example.org , or www.example.org .",
        ),
        ("a well-fed non-smoker :)", "a well - fed non-smoker :)"),
        ("$1,200.50 at 9:30... in the U.S.", "$ 1,200.50 at 9:30 ... in the U.S."),
        ("\ufeffcafe\u0301\u00a0-LRB-", "cafe\u0301 -LRB-"),
        ("Sam doesn't smile.", "Sam does n't smile ."),
        ("won👍🏽🇫🇷 👨\u200d👩\u200d👧!", "won 👍🏽 🇫🇷 👨\u200d👩\u200d👧 !"),
        ("chased\u200bthe co\u00adop\u200e.", "chased the co\u00adop ."),
        ("``Tell 'em .75,'' Sgt. Ray said.", "`` Tell 'em .75 , '' Sgt. Ray said ."),
        ("at example.org/my-guide, in the '90s", "at example.org/my-guide , in the '90s"),
        ("in 北京。", "in 北京 。"),
        ("नमस्ते, दुनिया।", "नमस्ते , दुनिया ।"),
    ],
)
def test_text_is_split_like_a_treebank(text, tokens):
    assert TREEBANK(text) == tokens.split()


@pytest.mark.parametrize(
    ("vocabulary", "text", "tokens"),
    [
        (["don't", "do"], "Don’t won't.", ["Don’t", "won't", "."]),
        (["let's", "let", "'s"], "let's see Kim's", ["let's", "see", "Kim", "'s"]),
        (["-", "xam-xam"], "a well-fed cat", ["a", "well-fed", "cat"]),
        (["l'", "qu'"], "L’eau qu'il boit", ["L’", "eau", "qu'", "il", "boit"]),
        (["i dag", "i dag tidlig", "i"], "I dag, i natt", ["I dag", ",", "i", "natt"]),
        (["bil+", "+veien"], "Bilveien.", ["Bil+", "+veien", "."]),
    ],
)
def test_the_vocabulary_decides(vocabulary, text, tokens):
    assert Tokenizer(vocabulary)(text) == tokens


@pytest.mark.parametrize(
    "marked",
    [
        "Dr. Lee left at 5 p.m. on Friday. |She was\ntired! |Was Kim tired too?",
        "“The answer is no.” |He left (or did he?). |J. R. Smith stayed in the U.S. |Then he left.",
        "A heading\n\n|1. Open it. |See Fig. 2, approx. 3 cm... and stop!? |Great! 😀 |We won.",
        '"Who?" he asked. |"Sgt. Ray. |She knows." |Yes.',
        "i left. |she came. |ok",
        "« Non. » |Il part.\r\n \r\n|Elle reste",
        "他来了。|“你\n好吗？”|我很好。",
        "वह आया। |वह गई।",
    ],
)
def test_running_text_has_the_same_sentences_however_it_arrives(marked):
    text = marked.replace("|", "")
    whole = list(TREEBANK.split(text.splitlines(keepends=True)))
    assert [surface.text for _, surface in whole] == [each.strip() for each in marked.split("|")]
    for words, surface in whole:
        assert words == tuple(text[left:right].replace("\n", "") for left, right in surface.offsets)
    wrapped = TREEBANK.split(re.sub(r"(?<=\S) ", "\n", text).splitlines(keepends=True))
    assert [each.offsets for _, each in wrapped] == [each.offsets for _, each in whole]


def test_sentences_come_before_the_text_ends():
    first = list(islice(TREEBANK.split(repeat("It is. It was.\n")), 3))
    assert [surface.start for _, surface in first] == [0, 7, 15]


def test_text_with_no_full_stop_is_cut_into_sentences_that_can_be_parsed():
    sizes = [len(words) for words, _ in TREEBANK.split(["on and on\n"] * 300)]
    assert sum(sizes) == 900 and 200 < max(sizes) <= MAX_WORDS


def test_normalize():
    words = ["-LRB-", "a-RSB-", "``", "”", "n’t", unicodedata.normalize("NFD", "é")]
    assert list(map(normalize, words)) == ["(", "a]", '"', '"', "n't", "é"]


def test_no_letter_is_lost_and_no_token_is_empty():
    random = Random(6)
    pieces = [*"aIİß1'-.,:/@#()&+ \u0301猫", "n't", "'s", "non", "www.", "Mr", "it", "no", "can"]
    for _ in range(3000):
        text = "".join(random.choices(pieces, k=random.randint(0, 9)))
        tokens = TREEBANK(text)
        assert all(tokens)
        assert "".join(tokens) == "".join(text.split())


def test_a_file_of_sentences(tmp_path):
    path = tmp_path / "in.txt"
    path.write_bytes("\ufeffIt's.\r\n\r\n \u200b\r\nno\rno".encode())
    sentences = [(each.id, each.words) for each in read_sentences(path, TREEBANK)]
    assert sentences == [("1", ("It", "'s", ".")), ("2", ("no",)), ("3", ("no",))]
    path.write_bytes(b"fine\ncaf\xe9\n")
    with pytest.raises(InputError, match=r"in\.txt:2: not UTF-8"):
        list(read_sentences(path, TREEBANK))
