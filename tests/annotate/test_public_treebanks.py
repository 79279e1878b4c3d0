from itertools import islice

import pytest

from lfgdop.annotate import dependencies_of
from lfgdop.formats import conllu, ptb


@pytest.mark.parametrize(
    "names", [("gum/dev.conllu", "gum/dev.ptb"), ("ud-wolof/wo_wtb-ud-dev.conllu",)]
)
def test_dependencies_convert_and_come_back(data, sound, names):
    right = []
    for result in islice(conllu.read(*(data / name for name in names)), 0, 600, 2):
        converted = sound(result)
        gold = converted.representation
        for arc, back in zip(gold.dependencies, dependencies_of(gold), strict=True):
            relation = arc.relation.partition(":")[0]
            right.append((back.head, back.relation.partition(":")[0]) == (arc.head, relation))
    assert sum(right) / len(right) > 0.99


def test_craft_converts(data, sound):
    converted = [sound(result) for result in ptb.read(data / "craft" / "17244351.tree")]
    assert len(converted) == 261
