"""Opening a model of any kind."""

import os
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from lfgdop.analysis import Options, Parser
from lfgdop.constraints import require_known
from lfgdop.constraints.names import Names
from lfgdop.errors import InputError, UsageError
from lfgdop.files import StrPath, plain_name, read_text
from lfgdop.lfg import MEMBERS, PRED

_COMMENT_OR_TEMPLATE = re.compile(r'`.|"[^"]*"|@\(?\s*[\w-]+|^\s*[\w-]+\s+=\s', re.MULTILINE)
_LEXICAL_CATEGORY = re.compile(r"\s\S+\s+(?:XLE|\*)(?=\s)")
_NAME = re.compile(r"\w+::|[\w+-]+")

_HOW_TO_GET_ONE = """To get a model of English, and parse with it:
  lfgdop download english
  lfgdop build english -o english.db
  lfgdop parse english.db "The dog barked."
Or try `lfgdop demo`, which needs no download."""


def is_grammar(path: StrPath) -> bool:
    return plain_name(path).suffix.lower() == ".lfg"


def require_model(path: StrPath) -> None:
    """Say how to get a model if there is none at ``path``, where a newcomer may put a sentence."""
    # Unlike Path.exists, this takes a sentence that is too long for a file's name.
    if is_grammar(path) or os.path.exists(path):  # noqa: PTH110
        return
    if re.fullmatch(r"[^/]*(\s[^/]*|[.?!])", str(path)) and not re.search(r"\.\w+$", str(path)):
        raise UsageError(f"the model is missing: it goes before the sentence. {_HOW_TO_GET_ONE}")
    raise InputError(f"No such file, so the model is missing. {_HOW_TO_GET_ONE}", path)


def files_of(path: StrPath) -> list[Path]:
    """Every file that a model is read from, as far as its faults let them be found."""
    if not is_grammar(path):
        return [Path(path)]
    from lfgdop.rules import grammar_files

    return grammar_files(Path(path))


def require_known_names(parser: Parser, options: Options) -> None:
    """Refuse a constraint with a name that a grammar never mentions. A bag checks its own."""
    if (constraints := [*options.require, *options.forbid]) and hasattr(parser, "grammar"):
        require_known(constraints, names_of(parser))


def names_of(parser: Any) -> Names:
    """A grammar's templates can pass a name anywhere, so any word of its files may be any kind."""
    if not hasattr(parser, "grammar"):
        return getattr(parser, "names", Names())
    text = "\n".join(read_text(path, "latin-1") for path in parser.grammar.config.files)
    text = _COMMENT_OR_TEMPLATE.sub(" ", text)
    categories = Counter([*_NAME.findall(text), *parser.grammar.categories])
    words = Counter([*_NAME.findall(_LEXICAL_CATEGORY.sub(" ", text)), MEMBERS])
    features = defaultdict(Counter, dict.fromkeys(words.keys() - {PRED}, words))
    return Names(categories, words, features)


def load(path: StrPath) -> Parser:
    """The parser in a bag, a trained neural model or an ``.lfg`` grammar."""
    require_model(path)
    path = Path(path)
    if is_grammar(path):
        from lfgdop.rules import load_grammar

        return load_grammar(path)
    from lfgdop.dag.model_file import is_model, load_model

    if is_model(path):
        return load_model(path)
    from lfgdop.dop.parser import BagParser

    return BagParser.open(path)
