"""CoNLL-U and bracketed trees as files: their variants, their faults, and writing them."""

import io
import random

import conllu as reference
import pytest
from nltk import Tree

from lfgdop.analysis import Result
from lfgdop.errors import InputError
from lfgdop.formats import conllu, ptb

CONLLU = """\
# sent_id = one
1\tKim\tKim\tPROPN\tNNP\tNumber=Sing\t3\tnsubj\t_\tSem=PER
2-3\tcansing\t_\t_\t_\t_\t_\t_\t_\t_
2\tcan\tcan\tAUX\tMD\tVerbForm=Fin\t3\taux\t_\t_
3\tsing\tsing\tVERB\tVB\tVerbForm=Inf\t0\troot\t_\t_
3.1\tsing\t_\t_\t_\t_\t_\t_\t3:conj\t_
4\tsong(s) 1\t_\t_\t_\t_\t3\tobj\t3.1:obj\t_

"""
TREE = (
    "( (S (NP-SBJ (NNP Kim))\n (VP (MD can) (VP (VB sing) (NP (NN song-LRB-s-RRB-\u00a01))))) )\n"
)
WORDS = ("Kim", "can", "sing", "song(s) 1")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="a.conllu"):
        (tmp_path / name).unlink(missing_ok=True)  # Overwriting makes some file systems flush.
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def written(module, results):
    stream = io.StringIO()
    module.write(results, stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: "\n \n" + text + "\t\n\n",
        lambda text: text.replace("\n", " \n"),
        lambda text: text.replace("\n", "\t\n"),
    ],
)
def test_files_as_people_save_them(saved, change):
    def read(change):
        return list(conllu.read(saved(change(CONLLU)), saved(change(TREE), "a.ptb")))

    (result,) = read(str)
    assert (result.id, result.words, result.error) == ("one", WORDS, None)
    assert read(change) == [result]


def test_columns(saved):
    (sentence,) = conllu.read_sentences(saved(CONLLU))
    assert sentence.columns["upos"] == ("PROPN", "AUX", "VERB", "_")
    assert sentence.columns["Sem"] == ("PER", "_", "_", "_")
    assert next(conllu.read_arcs(saved(CONLLU)))[0] == (3, "nsubj")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("\tMD\t", " MD ", 4, "10 columns"),
        ("3\taux", "9\taux", 4, "HEAD"),
        ("3\taux", "_\taux", 4, "HEAD"),
        ("4\tsong", "1\tsong", 7, "HEAD must be"),
        ("2\tcan", "2\t", 4, "FORM"),
        ("0\troot", "1\tacl", 2, "circle"),
    ],
)
def test_malformed_conllu(saved, old, new, line, cause):
    with pytest.raises(InputError, match=f"a.conllu:{line}: .*{cause}"):
        list(conllu.read(saved(CONLLU.replace(old, new))))


@pytest.mark.parametrize(
    ("old", "new", "cause"), [("3\tobj", "0\troot", "both the root"), ("\tobj", "\tcomp", "'comp'")]
)
def test_a_sentence_that_does_not_convert_is_named_and_the_rest_go_on(saved, old, new, cause):
    first, second = conllu.read(saved(CONLLU.replace(old, new) + CONLLU))
    assert "a.conllu:2" in first.error and cause in first.error
    assert second.analyses


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        (TREE.replace("Kim", "Lee"), "a.ptb:1: the tree has 'Lee' where there is 'Kim'"),
        (TREE * 2, "a.ptb:3: .* no sentence left"),
        ("", "a.conllu:2: .* no tree left"),
        (TREE + ")", "a.ptb:3: a closing bracket"),
        (TREE.rstrip(" )\n") + ")", "a.ptb:1: .* lacks a closing bracket"),
        (TREE.replace("(MD can)", "can"), "a.ptb:2: 'can' needs"),
        (TREE.replace(") )", ")") + TREE, "a.ptb:3: .* line 1 missing a bracket"),
        ("(X " * 300, "levels deep"),
        ("\n\nsee " + TREE, "a.ptb:3: 'see' is outside any tree"),
        (TREE + "\nend", "a.ptb:4: 'end' is outside any tree"),
        ("(S (NN a)\n(VP (VB b)\n(NP)))", "a.ptb:3: brackets with no word"),
        ("(S (NN a)\n(VP (VB b)\n\nc))", "a.ptb:4: 'c' needs"),
    ],
)
def test_malformed_trees(saved, trees, message):
    with pytest.raises(InputError, match=message):
        list(conllu.read(saved(CONLLU), saved(trees, "a.ptb")))


def test_limits(saved):
    def sentence(heads):
        rows = (f"{n}\tx\t_\t_\t_\t_\t{head}\tnmod\t_\t_\n" for n, head in enumerate(heads, 1))
        return "".join(rows) + "\n"

    text = sentence([0] + [1] * 1000) + sentence(range(300)) + sentence(range(190))
    long, deep, allowed = conllu.read(saved(text))
    assert "1,000 words" in long.error and "levels deep" in deep.error and allowed.analyses


def test_a_tree_with_no_words_is_named(saved):
    results = list(ptb.read(saved("(-NONE- *) (S (-NONE- *)) (S (-NONE- (NN a)) (NN b))", "a.ptb")))
    assert [(result.words, bool(result.error)) for result in results] == [
        ((), True),
        ((), True),
        (("a", "b"), False),
    ]


def test_written_trees_survive_brackets_and_failures(saved):
    results = [*ptb.read(saved(TREE.strip() * 2, "a.ptb")), Result("none", ("(",))]
    text = written(ptb, results)
    assert Tree.fromstring(text.split("\n")[2]).leaves() == ["-LRB-"]
    again = list(ptb.read(saved(text, "a.ptb")))
    assert [result.words for result in again] == [WORDS, WORDS, ("(",)]
    assert again[0].analyses == results[0].analyses and not again[2].analyses


def test_written_conllu_is_standard_and_reads_back(saved):
    text = written(conllu, [*conllu.read(saved(CONLLU)), Result("none", ("a",), error="too\nlong")])
    parsed, _ = reference.parse(text)
    assert [(word["upos"], word["head"], word["deprel"]) for word in parsed] == [
        ("PROPN", 3, "nsubj"),
        ("_", None, "_"),
        ("AUX", 3, "aux"),
        ("VERB", 0, "root"),
        ("_", None, "_"),
        ("_", 3, "obj"),
    ]
    first, second = conllu.read(saved(text))
    assert (first.words, second.id, second.analyses) == (WORDS, "none", ())


@pytest.mark.parametrize(("module", "text"), [(conllu, CONLLU), (ptb, TREE)])
def test_damaged_files_are_read_or_refused(saved, module, text, seeds=range(300)):
    outcomes = set()
    for seed in seeds:
        rng, pieces = random.Random(seed), list(text)
        for _ in range(rng.randint(1, 3)):
            pieces[rng.randrange(len(pieces))] = rng.choice(["", "-NONE-", *"()\t\n _-=|:0123²"])
        try:
            written(module, module.read(saved("".join(pieces))))
            outcomes.add("read")
        except InputError as error:
            assert error.line
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
