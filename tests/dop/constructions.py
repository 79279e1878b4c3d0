"""Small corpora for the tests: phrases in the typed notation, and seeded draws of them."""

from dataclasses import replace

from lfgdop.dop.settings import CHOICES, RESTRICTIONS, Settings
from lfgdop.formats.lfgbank import parse_fragment

SUBJ, OBJ, ADJUNCT = "(^ SUBJ)=!", "(^ OBJ)=!", "! $ (^ ADJUNCT)"


def corpus_of(*trees):
    found = [parse_fragment(tree) for tree in trees]
    return [replace(each, id="-".join(each.words)) for each in found]


def name(word, function, more=""):
    return f"[NP {function} {word} (^ PRED)='{word}' {more}]"


def verb(word, frame, more=""):
    return f"[V {word} (^ PRED)='{word}{frame}' {more}]"


def clause(subject, *rest, annotation=""):
    return f"[S {annotation} {name(subject, SUBJ)} [VP {' '.join(rest)}]]"


def random_settings(random):
    """Any combination of settings, all equally likely."""
    return Settings(
        restrictions=tuple(each for each in RESTRICTIONS if random.random() < 0.5),
        discard=random.choice([(), ("NUM",), ("all",)]),
        max_depth=random.choice([None, None, 1, 2, 3]),
        **{option: random.choice(choices) for option, choices in CHOICES.items()},
    )


def random_noun_phrase(random, function):
    word, number = random.choice([("kim", "sg"), ("sheep", "sg"), ("sheep", "pl"), ("we", "")])
    entry = f"{word} (^ PRED)='{word}'" + f" (^ NUM)={number}" * bool(number)
    return random.choice(
        [f"[NP {function} {entry}]"] * 4
        + [f"[NP {function} [N {entry}]]"]
        + [f"[NP {function} [D the (^ SPEC DET PRED)='the'] [N {entry}]]"]
    ), number


def random_tree(random):
    """A sentence of up to four words, of a kind for which the five rules are enough."""
    while True:
        subject, number = random_noun_phrase(random, SUBJ)
        thing, _ = random_noun_phrase(random, OBJ)
        more = random.choice(["", "(^ TNS TENSE)=past", f"(^ SUBJ NUM)={number}" * bool(number)])
        sleep, often = verb("sleep", "<SUBJ>", more), f"[A {ADJUNCT} often (^ PRED)='often']"
        open_complement = f"[VP (^ XCOMP)=! {verb('sleep', '<SUBJ>')}]"
        controller = random.choice(["SUBJ", "OBJ"])
        tried = verb("try", "<SUBJ,XCOMP>", "(^ XCOMP SUBJ)=(^ SUBJ)")
        made = verb("see", "<SUBJ,OBJ,XCOMP>", f"(^ XCOMP SUBJ)=(^ {controller})")
        ordered = verb("sleep", "<SUBJ>", "(^ SUBJ PRED)='pro'")
        said = verb("say", "<SUBJ,COMP>", "(^ SUBJ PRED)='pro'")
        text = random.choice(
            [
                f"[S {subject} [VP {sleep}]]",
                f"[S {subject} [VP {sleep} {often}]]",
                f"[S {subject} {often} [VP {sleep}]]",
                f"[S {subject} [VP [VP {sleep}] {often}]]",
                f"[S {subject} [VP {verb('see', '<SUBJ,OBJ>', more)} {thing}]]",
                f"[S {subject} [VP [I do (^ MOOD)=emphatic] [VP {sleep}]]]",
                f"[S {subject} [VP {tried} {open_complement}]]",
                f"[S {subject} [VP {made} {thing} {open_complement}]]",
                f"[S [VP {ordered}]]",
                f"[VP [S {subject} [VP {sleep}]]]",
                f"[S [VP {said} [S (^ COMP)=! {subject} [VP {sleep}]]]]",
            ]
        )
        if len(parse_fragment(text).words) <= 4:
            return text


def random_attachment(random, low):
    """*kim see sheep near we*, with the PP on the noun or on the verb."""
    (subject, number), (thing, _), (place, _) = (
        random_noun_phrase(random, function) for function in (SUBJ, "" if low else OBJ, OBJ)
    )
    see = verb("see", "<SUBJ,OBJ>", f"(^ SUBJ NUM)={number}" * bool(number))
    near = f"[PP {ADJUNCT} [P near (^ PRED)='near<OBJ>'] {place}]"
    if low:
        return f"[S {subject} [VP {see} [NP {OBJ} {thing} {near}]]]"
    return f"[S {subject} [VP {see} {thing} {near}]]"


def random_corpus(random):
    """Two or three sentences. Every other corpus has both attachments of a PP."""
    if random.random() < 0.5:
        return corpus_of(random_attachment(random, True), random_attachment(random, False))
    return corpus_of(*[random_tree(random) for _ in range(random.choice([2, 3]))])


def random_sentence(random, corpus):
    """A corpus sentence, often with one word swapped for another or for an unknown one."""
    words = list(random.choice(corpus).words)
    place = random.randrange(len(words))
    cat = {leaf.word: leaf.cat for each in corpus for leaf in each.cstructure.leaves()}
    alike = [word for word in cat if cat[word] == cat[words[place]]]
    words[place] = random.choice([*alike * 4, "wug"])
    return tuple(words)
