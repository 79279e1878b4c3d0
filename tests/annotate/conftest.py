from dataclasses import replace

import pytest

from lfgdop.annotate import dependencies_of
from lfgdop.formats import conllu, ptb
from lfgdop.lfg import PRED, canonical, governable_functions, links, violations

TAGS = {
    "NN": ("NOUN", "Number=Sing"),
    "NNS": ("NOUN", "Number=Plur"),
    "NNP": ("PROPN", "Number=Sing"),
    "PRP": ("PRON", "PronType=Prs"),
    "NOM": ("PRON", "Case=Nom|Number=Sing|Person=3|PronType=Prs"),
    "ACC": ("PRON", "Case=Acc|Number=Sing|Person=3|PronType=Prs"),
    "ME": ("PRON", "Case=Nom|Number=Sing|Person=1|PronType=Prs"),
    "THESE": ("DET", "Number=Plur|PronType=Dem"),
    "EX": ("PRON", "_"),
    "WP": ("PRON", "PronType=Int"),
    "WDT": ("PRON", "PronType=Rel"),
    "DT": ("DET", "Definite=Def|PronType=Art"),
    "JJ": ("ADJ", "Degree=Pos"),
    "NOT": ("PART", "Polarity=Neg"),
    "WRB": ("ADV", "PronType=Int"),
    "IMP": ("VERB", "Mood=Imp|Person=2|VerbForm=Fin"),
    "PRP$": ("PRON", "Case=Gen|Gender=Fem|Number=Sing|Person=3|Poss=Yes|PronType=Prs"),
    "A": ("DET", "Definite=Ind|PronType=Art"),
    "CD": ("NUM", "NumType=Card"),
    "RB": ("ADV", "_"),
    "IN": ("ADP", "_"),
    "RP": ("ADP", "_"),
    "TO": ("PART", "_"),
    "POS": ("PART", "_"),
    "CC": ("CCONJ", "_"),
    "MD": ("AUX", "VerbForm=Fin"),
    "VB": ("VERB", "VerbForm=Inf"),
    "VBZ": ("VERB", "Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
    "VBP": ("VERB", "Number=Plur|Person=3|Tense=Pres|VerbForm=Fin"),
    "PASS": ("VERB", "Tense=Past|VerbForm=Part|Voice=Pass"),
    "VBD": ("VERB", "Number=Sing|Person=3|Tense=Past|VerbForm=Fin"),
    "VBG": ("VERB", "Tense=Pres|VerbForm=Part"),
    "VBN": ("VERB", "Tense=Past|VerbForm=Part"),
    ".": ("PUNCT", "_"),
}
XPOS = {"NOM": "PRP", "ACC": "PRP", "ME": "PRP", "THESE": "DT", "PASS": "VBN"}
XPOS |= {"NOT": "RB", "IMP": "VB", "A": "DT"}


class Converted:
    """A representation that is seen to be sound, with its values looked up by path."""

    def __init__(self, result):
        assert result.error is None
        self.representation = representation = result.analyses[0].representation
        self.units = representation.fstructure
        faults = list(violations(representation, governable_functions([representation])))
        assert not faults, faults
        assert tuple(leaf.word for leaf in representation.cstructure.leaves()) == result.words
        assert representation.root == 0
        for node in representation.cstructure.walk():
            assert {child.f for child in node.children} <= self._within(node.f), self.tree()
        atoms = {
            (number, attribute)
            for number, unit in enumerate(self.units)
            for attribute, value in unit.items()
            if isinstance(value, str)
        }
        assert {(credit.unit, credit.attribute) for credit in representation.credits} == atoms

    def _within(self, unit):
        found = [unit]
        for holder in found:
            found += {target for _, target in links(self.units[holder])}.difference(found)
        return set(found)

    def __getitem__(self, path):
        """A number in the path picks a member of a set."""
        value = 0
        for step in path.split():
            value = value[int(step)] if step.isdigit() else self.units[value][step]
        return value

    def tree(self, node=None):
        """The c-structure without its tags."""
        node = node or self.representation.cstructure
        return node.word or f"({node.cat} {' '.join(map(self.tree, node.children))})"

    def form(self, path=""):
        return str(self.units[self[path]][PRED])

    def contributors(self, path, attribute):
        credits = self.representation.credits
        return [self.representation.words[w] for w, *at in credits if at == [self[path], attribute]]

    def arcs(self):
        """The dependencies, from the f-structure alone."""
        bare = replace(canonical(self.representation), cstructure=None, credits=(), dependencies=())
        return [(head, relation.partition(":")[0]) for head, relation in dependencies_of(bare)]


@pytest.fixture
def sound():
    return Converted


@pytest.fixture
def convert(tmp_path):
    """Convert words written ``form[=lemma]/tag/head/relation[/enhanced]``, and go back again."""

    def run(text, tree=None):
        lines, arcs = [], []
        for number, word in enumerate(text.split(), 1):
            spelling, tag, head, relation, *enhanced = word.split("/")
            form, _, lemma = spelling.partition("=")
            upos, feats = TAGS[tag]
            row = [number, form, lemma or form, upos, XPOS.get(tag, tag), feats, head, relation]
            lines.append("\t".join(map(str, [*row, *(enhanced or "_"), "_\n"])))
            arcs.append((int(head), relation.partition(":")[0]))
        (tmp_path / "a.conllu").write_text("".join(lines))
        (tmp_path / "a.ptb").write_text(tree or "")
        (result,) = conllu.read(tmp_path / "a.conllu", tree and tmp_path / "a.ptb")
        converted = Converted(result)
        assert converted.arcs() == arcs
        return converted

    return run


@pytest.fixture
def penn(tmp_path):
    def run(tree):
        (tmp_path / "a.ptb").write_text(tree)
        (result,) = ptb.read(tmp_path / "a.ptb")
        return Converted(result)

    return run
