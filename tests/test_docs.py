"""The manual's examples run, its links lead somewhere, and the names that it gives exist."""

import doctest
import re
import shlex
import shutil
import subprocess
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

import lfgdop as package
from lfgdop import limits
from lfgdop.annotate import use_tables
from lfgdop.commands import main

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("corpora/**/*.md"))]
PAGES += sorted(DOCS.rglob("*.md"))


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


def named(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@pytest.fixture(scope="module")
def after_the_tutorial(lfgdop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "examples"
    lfgdop("download", "examples", "-o", folder)
    lfgdop("build", folder / "corpora/english-train.lfgbank", "-o", folder / "demo.db")
    return folder


@pytest.fixture
def folder(after_the_tutorial, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(after_the_tutorial, tmp_path / "examples"))
    yield
    use_tables(None)


@named([page for page in PAGES if blocks(page, "sh") or blocks(page, "pycon")])
def test_examples_run(page, lfgdop, folder):
    """Our commands run in this process, since starting one takes longer than most examples."""
    script = "".join(blocks(page, "sh")).replace("\\\n", "")
    for step in filter(str.strip, re.split(r"^(lfgdop .*)", script, flags=re.MULTILINE)):
        if not step.startswith("lfgdop "):
            subprocess.run(["bash", "-euc", step], check=True)
        elif step.startswith("lfgdop train") and not find_spec("torch"):
            pytest.skip("needs the neural extra")
        else:
            outcome = lfgdop(*shlex.split(step, comments=True)[1:])
            assert outcome.exit_code == 0, f"{step}\n{outcome.output}"
    session = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@named([page for page in PAGES if blocks(page, "console")])
def test_commands_that_are_too_heavy_to_run_have_real_options(page):
    script = "".join(blocks(page, "console")).replace("\\\n", "")
    for line in re.findall(r"^(?:\$ )?(?:\w+=\S+ )?lfgdop (.*)", script, re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while hasattr(command, "get_command"):
            command = command.get_command(None, words.pop(0))
        known = {name for each in command.params for name in each.opts + each.secondary_opts}
        assert {word for word in words if word.startswith("-")} <= known, line


@named(PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", page.read_text("utf-8")
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    pages = [page.relative_to(ROOT).as_posix() for page in DOCS.rglob("*.md")]
    assert [page for page in pages if f"]({page})" not in readme] == []


def test_the_python_guide_has_every_public_name_and_only_real_modules():
    guide = (DOCS / "guides/python.md").read_text("utf-8")
    assert [name for name in package.__all__ if not re.search(rf"`{name}\b", guide)] == []
    for row in guide.partition("| Module under")[2].splitlines()[2:]:
        for module in re.findall(r"`(.*?)`", row.split("|")[1]):
            import_module(f"lfgdop.{module}")


def test_the_table_of_limits_has_the_code_s_numbers():
    table = (DOCS / "reference/formats.md").read_text("utf-8").partition("## Limits")[2]
    stated = {int(number.replace(",", "")) for number in re.findall(r"\| ([\d,]+) \|", table)}
    # One only shortens a list, and the other is stated in megabytes.
    elsewhere = {"MAX_FAILURES", "MAX_UPLOAD_BYTES"}
    names = {name for name in vars(limits) if name.startswith("MAX_")} - elsewhere
    assert stated == {getattr(limits, name) for name in names}
