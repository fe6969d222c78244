"""A filed PDF as a viewer shows it: its pages, its seal, and the place where signatures go."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError
from pypdf import PdfReader
from pypdf.generic import IndirectObject, StreamObject

from reporter.errors import InputError, MachineError
from reporter.render.printing import BLANK, KEY, file_entry, sha256
from reporter.render.seal import Seal
from reporter.stored import REMEDY

END_OF_SUMMARY = "end-of-summary"  # page one is free for signatures from this anchor down
END_OF_REVISION = re.compile(rb"startxref\s+\d+\s+%%EOF\n?")
# Links up the tree, and how a stream is packed, change nothing that is seen.
UNSEEN = {"/Parent", "/P", "/StructParent", "/StructParents", "/Length", "/Filter", "/DecodeParms"}
ACTIVE = ("/OpenAction", "/AA", "/OCProperties", "/JavaScript", "/XFA")  # these can alter any page
SLACK = 0.5  # points


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def overlaps(self, other: "Box") -> bool:
        across = min(self.right, other.right) - max(self.left, other.left)
        return min(across, min(self.top, other.top) - max(self.bottom, other.bottom)) > SLACK


@contextmanager
def pdf_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MachineError, MemoryError):
        raise
    except Exception as error:  # a damaged PDF can fail anywhere in a parser
        raise InputError(f"{path} is a damaged PDF. {REMEDY}") from error


class FiledPdf:
    def __init__(self, content: bytes) -> None:
        self.content, self.reader = content, PdfReader(BytesIO(content))
        self._hashes: dict[int, str] = {}

    @cached_property
    def seal(self) -> Seal | None:
        stream = self.reader.root_object.get(f"/{KEY}")
        try:
            return None if stream is None else Seal.model_validate_json(stream.get_object().get_data())
        except ValidationError:
            return None

    def as_sealed(self) -> "FiledPdf | None":
        """The file before anything was appended to it; None if those bytes have changed."""
        entry = file_entry(self.seal.file if self.seal else "")
        end = END_OF_REVISION.search(self.content, max(self.content.find(entry), 0))
        first = self.content[: end.end()] if end else b""
        if self.seal is None or sha256(first.replace(entry, file_entry(BLANK))) != self.seal.file:
            return None
        return self if first == self.content else FiledPdf(first)

    def anchor(self, name: str) -> tuple[float, float] | None:
        """The top left corner of an element of page one."""
        place = self._anchors.get(name)
        if place is None or self.reader.get_destination_page_number(place) != 0:
            return None
        return float(place.left), float(place.top)

    @cached_property
    def _anchors(self) -> Any:
        return self.reader.named_destinations

    def signatures(self) -> list[tuple[int, Any]]:
        """Each signature's page and widget."""
        return [
            (number, widget)
            for number, page in enumerate(self.reader.pages)
            for widget in _annotations(page)
            if widget.get("/Subtype") == "/Widget" and "/V" in widget and widget.get("/FT") == "/Sig"
        ]

    def stamps(self) -> list[Box]:
        return [_box(widget) for number, widget in self.signatures() if number == 0]

    def drawings(self) -> list[str]:
        """The hash of each page's own commands, as in the seal."""
        streams = (page.get_contents() for page in self.reader.pages)
        return [sha256(b"" if stream is None else stream.get_data()) for stream in streams]

    @cached_property
    def fingerprints(self) -> list[str]:
        """A hash of all that shapes each page, but for signatures that hide nothing."""
        root = self.reader.root_object
        holders: list[Any] = [root, *(root[name] for name in ("/Names", "/AcroForm") if name in root)]
        active = [name for holder in holders for name in ACTIVE if name in holder]
        free, prints = self.anchor(END_OF_SUMMARY), []
        for number, page in enumerate(self.reader.pages):
            harmless = self._harmless(number, free[1] if free and number == 0 else 0)
            notes = [note for note in _annotations(page) if not any(note is one for one in harmless)]
            shown = {**page, "/Annots": notes, "active": active, "free": None if number else free}
            prints.append(self._hash(shown))
        return prints

    def _harmless(self, page: int, free_below: float) -> list[Any]:
        """Signatures that are invisible, or lie in the room left for them and clear of one another."""
        widgets = [widget for number, widget in self.signatures() if number == page]
        covered = [Box(-1e9, free_below, 1e9, 1e9), *map(_box, widgets)]
        return [
            widget
            for index, widget in enumerate(widgets, 1)
            if not any(map(covered[index].overlaps, covered[:index]))
        ]

    def _hash(self, value: Any) -> str:
        if isinstance(value, IndirectObject):
            if value.idnum not in self._hashes:
                self._hashes[value.idnum] = "itself"
                self._hashes[value.idnum] = self._hash(value.get_object())
            return self._hashes[value.idnum]
        if isinstance(value, dict):
            parts = sorted(f"{key} {self._hash(part)}" for key, part in value.items() if key not in UNSEEN)
            data = _undated(value.get_data()) if isinstance(value, StreamObject) else b""
            return sha256(repr(parts).encode() + data)
        if isinstance(value, list | tuple):
            return sha256(repr(list(map(self._hash, value))).encode())
        return f"{value:.4f}" if isinstance(value, int | float) else repr(value)


def _undated(data: bytes) -> bytes:
    """An embedded font notes when it was unpacked, and so do the checksums over that."""
    if not data.startswith((b"\x00\x01\x00\x00", b"OTTO")):
        return data
    entries = range(12, 12 + 16 * int.from_bytes(data[4:6]), 16)
    entry = next((at for at in entries if data[at : at + 4] == b"head"), None)
    if entry is None:
        return data
    head, undated = int.from_bytes(data[entry + 8 : entry + 12]), bytearray(data)
    for start, length in ((entry + 4, 4), (head + 8, 4), (head + 28, 8)):
        undated[start : start + length] = bytes(length)
    return bytes(undated)


def _annotations(page: Any) -> list[Any]:
    return [note.get_object() for note in page.annotations or ()]


def _box(widget: Any) -> Box:
    x1, y1, x2, y2 = map(float, widget["/Rect"])
    return Box(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))
