import click

from lfgdop.commands._options import emit, format_option, out_option
from lfgdop.running.runtime import own_process

CORPUS = "corpora/english-train.lfgbank"
SENTENCE = "Lee saw the sailor with the telescope."


@click.command("demo")
@out_option
@format_option
def command(out: str | None, format: str | None) -> None:
    """Build a bag from a small corpus, and rank the analyses of a sentence that is not in it."""
    own_process()
    from pathlib import Path
    from tempfile import TemporaryDirectory

    import lfgdop
    from lfgdop.files import shipped
    from lfgdop.running.progress import notice

    with TemporaryDirectory() as folder:
        bag = lfgdop.build_bag(lfgdop.read_corpus(shipped(CORPUS)), Path(folder, "demo.db"))
        stats = bag.stats()
        notice(f"{CORPUS}: {stats['sentences']:,} sentences, {stats['tokens']:,} fragments")
        emit([lfgdop.parse(bag, SENTENCE, n_best=2)], out, format)
    notice(
        "\nTo try sentences of your own:\n"
        f"  lfgdop build {shipped(CORPUS)} -o demo.db\n"
        '  lfgdop parse demo.db "Ada ate the pizza with onions." --n-best 3 --explain'
    )
