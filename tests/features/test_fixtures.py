"""Each model-written fixture is named for its fault, and must give what its reader sees."""

import pytest

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from tests.support import ROOT, spamnb

FIXTURES = ROOT / "tests" / "fixtures"
USUAL_WORDS = "claim your prize today"
MEETING = "明天 天下 下午 午开 开会 请准 准时 时参 参加"
WORDS = {
    "base64-with-list-footer": "claim your prize today on the list",
    "base64-label-on-gbk": MEETING,
    "base64-label-on-gbk-after-latin": "http www example com 开会",
    "quoted-printable-with-8-bit": "claim your café today zz",
    "utf-8-undeclared": "un café très serré",
    "utf-8-labelled-ascii": "un café très serré",
    "greek-letter-in-unit": "5μm",
    "hindi": "नमस्ते दुनिया",
    "thai": "สวั วัส สดี",
    "japanese": "無料 料で です",
    "only-a-linked-image": "",
    "only-a-frame": "",
    "only-an-attachment": "",
} | {path.stem: MEETING for path in FIXTURES.glob("gbk-*")}
PARTLY_DOUBTFUL = {
    *("comment-not-closed", "hidden-everything", "only-an-image-with-alt", "title-not-closed"),
    *("shown-by-overriding-rule", "shown-inside-zero-size", "shown-white-on-dark"),
}
DISGUISES = {
    "zero-width": "zero-width",
    "styled-letters": "styled-letters",
    "look-alike-letters": "look-alike-letters",
    "entities": "entities",
    "comment-in-word": "split-word",
    "empty-tag-in-word": "split-word",
    "hidden-inline": "hidden-text",
    "hidden-by-style-sheet": "hidden-text",
    "hidden-everything": "hidden-text",
    "hidden-padding": "hidden-text hidden-padding",
    "decoy-plain-part": "decoy-plain-part",
}
MARKS = {
    "only-a-linked-image": "url:shop.example url:cdn.example",
    "only-a-frame": "url:shop.example",
    "only-an-attachment": "attachment:offer part:image/png",
    "leading-from-line": "from:sender",
    "byte-order-mark": "from:sender",
} | {path.stem: "subject:会议 subject:通知" for path in FIXTURES.glob("gbk-*subject*")}


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("*.eml")))
def test_fixture(name, newline):
    bag = tokenize(Message((FIXTURES / f"{name}.eml").read_bytes().replace(b"\n", newline)))
    tokens = {token.decode() for token in bag.tokens()}
    words = [word.decode() for word in bag.words if not word.startswith(b"disguise:")]
    if name in PARTLY_DOUBTFUL:
        assert sorted([*words, *map(bytes.decode, bag.doubtful)]) == sorted(USUAL_WORDS.split())
    else:
        assert words == WORDS.get(name, USUAL_WORDS).split()
    disguises = {token.partition(":")[2] for token in tokens if token.startswith("disguise:")}
    assert disguises == set(DISGUISES.get(name, "").split())
    assert tokens >= set(MARKS.get(name, "").split())


def test_the_command_prints_the_words():
    printed = spamnb("tokens", FIXTURES / "gbk-undeclared.eml").stdout.decode().splitlines()
    assert set(printed) >= set(MEETING.split())
