import numpy as np
import pytest
import torch

from lfgdop.dop.scorers import finetuning, tuned
from lfgdop.dop.scorers.finetuning import Plan, Tuner, fine_tune
from lfgdop.dop.scorers.layers import NO_LABEL
from lfgdop.dop.scorers.quantised import in_bytes
from lfgdop.errors import InputError

PLAN = Plan(epochs=2, layers=1, width=8, learning_rate=0.02, output_rate=0.02)


@pytest.fixture(scope="module")
def scorer(toy, tiny_encoder):
    return fine_tune(toy, str(tiny_encoder), None, PLAN._replace(epochs=8)).scorer


def test_it_learns(toy, scorer):
    right = [
        scorer.labels["category"][found] == gold
        for example in toy
        for scores in [scorer.score(example.words)]
        for found, gold in zip(
            scores.words["category"].argmax(1), example.word_labels["category"], strict=True
        )
    ]
    assert np.mean(right) > 0.7, "always saying N would get half"


@pytest.mark.parametrize("words", [("\u200b", "catus"), ("\ud800",), ("dogus",) * 60])
def test_any_words_get_scores(scorer, words):
    heads = scorer.score(words).heads
    assert np.exp(heads).sum(axis=1) == pytest.approx([1] * len(words), abs=1e-3)


def test_a_byte_for_each_weight_is_enough(toy, tiny_encoder, monkeypatch):
    tuner = Tuner(toy, str(tiny_encoder), PLAN, np.random.default_rng(0))
    whole = tuner.result()
    monkeypatch.setattr(tuned, "_LEAST_QUANTISED", 1)
    small = tuner.result()
    assert any(array.dtype == np.int8 for array in small.tensors.values())
    first, second = (each.score(toy[0].words).heads for each in (whole, small))
    assert first == pytest.approx(second, abs=0.02)


def test_autograd_has_the_same_output_layers_as_parsing(toy, tiny_encoder):
    random = np.random.default_rng(0)
    tuner = Tuner(toy[:3], str(tiny_encoder), PLAN, random)
    lengths = np.array([len(each) for each in tuner.targets])
    targets = torch.nn.utils.rnn.pad_sequence(
        list(map(torch.tensor, tuner.targets)), True, NO_LABEL
    )
    vectors = torch.randn(3, lengths.max(), 48, requires_grad=True)
    tuner.loss(vectors.to(tuner.device), targets.to(tuner.device)).backward()

    def rows(tensor):
        return tensor.detach().transpose(0, 1).flatten(0, 1).numpy()

    gradient = tuner.outputs.backward(rows(vectors), lengths, rows(targets))
    assert gradient == pytest.approx(rows(vectors.grad), abs=2e-3)


def test_a_killed_run_resumes_to_the_same_scorer(toy, tiny_encoder, tmp_path, monkeypatch, capsys):
    toy, name, checkpoint = toy[:4], str(tiny_encoder), tmp_path / "checkpoint"
    whole = fine_tune(toy, name, None, PLAN).scorer
    save = Tuner.save

    def dying(self, path, fingerprint, steps):
        save(self, path, fingerprint, steps)
        if steps == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr(finetuning, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(Tuner, "save", dying)
    with pytest.raises(KeyboardInterrupt):
        fine_tune(toy, name, checkpoint, PLAN)
    with pytest.raises(InputError, match="another corpus"):
        fine_tune(toy[:3], name, checkpoint, PLAN)
    resumed = fine_tune(toy, name, checkpoint, PLAN).scorer
    assert "resuming at step 5 of 8" in capsys.readouterr().err
    assert resumed.vectors.weights == pytest.approx(whole.vectors.weights, abs=1e-5)

    checkpoint.write_text("my notes")
    with pytest.raises(InputError, match="not a checkpoint"):
        fine_tune(toy, name, checkpoint, PLAN)


@pytest.mark.parametrize("rows", [1, 4, 7])
@pytest.mark.parametrize("size", [16, 3072])
def test_integer_products_equal_those_in_floating_point(rows, size):
    """The first row and column are the worst case for overflow."""
    random, layer = np.random.default_rng(0), torch.nn.Linear(size, 6).requires_grad_(False)
    weights = random.integers(-127, 128, (6, size), np.int8)
    inputs, scales = random.standard_normal((1, rows, size), "f"), random.random((6, 1), "f")
    weights[0], inputs[0, 0] = 127, 1.0
    wanted = inputs @ (weights * scales).T + layer.bias.numpy()
    found = in_bytes(layer, weights, scales)(torch.from_numpy(inputs)).numpy()
    assert found == pytest.approx(wanted, rel=1e-3, abs=size**0.5 / 10)
    assert in_bytes(layer, weights[:5], scales[:5]) is None
