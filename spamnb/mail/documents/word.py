"""The text and links of a Word file (.docx), which is a zip archive of XML files."""

import re
from collections.abc import Iterator
from io import BytesIO
from posixpath import split
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from spamnb.mail.documents import Passage

_FIELD_LINK = r'HYPERLINK\s+"([^"]+)"'
_GAPS = ("tab", "br", "cr")


def read(data: bytes) -> Iterator[Passage]:
    archive = ZipFile(BytesIO(data))
    # The main file may have any name, which the archive's own relationships give.
    named = _targets(archive, "_rels/.rels", "/officeDocument")
    main = named[0].lstrip("/") if named else "word/document.xml"
    folder, name = split(main)
    yield Passage("", _targets(archive, f"{folder}/_rels/{name}.rels".lstrip("/"), "/hyperlink"))
    for _, element in iterparse(archive.open(main)):
        if _name(element) == "p":
            codes = [item.text or "" for item in element.iter() if _name(item) == "instrText"]
            links = re.findall(_FIELD_LINK, "".join(codes))
            yield Passage("".join(map(_text, element.iter())), links)
            element.clear()


def _targets(archive: ZipFile, path: str, kind: str) -> list[str]:
    if path not in archive.namelist():
        return []
    relationships = fromstring(archive.read(path))
    return [item.get("Target", "") for item in relationships if item.get("Type", "").endswith(kind)]


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _text(element: Element) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    return " " if name in _GAPS else ""
