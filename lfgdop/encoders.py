"""What the neural parser and a bag's fine-tuned scorer share: a pretrained encoder, on PyTorch."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lfgdop.errors import InputError, LfgDopError
from lfgdop.running.progress import track

try:
    import torch
    from torch import Tensor
    from torch.nn.attention import SDPBackend, sdpa_kernel
    from torch.nn.utils.rnn import pad_sequence
except ModuleNotFoundError:
    raise LfgDopError(
        'an encoder needs PyTorch: pip install ".[neural]" in a clone of lfgdop'
    ) from None

# oneDNN keeps a plan, with its buffers, for each shape that it has multiplied, and batches differ.
for _cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_cache, "64")

_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which makes a new plan for each shape of batch."""
_BATCH_PIECES = 1024
_PADDING = 40
_UNLIMITED = -1
"""The number of positions of a model whose positions are relative, as XLNet's are."""
_WORD_CHARACTERS = 40
"""The encoder sees this much of a word, so that one long word cannot fill its window."""


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16, which is then about three times as fast."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def fastest_type(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_bfloat16(device) else torch.float32


def moments_of(optimizer: torch.optim.Optimizer) -> dict[str, Tensor]:
    """An optimiser's state, for a checkpoint."""
    state = optimizer.state_dict()["state"]
    return {f"{number}/{name}": each for number in state for name, each in state[number].items()}


def restore_moments(optimizer: torch.optim.Optimizer, moments: Mapping[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, moment in moments.items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = moment.clone()
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})


class _Window(NamedTuple):
    """A run of a sentence's words that fits the model."""

    sentence: int
    start: int
    pieces: list[int]
    owners: list[int]
    """Each piece's word, counted from 1 at ``start``. An end mark has 0."""


class Pretrained:
    """A Hugging Face model that gives each word a vector from its lower and upper layers."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model.eval().requires_grad_(False), tokenizer
        self.size = 2 * model.config.hidden_size
        # RoBERTa's first two positions are not for pieces, and two more go to the end marks.
        positions = getattr(model.config, "max_position_embeddings", _UNLIMITED)
        self._window = (512 if positions == _UNLIMITED else min(positions, 512)) - 4
        tokenizer.no_padding()
        tokenizer.no_truncation()

    @classmethod
    def fetch(cls, name: str, layers: int) -> "Pretrained":
        """The lowest ``layers`` of the model with this name, or in this folder."""
        model, tokenizer = fetch_model(name, layers)
        with _loading(name):
            pretrained = cls(model, tokenizer.backend_tokenizer)
            pretrained([["A", "trial", "sentence", "."]])
        pretrained.model.to(torch.bfloat16)
        return pretrained

    def stored(self) -> dict[str, Tensor]:
        """All that `restore` needs. The weights take two bytes each."""
        tensors = {name: weights.cpu() for name, weights in self.model.state_dict().items()}
        texts = {"config": self.model.config.to_json_string(False)}
        texts["tokenizer"] = self.tokenizer.to_str()
        return {
            name: weights.to(torch.bfloat16 if weights.is_floating_point() else None, copy=True)
            for name, weights in tensors.items()
        } | {
            f"{name}.json": torch.frombuffer(bytearray(text.encode()), dtype=torch.uint8)
            for name, text in texts.items()
        }

    @classmethod
    def restore(cls, tensors: Mapping[str, Tensor]) -> "Pretrained":
        import tokenizers
        import transformers
        from transformers.initialization import no_init_weights

        weights = dict(tensors)
        config, tokenizer = (
            weights.pop(f"{name}.json").numpy().tobytes().decode()
            for name in ("config", "tokenizer")
        )
        with no_init_weights():
            model = transformers.AutoModel.from_config(
                transformers.AutoConfig.for_model(**json.loads(config)),
                dtype=torch.bfloat16,
                trust_remote_code=False,
            )
        model = _encoder_of(model)
        model.load_state_dict(weights, assign=True)
        return cls(model, tokenizers.Tokenizer.from_str(tokenizer))

    def to(self, device: torch.device, dtype: torch.dtype | None = None) -> "Pretrained":
        self.model.to(device, dtype or fastest_type(device))
        return self

    @torch.no_grad()
    def __call__(
        self, sentences: Sequence[Sequence[str]], task: str = "", dtype: type = np.float16
    ) -> list[np.ndarray]:
        """An array of words × `size` for each sentence. ``task`` names a progress bar."""
        vectors = [np.zeros((len(words), self.size), dtype) for words in sentences]
        for sentence, start, rows in self.runs(sentences, task):
            vectors[sentence][start : start + len(rows)] = rows.clamp(-6e4, 6e4).cpu().numpy()
        return vectors

    def whole_words(self) -> list[str]:
        """The lower-case words that are one piece each."""
        pieces = [[number] for number in range(self.tokenizer.get_vocab_size())]
        texts = {text.strip() for text in self.tokenizer.decode_batch(pieces)}
        words = sorted(text for text in texts if text.isalpha() and text.islower())
        spelled = self.tokenizer.encode_batch([f" {w}" for w in words], add_special_tokens=False)
        return [word for word, own in zip(words, spelled, strict=True) if len(own) == 1]

    def runs(
        self, sentences: Sequence[Sequence[str]], task: str = ""
    ) -> Iterator[tuple[int, int, Tensor]]:
        """(sentence, start, [words, size]), in any order. Words with no piece may be absent."""
        windows = [
            window
            for number, words in enumerate(sentences)
            for window in self._windows(number, [word[:_WORD_CHARACTERS] for word in words])
        ]
        batches: list[list[_Window]] = []
        for window in sorted(windows, key=lambda window: len(window.pieces)):
            if not batches or not _fits(window, batches[-1], self.model.device):
                batches.append([])
            batches[-1].append(window)
        for batch in track(batches, task) if task else batches:
            for window, rows in zip(batch, self._pooled(batch), strict=True):
                yield window.sentence, window.start, rows[: max(window.owners)]

    def _windows(self, sentence: int, words: list[str], start: int = 0) -> Iterator[_Window]:
        encoding = self.tokenizer.encode(" ".join(words).encode(errors="replace").decode())
        if len(encoding) > self._window and (half := len(words) // 2):
            yield from self._windows(sentence, words[:half], start)
            yield from self._windows(sentence, words[half:], start + half)
        elif len(encoding):
            ends = list(accumulate(len(word) + 1 for word in words))
            owners = np.searchsorted(ends, [end for _, end in encoding.offsets], "right") + 1
            owners = (owners * (1 - np.array(encoding.special_tokens_mask))).tolist()
            yield _Window(sentence, start, encoding.ids[: self._window], owners[: self._window])

    def _pooled(self, windows: list[_Window]) -> Tensor:
        """[windows, words, size]: the mean of each word's pieces."""
        rows = [torch.tensor([w.pieces, w.owners, [1] * len(w.pieces)]).T for w in windows]
        ids, owners, mask = pad_sequence(rows, batch_first=True).to(self.model.device).unbind(-1)
        with sdpa_kernel(_ATTENTION):
            output = self.model(ids, attention_mask=mask, output_hidden_states=True)
        # The lowest layers tell which word it is, and the upper ones what it does.
        layers = [layer[:, : ids.shape[1]] for layer in output.hidden_states]
        lower, upper = layers[: len(layers) // 3 or 1], layers[len(layers) // 2 :]
        pieces = torch.cat([torch.stack(each).mean(0) for each in (lower, upper)], -1).float()
        owned = torch.nn.functional.one_hot(owners)[..., 1:].transpose(1, 2).float()
        return owned @ pieces / owned.sum(-1, keepdim=True).clamp(min=1)


def _fits(window: _Window, batch: list[_Window], device: torch.device) -> bool:
    """Whether a longer window should join a batch. On a CPU, padding costs as much as text."""
    padded = len(window.pieces) * (len(batch) + 1)
    padding = padded - sum(len(each.pieces) for each in (*batch, window))
    return padded <= _BATCH_PIECES and (padding <= _PADDING or device.type != "cpu")


def _encoder_of(model: Any) -> Any:
    return model.get_encoder() if hasattr(model, "decoder") else model


def fetch_model(name: str, layers: int | None = None) -> tuple[Any, Any]:
    """The encoder and the tokenizer with this name, or in this folder. No code of theirs is run."""
    with _loading(name) as transformers:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        config.num_hidden_layers = min(config.num_hidden_layers, layers or config.num_hidden_layers)
        for setting in ("layer_types", "attention_window"):
            if type(for_each_layer := getattr(config, setting, None)) is list:
                setattr(config, setting, for_each_layer[:layers])
        whole, report = transformers.AutoModel.from_pretrained(
            name,
            config=config,
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    model = _encoder_of(whole)
    # transformers makes up whatever the folder lacks: random weights, or an empty vocabulary.
    made_up = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    used = set(map(id, model.parameters()))
    for key, weights in whole.named_parameters():
        if key in made_up and id(weights) in used and not key.startswith("pooler."):
            raise InputError(f"the weights do not match config.json: none fits {key}", name)
    pieces, rows = tokenizer.get_vocab(), len(model.get_input_embeddings().weight)
    if not any(map(str.isalnum, pieces.keys() - tokenizer.get_added_vocab().keys())):
        raise InputError("there is no tokenizer; save the model's own beside its weights", name)
    if not rows / 2 <= max(pieces.values()) < rows:
        cause = f"the tokenizer has {len(pieces):,} pieces, and the weights are for {rows:,}"
        raise InputError(f"{cause}; save the model's own tokenizer beside them", name)
    return model, tokenizer


@contextmanager
def _loading(name: str) -> Iterator[Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:  # Each architecture and file format has errors of its own.
        reason = " ".join(str(error).strip().splitlines()[:1])
        if "tiktoken" in reason and not find_spec("sentencepiece"):
            # transformers tries tiktoken last, and reports only that failure.
            reason = "its tokenizer needs SentencePiece: pip install sentencepiece protobuf"
        advice = "" if Path(name).is_dir() else "; --encoder none needs no download"
        raise InputError(f"cannot load this Hugging Face model ({reason}){advice}", name) from error
