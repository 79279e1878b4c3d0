import shutil
from contextlib import closing
from pathlib import Path

import pytest

from lfgdop import build_bag, formats
from lfgdop.web.workbench import Workbench


@pytest.fixture(scope="session")
def grammar():
    return Path(__file__).parent / "attachment.lfg"


@pytest.fixture(scope="session")
def packed():
    return Path(__file__).parent / "packed.pl"


@pytest.fixture(scope="session")
def workbench(examples, grammar, packed, tmp_path_factory):
    """A bag, a grammar and a packed file. A test that saves has sentences of its own."""
    folder = tmp_path_factory.mktemp("workbench")
    build_bag(formats.read_corpus(examples / "attachment.jsonl"), folder / "toy.db")
    with closing(Workbench([folder / "toy.db", shutil.copy(grammar, folder), packed])) as opened:
        yield opened
