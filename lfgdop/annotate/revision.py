"""Distinctions that LFG makes and a dependency treebank does not, written into its relations."""

from collections.abc import Sequence

from lfgdop.annotate.tables import listed, penn_tags, table
from lfgdop.annotate.tokens import Token
from lfgdop.annotate.trees import Shape

_SHARED = ("obj", "ccomp", "xcomp")


def is_english(tokens: Sequence[Token]) -> bool:
    """Whether the words have the Penn Treebank's tags, which show English inflection."""
    return penn_tags().issuperset([token.xpos for token in tokens])


def revised(tokens: Sequence[Token], shape: Shape | None) -> list[Token]:
    """The tokens with selected obliques, expletives, tough complements and shared arguments."""
    found = list(tokens)
    obliques, tags = table("words")["obliques"], table("ud")["oblique_tags"]
    for word, token in enumerate(tokens):
        if not token.head:
            continue
        relation, head = token.relation, tokens[token.head - 1]
        if relation == "case" and head.relation == "obl" and head.head:
            tagged = shape and not shape.tags.get(word, frozenset()).isdisjoint(tags)
            selected = _lemma(tokens[head.head - 1]) in obliques.get(_lemma(token), ())
            if tagged or (selected and _can_be_selected(tokens, word)):
                found[token.head - 1] = head._replace(relation="obl:arg")
        elif relation == "obl" and token.upos == "ADP":
            if _lemma(head) in obliques.get(_lemma(token), ()):
                found[word] = token._replace(relation="obl:arg")
        elif relation == "expl" and token.xpos == "PRP":
            # The place of "it" shows which it is, where a treebank's Case may not.
            case = "Case=Nom" if word < token.head else "Case=Acc"
            found[word] = token._replace(feats=f"{token.feats}|{case}")
        elif relation in ("nsubj", "reparandum") and token.xpos == "EX":
            found[word] = token._replace(relation="expl")
        elif relation == "nsubj" and token.form.lower() == "it":
            lemma = _lemma(head)
            impersonal = lemma in listed("impersonal") and any(
                other.head == token.head and other.relation == "ccomp" for other in tokens
            )
            if head.upos == "VERB" and (impersonal or lemma in listed("weather")):
                found[word] = token._replace(relation="expl")
        elif relation == "xcomp" and head.upos == "ADJ" and _lemma(head) in listed("tough"):
            found[word] = token._replace(relation="ccomp:tough")
        elif relation in _SHARED and head.relation == "conj" and word >= token.head:
            # In "bought and read it", the object is shared.
            shared = (head.head - 1, relation) in token.enhanced_arcs()
            shared = shared or (relation == "obj" and _are_paired(tokens, token.head - 1))
            found[word] = token._replace(head=head.head) if shared else token
    return found


def _are_paired(tokens: Sequence[Token], verb: int) -> bool:
    """Whether only a conjunction parts an English verb from a transitive one of the same form."""
    first = tokens[tokens[verb].head - 1]
    return (
        tokens[verb].head == verb - 1
        and tokens[verb - 1].relation == "cc"
        and first.xpos == tokens[verb].xpos
        and first.xpos.startswith("VB")
        and "Pass" not in first.feats
        and not any(
            _lemma(first) in listed(kind)
            for kind in ("intransitive", "subject_raising", "controlling")
        )
    )


def _can_be_selected(tokens: Sequence[Token], preposition: int) -> bool:
    """A time is an adjunct whatever its preposition, and so is a plain phrase before the verb."""
    place = tokens[preposition].head
    noun = tokens[place - 1]
    if noun.upos == "NUM" or _lemma(noun) in listed("temporal"):
        return False
    asked = (token.feats for token in tokens[preposition:place])
    return preposition >= noun.head or any("=Rel" in each or "=Int" in each for each in asked)


def _lemma(token: Token) -> str:
    return (token.form if token.lemma == "_" else token.lemma).lower()
