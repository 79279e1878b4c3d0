"""How a neural model is built and trained."""

from dataclasses import dataclass, replace
from math import log2
from typing import Any

from lfgdop.errors import UsageError

COLUMNS = {"lemmas": "lemma", "pos": "upos", "semtags": "SemTag", "deps": "deprel"}
"""The inputs that come from a CoNLL-U file, with their columns."""
INPUTS = ("words", "spelling", *COLUMNS)
DECODERS = ("graph", "seq2seq")
BY_LANGUAGE = "auto"
"""In place of an encoder's name: training takes one of these two, by the corpus's language."""
ENGLISH_ENCODER, MULTILINGUAL_ENCODER = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
WORDS_SEEN, FEWEST_EPOCHS, MOST_EPOCHS = 1_600_000, 20, 40
"""By default, training goes on for about so many words, within these bounds."""


@dataclass(frozen=True, slots=True)
class Settings:
    """The defaults are those of the default model. `preset` gives the paper's."""

    preset: str = "default"
    decoder: str = "graph"
    inputs: tuple[str, ...] = ("words", "spelling")
    vectors: str | None = None
    encoder: str | None = BY_LANGUAGE
    encoder_layers: int = 8
    copy_concepts: bool = True
    restrict: bool = True
    seed: int = 1
    epochs: int | None = None
    """With None, `scheduled` chooses."""
    batch_words: int = 256
    learning_rate: float = 0.002
    dropout: float = 0.25
    weight_decay: float = 0.0
    word_size: int = 64
    feature_size: int = 24
    symbol_size: int = 128
    encoder_size: int = 192
    lstm_layers: int = 2
    decoder_size: int = 256

    def __post_init__(self) -> None:
        if unknown := [name for name in self.inputs if name not in INPUTS]:
            raise UsageError(f"no input is called {unknown[0]}; choose from {', '.join(INPUTS)}")
        if self.decoder not in DECODERS:
            raise UsageError(f"the decoder must be {' or '.join(DECODERS)}")
        if not (self.inputs or self.vectors or self.encoder):
            raise UsageError("a model needs some inputs, vectors or an encoder")
        sizes = self.epochs, self.encoder_layers, self.batch_words
        if any(size is not None and size < 1 for size in sizes):
            raise UsageError("epochs, encoder layers and batches must be at least 1")

    @property
    def is_paper(self) -> bool:
        return self.preset == "paper"

    def scheduled(self, words: int) -> "Settings":
        """For a corpus of so many words. The more often it is seen, the more is regularised."""
        epochs = self.epochs or min(max(WORDS_SEEN // words, FEWEST_EPOCHS), MOST_EPOCHS)
        doublings = 0 if self.is_paper else min(log2(max(epochs / FEWEST_EPOCHS, 1)), 2)
        return replace(
            self,
            epochs=epochs,
            dropout=self.dropout + 0.1 * doublings,
            weight_decay=self.weight_decay + 0.05 * doublings,
        )


PRESETS = {
    "default": Settings(),
    # Section 4.5. The paper gives no batch size and no dropout rate.
    "paper": Settings(
        preset="paper",
        inputs=("words", *COLUMNS),
        encoder=None,
        epochs=30,
        batch_words=64,
        learning_rate=0.001,
        word_size=128,
        feature_size=50,
        symbol_size=50,
        encoder_size=150,
        lstm_layers=1,
        decoder_size=150,
    ),
}


def preset(name: str = "default", **changes: Any) -> Settings:
    """A preset, with some of its settings changed."""
    if name not in PRESETS:
        raise UsageError(f"no preset is called {name}; choose from {', '.join(PRESETS)}")
    return replace(PRESETS[name], **changes)
