"""The text and links on the first pages of a PDF file."""

import ctypes
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw as pdfium

from spamnb.mail.documents import Passage

_PAGES = 3
_MAX_LINK_BYTES = 4096
_BROKEN_WORD = "\ufffe"  # PDFium's mark for a hyphen at the end of a line


def read(data: bytes) -> Iterator[Passage]:
    document = pypdfium2.PdfDocument(data)
    for number in range(min(len(document), _PAGES)):
        page = document[number]
        text = page.get_textpage().get_text_range().replace(_BROKEN_WORD, "")
        yield Passage(text, list(_links(document, page)))


def _links(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page, position, link):
        target = ctypes.create_string_buffer(_MAX_LINK_BYTES)
        action = pdfium.FPDFLink_GetAction(link)
        pdfium.FPDFAction_GetURIPath(document, action, target, _MAX_LINK_BYTES)
        if target.value:
            yield target.value.decode(errors="replace")
