"""The report as tagged PDF/A-3, with its record attached."""

import contextlib
import io
import sys
from collections.abc import Callable
from datetime import datetime
from functools import cache, partial
from typing import Any

from reporter.record.storage import ATTACHMENT, to_json
from reporter.render.fonts import INSTALL_FONTS
from reporter.render.html import Pages
from reporter.render.printing import PrintJob, print_pdf
from reporter.render.seal import seal_of
from reporter.render.typesetting import count_pages

# Takes a function and its arguments, and gives the way to wait for the result. Another process may be on it.
Run = Callable[..., Callable[[], Any]]
MOST_SQUEEZE = 4
INSTALL_PANGO = {
    "darwin": "brew install pango",
    "win32": "pacman -S mingw-w64-x86_64-pango (in MSYS2)",
}.get(sys.platform, "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0")


@cache
def why_no_pdf() -> str | None:
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # WeasyPrint prints advice of its own
            import weasyprint  # noqa: F401
    except OSError:
        return f"A PDF needs the Pango library, which is missing. Install it with: {INSTALL_PANGO}."
    return None


def html_to_print(pages: Pages, run: Run = partial) -> str:
    """Page one must be one page, so it is tried alone from the roomiest layout to the tightest."""
    for squeeze in range(MOST_SQUEEZE):
        trial = run(count_pages, pages.html(medium="print", squeeze=squeeze, only_summary=True))
        whole = pages.html(medium="print", squeeze=squeeze)  # while the trial runs
        if trial() == 1:
            return whole
    return pages.html(medium="print", squeeze=MOST_SQUEEZE)


def render_pdf(pages: Pages, warn: Callable[[str], None]) -> bytes:
    return start_pdf(pages, warn)()


def start_pdf(pages: Pages, warn: Callable[[str], None], run: Run = partial) -> Callable[[], bytes]:
    provenance, record = pages.record.provenance, to_json(pages.record)
    date, seal = datetime.fromisoformat(provenance.date), seal_of(pages, record).model_dump()
    job = PrintJob(html_to_print(pages, run), provenance.report_id, date, ATTACHMENT, record, seal)
    printed: Callable[[], tuple[bytes, set[str]]] = run(print_pdf, job)

    def finish() -> bytes:
        pdf, missing = printed()
        if missing:
            warn(
                f"No installed font has {' '.join(sorted(missing)[:5])}, so the PDF shows boxes and is not "
                f"valid PDF/A. {INSTALL_FONTS}, then run `imbreport render`."
            )
        return pdf

    return finish
