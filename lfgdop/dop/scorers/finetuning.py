"""Fine-tuning a pretrained encoder as a bag's scorer: seeded, and resumable."""

import hashlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lfgdop.dop.kernel import Array
from lfgdop.dop.scorers import Example, Trained
from lfgdop.dop.scorers.layers import NO_LABEL, Matrix, distance_buckets
from lfgdop.dop.scorers.outputs import (
    PARTS,
    WORD_WEIGHT,
    Outputs,
    batches_of,
    columns,
    held_out_of,
    parts,
)
from lfgdop.dop.scorers.tuned import TunedEncoder
from lfgdop.encoders import (
    Pretrained,
    best_device,
    has_bfloat16,
    moments_of,
    restore_moments,
    torch,
)
from lfgdop.errors import InputError
from lfgdop.files import replacing
from lfgdop.running.progress import notice, track
from lfgdop.text import normalize

CHECKPOINT_SECONDS = 180
_DROPOUT, _IMPOSSIBLE = 0.1, -1e4


class Plan(NamedTuple):
    epochs: int
    layers: int = 12
    tuned_layers: int = 8
    """The uppermost. Those under them stay as they are, which saves time and memory."""
    width: int = 192
    batch_words: int = 400
    learning_rate: float = 1e-4
    output_rate: float = 1e-3


def plan_for(words: int) -> Plan:
    return Plan(epochs=min(max(3, round(900_000 / words)), 20))


def fine_tune(
    examples: Sequence[Example], name: str, checkpoint: Path | None = None, plan: Plan | None = None
) -> Trained:
    """``name`` is a Hugging Face model or its folder. The caller removes the ``checkpoint``."""
    lengths = np.array([len(example.words) for example in examples])
    plan, random = plan or plan_for(int(lengths.sum())), np.random.default_rng(0)
    held_out = held_out_of(examples, 0.03)
    seen = np.delete(np.arange(len(examples)), held_out)
    words = min(plan.batch_words, int(lengths.sum()) // 16 + 1)
    epochs = [batches_of(seen, lengths, words, random) for _ in range(plan.epochs)]
    steps = sum(map(len, epochs))
    fingerprint = hashlib.sha256(repr((name, plan, examples)).encode()).hexdigest()
    with torch.random.fork_rng():
        torch.manual_seed(0)
        tuner = Tuner(examples, name, plan, random)
        done = tuner.resume(checkpoint, fingerprint) if checkpoint and checkpoint.exists() else 0
        if done:
            notice(f"resuming at step {done:,} of {steps:,}")
        start, saved = 0, time.monotonic()
        for epoch, batches in enumerate(epochs, 1):
            left, start = (
                list(enumerate(batches, start))[max(0, done - start) :],
                start + len(batches),
            )
            losses, started = [], time.monotonic()
            for step, sentences in track(left, f"Fine-tuning, epoch {epoch} of {len(epochs)}"):
                torch.manual_seed(step)
                part = (step + 0.5) / steps
                losses.append(tuner.step(sentences, min(part / 0.06, (1 - part) / 0.94)))
                if checkpoint and (
                    time.monotonic() - saved >= CHECKPOINT_SECONDS or step + 1 == steps
                ):
                    tuner.save(checkpoint, fingerprint, step + 1)
                    saved = time.monotonic()
            if losses:
                seconds = time.monotonic() - started
                notice(f"epoch {epoch}/{len(epochs)}: loss {np.mean(losses):.2f} ({seconds:.0f} s)")
        scorer = tuner.result()
    unseen = [examples[number] for number in held_out]
    scorer.outputs.calibrate(unseen, scorer)
    return Trained(scorer, scorer, held_out)


class Tuner:
    def __init__(
        self, examples: Sequence[Example], name: str, plan: Plan, random: np.random.Generator
    ) -> None:
        self.examples, self.name, self.plan, self.device = examples, name, plan, best_device()
        self.pretrained = Pretrained.fetch(name, plan.layers).to(self.device, torch.float32)
        self.outputs = Outputs.untrained(examples, plan.width, random)
        ends = np.cumsum([len(example.words) for example in examples])
        self.targets = np.split(self.outputs.targets(examples), ends[:-1])
        self.vectors = Matrix.random(self.pretrained.size + 1, PARTS * plan.width, random)
        self.matrices = [self.vectors, *self.outputs.matrices]
        self.own = [
            torch.tensor(m.weights, device=self.device, requires_grad=True) for m in self.matrices
        ]
        model = self.pretrained.model.train().requires_grad_(True)
        # Pieces that the corpus lacks should stay near those that it has. It also saves time.
        model.get_input_embeddings().requires_grad_(False)
        for each in _under_layer(model, model.config.num_hidden_layers - plan.tuned_layers):
            each.requires_grad_(False)
        tuned = [each for each in model.parameters() if each.requires_grad]
        self.parameters, self.rates = self.own + tuned, (plan.output_rate, plan.learning_rate)
        groups = [{"params": self.own}, {"params": tuned}]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def step(self, sentences: Array, schedule: float) -> float:
        """Learn from a batch. The loss is in nats a word."""
        for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
            group["lr"] = rate * schedule
        words = [list(map(normalize, self.examples[number].words)) for number in sentences]
        steps = max(map(len, words))
        encoded = torch.zeros(len(words), steps, self.pretrained.size, device=self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=has_bfloat16(self.device)):
            for sentence, start, rows in self.pretrained.runs(words):
                encoded[sentence, start : start + len(rows)] = rows
        targets = torch.nn.utils.rnn.pad_sequence(
            [torch.from_numpy(self.targets[number]) for number in sentences], True, NO_LABEL
        )
        dropped = torch.nn.functional.dropout(encoded, _DROPOUT)
        loss = self.loss(_linear(dropped, self.own[0]), targets.to(self.device))
        self.optimizer.zero_grad()
        (loss / self.plan.batch_words).backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, 1)
        self.optimizer.step()
        return loss.item() / sum(map(len, words))

    def loss(self, vectors: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """`Outputs` for autograd, which a GPU needs: from [B, T, 6H] and [B, T, 1 + kinds]."""
        _, distances, label_distances, word_weights, arc_weights = self.own
        word, arc, as_dependent, as_head = parts(vectors)
        heads, *labels = targets.unbind(-1)
        buckets = torch.tensor(distance_buckets(vectors.shape[1]), device=self.device)
        embedding = torch.nn.functional.embedding

        dependent, gates, head = arc.chunk(3, -1)
        hidden = (dependent[:, :, None] + head[:, None] + embedding(buckets, distances)).relu()
        scores = (hidden @ gates[..., None])[..., 0]
        loss = _cross_entropy(scores.masked_fill((heads == NO_LABEL)[:, None], _IMPOSSIBLE), heads)

        gold = heads.clamp(min=0)[..., None]
        own_buckets = buckets[None].take_along_dim(gold, 2)[..., 0]
        hidden = (
            as_dependent + as_head.take_along_dim(gold, 1) + embedding(own_buckets, label_distances)
        )
        for weight, scores, kinds in (
            (WORD_WEIGHT, _linear(word.relu(), word_weights), self.outputs.word_labels),
            (1, _linear(hidden.relu(), arc_weights), self.outputs.arc_labels),
        ):
            for own in columns(kinds).values():
                loss = loss + weight * _cross_entropy(scores[..., own], labels.pop(0))
        return loss

    def result(self) -> TunedEncoder:
        for matrix, tensor in zip(self.matrices, self.own, strict=True):
            matrix.weights = tensor.detach().cpu().numpy()
        tensors = TunedEncoder.tensors_of(self.pretrained)
        return TunedEncoder(self.name, tensors, self.vectors, self.outputs)

    def save(self, path: Path, fingerprint: str, steps: int) -> None:
        from safetensors.torch import save_file

        tensors = {str(number): p.detach() for number, p in enumerate(self.parameters)}
        with replacing(path) as scratch:
            header = {"fingerprint": fingerprint, "steps": str(steps)}
            save_file(tensors | moments_of(self.optimizer), scratch, header)

    def resume(self, path: Path, fingerprint: str) -> int:
        """The number of steps that were done."""
        from safetensors import SafetensorError, safe_open
        from safetensors.torch import load_file

        try:
            with safe_open(path, "pt") as file:
                header = file.metadata() or {}
        except SafetensorError:
            raise InputError("not a checkpoint, or a damaged one; remove it", path) from None
        if header.get("fingerprint") != fingerprint:
            cause = "left by a build with another corpus or encoder; repeat that, or remove it"
            raise InputError(cause, path)
        tensors = load_file(path)
        for number, parameter in enumerate(self.parameters):
            parameter.detach().copy_(tensors.pop(str(number)))
        restore_moments(self.optimizer, tensors)
        return int(header["steps"])


def _under_layer(model: torch.nn.Module, layer: int) -> list[torch.Tensor]:
    """The parameters that come before a layer's own. None do if the layers share theirs."""
    named = list(model.named_parameters())
    first = next((at for at, (name, _) in enumerate(named) if f".{layer}." in name), 0)
    return [each for _, each in named[: first if layer > 0 else 0]]


def _linear(inputs: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return inputs @ weights[:-1] + weights[-1]


def _cross_entropy(scores: torch.Tensor, gold: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(
        scores.flatten(0, 1), gold.flatten(), ignore_index=NO_LABEL, reduction="sum"
    )
