"""The accuracy of a classifier, and which labels it takes for which."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from jebena.text import width_of

MAX_LABELS_IN_TABLE = 40  # It grows with their square.
CONFUSIONS_LISTED = 30

Counts = Counter[tuple[str, str]]  # By true label and chosen label.


def report(truths: Sequence[str], choices: Sequence[str]) -> Iterator[str]:
    counts = Counter(sorted(zip(truths, choices)))
    right = sum(count for (truth, choice), count in counts.items() if truth == choice)
    yield f"Accuracy: {100 * right / len(truths):.1f}% ({right} of {len(truths)})"
    if len({*truths, *choices}) <= MAX_LABELS_IN_TABLE:
        yield from ("", *table(counts, digits=len(str(len(truths)))))
    elif right < len(truths):
        yield from ("", *commonest_confusions(counts, Counter(truths)))


def padding(text: str, width: int) -> str:
    return " " * (width + 2 - width_of(text))


def table(counts: Counts, digits: int) -> Iterator[str]:
    rows = list(dict.fromkeys(truth for truth, _ in counts))
    columns = list(dict.fromkeys([*rows, *(choice for _, choice in counts)]))
    widest = max(map(width_of, columns))

    def line(title: str, cells: Sequence[str]) -> str:
        padded = (padding(c, max(width_of(h), digits)) + c for c, h in zip(cells, columns))
        return title + padding(title, widest) + "".join(padded)

    yield "Rows are the true labels, columns the chosen ones."
    yield line("", columns)
    for truth in rows:
        yield line(truth, [str(counts[truth, choice] or ".") for choice in columns])


def commonest_confusions(counts: Counts, files: Counter[str]) -> Iterator[str]:
    confusions = [(pair, count) for pair, count in counts.most_common() if pair[0] != pair[1]]
    listed = confusions[:CONFUSIONS_LISTED]
    rows = [("Files", "True label", "Chosen label")]
    rows += [(f"{count} of {files[truth]}", truth, choice) for (truth, choice), count in listed]
    widths = [max(width_of(row[column]) for row in rows) for column in (0, 1)]
    yield f"The {len(listed)} commonest of {len(confusions)} confusions:"
    for amount, truth, choice in rows:
        yield amount + padding(amount, widths[0]) + truth + padding(truth, widths[1]) + choice
