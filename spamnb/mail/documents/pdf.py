"""The text and links on the first pages of a PDF file."""

import ctypes
from collections.abc import Iterator
from itertools import groupby
from math import hypot

import pypdfium2
from pypdfium2 import raw as pdfium

from spamnb.mail.documents import SMALLEST_LEGIBLE_POINTS, Passage
from spamnb.mail.html.colours import FAINTEST, is_pale

_PAGES = 3
_MAX_LINK_BYTES = 4096
_BROKEN_WORD = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_ONLY_OUTLINED = (pdfium.FPDF_TEXTRENDERMODE_STROKE, pdfium.FPDF_TEXTRENDERMODE_STROKE_CLIP)


def read(data: bytes) -> Iterator[Passage]:
    document = pypdfium2.PdfDocument(data)
    for number in range(min(len(document), _PAGES)):
        page = document[number]
        yield Passage("", list(_links(document, page)))
        letters = page.get_textpage()
        start = 0
        for is_plain, run in groupby(_plainness(letters, page.get_bbox())):
            count = len(list(run))
            text = letters.get_text_range(start, count).replace(_BROKEN_WORD, "")
            yield Passage(text, [], is_plain)
            start += count


def _plainness(letters: pypdfium2.PdfTextPage, page_box: tuple[float, ...]) -> Iterator[bool]:
    """For each character. Those that were drawn together are judged by the first."""
    handle, last, is_plain = letters.raw, b"", True
    for index in range(letters.count_chars()):
        drawn = pdfium.FPDFText_GetTextObject(handle, index)  # none for a space that PDFium adds
        if drawn and (address := bytes(drawn)) != last:
            last = address
            is_plain = _is_inked(drawn) and _is_legible(letters, index, page_box)
        yield is_plain


def _is_inked(drawn: pdfium.FPDF_PAGEOBJECT) -> bool:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(drawn)
    channels = [ctypes.c_uint() for _ in "rgba"]
    if mode in _ONLY_OUTLINED:
        pdfium.FPDFPageObj_GetStrokeColor(drawn, *channels)
    else:
        pdfium.FPDFPageObj_GetFillColor(drawn, *channels)
    *colour, alpha = (channel.value for channel in channels)
    return not (mode in _UNPAINTED or alpha < 255 * FAINTEST or is_pale(int.from_bytes(colour)))


def _is_legible(letters: pypdfium2.PdfTextPage, index: int, page_box: tuple[float, ...]) -> bool:
    """Whether a character is large enough, and on the page."""
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(letters.raw, index, matrix)
    scale = min(hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d))
    points = abs(pdfium.FPDFText_GetFontSize(letters.raw, index)) * scale
    left, bottom, right, top = page_box
    is_on_page = left <= matrix.e <= right and bottom <= matrix.f <= top
    return bool(points >= SMALLEST_LEGIBLE_POINTS and is_on_page)


def _links(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    position, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page, position, link):
        target = ctypes.create_string_buffer(_MAX_LINK_BYTES)
        action = pdfium.FPDFLink_GetAction(link)
        pdfium.FPDFAction_GetURIPath(document, action, target, _MAX_LINK_BYTES)
        if target.value:
            yield target.value.decode(errors="replace")
