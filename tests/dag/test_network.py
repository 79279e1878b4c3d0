import json
import shutil
import subprocess
import sys
from dataclasses import replace
from math import log
from pathlib import Path

import pytest
import torch

from lfgdop import formats, models
from lfgdop.analysis import Options, Sentence
from lfgdop.dag.corpus import Example, read_entries
from lfgdop.dag.network import training
from lfgdop.dag.network.vectors import read_vectors
from lfgdop.dag.settings import preset
from lfgdop.dag.training import learn, train
from lfgdop.encoders import Pretrained
from lfgdop.errors import InputError, UsageError
from lfgdop.evaluate.meanings import counter, smatch
from lfgdop.files import shipped
from lfgdop.formats.lfgbank import parse_fragment
from lfgdop.lfg import violations
from lfgdop.meaning.wellformed import fault

STORED = Path(__file__).with_name("version-1.model")
SMALL = {
    "encoder": None,
    "word_size": 16,
    "feature_size": 4,
    "symbol_size": 24,
    "encoder_size": 16,
    "decoder_size": 32,
    "lstm_layers": 1,
    "dropout": 0.0,
    "learning_rate": 0.02,
    "epochs": 8,
}
NAMES, VERBS = ("Ada", "Kim", "Lee", "Pat"), ("sing", "walk", "cook")
DECODERS = {
    "default": {},
    "paper": {"name": "paper"},
    "seq2seq": {
        "name": "paper",
        "decoder": "seq2seq",
        "learning_rate": 0.01,
        "epochs": 20,
        "encoder_size": 32,
    },
}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def few_batches(monkeypatch):
    monkeypatch.setattr(training, "_MIN_BATCHES", 6)


@pytest.fixture(scope="module")
def drss(tmp_path_factory):
    """Two dozen DRSs, with their raw text and their tagged tokens."""
    path = tmp_path_factory.mktemp("drss") / "train.txt"
    blocks, texts, tokens = [], [], []
    for name, verb, box in ((n, v, b) for n in NAMES for v in VERBS for b in ("b1", "b3")):
        words = [name, *(["did"] if box == "b1" else ["did", "not"]), verb]
        blocks.append(
            f'b2 REF x1\nb2 Name x1 "{name.lower()}"\nb2 person "n.01" x1\n'
            + "b1 NOT b3\n" * (box == "b3")
            + f'{box} REF e1\n{box} {verb} "v.01" e1\n{box} Agent e1 x1\n'
        )
        texts.append(" ".join(words))
        rows = (f"{n}\t{w}\t{w}\tX\t_\t_\t_\t_\t_\tSemTag=T{n}\n" for n, w in enumerate(words, 1))
        tokens.append("".join(rows))
    path.write_text("\n".join(blocks))
    path.with_suffix(".txt.raw").write_text("\n".join(texts))
    path.with_suffix(".tokens.conllu").write_text("\n".join(tokens))
    return path


def parsed(parser, text, n_best=1):
    (result,) = parser.parse([Sentence("1", tuple(parser.tokenize(text)))], Options(n_best))
    return result


@pytest.mark.parametrize("changes", DECODERS.values(), ids=DECODERS)
def test_each_decoder_learns_and_its_search_agrees_with_its_training(drss, tmp_path, changes):
    train([drss], drss, tmp_path / "m", preset(**SMALL | changes))
    parser, entries = models.load(tmp_path / "m"), read_entries([drss], tagged=True)
    sentences = [entry.sentence for entry in entries]
    results = list(parser.parse(sentences, Options(3)))
    for entry, result in zip(entries, results, strict=True):
        assert counter(entry.analysis.meaning, result.analyses[0].meaning).f1 == 100
        probabilities = [analysis.probability for analysis in result.analyses]
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1.001
    # The one path steps through hypotheses, and the other batches the gold actions.
    found = parser.network.search(sentences[:4], [None] * 4, 1)
    items = [
        parser.network.arrays(Example(sentence, best.dag), None, False)
        for sentence, (best,) in zip(sentences, found, strict=False)
    ]
    assert parser.network(items)[0].tolist() == pytest.approx([b.score for (b,) in found], abs=0.01)


@pytest.mark.parametrize(
    "changes", [{}, {"name": "paper"}, {"name": "paper", "restrict": False}], ids=str
)
def test_an_untrained_network_still_ends_in_a_well_formed_drs(drss, changes):
    settings = preset(**SMALL | changes | {"epochs": 1, "learning_rate": 0, "inputs": ("words",)})
    parser = learn(formats.read(drss), list(formats.read(drss))[:2], settings)
    for text in ("Ada", 'Zoë "%" did not, did not sing'):
        analyses = parsed(parser, text, 4).analyses
        assert analyses
        assert not any(fault(analysis.meaning) for analysis in analyses)


@pytest.mark.parametrize("name", ["default", "paper"])
def test_a_barely_trained_network_gives_valid_f_structures(name):
    corpus = formats.read_corpus(shipped("corpora/english-dev.lfgbank"))[:20]
    parser = learn(corpus, corpus[:2], preset(name, **SMALL | {"epochs": 1}))
    for result in parser.parse((Sentence(r.id, r.words) for r in corpus[:5]), Options(3)):
        assert result.analyses
        for analysis in result.analyses:
            assert not list(violations(analysis.representation, parser.notation.governable))


def test_sbn_concepts_are_translated_and_names_copied_by_a_self_contained_model(
    tmp_path, tiny_encoder
):
    def line(name, verb, concept):
        return f'{name} {verb}.\tperson.n.01 Name "{name}" {concept}.v.01 Agent -1\n'

    verbs = {"zingt": "sing", "loopt": "walk", "kookt": "cook"}
    names = [f"{first} {last}" for first in NAMES for last in ("Vos", "Smit", "Bos")]
    corpus, new = tmp_path / "nl.sbn", tmp_path / "new.sbn"
    corpus.write_text("".join(line(name, *verb) for name in names[1:] for verb in verbs.items()))
    new.write_text(line("Ada Vos", "loopt", "walk"))
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    settings = preset(**SMALL | {"encoder": str(encoder), "encoder_layers": 2, "epochs": 6})
    trained = train([corpus], corpus, tmp_path / "m", settings, silver=[corpus])
    shutil.rmtree(encoder)
    (analysis,) = parsed(models.load(tmp_path / "m"), "Ada Vos loopt.").analyses
    assert smatch(next(formats.read(new)).analyses[0].meaning, analysis.meaning).f1 == 100
    assert (analysis,) == parsed(trained, "Ada Vos loopt.").analyses


def test_a_sentence_longer_than_the_encoders_window_is_read_in_parts(tiny_encoder):
    words = ["abc"] * 30 + ["x" * 500, "\u200b", "did"]
    (vectors,) = Pretrained.fetch(str(tiny_encoder), 3).to(torch.device("cpu"))([words])
    assert [bool(row.any()) for row in vectors] == [True] * 31 + [False, True]


@pytest.mark.parametrize(
    ("word", "encoder"), [("the", "FacebookAI/roberta-base"), ("le", "FacebookAI/xlm-roberta-base")]
)
def test_the_default_encoder_suits_the_language(word, encoder, monkeypatch, capsys):
    monkeypatch.setattr(training, "fit", lambda gold, silver, dev, settings, path: settings)
    corpus = [parse_fragment(f"[NP [D {word}] [N chat (^ PRED)='chat']]")]
    assert learn(corpus, None).encoder == encoder
    assert f"the encoder is {encoder}" in capsys.readouterr().err
    assert learn(corpus, None, preset(encoder="mine")).encoder == "mine"


def test_vectors_come_from_a_file_or_an_embedding_table(drss, tmp_path, tiny_encoder):
    path = tmp_path / "vectors.txt"
    path.write_bytes(b"\xef\xbb\xbf3 2\r\nada 1 2 \r\n\r\n. . . 3 4\r\nzoe\t5\t6\r\n")
    words, table = read_vectors(str(path))
    assert (words, table.tolist()) == (["ada", ". . .", "zoe"], [[1, 2], [3, 4], [5, 6]])
    words, table = read_vectors(str(tiny_encoder))
    assert "did" in words
    assert table.shape == (len(words), 8)
    settings = preset("paper", **SMALL | {"epochs": 1, "vectors": str(path), "inputs": ()})
    train([drss], drss, tmp_path / "m", settings)
    parser = models.load(tmp_path / "m")
    known, unknown = (parsed(parser, f"{name} did sing").analyses[0] for name in ("Zoe", "Zed"))
    assert known.probability != unknown.probability
    path.write_text("ada 1 2\nkim 1\n")
    with pytest.raises(InputError, match=r"vectors\.txt:2: expected a word and 2 numbers"):
        read_vectors(str(path))


def test_a_killed_run_resumes_to_the_same_model(drss, tmp_path, monkeypatch, capsys):
    settings = preset(**SMALL | {"epochs": 3, "dropout": 0.2})
    train([drss], drss, tmp_path / "whole", settings)
    shutil.copy(STORED, out := tmp_path / "m")
    run_epoch = training._Trainer._epoch

    def killed(self, epoch):
        if epoch == 2:
            raise KeyboardInterrupt
        return run_epoch(self, epoch)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training._Trainer, "_epoch", killed)
        train([drss], drss, out, settings)
    assert out.read_bytes() == STORED.read_bytes()
    with pytest.raises(InputError, match="other data or settings"):
        train([drss], drss, out, replace(settings, seed=2))
    train([drss], drss, out, settings)
    assert "resuming after epoch 2" in capsys.readouterr().err
    assert out.read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "whole"]


def test_the_stored_model_parses_and_scores():
    parser = models.load(STORED)
    result = parsed(parser, "John fell", 3)
    first = result.analyses[0].representation
    assert [str(unit["PRED"]) for unit in first.fstructure] == ["fall<SUBJ>", "John"]
    assert first.fstructure[1]["NUM"] == "sg"
    strange = replace(first, fstructure=({**first.fstructure[0], "NEW": 1}, first.fstructure[1]))
    scores = parser.score(Sentence("1", result.words), [first, strange, first])
    assert scores[0] == scores[2] == pytest.approx(log(result.analyses[0].probability), abs=0.01)
    assert -100 < scores[1] < scores[0] - 5


def test_the_explanation_is_the_derivation():
    (result,) = models.load(STORED).parse([Sentence("1", ("John", "fell"))], Options(explain=True))
    assert list(result.explanation) == [
        "T0 → (f/L :SUBJ T0)  L → fall",
        "T0 → (f/L)  L → John  NUM=sg",
    ]


def test_a_sentence_that_cannot_be_tried_gets_its_own_error():
    sentences = [Sentence("1", ()), Sentence("2", ("a",) * 251), Sentence("3", ("John", "fell"))]
    results = list(models.load(STORED).parse(sentences))
    assert [bool(result.error) for result in results] == [True, True, False]
    assert results[2].analyses


@pytest.mark.parametrize(
    "options", [Options(None), Options(exact=True), Options(1, False, "shortest")]
)
def test_options_for_bags_are_refused(options):
    with pytest.raises(UsageError):
        list(models.load(STORED).parse([Sentence("1", ("John",))], options))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:100], "damaged"),
        (lambda data: data[:-100], "damaged"),
        (lambda data: data.replace(b'\\"arcs\\"', b'\\"arks\\"'), "damaged"),
        (lambda data: data.replace(b'version\\": 1', b'version\\": 2'), "upgrade lfgdop"),
        (lambda data: data.replace(b'"lfgdop"', b'"format"'), "not an lfgdop model"),
    ],
)
def test_a_bad_model_file_is_named(tmp_path, spoil, cause):
    (tmp_path / "m").write_bytes(spoil(STORED.read_bytes()))
    with pytest.raises(InputError, match=cause):
        models.load(tmp_path / "m")


def test_the_command_trains_the_paper_preset_on_tagged_tokens(lfgdop, drss, tmp_path):
    model = tmp_path / "paper.model"
    run = lfgdop("train", drss, "--dev", drss, "--preset", "paper", "--epochs", 1, "-o", model)
    assert run.exit_code == 0
    assert "no deps" in run.stderr
    assert "graphs 24, productions 5" in run.stderr
    run = lfgdop("parse", model, "-i", drss.with_suffix(".tokens.conllu"), "--format", "json")
    assert [bool(json.loads(line)["analyses"]) for line in run.stdout.splitlines()] == [True] * 24
    assert "reads lemmas, pos, semtags" in parsed(models.load(model), "Ada did sing").error


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--dev DRSS -o DRSS", 2, "one of the inputs"),
        ("--dev DRSS -o NOTES", 1, "not overwritten"),
        ("--dev DRSS -o NEW --inputs colours", 2, "no input is called colours"),
        ("--dev DRSS -o NEW --inputs words,deps", 1, "has no deps"),
        ("--dev LFG -o NEW --encoder none", 1, "one notation"),
        ("--dev DRSS -o NEW --encoder FOLDER", 1, "cannot load this Hugging Face model"),
    ],
)
def test_bad_calls_are_refused(lfgdop, drss, tmp_path, arguments, status, message):
    (notes := tmp_path / "notes").write_text("mine")
    paths = {"DRSS": drss, "NOTES": notes, "NEW": tmp_path / "new", "FOLDER": tmp_path}
    paths["LFG"] = shipped("corpora/kaplan.lfgbank")
    run = lfgdop("train", drss, *(paths.get(word, word) for word in arguments.split()))
    assert (run.exit_code, notes.read_text()) == (status, "mine")
    assert message in run.stderr
    assert not paths["NEW"].exists()


def test_without_torch_the_command_says_what_to_install(drss, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from lfgdop.commands import main; main()"
    call = [sys.executable, "-c", program, "train", drss, "--dev", drss, "-o", tmp_path / "m"]
    run = subprocess.run(call, capture_output=True, text=True, cwd=shipped("corpora").parent)
    assert run.returncode == 1
    assert 'pip install ".[neural]"' in run.stderr
