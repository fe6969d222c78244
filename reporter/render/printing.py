"""Writing HTML as a sealed PDF. A process of its own may do it, so this needs only WeasyPrint."""

import hashlib
import io
import json
from datetime import datetime
from typing import Any, NamedTuple

from reporter.render.typesetting import VARIANT, missing_glyphs, press, typeset

KEY = "ImbreportSeal"  # in the PDF's catalogue
BLANK = "0" * 64


class PrintJob(NamedTuple):
    html: str
    report_id: str
    date: datetime
    attachment: str  # the name of the record's file
    record: bytes
    seal: dict[str, Any]  # but for the hashes of the pages and the file


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_entry(digest: str) -> bytes:
    """The file's hash as it stands in the PDF's bytes."""
    return f'"file":"{digest}"'.encode()


def print_pdf(job: PrintJob) -> tuple[bytes, set[str]]:
    """The PDF, and the characters that no font has."""
    from weasyprint import Attachment

    record = Attachment(
        file_obj=io.BytesIO(job.record),
        name=job.attachment,
        description="The audit's record",
        relationship="Data",
        created=job.date,
        modified=job.date,
    )
    with press(), missing_glyphs() as missing:
        blank = typeset(job.html).write_pdf(
            finisher=lambda _, pdf: _add_seal(pdf, job.seal),
            attachments=[record],
            pdf_variant=VARIANT,
            pdf_identifier=job.report_id.encode(),
        )
    return blank.replace(file_entry(BLANK), file_entry(sha256(blank))), missing


def _add_seal(pdf: Any, seal: dict[str, Any]) -> None:
    import pydyf

    def target(reference: bytes) -> Any:
        return pdf.objects[int(reference.split()[0])]

    drawn = [target(target(page)["Contents"]).stream for page in pdf.page_references]
    pages = [sha256(_content(pydyf.Stream(commands).data)) for commands in drawn]
    # Left uncompressed, so that the file's hash can be filled in without moving a byte.
    stream = pydyf.Stream([json.dumps(seal | {"pages": pages}, separators=(",", ":")).encode()])
    pdf.add_object(stream)
    pdf.catalog[KEY] = stream.reference


def _content(stream: bytes) -> bytes:
    return stream.partition(b"\nstream\n")[2].removesuffix(b"\nendstream")
