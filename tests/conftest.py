from pathlib import Path

import pytest
from click.testing import CliRunner

from lfgdop.commands import main


@pytest.fixture(scope="session")
def data():
    """The public corpora. Tests that need them skip where they are absent."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public corpora are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent / "examples"


@pytest.fixture(scope="session")
def lfgdop():
    """Run a command in this process. An uncaught exception fails the test."""

    def run(*arguments, input=None):
        return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "did", *letters]
    vocabulary = {piece: n for n, piece in enumerate(pieces + [f"##{x}" for x in letters])}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 32}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=3, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
