"""Build MIME parts and documents for tests."""

import base64
import io
import zipfile
import zlib
from itertools import count

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message

_BOUNDARIES = count()


def part(kind, content, *fields):
    """Bytes are sent as base64, and text as it is."""
    if isinstance(content, bytes):
        content = base64.encodebytes(content).decode()
        fields = (*fields, "Content-Transfer-Encoding: base64")
    return "\n".join([f"Content-Type: {kind}", *fields, "", content])


def multipart(subtype, *parts):
    boundary = f"b{next(_BOUNDARIES)}x"
    body = "".join(f"--{boundary}\n{inner}\n" for inner in parts)
    return part(f"multipart/{subtype}; boundary={boundary}", f"{body}--{boundary}--\n")


def bag_of(root):
    return tokenize(Message(f"From: sender@example.com\n{root}".encode()))


def pdf(drawing, link="https://cancel.example.org/"):
    """One page, with `drawing` as its compressed content."""
    stream = zlib.compress(drawing)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 100]/Contents 4 0 R"
        b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        b"/Annots[<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(%s)>>>>]>>endobj\n"
        b"4 0 obj<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>\n%%%%EOF\n" % (link.encode(), len(stream), stream)
    )


def docx(paragraphs, prologue="", link="https://cancel.example.org/", styles=""):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        document = f'{prologue}<w:document xmlns:w="urn:w">{paragraphs}</w:document>'
        files.writestr("word/document.xml", document)
        files.writestr("word/styles.xml", f'<w:styles xmlns:w="urn:w">{styles}</w:styles>')
        relationship = f'<Relationship Type="a/hyperlink" Target="{link}"/>'
        files.writestr("word/_rels/document.xml.rels", f"<All>{relationship}</All>")
    return archive.getvalue()
