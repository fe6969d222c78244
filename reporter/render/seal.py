"""What a PDF says of its own making: how to draw it again, and hashes that show a later edit.

Anyone can compute a seal, so it shows accidents and careless edits. Only drawing the pages again from the
record, or a signature, shows a forgery.
"""

from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

from reporter.render.html import LOGOS, Pages
from reporter.render.printing import BLANK, sha256
from reporter.render.templates import BUILT_IN

STYLE_FILES = (".jinja", ".css", ".js", ".po")


class Seal(BaseModel):
    model_config = ConfigDict(defer_build=True)

    release: str
    paper: Literal["a4", "letter"]
    language: str
    templates: str  # the hash of the built-in ones
    style: str | None  # and of the user's own
    record: str
    pages: list[str]  # the hash of what each page draws
    file: str = BLANK  # the hash of the whole PDF, with this left blank


def style_sha256(folder: Path) -> str:
    """The same wherever the folder is, and whichever line ends its checkout has."""
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes().replace(b"\r\n", b"\n")
        for path in folder.rglob("*")
        if (path.suffix in STYLE_FILES or path.name in LOGOS) and path.is_file()
    }
    return sha256("".join(f"{name} {sha256(files[name])}\n" for name in sorted(files)).encode())


def seal_of(pages: Pages, record: bytes) -> Seal:
    """As far as it is known before the pages are drawn."""
    return Seal(
        release=version("imbreport"),
        paper=pages.paper,  # type: ignore[arg-type]
        language=pages.language.code,
        templates=style_sha256(BUILT_IN),
        style=style_sha256(pages.own) if pages.own else None,
        record=sha256(record),
        pages=[],
    )
