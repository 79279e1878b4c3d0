"""A tagged word as a dependency treebank would have it."""

from lfgdop.annotate.penn.heads import Attachments
from lfgdop.annotate.penn.phrases import Phrase
from lfgdop.annotate.tokens import Token


def token_of(leaf: Phrase, attachments: Attachments) -> Token:
    assert leaf.head is not None
    table = leaf.tag_set.table
    head, relation = attachments.heads[leaf.head], attachments.relations[leaf.head]
    upos, _, tagged = table["tags"].get(leaf.cat, "PUNCT").partition(" ")
    features = [tagged, *(leaf.tag_set.tag(leaf.label) or ("", ()))[1]]
    if upos in ("PRON", "DET", "ADV"):
        features.insert(0, table["words"].get(leaf.word.lower(), ""))
    if upos == "DET" and not relation.startswith("det"):
        upos = "PRON"
    elif upos == "VERB" and relation.startswith(("aux", "cop")):
        upos = "AUX"
    elif upos == "VERB" and not attachments.is_verb(leaf.head):
        upos = "ADJ"
    elif attachments.is_imperative(leaf.head):
        features.append("Mood=Imp|VerbForm=Fin")
    if leaf.head in attachments.passives:
        features.append("Voice=Pass")
    if "PronType=Int" in tagged and _in_relative_clause(leaf.head, attachments):
        features.append("PronType=Rel")
    pairs = {pair.partition("=")[0].lower(): pair for pair in "|".join(features).split("|") if pair}
    feats = "|".join(pair for _, pair in sorted(pairs.items())) or "_"
    tag = leaf.label if table["suffixes"] else leaf.cat
    return Token(leaf.word, leaf.lemma, upos, tag, feats, head + 1, relation)


def _in_relative_clause(word: int, attachments: Attachments) -> bool:
    while word >= 0 and attachments.relations[word] not in ("acl:relcl", "advcl"):
        word = attachments.heads[word]
    return word >= 0 and attachments.relations[word] == "acl:relcl"
