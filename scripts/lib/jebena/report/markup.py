"""HTML and SVG as a tree, so that the library escapes all text; and numbers as people read them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, tostring


def tag(name: str, /, *children: Element | str, **attributes: str | float) -> Element:
    """An attribute is named as in Python: `class_`, `text_anchor`."""
    element = Element(name)
    for key, value in attributes.items():
        text = value if isinstance(value, str) else f"{round(value, 1):g}"
        element.set(key.rstrip("_").replace("_", "-"), text)
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def resource(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def page_of(
    title: str, body: Iterable[Element], *, styles: Iterable[str], script: str, refresh: int = 0
) -> bytes:
    """The styles and the script are files of this folder. It reloads after `refresh` seconds."""
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("link", rel="icon", href="data:,"),
        tag("style", *map(resource, styles)),
        *([tag("meta", http_equiv="refresh", content=refresh)] if refresh else []),
    )
    page = tag("html", head, tag("body", *body, tag("script", resource(script))), lang="en")
    html: bytes = tostring(page, encoding="utf-8", method="html")
    return b"<!DOCTYPE html>\n" + html + b"\n"


def drawing(width: float, height: float, label: str, *children: Element) -> Element:
    return tag("svg", *children, viewBox=f"0 0 {width:g} {height:g}", role="img", aria_label=label)


def shortened(text: str, most: int) -> str:
    """Keeps both ends, as it is there that names differ."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def decimal(number: float, digits: int = 4) -> str:
    return f"{number + 0.0:.{digits}g}".replace("e-0", "e-").replace("-", "−").replace("inf", "∞")


def percent(fraction: float) -> str:
    return f"{100 * fraction:.4g}%"


def amount(number: float) -> str:
    for size, letter in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * size:
            return f"{number / size:.3g}{letter}"
    return f"{number:.3g}"


def duration(seconds: float) -> str:
    units = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))
    for (size, name), (small_size, small_name) in zip(units, units[1:]):
        if seconds >= size:
            return f"{seconds // size:.0f} {name} {seconds % size // small_size:.0f} {small_name}"
    return f"{seconds:.2g} s"
