"""Finding the conjuncts among a phrase's daughters."""

from collections.abc import Iterator

from lfgdop.annotate.penn.phrases import Phrase

_CONJUNCTIONS = "conjunction"
_KINDS = ("noun", "verb", "adjective", "adverb", "S SQ SINV SBARQ FRAG", "CD QP")


def take_conjuncts(mother: Phrase, daughters: list[Phrase]) -> Iterator[tuple[Phrase, Phrase, str]]:
    """Remove all but the first conjunct of each coordination from ``daughters``.

    Yields each removed daughter with the sister that it depends on and its relation, which is
    blank for a modifier between a conjunction and its conjunct.
    """
    place = 1
    while place < len(daughters) - 1:
        pair = _pair(daughters, place) if daughters[place].is_a(_CONJUNCTIONS) else None
        if pair is None:
            place += 1
            continue
        first, last = pair
        conjuncts = [last, first]
        while first > 1 and daughters[first - 1].is_punctuation:
            if not _alike(daughters[first - 2], daughters[first]) and mother.cat != "UCP":
                break
            first -= 2
            conjuncts.append(first)
        for position in range(first + 1, last + 1):
            daughter = daughters[position]
            if position in conjuncts:
                yield daughter, daughters[first], "conj"
            else:
                yield daughter, daughters[last if position >= place else first], ""
        del daughters[first + 1 : last + 1]
        place = first + 1
    if mother.is_a("VP UCP"):
        like = [d for d in daughters if d.cat == "VP" or (mother.cat == "UCP" and d.daughters)]
        for daughter in like[1:]:
            daughters.remove(daughter)
            yield daughter, like[0], "conj"


def _pair(daughters: list[Phrase], place: int) -> tuple[int, int] | None:
    """The positions of the two conjuncts around a conjunction: the nearest that are alike."""
    left = [n for n in reversed(range(place)) if _can_conjoin(daughters[n])]
    right: list[int] = []
    for position in range(place + 1, len(daughters)):
        if _can_conjoin(daughters[position]):
            right.append(position)
        elif right and daughters[position].is_a(_CONJUNCTIONS):
            break
    if not left or not right or daughters[place].word.lower() in ("both", "either", "neither"):
        return None
    for one in left[:2]:
        for other in right:
            if _alike(daughters[one], daughters[other]):
                return one, other
    # A flat clause has sisters of every kind, and marks the unlike conjuncts with CONJP.
    return None if daughters[place].cat == "CONJ" else (left[0], right[0])


def _can_conjoin(phrase: Phrase) -> bool:
    return not (phrase.is_punctuation or phrase.is_a(f"{_CONJUNCTIONS} CONJP PRN LST"))


def _alike(one: Phrase, other: Phrase) -> bool:
    return one.cat == other.cat or any(one.is_a(kind) and other.is_a(kind) for kind in _KINDS)
