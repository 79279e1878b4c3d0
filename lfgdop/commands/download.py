import click


@click.command()
@click.argument("name")
@click.option("-o", "--out", metavar="FOLDER", help="The folder to make.  [default: NAME]")
@click.option("--mirror", metavar="URL", help="A server that has the archive under the same path.")
def command(name: str, out: str | None, mirror: str | None) -> None:
    """Fetch a public corpus: english, gum, pmb, or ud-NAME, such as ud-English-EWT.

    The name examples fetches nothing. It copies the small corpora and grammars that the manual
    uses.
    """
    from lfgdop.download import copy_examples, download

    if name.lower() == "examples":
        folder = out or "examples"
        copy_examples(folder)
        click.echo(f"In {folder}: corpora/, grammars/. Run the manual's examples in that folder.")
        return
    fetched = download(name, out, mirror)
    source = fetched.source
    parts = [source.title, source.terms, fetched.licence]
    parts.append(f"In {fetched.folder}: {', '.join(fetched.files)}")
    parts.append(fetched.advice)
    click.echo("\n\n".join(filter(None, parts)))
