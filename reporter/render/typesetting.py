"""Laying out HTML with WeasyPrint, at as little cost as it allows."""

import atexit
import contextlib
import gc
import logging
import re
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from reporter.render.page_numbers import fill_page_numbers

VARIANT = "pdf/a-3a"
SAMPLE = (
    '<html lang="en"><h2>A b</h2><table><tr><td>1 <b>2</b></table>'
    '<svg viewBox="0 0 9 9"><title>A</title><path d="M 0 0 L 1 1"/><text font-family="Inter">A</text></svg>'
)
_ONE_AT_A_TIME = threading.RLock()  # documents share their fonts, and Pango's are not for several threads
AROUND_BLOCK = re.compile(r"[ \n]*(</?(?:p|div|li|h[1-3]|t[dhr]|figcaption)\b[^>]*>)[ \n]*")
BEFORE_INLINE = re.compile(r"(>[^<>]{25,}[^<> \n])[ \n]+(?=<(?:a|b|code|span)\b)")


@lru_cache(maxsize=1)
def _typesetter(styles: str) -> Callable[..., Any]:
    """Lays out HTML in these styles, which are parsed, and whose fonts are loaded, only once."""
    from weasyprint import CSS, HTML, URLFetcher
    from weasyprint.css.counters import CounterStyle
    from weasyprint.text.fonts import FontConfiguration

    # Nothing that a template or the data names is ever opened.
    fetcher = URLFetcher(allowed_protocols={"data"})
    shared = {"font_config": FontConfiguration(), "counter_style": CounterStyle()}
    atexit.register(_remove_files, shared["font_config"])
    sheet = CSS(string=styles, url_fetcher=fetcher, **shared)
    return lambda html: HTML(string=html, url_fetcher=fetcher).render(
        stylesheets=[sheet], pdf_variant=VARIANT, **shared
    )


def _remove_files(fonts: Any) -> None:
    """WeasyPrint leaves its copies of the fonts to a destructor, which at exit runs too late or never."""
    fonts.__del__()
    fonts._folder = None


def typeset(html: str) -> Any:
    found = re.search(r"(?s)<style>(.*?)</style>", html)
    styles, rest = (found[1], html.replace(found[0], "", 1)) if found else ("", html)
    document = _typesetter(styles.strip())(_without_final_spaces(rest))
    fill_page_numbers(document)
    return document


def count_pages(html: str) -> int:
    with press():
        return len(typeset(html).pages)


def _without_final_spaces(html: str) -> str:
    """Where a text fits its line but for a final space, WeasyPrint breaks it after its first word."""
    html = AROUND_BLOCK.sub(r"\1", html)
    return BEFORE_INLINE.sub(r"\1<span> </span>", html)


def warm_up(styles: str) -> None:
    """Write a page with a table and a chart, so that all that WeasyPrint loads on first use is loaded."""
    with press():
        typeset(f"<style>{styles}</style>{SAMPLE}").write_pdf(pdf_variant=VARIANT)


@contextlib.contextmanager
def press() -> Iterator[None]:
    """Held from the layout of a document until it is written."""
    # Layout makes millions of objects that last to its end, and the collector would keep rescanning them.
    with _ONE_AT_A_TIME:
        collecting = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if collecting:
                gc.enable()


@contextlib.contextmanager
def missing_glyphs() -> Iterator[set[str]]:
    """WeasyPrint reports a character that no font has only in its log."""
    missing: set[str] = set()

    def note(entry: logging.LogRecord) -> bool:
        if str(entry.msg).startswith(".notdef") and isinstance(entry.args, tuple):
            missing.add(str(entry.args[0]))
            return False
        return True

    logger = logging.getLogger("weasyprint")
    logger.addFilter(note)
    try:
        yield missing
    finally:
        logger.removeFilter(note)
