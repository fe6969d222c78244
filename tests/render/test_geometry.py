"""Where things land on the PDF's pages, read from the boxes that WeasyPrint laid out."""

import re
from functools import cache

import pytest

from reporter.render.html import Pages
from reporter.render.pdf import html_to_print
from reporter.render.typesetting import typeset
from tests.render.audits import audit, twelve_classes

pytestmark = pytest.mark.slow
REPORTS = [
    ("flagged", "a4"),
    ("long names", "letter"),
    ("twelve long names", "a4"),
    ("six events", "letter"),
    ("hostile names", "a4"),
]
each_report = pytest.mark.parametrize("report", REPORTS, ids=" on ".join)


@cache
def pages(name, paper):
    return [page._page_box for page in typeset(html_to_print(Pages(audit(name).record, paper=paper))).pages]


def boxes(box, *kinds):
    return [one for one in box.descendants(placeholders=True) if type(one).__name__ in kinds]


def text(box):
    return " ".join("".join(one.text for one in boxes(line, "TextBox")) for line in boxes(box, "LineBox"))


def bottom(box):
    return box.content_box_y() + box.height


@each_report
def test_nothing_lies_outside_the_page_or_its_cell(report):
    for page in pages(*report):
        body, left = page.children[0], page.content_box_x()
        for box in boxes(body, "TextBox", "TableBox", "BlockReplacedBox"):
            assert left - 1 <= box.position_x <= box.position_x + box.width <= left + page.width + 1, box
            assert box.position_y + box.height <= bottom(page) + 2, box
        for cell in boxes(body, "TableCellBox"):
            edge = cell.content_box_x() + cell.width + cell.padding_right
            over = max((one.position_x + one.width - edge for one in boxes(cell, "TextBox")), default=0)
            assert over < 3, text(cell)  # a name's own padding may reach into the gap between cells


@each_report
def test_each_heading_shares_its_page_with_evidence(report):
    for page in pages(*report):
        for section in boxes(page.children[0], "BlockBox"):
            if section.element_tag != "section" or section.element.get("id") in ("summary", "contents"):
                continue
            blocks = boxes(section, "BlockBox", "BlockReplacedBox", "TableRowBox")
            evidence = [
                one
                for one in blocks
                if one.element_tag.endswith(("svg", "tr", "li", "pre"))
                or "finding" in one.element.get("class", "")
            ]
            has_any = any(one.tag in ("table", "figure") for one in section.element.iter())
            for heading in (one for one in blocks if one.element_tag in ("h2", "h3", "figcaption")):
                below = [
                    one for one in (evidence if has_any else blocks) if one.position_y > heading.position_y
                ]
                assert below, text(heading)


@each_report
def test_the_last_page_is_not_nearly_empty(report):
    last = pages(*report)[-1]
    used = max(map(bottom, boxes(last.children[0], "LineBox"))) - last.content_box_y()
    assert used > 0.25 * last.height


@each_report
def test_page_numbers_in_the_contents_and_findings_are_those_of_their_sections(report):
    starts, links = {}, []
    for number, page in enumerate(pages(*report), 1):
        for box in page.children[0].descendants():
            if box.element_tag == "section":
                starts.setdefault(box.element.get("id"), number)
            elif box.element_tag == "a" and (
                shown := re.search(r"\d+", " ".join(t.text for t in boxes(box, "TextBox")))
            ):
                links.append((box.element.get("href")[1:], int(shown[0])))
    assert len({target for target, _ in links}) == len(starts) - 1 < len(links)
    assert links == [(target, starts[target]) for target, _ in links]


def test_a_matrix_of_twelve_long_names_is_whole_and_tells_them_apart():
    [matrix] = [
        table
        for page in pages("twelve long names", "a4")
        for table in boxes(page, "TableBox")
        if "matrix" in table.element.get("class", "")
    ]
    head, *rows = [[text(cell) for cell in row.children] for row in boxes(matrix, "TableRowBox")]
    assert head[1:] == [str(number) for number in range(1, 13)]
    assert len({re.sub(r"^[\d ]+", "", row[0]) for row in rows}) == 12
    frame, names = twelve_classes()
    right = frame.w * (frame[names].idxmax(axis=1) == frame.y)
    recall = right.groupby(frame.y).sum() / frame.w.groupby(frame.y).sum()
    labels = [event.label for event in audit("twelve long names").record.events]
    assert [row[place] for place, row in enumerate(rows, 1)] == [f"{recall[label]:.0%}" for label in labels]


@pytest.mark.parametrize("ending", ["\n", " <b>more</b>"])
def test_a_sentence_that_just_fits_its_line_is_not_broken_early(ending):
    sentence = "The audit trained the model, and it is not one that was submitted."

    def lines(widths):
        html = "".join(f'<p style="width: {width}px">{sentence}{ending}</p>' for width in widths)
        blocks = [box for page in typeset(html).pages for box in boxes(page._page_box, "BlockBox")]
        return [boxes(block, "LineBox")[0] for block in blocks if block.element_tag == "p"]

    width = boxes(lines([600])[0], "TextBox")[0].width
    assert min(len(text(line)) for line in lines([width + step for step in range(-8, 8)])) > 50
