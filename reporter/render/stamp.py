"""A signature as it is shown in the sign-off block, and as it is worded inside the PDF."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from reporter.errors import MachineError
from reporter.render.fonts import INSTALL_FONTS
from reporter.render.formats import plain
from reporter.render.html import Pages
from reporter.render.typesetting import missing_glyphs

SIZES = (7.5, 6.5)  # of the type, in points
RULE = 1.2  # the line under a stamp, and a little to spare
POINTS = 0.75  # in a CSS pixel


class SignOff(NamedTuple):
    name: str
    role: str
    decision: str
    conditions: Sequence[str]
    reason: str
    date: str


class Stamp(NamedTuple):
    pdf: bytes
    height: float


def statement(pages: Pages, sign_off: SignOff) -> str:
    return plain(pages.part("stamp.html.jinja", sign_off=sign_off, only_words=True))


def draw_stamp(
    pages: Pages, sign_off: SignOff, width: float, room: float, fill: bool, brief: bool = False
) -> Stamp | None:
    """A PDF of one page, no higher than `room`, and that high with `fill`. None if the words do not fit."""
    from weasyprint import HTML, URLFetcher
    from weasyprint.text.fonts import FontConfiguration

    fetcher, fonts = URLFetcher(allowed_protocols={"data"}), FontConfiguration()
    options = {"pdf_variant": "pdf/a-3u"}

    def lay_out(size: float, height: float) -> Any:
        layout = {"width": width, "height": height, "size": size, "brief": brief, "only_words": False}
        html = pages.part("stamp.html.jinja", sign_off=sign_off, **layout)
        return HTML(string=html, url_fetcher=fetcher).render(font_config=fonts, **options)

    for size in SIZES:
        needed = POINTS * lay_out(size, 14_000).pages[0].anchors["end"][1] + RULE
        height = room if fill else needed
        # On a second page, words would be lost in silence.
        if needed <= room and len((document := lay_out(size, height)).pages) == 1:
            with missing_glyphs() as missing:
                pdf = document.write_pdf(**options)
            if missing:
                raise MachineError(
                    f"No installed font has {' '.join(sorted(missing)[:5])}, so nothing was signed. "
                    f"{INSTALL_FONTS}."
                )
            return Stamp(pdf, height)
    return None
