"""Time to draw GUM in each view and, given GUM's bag, to search it and to work on it in a browser.

Usage: python benchmarks/views.py DATA [BAG]
"""

import io
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import sync_playwright

from lfgdop import formats
from lfgdop.analysis import Result

QUERIES = (
    "(^ XCOMP SUBJ)=(^ OBJ)",
    "(^ PASSIVE)=+ (^ OBL-AG) (^ PRED FN)=%verb",
    "(^ TOPIC-REL)=(^ COMP+ OBJ)",
    "doesn't",
    "(^ SUBJ CAT)=SBAR",
    "(^ SUBJ)",
    "(^ ?* OBJ)=%x",
)


def time_views(results: list[Result]) -> None:
    for view in ("text", "svg", "html", "latex"):
        formats.write(results[:1], io.StringIO(), view)
        line = f"{view:8}"
        for low, high in ((1, 10), (35, 45), (80, 250)):
            sample = [result for result in results if low <= len(result.words) <= high][:100]
            start = time.process_time()
            formats.write(sample, io.StringIO(), view)
            line += f"{(time.process_time() - start) / len(sample) * 1000:7.1f} ms ({low}-{high})"
        print(line)


def time_search(bag: Path) -> None:
    """CPU time of the whole command."""
    for query in QUERIES:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "lfgdop", "search", bag, query, "--count"]
        count = subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"{sum(after[:2]) - sum(before[:2]):5.2f} s  {query:46}{count}")


def time_workbench(bag: Path, sentences: list[str]) -> None:
    """Wall time from a key in Chromium until the next page has loaded, on a copy of the bag."""
    times: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        queue = Path(folder, "sentences.txt")
        queue.write_text("\n".join([*sentences, "The end."]), "utf-8")
        command = [sys.executable, "-m", "lfgdop", "serve", shutil.copy(bag, folder), queue]
        server = subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True)
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)

        def timed(name: str, action: str) -> None:
            """The action is a key, or the address of a page."""
            start = time.perf_counter()
            with page.expect_navigation():
                page.keyboard.press(action) if len(action) == 1 else page.goto(address + action)
            times.setdefault(name, []).append(time.perf_counter() - start)

        try:
            address = server.stdout.readline().split()[-1]
            for number, sentence in enumerate(sentences):
                word = max(re.findall(r"\w+", sentence), key=len)
                timed("fragment search", f"fragments?word={word}")
                timed("corpus search", f"corpus?find={quote(QUERIES[number % 4])}")
                timed("queue", "q")
                timed("open a sentence", "o")
                timed("derivations", "d")
                page.go_back()
                page.keyboard.press("ArrowDown")
                timed("reject a discriminant", "n")
                timed("undo", "u")
                timed("variants", "v")
                timed("save and parse the next", "g")
                # People take longer over a sentence than the bag takes to follow.
                start = time.perf_counter()
                page.request.get(f"{address}settled", timeout=0)
                times.setdefault("(the bag follows)", []).append(time.perf_counter() - start)
        finally:
            server.terminate()
    for name, seconds in times.items():
        print(f"{name:25}median {statistics.median(seconds):5.2f} s, most {max(seconds):5.2f} s")


def main(data: Path, bag: Path | None = None) -> None:
    results = list(formats.read(data / "gum" / "dev.conllu", data / "gum" / "dev.ptb"))
    time_views(results)
    if bag:
        time_search(bag)
        time_workbench(bag, [" ".join(r.words) for r in results if len(r.words) == 20][:10])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
