"""Learning the systems that are compared, all from the same sentences."""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from lfgdop.analysis import Parser
from lfgdop.dop.settings import Settings
from lfgdop.lfg import Representation

NO_NETWORK, BAG, NEURAL = LEARNERS = "bag-no-network", "bag", "neural"
NEEDS_TORCH = 'the neural parser needs torch: pip install ".[neural]" in a clone of lfgdop'

SMALL_CORPUS = 20_000
"""Up to this many words, the neural parser is narrower and has smaller batches."""
_SMALL = {"batch_words": 64, "encoder_size": 96, "decoder_size": 128}
EPOCHS = range(15, 46)
WORDS_SEEN = 45_000
"""The neural parser gets the number of `EPOCHS` that comes closest to showing it so many words."""


@dataclass(frozen=True, slots=True)
class Training:
    """What a system learnt from. Systems with one ``sha256`` learnt from the same sentences."""

    sentences: int
    words: int
    sha256: str

    @classmethod
    def of(cls, texts: Sequence[str], words: int) -> "Training":
        return cls(
            len(texts), words, hashlib.sha256(json.dumps(sorted(texts)).encode()).hexdigest()
        )


def has_torch() -> bool:
    return find_spec("torch") is not None


def words_in(corpus: Sequence[Representation]) -> int:
    return sum(len(each.words) for each in corpus)


def shuffled(corpus: Sequence[Representation], seed: int) -> list[Representation]:
    """The order decides which sentences fit a bag's weights, and its network's batches."""
    return random.Random(seed).sample(corpus, len(corpus))


def learn(name: str, corpus: Sequence[Representation], seed: int, path: Path) -> Parser:
    """One of the `LEARNERS`. A bag is written to ``path``."""
    from lfgdop.dop.bag import build_bag
    from lfgdop.dop.parser import BagParser

    if name == NEURAL:
        return learn_neural(corpus, seed)
    build_bag(shuffled(corpus, seed), path, Settings(tagger=name == BAG))
    return BagParser.open(path)


def learn_neural(
    corpus: Sequence[Representation],
    seed: int,
    encoder: str | None = None,
    epochs: int | None = None,
) -> Parser:
    """No sentence is set aside to choose an epoch: the rate of learning falls to 0 in the last."""
    from lfgdop.dag import training
    from lfgdop.dag.settings import preset

    words = words_in(corpus)
    epochs = epochs or min(EPOCHS, key=lambda number: abs(number * words - WORDS_SEEN))
    sizes = _SMALL if words <= SMALL_CORPUS else {}
    settings = preset("default", seed=seed, encoder=encoder, epochs=epochs, **sizes)
    return training.learn(corpus, None, settings)
