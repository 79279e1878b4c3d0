"""The figures of examples/expected.json, Bod & Kaplan's among them."""

import json
import math
from fractions import Fraction
from pathlib import Path

import pytest

from lfgdop.dop.exact import ExactModel
from lfgdop.dop.settings import Settings
from lfgdop.formats import read_corpus

EXAMPLES = Path(__file__).parents[1] / "examples"
CASES = json.loads((EXAMPLES / "expected.json").read_text())


def settings_of(options):
    words = options.split()
    named = {n[2:].replace("-", "_"): v for n, v in zip(words[::2], words[1::2], strict=True)}
    return Settings.of(**{n: int(v) if n == "max_depth" else v for n, v in named.items()})


def written(representation):
    """The notation of expected.json, which numbers units as the tree meets them."""

    def tree(node):
        return f"({node.cat}:{node.f} {node.word or ' '.join(map(tree, node.children))})"

    def value(v):
        return str(list(v)) if isinstance(v, tuple) else getattr(v, "lemma", v)

    units = [
        f"{number}[{' '.join(f'{name}={value(v)}' for name, v in sorted(unit.items()))}]"
        for number, unit in enumerate(representation.fstructure)
    ]
    return "  ".join([tree(representation.cstructure), *units])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['corpus']} {case['options']}")
def test_expected_figures(case):
    model = ExactModel(read_corpus([EXAMPLES / case["corpus"]]), settings_of(case["options"]))
    assert (model.tokens, model.types) == (case["tokens"], case["types"])
    for text, expected in case["sentences"].items():
        result = model.parse(text.split(), None)
        assert result.exact
        assert {
            written(a.representation): (math.exp(a.weight - result.total), a.derivations.count())
            for a in result.readings
        } == {
            e["analysis"]: (
                pytest.approx(float(Fraction(e["probability"])), 1e-10),
                e["derivations"],
            )
            for e in expected
        }
