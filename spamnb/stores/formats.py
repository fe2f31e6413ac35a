"""Tell from a file's first bytes what it is."""

import re

from spamnb.mail.stamp import BOM, header_end

HEAD_BYTES = 64 * 1024
DBOX = (
    "in Dovecot's dbox format; name the account as imaps://USER@HOST, or copy it with "
    "`doveadm backup -u USER maildir:DIR:LAYOUT=fs` and name that folder"
)

_ENCRYPTED = "encrypted; decrypt it first"
_ZIP, _TAR, _TAR_OFFSET = b"PK\x03\x04", (b"ustar\x0000", b"ustar  \0"), 257
_FOREIGN = {
    _ZIP: "a zip archive; unpack it with unzip and name the folder",
    b"!BDN": "an Outlook .pst or .ost file; convert it to mbox with readpst",
    b"\xd0\xcf\x11\xe0": "an Outlook .msg or other Office file; convert mail with msgconvert",
    b"\xcf\xad\x12\xfe": "an Outlook Express .dbx file; convert it to EML with undbx",
    b"CRYPTED": "encrypted by Dovecot; export the mail with doveadm backup or doveadm fetch",
    b"Dovecot-LZ4": "in Dovecot's LZ4 format; export the mail with doveadm backup or doveadm fetch",
    b"\x04\x22\x4d\x18": "compressed with LZ4; unpack it with lz4 -d",
    b"-----BEGIN PGP MESSAGE": _ENCRYPTED,
    b"-----BEGIN AGE ENCRYPTED": _ENCRYPTED,
    b"age-encryption.org/": _ENCRYPTED,
    b"Salted__": _ENCRYPTED,
    # OpenPGP's session key packets, for a passphrase and for the usual key sizes.
    **dict.fromkeys((b"\x8c\x0d\x04", b"\x84\x5e\x03", b"\x85\x01", b"\x85\x02"), _ENCRYPTED),
}
_MAIL_FIELDS = (
    *(b"return-path:", b"received:", b"from:", b"subject:", b"delivered-to:", b"to:", b"cc:"),
    *(b"date:", b"message-id:", b"mime-version:", b"content-type:", b"content-disposition:"),
    *(b"content-transfer-encoding:", b"bcc:", b"sender:", b"reply-to:", b"in-reply-to:"),
    *(b"references:", b"envelope-to:", b"dkim-signature:", b"authentication-results:"),
    *(b"received-spf:", b"newsgroups:"),
)
_MAIL_FAMILIES = (b"x-", b"resent-", b"list-", b"arc-")
_NAME_BYTES = bytes(range(33, 127))


def peek(path: str, offset: int = 0) -> bytes:
    try:
        with open(path, "rb") as file:
            file.seek(offset)
            return file.read(HEAD_BYTES)
    except OSError:
        return b""  # whoever reads the file reports it


def foreign_format(head: bytes) -> str | None:
    """What a store that we cannot read is, and what to do about it."""
    if head.startswith(_TAR, _TAR_OFFSET):
        return "a tar archive; unpack it with tar -xf and name the folder"
    if _is_dbox(head):
        return DBOX
    return next((advice for magic, advice in _FOREIGN.items() if head.startswith(magic)), None)


def text_start(head: bytes) -> int:
    """The offset after any byte order mark and blank lines."""
    if not head.startswith((BOM, b"\n", b"\r", b" ", b"\t")):
        return 0
    start = len(BOM) if head.startswith(BOM) else 0
    text = len(head) - len(head[start:].lstrip())
    return max(start, head.rfind(b"\n", 0, text) + 1)


def is_field(line: bytes) -> bool:
    name, colon, _ = line.partition(b":")
    name = name.rstrip(b" \t")
    return bool(name and colon) and not name.translate(None, _NAME_BYTES)


def is_mail(head: bytes) -> bool:
    """One header is enough, but it must be one of mail's: `Note: buy milk` is not."""
    if head[:32].lower().startswith(_MAIL_FIELDS):
        return True
    if head.startswith(_ZIP) or head.startswith(_TAR, _TAR_OFFSET) or _is_dbox(head):
        return False  # though the header of a message inside may follow
    head = head[:HEAD_BYTES]
    if encoding := _utf16(head):
        head = head.decode(encoding, "replace").encode()
    head = head[text_start(head) :].lstrip()
    lines = head[: header_end(head)].lower().splitlines()
    known = sum(_is_mail_field(line) for line in lines)
    if not known:
        return False
    # Several of mail's fields outweigh a damaged first line.
    return is_field(lines[0]) or lines[0].startswith((b"from ", b">from ")) or known >= 3


def without_emlx(data: bytes) -> tuple[bytes, bytes]:
    """The message and the property list of Apple Mail's format; other data, as it is."""
    start = emlx_start(data)
    if not start:
        return data, b""
    end = start + int(data[:start])
    if data[end : end + 64].lstrip()[:5] not in (b"<?xml", b"<plis", b""):
        # Changing the line endings leaves the count wrong.
        plist = data.rfind(b"<?xml", start)
        end = plist if plist > 0 and b"<plist" in data[plist:] else len(data)
    return data[start:end], data[end:]


def emlx_start(head: bytes) -> int:
    """The offset after a line that holds only a byte count, else 0."""
    count = re.match(rb"\d{1,10} {0,20}\r?\n", head) if head[:1].isdigit() else None
    return count.end() if count else 0


def _is_dbox(head: bytes) -> bool:
    """Its first line gives a version, a header size and a time: `2 M1e C65a0b1c2`."""
    return head.startswith((b"1 M", b"2 M")) and bool(re.match(rb". M[0-9a-f]+ C[0-9a-f]+", head))


def _is_mail_field(line: bytes) -> bool:
    name = line.partition(b":")[0].rstrip() + b":"
    return is_field(line) and (name in _MAIL_FIELDS or name.startswith(_MAIL_FAMILIES))


def _utf16(head: bytes) -> str | None:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    if head[1:4:2] == b"\0\0":
        return "utf-16-le"
    return "utf-16-be" if head[0:3:2] == b"\0\0" else None
