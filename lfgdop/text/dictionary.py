"""English word forms, from LemmInflect. It is slow to load, so ask only what a corpus cannot say.

>>> sorted(tags_of("hid", "hide")), sorted(tags_of("walked", "walk"))
(['VBD'], ['VBD', 'VBN'])
"""

from functools import lru_cache


def lemmas_of(form: str, upos: str = "_") -> list[str]:
    listed = _lemmas(form)
    return [lemma for name in listed if upos in (name, "_") for lemma in listed[name]]


@lru_cache(maxsize=1 << 12)
def _lemmas(form: str) -> dict[str, tuple[str, ...]]:
    from lemminflect import getAllLemmas

    return getAllLemmas(form)


@lru_cache(maxsize=1 << 13)
def verb_lemma(form: str, given: str) -> str:
    """A treebank's lemma, unless that is no verb and the form has one that is.

    >>> verb_lemma("fled", "flead"), verb_lemma("blicked", "blick")
    ('flee', 'blick')
    """
    form, given = form.lower(), given.lower()
    listed = lemmas_of(form, "VERB")
    return listed[0] if listed and given not in listed + lemmas_of(given, "VERB") else given


def is_irregular_plural(form: str) -> bool:
    """Whether a word is like *geese*: a plural, and nothing else, with no ending to show it."""
    listed = _lemmas(form) if form.isalpha() and not form.endswith("s") else {}
    return listed.keys() == {"NOUN"} and form not in listed["NOUN"]


@lru_cache(maxsize=1 << 12)
def tags_of(form: str, lemma: str) -> frozenset[str]:
    """The Penn tags under which a lemma has this form."""
    from lemminflect import getAllInflections

    forms = dict(getAllInflections(lemma.lower()))
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])
    # Most nouns also list their singular as a plural, after the real one.
    forms["NNS"] = forms.get("NNS", ())[:1]
    return frozenset([tag for tag in forms if form.lower() in forms[tag]])
