"""Whether a PDF's pages are those of the record that it carries."""

import json
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Literal, NamedTuple

from reporter.commands.filed_pdf import FiledPdf
from reporter.record.audit import Record
from reporter.record.storage import ATTACHMENT
from reporter.render.formats import plain
from reporter.render.html import Pages
from reporter.render.language import load_language
from reporter.render.pdf import render_pdf, why_no_pdf
from reporter.render.printing import sha256
from reporter.render.seal import Seal, style_sha256
from reporter.render.templates import BUILT_IN

FORGED = ("edited", "other-count", "other-record", "rewritten", "seal-removed", "other-words")
FOOTER = re.compile(r"· report ([0-9a-f]{8}) ·")
PAGE_NUMBER = re.compile(r"Page (\d+) of (\d+)\s*\Z")
# Figures, and words of the scripts that a PDF keeps in reading order. Short numbers may be page numbers.
WORD = re.compile(r"\d[\d.,]+\d|[a-zа-яё]+|[\u3040-\u30ff\u4e00-\u9fff]{1,2}")


class PageCheck(NamedTuple):
    outcome: Literal[
        "redrawn", "same-words", "other-style", "other-release", "unsealed",
        "edited", "other-count", "other-record", "rewritten", "seal-removed", "other-words",
    ]  # fmt: skip
    seal: Seal | None
    pages: Sequence[int] = ()  # those at fault, from 1
    words: Sequence[str] = ()  # that the record does not give

    @property
    def forged(self) -> bool:
        return self.outcome in FORGED


def check_pages(pdf: FiledPdf, record: Record, own: Path | None) -> PageCheck:
    """The strongest check that can be made here. A seal may lie, so it can only rule a PDF out."""
    seal, broken = pdf.seal, check_seal(pdf)
    if seal is None or (broken and broken.outcome != "rewritten"):
        return broken or PageCheck("unsealed", None)
    if seal.style != (style_sha256(own) if own and seal.style else None):
        return broken or PageCheck("other-style", seal)
    if seal.templates != style_sha256(BUILT_IN):
        return broken or PageCheck("other-release", seal)
    own = own if seal.style else None
    pages = Pages(record, own, seal.paper, load_language(seal.language, own))
    if not why_no_pdf() and FiledPdf(render_pdf(pages, lambda _: None)).fingerprints == pdf.fingerprints:
        return PageCheck("redrawn", seal)
    return broken or _check_words(pdf, pages)


def check_seal(pdf: FiledPdf) -> PageCheck | None:
    """What the PDF itself shows to have changed since it was written."""
    seal, record = pdf.seal, pdf.reader.attachments[ATTACHMENT]
    if seal is None:
        stored = json.loads(record[0])
        if stored["format"] > 1:
            return PageCheck("seal-removed", None)
        strays = _strays(pdf, stored["provenance"]["report_id"])
        return PageCheck("edited", None, strays) if strays else None
    if list(map(sha256, record)) != [seal.record]:
        return PageCheck("other-record", seal)
    if len(pdf.reader.pages) != len(seal.pages):
        return PageCheck("other-count", seal)
    first = pdf.as_sealed()
    edited = _differing(pdf.drawings(), seal.pages)
    if first is not None and first is not pdf:
        edited = edited or _differing(pdf.fingerprints, first.fingerprints)
    if edited:
        return PageCheck("edited", seal, edited)
    return None if first else PageCheck("rewritten", seal)


def _differing(found: list[str], expected: list[str]) -> list[int]:
    return [number for number, (one, other) in enumerate(zip_longest(found, expected), 1) if one != other]


def _strays(pdf: FiledPdf, report_id: str) -> list[int]:
    """Version 0.1 left no seal, but a footer may name another report, or another place in this one."""
    texts = [page.extract_text() for page in pdf.reader.pages]
    return [
        number
        for number, text in enumerate(texts, 1)
        if {*FOOTER.findall(text)} - {report_id}
        or PAGE_NUMBER.findall(text) not in ([], [(str(number), str(len(texts)))])
    ]


def _check_words(pdf: FiledPdf, pages: Pages) -> PageCheck:
    """Other fonts or libraries move the text, but add nothing to it."""
    html = re.sub(r"base64,[\w+/=]+", "", pages.html(medium="print"))
    attributes = re.findall(r'data-\w+="([^"]*)"', html)  # which the page's margins print
    known = "".join(plain(" ".join([html, *attributes])).casefold().split())
    foreign = {
        number: [word for word in WORD.findall(page.extract_text().casefold()) if word not in known]
        for number, page in enumerate(pdf.reader.pages, 1)
    }
    words = [word for found in foreign.values() for word in found]
    at_fault = [number for number, found in foreign.items() if found]
    return PageCheck("other-words" if words else "same-words", pdf.seal, at_fault, list(dict.fromkeys(words)))
