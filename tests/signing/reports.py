"""Reports, keys and forgeries, made once."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from io import BytesIO
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from pypdf import PdfReader, PdfWriter
from pypdf.generic import DecodedStreamObject, NameObject

from reporter.render.html import Pages
from reporter.render.pdf import render_pdf
from reporter.render.printing import BLANK, KEY, file_entry, sha256
from tests.samples import audit_decisions, counts

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"
PASSWORD = "пароль 1"
COUNTS = {"good": (170, 30, 40, 1760), "blocked": (0, 100, 0, 1900)}


@cache
def record(name):
    return audit_decisions(counts(*COUNTS[name]), held_out=True).record


@cache
def report(name="good", own=None):
    return render_pdf(Pages(record(name), own), print)


def make_key(file, name, issuer=None, days=30, password=PASSWORD, authority=False):
    """Writes FILE.p12 and FILE.pem."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    signing_key, signer = issuer or (key, subject)
    certificate = (
        x509.CertificateBuilder(signer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(60))
        .not_valid_after(now + timedelta(days))
        .add_extension(x509.BasicConstraints(authority, None), critical=True)
        .sign(signing_key, hashes.SHA256())
    )
    lock = (
        serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    )
    Path(f"{file}.p12").write_bytes(pkcs12.serialize_key_and_certificates(None, key, certificate, None, lock))
    Path(f"{file}.pem").write_bytes(certificate.public_bytes(serialization.Encoding.PEM))
    return key, subject


def altered(pdf, change, appending=False):
    writer = PdfWriter(BytesIO(pdf), incremental=True) if appending else PdfWriter(clone_from=BytesIO(pdf))
    change(writer)
    writer.write(written := BytesIO())
    return written.getvalue()


def swap_first_page(writer):
    page, other = writer.pages[0], PdfReader(BytesIO(report("blocked"))).pages[0]
    for part in ("/Contents", "/Resources"):
        page[NameObject(part)] = other[part].clone(writer).indirect_reference


def paint_over(writer):
    stream = DecodedStreamObject()
    stream.set_data(writer.pages[1].get_contents().get_data() + b"\n1 g 0 0 400 400 re f")
    writer.pages[1].replace_contents(stream)


def resealed(pdf, **claims):
    """As a forger who has read the source would leave it."""

    def reseal(writer):
        from reporter.render.seal import Seal

        stream = writer.root_object[f"/{KEY}"]
        pages = [sha256(page.get_contents().get_data()) for page in writer.pages]
        seal = Seal.model_validate_json(stream.get_data())
        stream.set_data(
            seal.model_copy(update={"pages": pages, "file": BLANK} | claims).model_dump_json().encode()
        )

    blank = re.sub(rb"%%EOF\s*\Z", b"%%EOF\n", altered(pdf, reseal))
    return blank.replace(file_entry(BLANK), file_entry(sha256(blank)))
