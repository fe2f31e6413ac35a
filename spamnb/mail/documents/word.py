"""The text and links of a Word file (.docx), which is a zip archive of XML files."""

import re
from collections.abc import Iterator
from io import BytesIO
from posixpath import join, normpath, split
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from spamnb.mail.documents import Passage
from spamnb.mail.documents.word_styles import Styles, local_name

_FIELD_LINK = r'HYPERLINK\s+"([^"]+)"'
_GAPS = ("tab", "br", "cr")


def read(data: bytes) -> Iterator[Passage]:
    archive = ZipFile(BytesIO(data))
    # The main file may have any name, which the archive's own relationships give.
    named = _targets(archive, "_rels/.rels", "/officeDocument")
    main = named[0].lstrip("/") if named else "word/document.xml"
    folder, name = split(main)
    relationships = f"{folder}/_rels/{name}.rels".lstrip("/")
    yield Passage("", _targets(archive, relationships, "/hyperlink"))
    named = _targets(archive, relationships, "/styles")
    sheet = normpath(join(folder, named[0] if named else "styles.xml")).lstrip("/")
    styles = Styles(_xml(archive, sheet))
    for _, element in iterparse(archive.open(main)):
        if local_name(element) == "p":
            yield from _paragraph(element, styles)
            element.clear()


def _paragraph(paragraph: Element, styles: Styles) -> Iterator[Passage]:
    is_plain = styles.are_plain(_settings(paragraph, "pPr"))
    plain, odd, codes = [], [], []
    for run in filter(len, paragraph.iter()):
        codes += [item.text or "" for item in run if local_name(item) == "instrText"]
        if not (text := "".join(map(_text, run))):
            continue
        if is_plain and styles.are_plain(_settings(run, "rPr")):
            plain.append(text)
            odd.append(" ")
        else:
            odd.append(text)
            plain.append(" " if text.isspace() else "")
    yield Passage("".join(plain), re.findall(_FIELD_LINK, "".join(codes)))
    yield Passage("".join(odd), [], is_plain=False)


def _settings(element: Element, kind: str) -> Iterator[Element]:
    for group in element:
        if local_name(group) == kind:
            for setting in group:
                if local_name(setting) != "rPr":  # in a paragraph's, it is only for the end mark
                    yield from setting.iter()


def _targets(archive: ZipFile, path: str, kind: str) -> list[str]:
    relationships = _xml(archive, path)
    return [item.get("Target", "") for item in relationships if item.get("Type", "").endswith(kind)]


def _xml(archive: ZipFile, path: str) -> Element:
    return fromstring(archive.read(path)) if path in archive.namelist() else Element("missing")


def _text(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    return " " if name in _GAPS else ""
