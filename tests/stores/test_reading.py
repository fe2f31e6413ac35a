import bz2
import gzip
import io
import lzma
import os
import sys
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spamnb.errors import UnreadableMailError
from spamnb.mail.stamp import BOM
from spamnb.stores import growth, mbox, reading
from spamnb.stores.files import find_files
from spamnb.stores.mail_file import Holds
from spamnb.stores.marks import Rule
from spamnb.stores.reading import Piece, read_piece
from spamnb.stores.store import Skipped

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FROM = b"From a@example.com Mon Jan  3 10:00:00 2022\n"
MAIL = b"Subject: a\n\nhi\n"
ENTRY = FROM + MAIL + b"\n"
HAM = Rule("ham")
COMPRESSORS = pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])
NEWLINES = pytest.mark.parametrize("newline", [b"\n", b"\r\n"])


def write(path, data, rule=HAM):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return next(find_files(str(path), Counter()))._replace(rule=rule)


def items(file, start=0):
    batches = reading.batches([(file, start)])
    return [item for batch in batches for piece in batch for item in read_piece(piece)]


@pytest.fixture
def read(tmp_path):
    """The bytes of each message, or why it was skipped."""
    return lambda data, name="box": [item[0] for item in items(write(tmp_path / name, data))]


@NEWLINES
@pytest.mark.parametrize(
    "separator",
    [
        FROM,
        b"From \n",
        b"From - \n",
        b"From - Mon Jan 03 10:00:00 2022\n",
        b"From a at example.com  Mon Jan  3 10:00:00 2022\n",
        b"From 1844@xxx Mon Jan 03 10:00:00 +0000 2022\n",
        b"From a@example.com\n",
        b"From MAILER-DAEMON Mon, 3 Jan 2022 10:00:00 +0100\n",
    ],
)
def test_separators(read, separator, newline):
    data = (separator + MAIL + b"\n").replace(b"\n", newline) * 2
    assert read(data) == [MAIL.replace(b"\n", newline)] * 2


@NEWLINES
@pytest.mark.parametrize(
    "text",
    [b"From Rome with love\nYear: 1963\n", b"From Monday 10:30\nRoom: 2\n", FROM + b"said he\n"],
)
def test_unquoted_from_in_a_body(read, text, newline):
    assert len(read((ENTRY + text + b"\n" + ENTRY).replace(b"\n", newline))) == 2


def test_one_level_of_quoting_is_removed(read):
    assert read(FROM + MAIL + b">From a\n>>From b\n") == [MAIL + b"From a\n>From b\n"]


@pytest.mark.parametrize("lead", [BOM, b"\n\n", b" \r\n"])
def test_mbox_after_a_bom_or_blank_lines(read, lead):
    assert read(lead + ENTRY * 2) == [MAIL, MAIL]


def test_damaged_first_message_hides_no_others(read):
    assert read(FROM + b"junk\n\n" + ENTRY) == [b"junk\n", MAIL]


@pytest.mark.parametrize(
    "data",
    [
        *(b"To: a", b"X-Any: 1\n\nhi", b"From : a\nTo : b\n", BOM + MAIL, b"\r\n\n" + MAIL),
        *(MAIL.decode().encode(name) for name in ("utf-16", "utf-16-le", "utf-16-be")),
        MAIL + b"\n" + ENTRY,
        MAIL + b"x" * 300_000,
    ],
    ids=lambda data: repr(data[:12]),
)
def test_single_message_is_unchanged(read, data):
    assert read(data) == [data]
    assert reading.one_message(data) == data


@pytest.mark.parametrize(
    "data", [b"Note: milk\n", b"unseen: 1-3\n", b"From here on\nwe walk\n", b"\0\1\2", b"12\n13\n"]
)
def test_not_mail(tmp_path, data):
    assert items(write(tmp_path / "a", data)) == [Skipped("not mail", False)]
    with pytest.raises(UnreadableMailError):
        reading.one_message(data)


@pytest.mark.parametrize(
    ("magic", "remedy"),
    [(b"!BDN", "readpst"), (b"\xd0\xcf\x11\xe0", "msgconvert"), (b"CRYPTED", "doveadm")],
)
def test_foreign_store_is_refused_with_a_remedy(tmp_path, magic, remedy):
    [item] = items(write(tmp_path / "a", magic + bytes(100_000)))
    assert item.refused
    assert remedy in item.reason


def test_maildir_file_and_standard_input_are_never_split(read):
    assert read(ENTRY * 2, "cur/1:2,S") == [MAIL + b"\n" + ENTRY]
    assert reading.one_message(ENTRY * 2) == MAIL + b"\n" + ENTRY


@NEWLINES
def test_emlx(read, newline):
    def emlx(flags):
        plist = b"<?xml?><plist><key>flags</key><integer>%d</integer></plist>" % flags
        return (b"%d    \n" % len(MAIL) + MAIL + plist).replace(b"\n", newline)

    assert read(emlx(1)) == [reading.one_message(emlx(3))] == [MAIL.replace(b"\n", newline)]
    assert read(emlx(3)) == ["deleted"]


@pytest.mark.parametrize(
    ("field", "reason"),
    [
        (b"X-Mozilla-Status: 0009\n", "deleted"),
        (b"X-Mozilla-Status2: 00200000\n", "deleted"),
        (b"X-Status: AD\n", "deleted"),
        (b"X-Status: T\n", "draft"),
        (b"X-Status: Delivered\n", None),
        (b"X-Mozilla-Status: 0000\n", None),
    ],
)
def test_flags_in_an_mbox(read, field, reason):
    assert read(FROM + field + MAIL + ENTRY) == [reason or field + MAIL, MAIL]


def test_gmail_label_that_cannot_be_decoded(tmp_path):
    data = FROM + b"X-Gmail-Labels: =?utf-7?q?+2AA-?=,Spam\n" + MAIL
    assert [
        item.standing.label for item in items(write(tmp_path / "a", data, Rule(takeout=True)))
    ] == ["spam"]


@COMPRESSORS
def test_compressed(read, module):
    assert read(module.compress(ENTRY) + module.compress(ENTRY * 2)) == [MAIL] * 3
    assert read(module.compress(MAIL), "cur/1") == [MAIL]
    assert reading.one_message(module.compress(MAIL)) == MAIL


@COMPRESSORS
def test_damaged_compression_is_refused(tmp_path, module):
    last = items(write(tmp_path / "a", module.compress(ENTRY * 50)[:-12]))[-1]
    assert last.refused
    assert "damaged" in last.reason


@pytest.mark.parametrize(("start", "filler"), [(MAIL, b"a"), (ENTRY, b"a"), (b"", b"From \nTo:\n")])
def test_decompression_bomb(tmp_path, start, filler):
    bomb = zstd.compress(start) + zstd.compress(filler * 10_000_000) * 1000
    found = items(write(tmp_path / "a", bomb))
    assert found[-1].refused
    assert len(found) < 200_000


def test_message_past_the_limit_keeps_its_position(read, monkeypatch):
    monkeypatch.setattr(mbox, "MAX_MESSAGE_BYTES", 1000)
    first, large, last = read(ENTRY + FROM + MAIL + b"a" * 900_000 + b"\n" + ENTRY)
    assert (first, last) == (MAIL, MAIL)
    assert "limit" in large


def test_large_mbox_is_cut_into_ranges(tmp_path):
    mails = [b"Subject: %d\n\n%b\n" % (n, b"a" * 5000) for n in range(1000)]
    file = write(tmp_path / "a", b"".join(FROM + mail + b"\n" for mail in mails))
    assert len(list(reading.batches([(file, 0)]))) == 5
    assert [item.raw for item in items(file)] == mails


def test_small_files_are_batched(tmp_path):
    file = write(tmp_path / "a", MAIL)
    assert [len(batch) for batch in reading.batches([(file, 0)] * 300)] == [128, 128, 44]


def test_mail_appended_after_the_scan_waits_for_the_next_run(tmp_path):
    file = write(tmp_path / "a", ENTRY * 2)
    (tmp_path / "a").write_bytes(ENTRY * 3)
    assert len(items(file)) == 2


@pytest.mark.parametrize(
    ("old", "new", "grew"),
    [
        (ENTRY, ENTRY * 2, True),
        (ENTRY[:-1], ENTRY * 2, True),
        (ENTRY[:-4], ENTRY * 2, False),
        (ENTRY, ENTRY.replace(b"hi", b"ho") + ENTRY, False),
        (ENTRY * 2, ENTRY, False),
        (MAIL, MAIL + ENTRY, False),
        (gzip.compress(ENTRY), gzip.compress(ENTRY) * 2, False),
    ],
    ids=["appended", "late blank", "half written", "rewritten", "compacted", "no mbox", "gzip"],
)
def test_grew_only(tmp_path, old, new, grew):
    before = growth.checksum(write(tmp_path / "a", old).path, len(old))
    file = write(tmp_path / "a", new)
    assert growth.grew_only(file, len(old), before) is grew
    if grew:
        assert [item.raw for item in items(file, len(old))] == [MAIL]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("1:2,FS", MAIL), ("1:2,T", "moved or removed")],
)
def test_maildir_file_renamed_before_it_is_read(tmp_path, name, expected):
    (tmp_path / "cur").mkdir()
    file = write(tmp_path / "new/1", MAIL)
    os.rename(file.path, tmp_path / "cur" / name)
    assert [item[0] for item in items(file)] == [expected]


def test_unreadable_file_is_refused(tmp_path):
    file = write(tmp_path / "a", MAIL)._replace(path=str(tmp_path))
    assert [item.refused for item in items(file)] == [True]


def test_process_substitution():
    source, sink = os.pipe()
    os.write(sink, ENTRY * 2)
    os.close(sink)
    [file] = find_files(f"/dev/fd/{source}", Counter())
    assert (file.holds, file.version) == (Holds.STREAM, None)
    assert [item.raw for item in items(file)] == [MAIL] * 2
    os.close(source)


@pytest.mark.parametrize(
    ("name", "data", "time"),
    [
        ("a.mbox", ENTRY, 1641204000),
        ("a.eml", ENTRY, 5),
        ("a", MAIL, 5),
        ("cur/1", ENTRY, 5),
        ("a.mbox", b"From \nReceived: by b; 3 Jan 2022 11:00 +0100\n" + MAIL, 1641204000),
    ],
)
def test_delivery_time(tmp_path, name, data, time):
    file = write(tmp_path / name, data)._replace(modified=5)
    assert items(file)[0].standing.delivered == time


@pytest.mark.parametrize(
    ("data", "paths"),
    [(b"a b\r\n\nc", ["a b", "c"]), (b"a\nb\0\xff\0", ["a\nb", "\udcff"]), (b"", [])],
)
def test_listed_paths(data, paths):
    assert list(reading.listed_paths(io.BytesIO(data))) == paths


FRAGMENTS = [
    ENTRY,
    FROM,
    MAIL,
    BOM,
    b"From \r\n",
    b"From x\n",
    b"\n",
    b">",
    b"x" * 2040,
    b"\x1f\x8b",
]
JUMBLE = st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=5), max_size=20).map(b"".join)
SEEDED = settings(derandomize=True, deadline=None)


@SEEDED
@given(JUMBLE, st.data())
def test_any_ranges_give_the_same_messages_as_the_whole(tmp_path_factory, jumble, data):
    file = write(tmp_path_factory.getbasetemp() / "ranges", b"\n" + ENTRY + jumble)
    cuts = sorted({0, file.size} | data.draw(st.sets(st.integers(0, file.size))))
    ranged = [item for span in pairwise(cuts) for item in read_piece(Piece(file, *span))]
    assert ranged == items(file)


@SEEDED
@given(JUMBLE, st.integers(1, 3000))
def test_splitting_loses_no_byte_in_any_chunks(jumble, size):
    data = ENTRY + jumble
    chunks = [data[at : at + size] for at in range(0, len(data), size)]
    entries = list(mbox.split(chunks, True, len(data)))
    assert entries == list(mbox.split([data], True, len(data)))
    assert b"".join(entries) == data


@SEEDED
@given(JUMBLE)
def test_any_input_gives_an_item(data):
    assert list(reading.read_stream(io.BytesIO(data)))
