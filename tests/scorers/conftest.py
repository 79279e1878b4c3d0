import random

import pytest

from lfgdop.dop.scorers import Example

NOUNS = ["dog", "cat", "bird", "sailor", "teacher", "hat", "king", "boat"]
VERBS = ["chase", "paint", "kick", "help", "follow", "call"]


def _sentence(rng):
    """Objects end in -um and subjects in -us, so only the inside of words tells them apart."""
    phrases = [(rng.choice(NOUNS) + "us", "N", "SUBJ"), (rng.choice(VERBS) + "t", "V", "ROOT")]
    if rng.random() < 0.7:
        phrases.append((rng.choice(NOUNS) + "um", "N", "OBJ"))
    rng.shuffle(phrases)
    rows = []
    for phrase in phrases:
        rows += [("the", "D", "SPEC")] * (phrase[1] == "N" and rng.random() < 0.5) + [phrase]
    words, categories, functions = zip(*rows, strict=True)
    heads = [n + 1 if f == "SPEC" else functions.index("ROOT") for n, f in enumerate(functions)]
    word_labels = {"category": list(categories), "tag": [""] * len(words)}
    return Example(words, heads, word_labels, {"function": list(functions)})


@pytest.fixture(scope="session")
def toy():
    rng = random.Random(0)
    return [_sentence(rng) for _ in range(100)]
