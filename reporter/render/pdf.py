"""The report as tagged PDF/A-3, with its record attached."""

import contextlib
import io
import logging
import sys
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from reporter.record.storage import ATTACHMENT, to_json
from reporter.render.html import Pages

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


def render_pdf(pages: Pages, warn: Callable[[str], None]) -> bytes:
    from weasyprint import HTML, Attachment, URLFetcher
    from weasyprint.text.fonts import FontConfiguration

    provenance = pages.record.provenance
    date = datetime.fromisoformat(provenance.date)
    options = {"pdf_variant": "pdf/a-3a", "pdf_identifier": provenance.report_id.encode()}
    # Nothing that a template or the data names is ever opened.
    fetcher, fonts = URLFetcher(allowed_protocols={"data"}), FontConfiguration()

    def lay_out(squeeze: int, only_summary: bool) -> Any:
        html = pages.html(medium="print", squeeze=squeeze, only_summary=only_summary)
        return HTML(string=html, url_fetcher=fetcher).render(font_config=fonts, **options)

    # Page one must be one page, so it is tried alone from the roomiest layout to the tightest.
    fitting = (squeeze for squeeze in range(MOST_SQUEEZE) if len(lay_out(squeeze, True).pages) == 1)
    document = lay_out(next(fitting, MOST_SQUEEZE), False)
    record = Attachment(
        file_obj=io.BytesIO(to_json(pages.record)),
        name=ATTACHMENT,
        description="The audit's record",
        relationship="Data",
        created=date,
        modified=date,
    )
    with _missing_glyphs() as missing:
        pdf: bytes = document.write_pdf(attachments=[record], **options)
    if missing:
        warn(
            f"No installed font has {' '.join(sorted(missing)[:5])}, so the PDF shows boxes and is not valid "
            "PDF/A. Install "
            "fonts-noto-cjk for Chinese, Japanese or Korean, or fonts-noto-core for other scripts, then run "
            "`imbreport render`."
        )
    return pdf


@contextlib.contextmanager
def _missing_glyphs() -> Iterator[set[str]]:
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
