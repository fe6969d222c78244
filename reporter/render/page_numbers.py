"""References to pages, filled in once the document is laid out.

CSS has `target-counter` for this, but WeasyPrint 71 lays out every page that uses it eight times, which
doubles its work. The stylesheet leaves room for two digits instead, so filling them in moves nothing.
"""

from typing import Any

ROOM = "00"
SHIFTS = {"right": 1.0, "center": 0.5}  # of the room that a shorter number leaves


def fill_page_numbers(document: Any) -> None:
    """WeasyPrint has no public way to its boxes, so pyproject.toml names the releases that this holds for."""
    page_of: dict[str, int] = {}
    for number, page in enumerate(document.pages, 1):
        page_of = dict.fromkeys(page.anchors, number) | page_of
    for page in document.pages:
        for box in page._page_box.descendants(placeholders=True):
            if getattr(box, "text", None) != ROOM or not box.element_tag.endswith("::after"):
                continue
            if target := box.element.get("data-at") or box.element.get("href"):
                digits = str(page_of.get(target.removeprefix("#"), ""))
                spare = box.width * (1 - len(digits) / len(ROOM))
                box.position_x += spare * SHIFTS.get(box.style["text_align_all"], 0)
                box.width -= spare
                box.text = box.pango_layout.text = digits
