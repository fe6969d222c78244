"""The documents of one audit, and the files saved beside them."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from reporter.commands import destinations
from reporter.commands.destinations import NAMES, located, signed
from reporter.commands.folder import Moves, archiving, publish
from reporter.commands.printer import Printer, PrinterFailed, open_printer
from reporter.commands.stopping import stoppable
from reporter.errors import MachineError
from reporter.record.audit import Record
from reporter.record.storage import to_json
from reporter.render.fonts import check_fonts
from reporter.render.html import Pages, print_styles
from reporter.render.language import ENGLISH, Language
from reporter.render.pdf import start_pdf, why_no_pdf
from reporter.render.templates import check_templates
from reporter.render.text import render_junit, render_markdown

Warn = Callable[[str], None]


@dataclass(frozen=True)
class Outputs:
    """What a command is to write, and the inputs that it must leave alone."""

    folder: Path | None
    formats: Sequence[str]
    templates: Path | None
    paper: str
    inputs: Sequence[Path] = ()
    saved: Mapping[str, Path] = field(default_factory=dict)  # by option
    keep: Collection[str] = ()  # formats that are in place already
    language: Language = ENGLISH
    printer: Printer | None = None

    @property
    def _wants_pdf(self) -> bool:
        return self.folder is not None and "pdf" in self.formats

    @property
    def no_pdf(self) -> str | None:
        return why_no_pdf() if self._wants_pdf and not self.printer else None

    @property
    def documents(self) -> dict[str, Path]:
        """By format. Without Pango the record is kept, from which the PDF can be made later."""
        formats = {*self.formats, "json"} - {"pdf"} if self.no_pdf else self.formats
        folder = self.folder
        return {
            kind: folder / name
            for kind, name in NAMES.items()
            if kind in {*formats} - {*self.keep} and folder is not None
        }

    def check(self) -> None:
        check_templates(self.templates)
        if "pdf" in self.documents:
            check_fonts(self.language)
        destinations.check_apart([*self.documents.values(), *self.saved.values()])
        for option, path in self.saved.items():
            destinations.check_saved(option, path, self.inputs)
        if self.folder is not None:
            destinations.check_documents(
                self.folder, [path.name for path in self.documents.values()], self.inputs
            )

    def load_charts(self) -> None:
        if {"html", "pdf"} & self.documents.keys():
            import_module("reporter.render.charts.catalogue")
            import_module("reporter.render.charts.drawing")

    @contextmanager
    def with_printer(self, jobs: int) -> Iterator["Outputs"]:
        styles = partial(print_styles, self.templates, self.paper, self.language)
        with open_printer(jobs if self._wants_pdf else 1, styles) as printer:
            yield replace(self, printer=printer)

    @stoppable()
    def write(self, record: Record, warn: Warn, saved: Mapping[str, bytes] | None = None) -> list[Path]:
        with suppress(PrinterFailed):
            return self._write(record, warn, saved)
        return replace(self, printer=None)._write(record, warn, saved)

    def _write(self, record: Record, warn: Warn, saved: Mapping[str, bytes] | None) -> list[Path]:
        """Render everything first, then put it in place together."""
        pages, report_id = (
            Pages(record, self.templates, self.paper, self.language),
            record.provenance.report_id,
        )
        renderers: dict[str, Callable[[], bytes]] = {
            "html": lambda: signed(pages.html(), report_id),
            "json": lambda: to_json(record),
            "md": lambda: signed(render_markdown(record, self.templates, self.language), report_id),
            "junit": lambda: signed(render_junit(record, self.language), report_id),
        }
        if "pdf" in self.documents:  # started first and awaited last
            renderers["pdf"] = start_pdf(pages, warn, self.printer.run if self.printer else partial)
        made = {kind: render() for kind, render in renderers.items() if kind in self.documents}
        files = {path: made[kind] for kind, path in self.documents.items()}
        documents = {path.name: content for path, content in files.items()}
        for option, content in (saved or {}).items():
            path = self.saved[option]
            files |= {path: content, destinations.receipt_of(path): destinations.receipt(content)}

        def make_room() -> Moves:
            self.check()
            moves.extend([] if self.folder is None else archiving(self.folder, documents, report_id))
            return moves

        moves: Moves = []
        publish(files, make_room)
        for _, kept in moves:
            if kept.name == NAMES["pdf"] and b"/ByteRange" in kept.read_bytes():
                warn(f"The earlier report was signed. It is kept as {kept}.")
        paths = [*self.documents.values(), *self.saved.values()]
        if self.folder is not None and self.no_pdf:
            raise MachineError(
                f"Wrote {' and '.join(map(str, paths))}, but no PDF. {self.no_pdf} Then run: "
                f"imbreport render {self.folder / NAMES['json']}"
            )
        return [path if path.exists() else located(path) for path in paths]
