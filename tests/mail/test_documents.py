"""Attached documents give their text and links, and a bad one costs only itself."""

import os
import select
import time

import pytest

from spamnb.mail.documents import Passage
from spamnb.mail.documents.confinement import read_confined
from tests.mail.parts import bag_of, docx, multipart, part, pdf

LINK = "https://cancel.example.org/"
DRAWING = b"BT /F 12 Tf 9 50 Td (Refund waiting) Tj ET "
CALENDAR = (
    f"BEGIN:VEVENT\r\nDTSTART:never\r\nSUMMARY;LANGUAGE=en:Ref\r\n und\\nwaiting\r\nURL:{LINK}"
)
SVG = f'<svg xmlns="urn:svg"><a href="{LINK}"><text>Refund waiting</text></a></svg>'
DOCUMENTS = {
    "pdf": ("application/pdf", pdf(DRAWING)),
    "docx": (
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        docx("<w:p><w:t>Ref</w:t><w:t>und</w:t><w:tab/><w:t>waiting</w:t></w:p>"),
    ),
    "ics": ("application/ics", CALENDAR.encode()),
    "svg": ("image/svg+xml", SVG.encode()),
}
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
BAD = {
    "damaged.pdf": lambda: b"%PDF-1.4 and no more",
    "damaged.docx": lambda: b"PK and no more",
    "drawings.pdf": lambda: pdf(DRAWING * 1_000_000),
    "elements.docx": lambda: docx("<a>" * 5_000_000),
    "entities.docx": lambda: docx("&e10;", f'<!DOCTYPE d [<!ENTITY e0 "ha">{ENTITIES}]>'),
}
BODY = part("text/plain", "Here is the paper that we spoke about on the telephone last Tuesday.")


@pytest.mark.parametrize("by_name", [False, True])
@pytest.mark.parametrize("ending", DOCUMENTS)
def test_a_document_is_read_by_its_type_or_name(ending, by_name):
    kind, data = DOCUMENTS[ending]
    kind = f"application/octet-stream; name*=utf-8''caf%C3%A9.{ending}" if by_name else kind
    bag = bag_of(multipart("mixed", part("text/plain", "Attached."), part(kind, data)))
    assert bag.words == [b"attached", b"refund", b"waiting"]
    assert b"url:cancel.example.org" in bag.marks
    assert ("attachment:café".encode() in bag.marks) == by_name


@pytest.mark.parametrize("ending", DOCUMENTS)
def test_beside_a_real_body_a_document_is_doubtful(ending):
    bag = bag_of(multipart("mixed", BODY, part(*DOCUMENTS[ending])))
    found = {b"refund", b"waiting", b"url:cancel.example.org"}
    assert found <= set(bag.doubtful)
    assert not found & set(bag.tokens())


@pytest.mark.parametrize("name", BAD)
def test_a_bad_document_costs_only_itself(name):
    bag = bag_of(multipart("mixed", part(f"application/x; name={name}", BAD[name]()), BODY))
    assert {b"telephone", b"disguise:unread-part"} <= {*bag.tokens(), *bag.doubtful}


def spin():
    while True:
        time.process_time()


@pytest.mark.parametrize("fault", [spin, os.abort, lambda: bytearray(1 << 29), lambda: 1 / 0])
def test_what_was_read_before_a_fault_is_kept(fault):
    def read(data):
        yield Passage(data.decode(), [])
        fault()
        yield Passage("after", [])

    passages, is_whole, _ = read_confined(read, b"before", cpu_seconds=0.1)
    assert (passages, is_whole) == ([Passage("before", [])], False)


def test_one_child_serves_until_a_document_fails_and_holds_none_of_our_descriptors():
    def read(data):
        yield Passage(str(os.getpid()), [])
        int(data)

    ours, theirs = os.pipe()
    outcomes = [read_confined(read, data, 0.5) for data in (b"1", b"2", b"fault", b"3")]
    first, second, third, fourth = (outcome.passages[0].text for outcome in outcomes)
    assert first == second == third != fourth
    os.close(theirs)
    assert select.select([ours], [], [], 5)[0]
    os.close(ours)


def _run(text, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{text}</w:t></w:r>"


def _assert_only_bait_is_unsure(ending, data):
    bag = bag_of(part(DOCUMENTS[ending][0], data))
    assert bag.words == [b"refund", b"waiting"]
    assert {*bag.doubtful, *bag.hidden} == {b"bait"}


@pytest.mark.parametrize(
    "settings",
    [
        "<w:vanish/>",
        "<w:textFill><w:noFill/></w:textFill>",
        '<w:color w:val="FEFEFE"/>',
        '<w:color w:val="000000" w:themeColor="background1"/>',
        '<w:sz w:val="2"/>',
        '<w:w w:val="1"/>',
        '<w:spacing w:val="-200"/>',
        '<w:highlight w:val="black"/>',
        '<w:rStyle w:val="child"/>',
    ],
)
def test_odd_runs_of_a_word_file_are_doubtful(settings):
    styles = (
        '<w:style w:styleId="child"><w:basedOn w:val="unseen"/></w:style>'
        '<w:style w:styleId="unseen"><w:rPr><w:vanish/></w:rPr></w:style>'
    )
    usual = '<w:vanish w:val="0"/><w:color w:val="1F497D"/><w:sz w:val="22"/><w:shd w:fill="auto"/>'
    usual += "<w:textOutline><w:noFill/></w:textOutline>"
    runs = _run("Ref") + _run("bait", settings) + _run("und waiting", usual)
    end_mark = "<w:pPr><w:rPr><w:vanish/></w:rPr></w:pPr>"
    _assert_only_bait_is_unsure("docx", docx(f"<w:p>{end_mark}{runs}</w:p>", styles=styles))


def test_invisible_text_does_not_use_up_the_room_for_plain_text():
    bait = f"<w:p>{_run('bait ' * 20_000, '<w:vanish/>')}</w:p>"
    data = docx(f"{bait * 3}<w:p>{_run('Refund waiting')}</w:p>")
    assert bag_of(part(DOCUMENTS["docx"][0], data)).words == [b"refund", b"waiting"]


@pytest.mark.parametrize(
    "setting",
    [b"3 Tr", b"1 g", b"0 0 0 0 k", b"1 Tr 1 G", b"/F 1 Tf", b".1 0 0 .1 0 0 Tm", b"900 0 Td"],
)
def test_odd_text_in_a_pdf_is_doubtful(setting):
    bait = b"q BT /F 12 Tf %b 9 80 Td (bait) Tj ET Q " % setting
    _assert_only_bait_is_unsure("pdf", pdf(bait + DRAWING))


def test_a_pdf_may_size_its_text_by_a_matrix():
    drawing = b"BT /F 1 Tf 12 0 0 12 9 50 Tm (Refund waiting) Tj ET"
    assert bag_of(part("application/pdf", pdf(drawing))).words == [b"refund", b"waiting"]


@pytest.mark.parametrize(
    "lines",
    [
        "COMMENT:bait",
        "CONTACT:bait",
        "SUMMARY:bait",
        "X-ALT-DESC:<p hidden>bait</p>",
        "BEGIN:VALARM\nDESCRIPTION:bait\nEND:VALARM",
    ],
)
def test_an_invitation_shows_only_its_main_fields(lines):
    calendar = f"BEGIN:VEVENT\nSUMMARY:Refund\n{lines}\nDESCRIPTION:waiting\nEND:VEVENT\n"
    _assert_only_bait_is_unsure("ics", calendar.encode())


@pytest.mark.parametrize("is_inline", [False, True])
@pytest.mark.parametrize(
    "hiding",
    [
        '<text display="none">bait</text>',
        '<g opacity="0"><text>bait</text></g>',
        '<text font-size="0">bait</text>',
        '<text visibility="hidden">bait</text>',
        '<g fill="none"><text>bait</text></g>',
        '<text style="fill:#fff">bait</text>',
        '<text fill-opacity="0">bait</text>',
        '<text x="-900">bait</text>',
        '<text transform="scale(.01)">bait</text>',
        "bait",
        "<g><text/>bait</g>",
        "<symbol><text>bait</text></symbol>",
        "<desc>bait</desc><metadata>bait</metadata>",
    ],
)
def test_svg_shows_only_the_text_that_it_draws(hiding, is_inline):
    drawn = '<text fill="#123" transform="translate(9 20)">Refund<tspan x="0" y="9">wait'
    svg = f'<svg><g fill="none">{drawn}<tspan>ing</tspan></tspan></text></g>{hiding}</svg>'
    bag = bag_of(part("text/html", f"<p>{svg}</p>") if is_inline else part("image/svg+xml", svg))
    assert bag.words == [b"refund", b"waiting"]
    assert {*bag.doubtful, *bag.hidden} == {b"bait"}
