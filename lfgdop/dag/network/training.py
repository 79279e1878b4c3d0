"""The training loop: seeded, resumable, and keeping the epoch that is best on dev."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from lfgdop.dag import model_file
from lfgdop.dag.alignment import align, borrow
from lfgdop.dag.corpus import Entry, Example, common_notation, examples_of
from lfgdop.dag.grammar import statistics
from lfgdop.dag.graph import Dag, original_links
from lfgdop.dag.network import storage
from lfgdop.dag.network.encoder import count_inputs
from lfgdop.dag.network.model import Network, batched, decoder_for
from lfgdop.dag.network.parser import NeuralParser
from lfgdop.dag.network.parts_search import PartsDecoder
from lfgdop.dag.network.tensors import Arrays
from lfgdop.dag.network.vectors import read_vectors
from lfgdop.dag.notations import FSTRUCTURE, Notation
from lfgdop.dag.settings import Settings
from lfgdop.encoders import Pretrained, best_device, has_bfloat16, moments_of, restore_moments
from lfgdop.errors import InputError
from lfgdop.running.progress import notice, track

_DEV_WORDS = 4000
"""About this much of the dev set, evenly spaced, is parsed after each epoch."""
_MIN_BATCHES = 16
"""A small corpus gets smaller batches, so that an epoch has this many updates."""
_SILVER_SHARE = 0.75
"""The share of the epochs, at the start, in which silver data is used beside the gold."""


@dataclass(slots=True)
class _Progress:
    """All that a checkpoint holds beside the tensors."""

    fingerprint: str
    epoch: int = 0
    best_epoch: int = 0
    best_score: float = -1


def fit(
    gold: Sequence[Entry],
    silver: Sequence[Entry],
    dev: Sequence[Entry],
    settings: Settings,
    checkpoint: Path | None,
) -> NeuralParser:
    notation = common_notation([*gold, *silver])
    common_notation([*gold, *dev])
    parts = [list(examples_of(entries, notation)) for entries in (gold, silver, dev)]
    if not parts[0] or (dev and not parts[2]):
        raise InputError("no sentence of the corpus or of the dev set can be made into a graph")
    settings = settings.scheduled(sum(len(each.sentence.words) for each in parts[0] + parts[1]))
    examples = _anchored(parts[0] + parts[1], notation, settings)
    notice(str(statistics(example.dag for example in examples)))
    held_out = parts[2][:: sum(len(e.sentence.words) for e in parts[2]) // _DEV_WORDS + 1]
    device = best_device()
    pretrained = None
    vectors: Sequence[np.ndarray | None] = [None] * (len(examples) + len(held_out))
    if settings.encoder:
        pretrained = Pretrained.fetch(settings.encoder, settings.encoder_layers).to(device)
        vectors = pretrained([e.sentence.words for e in examples + held_out], "Encoding")
    with torch.random.fork_rng():
        torch.manual_seed(settings.seed)
        network = _untrained(examples, vectors[: len(examples)], pretrained, settings).to(device)
        pairs = track(zip(examples, vectors, strict=False), "Preparing", len(examples))
        items = [network.arrays(example, own, is_training=True) for example, own in pairs]
        trainer = _Trainer(network, items, len(parts[0]), held_out, vectors[len(examples) :])
        digest = hashlib.sha256(repr((settings, examples, held_out, len(parts[0]))).encode())
        trainer.run(_Progress(digest.hexdigest()), checkpoint)
    words = sorted({word for entry in gold for word in entry.sentence.words})
    return NeuralParser(network, notation, pretrained, words if notation.name == FSTRUCTURE else [])


def _anchored(examples: list[Example], notation: Notation, settings: Settings) -> list[Example]:
    if decoder_for(settings) is not PartsDecoder:
        return examples
    dags = [example.dag for example in examples]
    if notation.name == FSTRUCTURE:
        dags = list(map(borrow, dags))
    else:
        dags = align([example.sentence.words for example in examples], dags)
    return [replace(example, dag=dag) for example, dag in zip(examples, dags, strict=True)]


def _untrained(
    examples: list[Example],
    vectors: Sequence[np.ndarray | None],
    pretrained: Pretrained | None,
    settings: Settings,
) -> Network:
    words, table = read_vectors(settings.vectors) if settings.vectors else ([], torch.zeros(0, 0))
    tables = decoder_for(settings).count(examples, settings) | {
        "inputs": count_inputs([example.sentence for example in examples], settings),
        "vectors": words,
        "vector size": table.shape[1],
        "pretrained size": pretrained.size if pretrained else 0,
        "lexicon": pretrained.whole_words() if pretrained else [],
    }
    network = Network(settings, tables)
    if words:
        network.encoder.set_vectors(table)
    if pretrained:
        encoded = [own for own in vectors if own is not None]
        network.encoder.standardise_by(encoded)
        if isinstance(network.decoder, PartsDecoder):
            network.decoder.labels.describe(pretrained, network.encoder)
            network.decoder.labels.nearest.remember(examples, encoded, network.encoder)
    return network


class _Trainer:
    def __init__(
        self,
        network: Network,
        items: list[Arrays],
        gold: int,
        dev: list[Example],
        dev_vectors: Sequence[np.ndarray | None],
    ) -> None:
        self.network, self.settings, self.items = network, network.settings, items
        self.dev, self.dev_vectors = dev, dev_vectors
        betas = (0.9, 0.999 if self.settings.is_paper else 0.98)
        self.optimizer = torch.optim.AdamW(
            network.parameters(), betas=betas, weight_decay=self.settings.weight_decay, fused=True
        )
        epochs = self.settings.epochs
        assert epochs
        with_silver = max(1, round(_SILVER_SHARE * epochs))
        self.plan = [self._batches(n, None if n < with_silver else gold) for n in range(epochs)]
        self.best: dict[str, Tensor] = {}

    def _batches(self, epoch: int, items: int | None) -> list[list[int]]:
        """Of the first items. Sentences of about one length share a batch, to save padding."""
        lengths = [item["length"] for item in self.items[:items]]
        random = np.random.default_rng([self.settings.seed, epoch])
        order = np.argsort(lengths * random.uniform(0.9, 1.1, len(lengths))).tolist()
        words = min(self.settings.batch_words, sum(lengths) // _MIN_BATCHES)
        batches = list(batched(order, lengths, words))
        return [batches[number] for number in random.permutation(len(batches))]

    def _learning_rate(self, epoch: int, step: int) -> float:
        if self.settings.is_paper:
            return self.settings.learning_rate * 0.1 ** (epoch // 10)
        done = (sum(map(len, self.plan[:epoch])) + step + 0.5) / sum(map(len, self.plan))
        return self.settings.learning_rate * min(done / 0.03, 1, (1 - done) / 0.7)

    def run(self, progress: _Progress, checkpoint: Path | None) -> None:
        if checkpoint and checkpoint.exists():
            progress = self._resume(progress, checkpoint)
        while progress.epoch < len(self.plan):
            started = time.perf_counter()
            loss, score = self._epoch(progress.epoch), self._dev_score() if self.dev else 0.0
            progress.epoch += 1
            if score >= progress.best_score:
                progress.best_epoch, progress.best_score = progress.epoch, score
                self.best = {name: p.detach().clone() for name, p in self._parameters().items()}
            if checkpoint:
                self._save(progress, checkpoint)
            on_dev = f", dev F1 {score:.1f}" if self.dev else ""
            notice(
                f"epoch {progress.epoch}/{len(self.plan)}: loss {loss:.2f}{on_dev}"
                f" ({time.perf_counter() - started:.0f} s)"
            )
        self.network.load_state_dict(self.best, strict=False)
        self.network.eval()
        notice(f"kept epoch {progress.best_epoch}")

    def _parameters(self) -> dict[str, Tensor]:
        return dict(self.network.named_parameters())

    def _epoch(self, epoch: int) -> float:
        """Train on each batch once. The loss is in nats a sentence."""
        torch.manual_seed(self.settings.seed * 10_000 + epoch)
        network, batches, total = self.network.train(), self.plan[epoch], 0.0
        # The paper's network is too small to gain from bfloat16.
        fast = has_bfloat16(network.device) and not self.settings.is_paper
        for step, batch in enumerate(track(batches, f"Epoch {epoch + 1}")):
            self.optimizer.param_groups[0]["lr"] = self._learning_rate(epoch, step)
            with torch.autocast(network.device.type, torch.bfloat16, enabled=fast):
                scores, further_loss = network([self.items[number] for number in batch])
            self.optimizer.zero_grad()
            ((further_loss - scores.sum()) / self.settings.batch_words).backward()
            self.optimizer.step()
            total -= scores.sum().item()
        return total / sum(map(len, batches))

    def _dev_score(self) -> float:
        """F1 over labelled nodes, tags and edges. It needs no matching, and so is quick."""
        sentences = [example.sentence for example in self.dev]
        found = self.network.eval().search(sentences, self.dev_vectors, 1)
        matched = total = 0
        for example, graphs in zip(self.dev, found, strict=True):
            gold, predicted = _facts(example.dag), _facts(graphs[0].dag or ())
            matched += (gold & predicted).total()
            total += gold.total() + predicted.total()
        return 200 * matched / total

    def _save(self, progress: _Progress, path: Path) -> None:
        groups = {"now": self._parameters(), "best": self.best, "adam": moments_of(self.optimizer)}
        header = {name: getattr(progress, name) for name in progress.__slots__}
        storage.write(path, model_file.CHECKPOINT, header, groups)

    def _resume(self, fresh: _Progress, path: Path) -> _Progress:
        header, groups = storage.read(path, model_file.CHECKPOINT)
        progress = _Progress(**header)
        if progress.fingerprint != fresh.fingerprint:
            cause = "left by a run with other data or settings; repeat that run, or remove the file"
            raise InputError(cause, path)
        self.network.load_state_dict(groups.pop("now"), strict=False)
        self.best = {name: weights.clone() for name, weights in groups.pop("best").items()}
        restore_moments(self.optimizer, groups["adam"])
        notice(f"resuming after epoch {progress.epoch}")
        return progress


def _facts(dag: Dag) -> Counter[tuple[object, ...]]:
    facts = Counter[tuple[object, ...]]((vertex.label, vertex.tags) for vertex in dag)
    facts.update((dag[a].label, label, dag[b].label) for a, label, b in original_links(dag))
    return facts
