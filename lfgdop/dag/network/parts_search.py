"""Beam search with the default decoder. A step has four phases: move, arc, label and tags."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from lfgdop.analysis import Sentence
from lfgdop.dag.boxes import SENSE
from lfgdop.dag.graph import Dag, Vertex
from lfgdop.dag.network.encoder import Encoded
from lfgdop.dag.network.parts import CLOSE, PartsScorer, Words, position
from lfgdop.dag.network.search import Found, beam_search, only, vertex_limit
from lfgdop.dag.network.tensors import IMPOSSIBLE, Pool, best, collate
from lfgdop.dag.parts import TOP, UNAVAILABLE, Growth

_MAX_EDGES_A_VERTEX = 3
"""With the limit on vertices, this bounds the number of steps."""


class _Hypothesis(NamedTuple):
    """``memory``, ``nodes`` and ``vector`` are rows of pools. The last four fields are a step's
    choices so far: the vertex that is referred to or the one being made, and the arc to it."""

    sentence: int
    score: float
    memory: int
    nodes: tuple[int, ...]
    growth: Growth = Growth()
    edges: int = 0
    vector: int = 0
    reference: int | None = None
    vertex: Vertex | None = None
    arc: int = 0

    @property
    def is_complete(self) -> bool:
        return self.growth.is_complete

    @property
    def dag(self) -> Dag:
        return self.growth.vertices


class PartsDecoder(PartsScorer):
    def search(
        self, encoded: Encoded, sentences: Sequence[Sentence], width: int
    ) -> list[list[Found]]:
        search = _Search(self, encoded, sentences, width)
        phases = [
            search.move,
            only(lambda h: h.reference is not None or h.vertex is not None, search.arc),
            only(lambda h: h.vertex is not None and h.vertex.label is not None, search.label),
            only(lambda h: h.vertex is not None, search.tags),
        ]
        starts = [_Hypothesis(n, 0, 0, (n,)) for n in range(len(sentences))]
        return beam_search(starts, phases, width)


class _Search:
    def __init__(
        self, decoder: PartsScorer, encoded: Encoded, sentences: Sequence[Sentence], width: int
    ) -> None:
        self.decoder, self.sentences, self.width = decoder, sentences, width
        self.words, self.pretrained = decoder.read(encoded), encoded.pretrained
        self.device = encoded.mask.device
        self.nodes, self.vectors = Pool(self.words.as_node[:, 0]), Pool(self.words.as_node[:, 0])
        self.memories = Pool(encoded.states.new_zeros(1, 2 * decoder.lstm.hidden_size))
        self.arcs = [name.rpartition("\t")[::2] for name in decoder.arcs.symbols]
        self.repeatable = frozenset(decoder.tables["repeatable"])
        self.masks: dict[tuple[str, frozenset[str]], dict[str | None, Tensor]] = {}

    def _tensor(self, numbers: list[int]) -> Tensor:
        return torch.tensor(numbers, device=self.device)

    def _at_anchors(self, rows: Tensor, live: list[_Hypothesis]) -> Tensor:
        positions = [position(h.vertex) if h.vertex else 0 for h in live]
        return rows[[h.sentence for h in live], positions]

    def _arc_masks(self, growth: Growth) -> dict[str | None, Tensor]:
        """The arcs that are open to each kind of target, and under None to any.

        They are those that such a vertex has in the corpus, less any that it has already and
        never has twice there.
        """
        source = "" if growth.current == TOP else growth.vertices[growth.current].kind
        used = frozenset(label for label, _ in growth.edges) - self.repeatable
        if (source, used) not in self.masks:
            masks: dict[str | None, Tensor] = defaultdict(
                lambda: torch.full([len(self.arcs)], IMPOSSIBLE, device=self.device)
            )
            for own, name in self.decoder.tables["sources"]:
                label, kind = self.arcs[number := self.decoder.arcs[name]]
                if own == source and label not in used:
                    masks[kind][number] = masks[None][number] = 0
            self.masks[source, used] = dict(masks)
        return self.masks[source, used]

    def _forbid(self, scores: Tensor, live: list[_Hypothesis]) -> None:
        """Mask the moves that no arc is left for, and all but closing past the size limits."""
        first_reference, rows, columns = 1 + self.words.mask.shape[1], [], []
        for row, h in enumerate(live):
            kinds = self._arc_masks(h.growth)
            limit = vertex_limit(len(self.sentences[h.sentence].words))
            if not kinds or len(h.dag) >= limit or h.edges >= _MAX_EDGES_A_VERTEX * limit:
                scores[row, CLOSE + 1 :] = IMPOSSIBLE
            unfit = [n for n, v in enumerate(h.dag, first_reference) if v.kind not in kinds]
            rows += [row] * len(unfit)
            columns += unfit
        scores[rows, columns] = IMPOSSIBLE

    def move(self, live: list[_Hypothesis]) -> list[_Hypothesis]:
        decoder, length = self.decoder, self.words.mask.shape[1]
        items = []
        for h in live:
            numbers, uses, kinship = decoder.view(h.growth, length - 1)
            items.append(
                {
                    "about": [numbers],
                    "uses": [uses],
                    "kinship": [[*kinship, UNAVAILABLE]],
                    "position": [*map(position, h.dag), 0],
                    "nodes": [*h.nodes, 0],
                }
            )
        batch = collate(items, self.device)
        about, nodes = batch["about"], batch["nodes"]
        current, sister = (self.nodes[nodes.gather(1, about[..., n])] for n in (0, 1))
        hidden, cell = self.memories[[h.memory for h in live]][None].chunk(2, -1)
        memory = hidden.contiguous(), cell.contiguous()
        states, memory = decoder.advance(current, sister, about[..., 4], memory)
        rows = self._tensor([h.sentence for h in live])
        # Only the keys and heads are read here, and the other vectors are large.
        keys, _, _, heads, mask = self.words
        words = Words(keys[rows], keys, keys, heads[rows], mask[rows])
        scores = decoder.move_scores(states, words, self.nodes[nodes[:, 1:]], batch)[:, 0]
        self._forbid(scores, live)
        memories = self.memories.add(torch.cat(memory, -1)[0])
        successors = []
        options = zip(live, memories, self.vectors.add(states[:, 0]), strict=True)
        for (h, row, vector), choices in zip(options, best(scores, self.width), strict=True):
            for score, move in choices:
                growth = h.growth.closed() if move == CLOSE else h.growth
                reference = move - 1 - length if move > length else None
                anchor = move - 2 if move > 1 else None
                vertex = Vertex("", anchor=anchor) if CLOSE < move <= length else None
                step = growth, h.edges + (move != CLOSE), vector, reference, vertex
                successors.append(_Hypothesis(h.sentence, h.score + score, row, h.nodes, *step))
        return successors

    def arc(self, live: list[_Hypothesis]) -> list[_Hypothesis]:
        decoder = self.decoder
        anchors = self._at_anchors(self.words.as_target, live)
        named = self.nodes[[h.nodes[0 if h.reference is None else h.reference + 1] for h in live]]
        is_new = self._tensor([h.reference is None for h in live])[:, None]
        states = self.vectors[[h.vector for h in live]]
        scores, hidden = decoder.arc_scores(states, torch.where(is_new, anchors, named))
        masks = [
            self._arc_masks(h.growth)[None if h.reference is None else h.dag[h.reference].kind]
            for h in live
        ]
        successors, rows, opening = [], [], []
        for row, choices in enumerate(best(scores + torch.stack(masks), self.width)):
            h = live[row]
            for score, number in choices:
                label, kind = self.arcs[number]
                if h.reference is not None:
                    growth = h.growth.linked(label, h.reference)
                    successors.append(h._replace(score=h.score + score, growth=growth))
                elif h.vertex:
                    text = None if kind in decoder.tables["unlabelled"] else ""
                    vertex = Vertex(kind, text, anchor=h.vertex.anchor)
                    opening.append(h._replace(score=h.score + score, vertex=vertex, arc=number))
                    rows.append(row)
        if opening:
            arcs = self._tensor([h.arc for h in opening])
            vectors = self.vectors.add(decoder.to_label(hidden[rows], anchors[rows], arcs))
            successors += [h._replace(vector=v) for h, v in zip(opening, vectors, strict=True)]
        return successors

    def label(self, live: list[_Hypothesis]) -> list[_Hypothesis]:
        labeller = self.decoder.labels
        vertices = [h.vertex for h in live if h.vertex]
        offers = [
            labeller.offers(self.sentences[h.sentence].words, vertex, None)
            for h, vertex in zip(live, vertices, strict=True)
        ]
        words = self.pretrained
        if words is not None:
            words = words[[h.sentence for h in live], [v.anchor or 0 for v in vertices]]
        choices = labeller.choices(
            self.vectors[[h.vector for h in live]], words, offers, self.width
        )
        return [
            h._replace(score=h.score + score, vertex=vertex._replace(label=label))
            for h, vertex, labels in zip(live, vertices, choices, strict=True)
            for score, label in labels
        ]

    def tags(self, live: list[_Hypothesis]) -> list[_Hypothesis]:
        decoder, labeller = self.decoder, self.decoder.labels
        vertices = [h.vertex for h in live if h.vertex]
        labels = self._tensor([labeller.common[vertex.label or ""] for vertex in vertices])
        rows = [
            labeller.tag_hints(self.sentences[h.sentence].words, vertex, is_training=False)
            for h, vertex in zip(live, vertices, strict=True)
        ]
        if self.pretrained is not None:
            for row, h, vertex in zip(rows, live, vertices, strict=True):
                word = self.pretrained[h.sentence, vertex.anchor or 0]
                for sense, vote in labeller.nearest.votes(vertex.label, word).items():
                    row[labeller.tags.columns[SENSE, sense]] += vote
        hints = torch.from_numpy(np.stack(rows)).to(self.device)
        scores = labeller.tag_scores(self.vectors[[h.vector for h in live]], labels, hints)
        words, arcs = (
            self._at_anchors(self.words.as_node, live),
            self._tensor([h.arc for h in live]),
        )
        nodes = self.nodes.add(decoder.node_vectors(words, arcs, labels))
        choices = labeller.tags.choices(scores, self.width)
        return [
            _Hypothesis(
                h.sentence,
                h.score + score,
                h.memory,
                (*h.nodes, node),
                h.growth.opened(
                    self.arcs[h.arc][0], vertex._replace(tags=tags), vertex.kind in decoder.leaves
                ),
                h.edges,
            )
            for h, vertex, node, options in zip(live, vertices, nodes, choices, strict=True)
            for score, tags in options
        ]
