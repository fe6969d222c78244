import io
import json
import re
import shlex
import subprocess
from functools import cache
from xml.etree import ElementTree

import matplotlib
import pytest
import tinyhtml5
from markdown_it import MarkdownIt
from markupsafe import Markup
from pypdf import PdfReader

from reporter.record.audit import Record
from reporter.record.storage import to_json
from reporter.render.html import Pages
from reporter.render.pdf import html_to_print, render_pdf
from reporter.render.text import render_junit, render_markdown
from reporter.render.typesetting import typeset
from tests.render.audits import AUDITS, HOSTILE, audit
from tests.samples import audit_table, table

PRINTED = ["flagged", "six events", "fifty classes", "long names", "other scripts"]


@cache
def html(name):
    return Pages(audit(name).record).html()


@cache
def pdf(name, paper="a4"):
    return render_pdf(Pages(audit(name).record, paper=paper), pytest.fail)


def words(page):
    return Markup(re.sub(r"(?s)<(style|script|pre)\b.*?</\1>", "", page).replace("<", " <")).striptags()


@pytest.mark.parametrize("name", AUDITS)
@pytest.mark.slow
def test_every_audit_reads_as_prose_and_survives_json(name):
    record = audit(name).record
    for text in (words(html(name)), repr(audit(name)), render_markdown(record)):
        assert not re.findall(
            r"\b(?:nan|None(?! of| declared)|inf|True(?! class)|False(?! alarm)|Undefined)\b"
            r"|\w+\.value|[a-z]\.[A-Z]",
            text,
        )
    assert len(html(name).encode()) < 1_000_000
    assert Record.model_validate(json.loads(to_json(record), parse_constant=pytest.fail)) == record
    suite = ElementTree.fromstring(render_junit(record))[0]
    assert bool(suite.findall("*/failure")) == (record.status in ("blocked", "insufficient-evidence"))
    assert len(suite.findall("*/failure")) == int(suite.get("failures"))


@pytest.mark.parametrize("name", PRINTED)
@pytest.mark.slow
def test_the_pdf_is_bounded_and_page_one_is_one_page(name):
    record, reader = audit(name).record, PdfReader(io.BytesIO(pdf(name)))
    texts = [page.extract_text() for page in reader.pages]
    assert len(pdf(name)) < 1_000_000 and len(texts) <= 16
    assert "Date and signature" in texts[0] and "CONTENTS" in texts[1].replace(" ", "")
    for number, text in enumerate(texts, 1):
        assert f"Page {number} of {len(texts)}" in text and record.provenance.report_id in text
    assert reader.attachments["audit.json"] == [to_json(record)]
    assert "Provenance" in [entry.title for entry in reader.outline]


@pytest.mark.slow
def test_page_one_holds_every_criterion_and_waiver_on_letter_paper_too():
    pages = PdfReader(io.BytesIO(pdf("long names", "letter"))).pages
    text = pages[0].extract_text()
    assert list(pages[0].mediabox[2:]) == [612, 792] and "CONTENTS" in pages[1].extract_text().replace(
        " ", ""
    )
    assert text.count("Waived by") == 2 and len(re.findall("at least |at most |over 0", text)) == 5


@pytest.mark.slow
def test_the_pdf_is_valid_tagged_pdf_a_3(program, tmp_path):
    paths = [tmp_path / "latin.pdf", tmp_path / "others.pdf"]
    for path, name in zip(paths, ("flagged", "other scripts"), strict=True):
        path.write_bytes(pdf(name))
    checked = subprocess.run([program("verapdf"), "--flavour", "3a", *paths], capture_output=True, text=True)
    assert checked.stdout.count('isCompliant="true"') == 2, checked.stdout[:3000]


@pytest.mark.slow
def test_a_character_that_no_font_has_names_the_package():
    warnings = []
    render_pdf(Pages(audit_table(table(500, 6), about={"name": "\U0010fffd"}).record), warnings.append)
    assert len(warnings) == 1 and "fonts-noto-cjk" in warnings[0]


def test_the_users_words_stay_text():
    record, page = audit("hostile names").record, html("hostile names")
    tree = tinyhtml5.parse(page, namespace_html_elements=False)
    assert not list(tree.iter("img")) and len(list(tree.iter("script"))) == 1
    assert HOSTILE in "".join(tree.find(".//h1").itertext())
    assert f"y {HOSTILE}" in shlex.split("".join(tree.find(".//pre[@id='command']").itertext()))
    assert ElementTree.fromstring(render_junit(record))[0][0].get("classname").startswith(HOSTILE)
    ticket = MarkdownIt("commonmark").enable("table").render(render_markdown(record))
    assert set(re.findall(r"<(\w+)", ticket)) <= {
        "h2",
        "p",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "ul",
        "li",
        "strong",
    }
    assert "$\\frac$[bold]{{7*7}}" in Markup(ticket).striptags() and "@a" not in ticket
    assert "<img src=http" in repr(audit("hostile names"))


def test_the_page_names_no_address():
    assert not re.findall(r'(?:src|href)="(?!#|data:)|url\((?!#|data:)|@import', html("flagged"))


@pytest.mark.slow
def test_no_identifier_reaches_a_document():
    frame = table().assign(
        customer=[f"SECRET{row // 2:05d}" for row in range(1200)],
        email=[f"u{row}@example.org" for row in range(1200)],
    )
    record = audit_table(frame, group="customer").record
    assert not re.search("SECRET|example.org", Pages(record).html() + to_json(record).decode())


def test_every_chart_has_a_text_alternative():
    charts = re.findall(r"<svg [^>]*>(<title>[^<]{12,}</title>)?", html("flagged"))
    assert len(charts) >= 14 and all(charts)


def test_a_notebook_shows_the_summary_alone():
    shown = audit("flagged")._repr_html_()
    assert (
        shown.startswith("<iframe") and "Do not judge it by accuracy" in shown and "Provenance" not in shown
    )


@pytest.mark.parametrize("name", PRINTED)
@pytest.mark.slow
def test_page_numbers_are_those_that_css_itself_would_give(name):
    def texts(html):
        pages = PdfReader(io.BytesIO(typeset(html).write_pdf())).pages
        return [re.sub(r"\s", "", page.extract_text()) for page in pages]

    ours = html_to_print(Pages(audit(name).record))
    by_css = """
    .page i::after { content: target-counter(attr(data-at url), page) }
    #contents a::after { content: target-counter(attr(href), page) }
    """
    assert "data-at" in ours and texts(ours) == texts(ours.replace("</style>", f"{by_css}</style>", 1))


def test_the_users_matplotlib_settings_do_not_restyle_the_charts():
    own = {
        "svg.fonttype": "path",
        "text.usetex": True,
        "font.size": 30,
        "lines.linewidth": 9,
        "path.simplify": False,
    }
    usual = html("clear")
    with matplotlib.rc_context(own):
        assert Pages(audit("clear").record).html() == usual


def test_each_finding_links_to_a_section_that_is_there():
    record, tree = audit("flagged").record, tinyhtml5.parse(html("flagged"), namespace_html_elements=False)
    linked = {link.get("href")[1:] for link in tree.iterfind(".//section[@id='checks']//a")}
    raised = {one.section for one in record.findings if one.outcome == "raised"} - {"checks"}
    assert {"performance", "strategies"} <= raised <= linked
    assert linked <= {section.get("id") for section in tree.iter("section")}
