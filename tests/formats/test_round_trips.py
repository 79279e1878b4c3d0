"""Properties that hold for every format that holds a whole representation."""

from dataclasses import replace
from random import Random

import pytest
from format_samples import NAMES, mutated, random_representation, saved

from lfgdop import formats
from lfgdop.analysis import Analysis, Result
from lfgdop.errors import InputError
from lfgdop.formats.checking import check
from lfgdop.formats.lfgbank import format_fragment, parse_fragment
from lfgdop.lfg import canonical, identity, renumber

WHOLE = ["json", "lfgbank", "xle"]


def essentials(representation):
    return (
        identity(representation),
        representation.words,
        representation.id,
        representation.dependencies,
        sorted((word, attribute) for word, _, attribute in representation.credits),
    )


def random_corpus(seed, size):
    random = Random(seed)
    return [random_representation(random, random.choice(NAMES)) for _ in range(size)]


@pytest.mark.parametrize("format", WHOLE)
def test_any_representation_comes_back(format, tmp_path):
    corpus = random_corpus(1, 300)
    back = formats.read(saved(map(Result.of, corpus), format, tmp_path))
    for representation, result in zip(corpus, back, strict=True):
        assert essentials(result.analyses[0].representation) == essentials(representation)


@pytest.mark.parametrize("format", WHOLE)
def test_rankings_and_failures_come_back(format, tmp_path):
    first, second = (replace(each, id="s") for each in random_corpus(2, 2))
    analyses = (Analysis(first, 0.75, ("agreement",)), Analysis(second, 2.5e-30, selected=True))
    results = [Result("s", first.words, analyses, True), Result("t", ("a", "b"), error="too long")]
    ranked, failed = formats.read(saved(results, format, tmp_path))
    assert failed == results[1]
    for analysis, back in zip(analyses, ranked.analyses, strict=True):
        assert essentials(back.representation) == essentials(analysis.representation)
        assert replace(back, representation=None) == replace(analysis, representation=None)


@pytest.mark.parametrize("format", WHOLE)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n"),
        lambda text: "\n\n" + text.replace("\t", "    ").rstrip(),
    ],
)
def test_files_as_editors_save_them(format, resave, examples, tmp_path):
    path = saved(formats.read(examples / "attachment.jsonl"), format, tmp_path)
    clean = list(formats.read(path))
    path.write_bytes(resave(path.read_text("utf-8")).encode())
    assert list(formats.read(path)) == clean


@pytest.mark.parametrize("format", WHOLE)
@pytest.mark.parametrize("encoding", ["utf-16-le", "latin-1"])
def test_other_encodings_are_named(format, encoding, examples, tmp_path):
    path = saved(formats.read(examples / "number.jsonl"), format, tmp_path)
    path.write_bytes(path.read_text("utf-8").replace("John", "Jörg").encode(encoding))
    with pytest.raises(InputError, match=r"saved\.\w+:\d+: not UTF-8"):
        list(formats.read(path))


@pytest.mark.parametrize("format", WHOLE)
def test_a_damaged_file_is_read_or_refused_with_its_line(format, examples, tmp_path):
    random, refused = Random(3), 0
    path = saved(list(formats.read(examples / "attachment.jsonl"))[:1], format, tmp_path)
    text = path.read_text("utf-8")
    for _ in range(300):
        path.write_text(mutated(text, random), "utf-8")
        try:
            check(path)
        except InputError as error:
            assert error.path == path and error.line
            refused += 1
    assert 50 < refused < 300


def test_a_fragment_has_one_spelling_on_one_line():
    random = Random(4)
    for fragment in random_corpus(4, 300):
        if not fragment.cstructure:
            continue
        line = format_fragment(fragment)
        assert len(line.split("\n")) == 1
        assert identity(parse_fragment(line)) == identity(fragment)
        order = random.sample(range(len(fragment.fstructure)), len(fragment.fstructure))
        units = [renumber(fragment.fstructure[old], order.index) for old in order]
        renamed = replace(
            canonical(fragment),
            cstructure=fragment.cstructure.renumbered(order.index),
            fstructure=tuple(dict(reversed(unit.items())) for unit in units),
        )
        assert format_fragment(renamed) == line
