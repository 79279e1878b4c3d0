import pytest

from lfgdop.analysis import Options, Sentence
from lfgdop.files import shipped
from lfgdop.rules import load_grammar

SETTINGS = {
    "ROOTCAT": "S",
    "GOVERNABLERELATIONS": "SUBJ OBJ OBJ2 OBL OBL-?+ COMP XCOMP",
    "SEMANTICFUNCTIONS": "ADJUNCT TOPIC",
    "NONDISTRIBUTIVES": "NUM CONJ",
    "EPSILON": "e",
}


class Toy:
    """A parser with short ways to ask about one sentence."""

    def __init__(self, path):
        self.path = path
        self.parser = load_grammar(path)

    def result(self, text, n_best=None, **options):
        sentence = Sentence("1", tuple(self.parser.tokenize(text)))
        return next(self.parser.parse([sentence], Options(n_best=n_best, **options)))

    def readings(self, text):
        result = self.result(text)
        assert result.error is None
        return [analysis.representation for analysis in result.analyses]

    def counts(self, *texts):
        return [len(self.readings(text)) for text in texts]

    def at(self, text, path):
        """The value at a path from the root of a sentence's only analysis."""
        (reading,) = self.readings(text)
        value = reading.root
        for step in path.split():
            value = value[int(step)] if step.isdigit() else reading.fstructure[value][step]
        return value


@pytest.fixture
def toy(tmp_path):
    def write(rules, lexicon, templates="", more="", **settings):
        config = " ".join(f"{key} {value}." for key, value in (SETTINGS | settings).items())
        bodies = {"CONFIG": config, "RULES": rules, "TEMPLATES": templates, "LEXICON": lexicon}
        path = tmp_path / "toy.lfg"
        text = "".join(f"TOY TOY {kind} (1.0)\n{body}\n----\n" for kind, body in bodies.items())
        path.write_text(text + more, encoding="utf-8")
        return Toy(path)

    return write


@pytest.fixture(scope="session")
def english():
    return Toy(shipped("grammars/english.lfg"))
