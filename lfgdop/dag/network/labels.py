"""Choosing a node's label and tags from its anchor, in the default model.

A label is spelled from the words by a rule, or taken from a vocabulary. Counts from the corpus
go in beside the network's own scores, so that a word seen once is known at once. In training, a
node's own occurrence is left out of them: otherwise they could never be wrong.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from lfgdop.dag.boxes import SENSE
from lfgdop.dag.copying import Copier, Rule, learn_rules
from lfgdop.dag.corpus import Example
from lfgdop.dag.graph import NODE, Vertex
from lfgdop.dag.network.encoder import Encoder
from lfgdop.dag.network.heads import TagHeads, count_tags, summed
from lfgdop.dag.network.senses import Senses
from lfgdop.dag.network.tensors import IMPOSSIBLE, Arrays, Batch, Tables, best, collate
from lfgdop.dag.settings import Settings
from lfgdop.dag.vocabulary import UNKNOWN, Vocabulary, frequent
from lfgdop.encoders import Pretrained

_MEMORIES = 12
"""The most labels that are remembered for a word."""
_CANDIDATES = 6
_MARKER_BONUS = 6.0
_COUNT_WEIGHT, _LIKENESS_WEIGHT = 2.0, 10.0
"""Where the weights of the counts and of the pretrained vectors' cosine start."""
_ENDING = 3
_JOINERS = re.compile(r"[-_~ ]")


class Offer(NamedTuple):
    """A choice of label, with how often it was seen: anywhere, and at this word."""

    choice: int
    label: str
    seen: int
    seen_here: int


def _word(words: Sequence[str], anchor: int | None) -> str:
    return "" if anchor is None else words[anchor].lower()


def _may_copy(vertex: Vertex, copy_concepts: bool) -> bool:
    return vertex.anchor is not None and (copy_concepts or vertex.kind != NODE)


def _markers(nodes: Sequence[tuple[Sequence[str], Vertex]]) -> list[str]:
    """The tags, such as PCASE, whose value is nearly always a word of the sentence."""
    uses, echoes = Counter[str](), Counter[str]()
    for words, vertex in nodes:
        lowered = set(map(str.lower, words))
        uses.update(name for name, _ in vertex.tags)
        echoes.update(name for name, value in vertex.tags if value in lowered)
    return sorted(name for name in uses if echoes[name] >= 0.9 * uses[name])


class Labeller(nn.Module):
    """Choice 0 is an unknown label. The vocabulary follows, and then the rules."""

    meanings: Tensor

    @staticmethod
    def count(examples: Sequence[Example], settings: Settings) -> Tables:
        nodes = [(e.sentence.words, v) for e in examples for v in e.dag if v.label is not None]
        rules = learn_rules(
            (words, v.anchor or 0, v.label)
            for words, v in nodes
            if v.label and _may_copy(v, settings.copy_concepts)
        )
        copier, generated = Copier(rules), set()
        memory: dict[str, Counter[str]] = defaultdict(Counter)
        senses: dict[str, Counter[str]] = defaultdict(Counter)
        for words, vertex in nodes:
            label = vertex.label or ""
            memory[_word(words, vertex.anchor)][label] += 1
            if sense := vertex.tag(SENSE):
                senses[label][sense] += 1
            if label not in generated and not (
                _may_copy(vertex, settings.copy_concepts)
                and label in copier.spellings(words, vertex.anchor or 0).values()
            ):
                generated.add(label)
        return Senses.count(examples) | {
            "rules": rules,
            "generated": sorted(generated),
            "label counts": Counter(vertex.label for _, vertex in nodes),
            "memory": {word: dict(seen.most_common(_MEMORIES)) for word, seen in memory.items()},
            "endings": Counter(text[-_ENDING:] for text in {v.label or "" for _, v in nodes}),
            "senses": senses,
            "markers": _markers(nodes),
            "labels": frequent((vertex.label or "" for _, vertex in nodes), 8),
            "tags": count_tags(vertex for example in examples for vertex in example.dag),
        }

    def __init__(self, settings: Settings, tables: Tables) -> None:
        super().__init__()
        self.copy_concepts = settings.copy_concepts
        self.copier = Copier([Rule(*rule) for rule in tables["rules"]])
        self.generated, self.common = Vocabulary(tables["generated"]), Vocabulary(tables["labels"])
        self.counts, self.memory = tables["label counts"], tables["memory"]
        self.senses, self.nearest = tables["senses"], Senses(tables)
        # The first models had neither of these, and so two features fewer.
        self.endings, self.lexicon = tables.get("endings", {}), set(tables.get("lexicon", ()))
        self.features = 7 if "endings" in tables else 5
        size, narrow = settings.decoder_size, settings.symbol_size
        self.narrow = nn.Linear(size, narrow)
        self.output = nn.Linear(narrow, len(self.generated) + len(self.copier.rules))
        self.weights = nn.Linear(size, self.features + 1)
        nn.init.zeros_(self.weights.weight)
        nn.init.zeros_(self.weights.bias)
        meanings = torch.zeros(len(self.generated), tables["pretrained size"] // 2)
        self.register_buffer("meanings", meanings)
        self.embedding = nn.Embedding(len(self.common), size)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.for_tags = nn.Linear(size, size)
        self.tags = TagHeads(tables["tags"], size)
        self.markers = defaultdict(list)
        for (name, value), column in self.tags.columns.items():
            if name in tables["markers"]:
                self.markers[value].append(column)

    def describe(self, pretrained: Pretrained, encoder: Encoder) -> None:
        """Give each label its pretrained vector, by which a word finds its translation."""
        texts = [label.replace("_", " ").split() or ["_"] for label in self.generated.symbols]
        means = torch.from_numpy(np.stack([words.mean(0) for words in pretrained(texts)]))
        vectors = encoder.standardised(means).chunk(2, -1)[1]
        self.meanings[:] = normalize(vectors - vectors.mean(0), dim=-1)

    def offers(self, words: Sequence[str], vertex: Vertex, left_out: str | None) -> list[Offer]:
        """The rules that apply at the vertex's anchor, and the labels seen at that word."""
        memory = self.memory.get(_word(words, vertex.anchor), {})
        labels = {self.generated[label]: label for label in memory if label in self.generated}
        if _may_copy(vertex, self.copy_concepts):
            spellings = self.copier.spellings(words, vertex.anchor or 0)
            labels |= {len(self.generated) + rule: text for rule, text in spellings.items()}
        return [
            Offer(
                choice,
                label,
                self.counts.get(label, 0) - (label == left_out),
                max(memory.get(label, 0) - (label == left_out), 0),
            )
            for choice, label in labels.items()
        ]

    def _offer_arrays(self, offers: Sequence[Sequence[Offer]]) -> Arrays:
        shape = len(offers), max(1, *map(len, offers))
        choices, features = np.zeros(shape, np.int32), np.zeros((*shape, 7), np.float16)
        for row, own in enumerate(offers):
            for column, (choice, label, seen, seen_here) in enumerate(own):
                choices[row, column] = choice
                if choice >= len(self.generated):
                    features[row, column, :3] = seen > 0, log1p(seen) / 4, log1p(seen_here)
                    features[row, column, 5:] = self._plausibility(label)
                elif seen_here:
                    features[row, column, 3:5] = 1, log1p(seen_here)
        return {"offered": choices, "offer features": features[..., : self.features]}

    def _plausibility(self, label: str) -> tuple[bool, float]:
        """Whether the encoder knows its words, and how many other labels end as it does.

        So an unseen *predicted* gives *predict* and not *predicte*.
        """
        others = self.endings.get(label[-_ENDING:], 0) - (label in self.counts)
        return self.lexicon.issuperset(_JOINERS.split(label)), log1p(max(others, 0)) / 3

    def tag_hints(self, words: Sequence[str], vertex: Vertex, is_training: bool) -> np.ndarray:
        """A bonus for each sense by its count, and for each marker by how near its word is."""
        hints = np.zeros(len(self.tags.owners) or 1, np.float16)
        for sense, count in self.senses.get(vertex.label, {}).items():
            count -= is_training and sense == vertex.tag(SENSE)
            hints[self.tags.columns[SENSE, sense]] = count and 1 + log1p(count)
        for place, word in enumerate(words if self.markers else ()):
            for column in self.markers.get(word.lower(), ()):
                bonus = _MARKER_BONUS - 1.5 * log1p(abs(place - (vertex.anchor or 0)))
                hints[column] = max(hints[column], bonus)
        return hints

    def arrays(self, example: Example, is_training: bool) -> Arrays:
        words, dag = example.sentence.words, example.dag
        offers = [self.offers(words, v, v.label if is_training else None) for v in dag]
        arrays = self._offer_arrays(offers)
        spells = np.zeros(arrays["offered"].shape, bool)
        for row, (vertex, own) in enumerate(zip(dag, offers, strict=True)):
            spells[row, : len(own)] = [
                offer.label == vertex.label and offer.choice >= len(self.generated) for offer in own
            ]
        return arrays | {
            "spells": spells,
            "generated": np.array([self.generated[v.label or ""] for v in dag]),
            "label": np.array([self.common[v.label or ""] for v in dag]),
            "labelled": np.array([v.label is not None for v in dag]),
            "tags": self.tags.array(dag),
            "tag hints": np.stack([self.tag_hints(words, v, is_training) for v in dag]),
        }

    def _label_scores(self, nodes: Tensor, words: Tensor | None, batch: Batch) -> Tensor:
        weights = 1 + self.weights(nodes).float()
        logits = self.output(self.narrow(nodes)).float()
        generated, rules = logits.split([len(self.generated), len(self.copier.rules)], -1)
        if words is not None:
            likeness = normalize(words.chunk(2, -1)[1], dim=-1) @ self.meanings.T
            generated = generated + _LIKENESS_WEIGHT * weights[:, -1:] * likeness
        offered = batch["offered"]
        counts = _COUNT_WEIGHT * (batch["offer features"] * weights[:, None, :-1]).sum(-1)
        applies = torch.zeros_like(logits, dtype=torch.bool).scatter_(1, offered, True)
        rules = rules.masked_fill(~applies[:, len(self.generated) :], IMPOSSIBLE)
        return torch.cat([generated, rules], -1).scatter_add(1, offered, counts).log_softmax(-1)

    def tag_scores(self, nodes: Tensor, labels: Tensor, hints: Tensor) -> Tensor:
        return self.tags(nodes + gelu(self.for_tags(nodes) + self.embedding(labels)), hints)

    def forward(self, nodes: Tensor, words: Tensor | None, batch: Batch) -> Tensor:
        """The log probability of the gold label and tags of each node, given as one list."""
        scores = self._label_scores(nodes, words, batch)
        spelled = scores.gather(1, batch["offered"]).masked_fill(~batch["spells"], IMPOSSIBLE)
        only_spelled = (batch["generated"] == UNKNOWN) & batch["spells"].any(-1)
        generated = scores.gather(1, batch["generated"][:, None])
        generated = generated.masked_fill(only_spelled[:, None], IMPOSSIBLE)
        label = torch.cat([generated, spelled], -1).logsumexp(-1) * batch["labelled"]
        tags = self.tag_scores(nodes, batch["label"], batch["tag hints"])
        return label + tags.gather(1, batch["tags"]).sum(-1)

    def choices(
        self, nodes: Tensor, words: Tensor | None, offers: list[list[Offer]], count: int
    ) -> list[list[tuple[float, str]]]:
        """The best labels of each node, with their log probabilities."""
        arrays = collate([self._offer_arrays(offers)], nodes.device)
        scores = self._label_scores(nodes, words, {name: t[0] for name, t in arrays.items()})
        scores[:, UNKNOWN] = IMPOSSIBLE
        known, choices = self.generated.symbols, []
        for row, own in zip(best(scores, count + _CANDIDATES), offers, strict=True):
            labels = {offer.choice: offer.label for offer in own}
            spelled = ((s, known[n] if n < len(known) else labels.get(n, "")) for s, n in row)
            choices.append(summed(spelled, count))
        return choices
