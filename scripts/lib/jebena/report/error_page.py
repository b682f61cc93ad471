"""The page of jebena evaluate --report: one file, which loads only the audio that is played."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element

from jebena.command import Failure
from jebena.report.errors import Count, Result, by_speaker, confusions, interval_of
from jebena.report.markup import page_of, tag
from jebena.script import files
from jebena.script.launcher_choice import InferenceOptions
from jebena.script.options import TEXT, Option
from jebena.text import visible

MOST_CONFUSIONS, MOST_SPEAKERS, MOST_FILES = 25, 200, 2000
NOTHING = "∅"


class ReportOptions(InferenceOptions):
    report = Option(
        TEXT,
        "",
        "An HTML file to write: errors by speaker, confusions, and each file's, to listen to",
        is_common=True,
    )

    def report_path(self) -> Path | None:
        """Refuses now what could not be written later, or is surely meant otherwise."""
        if not self.given["--report"]:
            return None
        path = Path(self.report).absolute()
        if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
            raise Failure(f'--report: expected a name that ends in .html, found "{self.report}"')
        if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
            raise Failure(f"--report: {self.report}: there is no such folder to write to")
        return path


def percentage(rate: float) -> str:
    return f"{100 * rate:.1f}%"


def table(title: str, heads: Sequence[str], rows: Iterable[Sequence[Element | str]]) -> Element:
    head = tag("tr", *(tag("th", text) for text in heads))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("figure", tag("h2", title), tag("div", tag("table", head, *body), class_="rows"))


def speaker_table(results: Sequence[Result], unit: str) -> Element:
    counts = [(name, Count.of(own)) for name, own in by_speaker(results).items()]
    counts.sort(key=lambda each: -each[1].rate)
    worst = max(counts[0][1].rate, 1e-9)
    rows = (
        (
            name or "(not given)",
            str(count.total),
            str(count.errors),
            percentage(count.rate),
            tag("i", class_="share", style=f"width: {100 * count.rate / worst:.0f}%"),
        )
        for name, count in counts[:MOST_SPEAKERS]
    )
    return table("Errors by speaker", ("Speaker", unit.capitalize(), "Errors", "Rate", ""), rows)


def confusion_table(results: Sequence[Result]) -> Element:
    commonest = confusions(results).most_common(MOST_CONFUSIONS)
    rows = ((said or NOTHING, heard or NOTHING, str(count)) for (said, heard), count in commonest)
    return table("The commonest confusions", ("Said", "Heard", "Times"), rows)


def aligned_words(result: Result) -> Iterator[Element | str]:
    if not result.edits:
        yield " ".join(result.hypothesis)
    for said, heard in result.pairs():
        if said == heard:
            yield tag("bdi", said)
        else:
            yield tag("mark", tag("bdi", said or NOTHING), tag("bdi", heard or NOTHING))
        yield " "


def file_row(result: Result, folder: Path) -> Element:
    entry = result.entry
    address = quote(os.fsencode(os.path.relpath(os.path.realpath(entry.path), folder)))
    facts = [
        f"errors: {result.errors} in {len(result.reference)}",
        entry.speaker,
        visible(entry.name),
    ]
    return tag(
        "li",
        tag(
            "button", "▶", data_audio=f"./{address}", aria_label=f"Listen to {visible(entry.name)}"
        ),
        tag("p", *aligned_words(result), dir="auto"),
        tag("small", " · ".join(filter(None, facts))),
    )


def write_report(path: Path, title: str, results: Sequence[Result], unit: str) -> None:
    """`unit` is what the references consist of, in the plural."""
    count, interval = Count.of(results), interval_of(results)
    tiles = [
        (percentage(count.rate), f"errors: {count.errors} in {count.total} {unit}"),
        (str(sum(result.errors > 0 for result in results)), f"of {len(results)} files have errors"),
    ]
    if interval:
        span = f"{percentage(interval.low)} to {percentage(interval.high)}"
        tiles.insert(1, (span, f"95% interval, by a bootstrap over {interval.units}"))
    worst = sorted(results, key=lambda r: (-r.errors, len(r.reference)))[:MOST_FILES]
    heading = "Each file" if len(worst) == len(results) else f"The {MOST_FILES} worst files"
    folder = Path(os.path.realpath(path.parent))
    listing = tag(
        "figure",
        tag("h2", f"{heading}, by errors"),
        tag("p", "What was said stands above what was heard.", class_="legend"),
        tag("ol", *(file_row(result, folder) for result in worst)),
        class_="wide",
    )
    body = (
        tag("header", tag("h1", visible(title))),
        tag("div", *(tag("div", tag("b", a), tag("span", b)) for a, b in tiles), class_="tiles"),
        tag("main", speaker_table(results, unit), confusion_table(results), listing),
    )
    page = page_of(visible(title), body, styles=("style.css", "errors.css"), script="listen.js")
    files.write_bytes(path, page)
