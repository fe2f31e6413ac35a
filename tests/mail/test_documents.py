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
    assert (passages, is_whole) == ([("before", [])], False)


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
