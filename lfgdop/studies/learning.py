"""A bag and a neural model that are quick to learn from a small corpus, for a first comparison."""

import random
from importlib.util import find_spec
from pathlib import Path

from lfgdop import formats, models
from lfgdop.analysis import Parser
from lfgdop.errors import InputError
from lfgdop.running.progress import notice

_DEV_SHARE = 10
"""One training sentence in this many chooses the neural model's best epoch."""
_SMALL = {"encoder": None, "epochs": 15, "batch_words": 64, "encoder_size": 96, "decoder_size": 128}


def learn_both(paths: formats.Paths, folder: Path, seed: int) -> dict[str, Parser]:
    """The two parsers by name, with the bag in ``folder``. Without torch, the bag alone."""
    from lfgdop.dag.settings import preset
    from lfgdop.dag.training import learn
    from lfgdop.dop.bag import build_bag

    corpus = formats.read_corpus(paths)
    if len(corpus) < 2:
        raise InputError("--train needs a corpus of at least two LFG analyses")
    build_bag(corpus, folder / "bag")
    bag = models.load(folder / "bag")
    if find_spec("torch") is None:
        notice('To compare a neural model too: pip install ".[neural]" in a clone of lfgdop')
        return {"bag": bag}
    random.Random(seed).shuffle(corpus)
    cut = max(1, len(corpus) // _DEV_SHARE)
    settings = preset("default", seed=seed, **_SMALL)
    return {"bag": bag, "neural": learn(corpus[cut:], corpus[:cut], settings)}
