"""Opening a model of any kind."""

from pathlib import Path

from lfgdop.analysis import Parser
from lfgdop.files import StrPath, plain_name


def is_grammar(path: StrPath) -> bool:
    return plain_name(path).suffix.lower() == ".lfg"


def files_of(path: StrPath) -> list[Path]:
    """Every file that a model is read from, as far as its faults let them be found."""
    if not is_grammar(path):
        return [Path(path)]
    from lfgdop.rules import grammar_files

    return grammar_files(Path(path))


def load(path: StrPath) -> Parser:
    """The parser in a bag, a trained neural model or an ``.lfg`` grammar."""
    path = Path(path)
    if is_grammar(path):
        from lfgdop.rules import load_grammar

        return load_grammar(path)
    from lfgdop.dag.model_file import is_model, load_model

    if is_model(path):
        return load_model(path)
    from lfgdop.dop.parser import BagParser

    return BagParser.open(path)
