"""The report as one self-contained HTML page, for the screen or for print."""

import base64
import re
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from reporter.record.audit import Record
from reporter.render.formats import plain
from reporter.render.language import ENGLISH, Language, speaking
from reporter.render.templates import BUILT_IN, make_environment, template_errors, with_record
from reporter.render.vocabulary import Vocabulary

LOGOS = {"logo.svg": "image/svg+xml", "logo.png": "image/png", "logo.jpg": "image/jpeg"}
COLOUR = re.compile(r"--([a-z]+):\s*(#[0-9a-fA-F]{6}|#[0-9a-fA-F]{3})\b")


def _data_url(path: Path, media_type: str) -> Markup:
    return Markup("data:{};base64,{}").format(media_type, base64.b64encode(path.read_bytes()).decode())


def house_style(own: Path | None, paper: str, language: Language) -> dict[str, Any]:
    """What the templates need that does not come from a record."""
    # The user's colours come after the built-in ones, so theirs may be just a few.
    themes = [folder / "theme.css" for folder in (BUILT_IN, own) if folder]
    logos = [(own / name, kind) for name, kind in LOGOS.items() if own and (own / name).is_file()]
    return {
        "theme": Markup("\n".join(path.read_text("utf-8") for path in themes if path.is_file())),
        "paper": paper,
        "language": language.tag,
        "logo": _data_url(*logos[0]) if logos else None,
        "fonts": {
            weight: _data_url(BUILT_IN / "fonts" / f"Inter-{style}.woff", "font/woff")
            for weight, style in ((400, "Regular"), (600, "SemiBold"))
        },
    }


def print_styles(own: Path | None, paper: str, language: Language) -> str:
    """The stylesheet of the PDF, which is known before its record is."""
    with template_errors(own), speaking(language):
        styles = make_environment(own, language).get_template("styles.css.jinja")
        return language.typeset(styles.render(house_style(own, paper, language), medium="print"))


class Pages:
    """Both layouts of one record, sharing its charts."""

    def __init__(
        self, record: Record, own: Path | None = None, paper: str = "a4", language: Language = ENGLISH
    ) -> None:
        self.record, self.own, self.paper, self.language = record, own, paper, language
        self._layout: dict[str, Any] = {}  # for imported macros, which see only globals

    @cached_property
    def _environment(self) -> jinja2.Environment:
        from reporter.render.charts.catalogue import CHARTS
        from reporter.render.charts.drawing import draw

        environment = with_record(self.record, self.own, self.language)
        style = house_style(self.own, self.paper, self.language)
        palette = dict(COLOUR.findall(style["theme"]))
        vocabulary = Vocabulary(self.language, environment.globals["r"]["about"], self.record.goal.top_k)  # type: ignore[index]
        word = vocabulary.fill

        @cache
        def chart(name: str, description: str) -> Markup:
            terms = environment.get_template("wording/terms.jinja").module
            worded = CHARTS[name](self.record).worded(word, lambda code: plain(terms.strategy(code)))  # type: ignore[attr-defined]
            return Markup(draw(worded, name, plain(description), palette))

        environment.globals |= style | {"chart": chart, "layout": self._layout}
        return environment

    def html(self, **layout: Any) -> str:
        """`medium` is screen, print or notebook; `squeeze` from 0 up leaves more off page one."""
        name = "monitor/report.html.jinja" if self.record.monitoring else "report.html.jinja"
        self._layout |= {"medium": "screen", "squeeze": 0, "only_summary": False} | layout
        return self.part(name, **self._layout)

    def part(self, template: str, **values: Any) -> str:
        with template_errors(self.own), speaking(self.language):
            return self.language.typeset(self._environment.get_template(template).render(values).lstrip())


def render_notebook(record: Record, own: Path | None, language: Language = ENGLISH) -> str:
    """Page one in a frame of its own, so that its styles and the notebook's leave each other alone."""
    page = Pages(record, own, language=language).html(medium="notebook", only_summary=True)
    frame = Markup('<iframe title="{}" sandbox srcdoc="{}" style="width:100%;height:68em;border:0"></iframe>')
    return str(frame.format(language.gettext("Summary"), page))
