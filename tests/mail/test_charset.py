import pytest
from hypothesis import given
from hypothesis import strategies as st

from spamnb.mail.charset import to_text
from spamnb.mail.message import Message
from tests.support import mail

UNDECLARED = {
    "gbk": "明天下午三点在会议室讨论项目进度，请大家准时参加",
    "big5": "明天下午三點在會議室討論專案進度，請大家準時參加",
    "shift_jis": "明日の会議は午後三時から始まりますので資料をご持参ください",
    "iso2022_jp": "明日の会議は午後三時から始まります",
    "euc_kr": "내일 오후 세 시에 회의실에서 회의가 있습니다",
    "koi8_r": "семинар состоится завтра в нашем офисе, просим подтвердить участие",
    "cp1251": "Семинар состоится завтра в нашем офисе, просим подтвердить участие",
    "cp874": "การประชุมจะเริ่มในวันพรุ่งนี้ เวลาบ่ายสามโมง กรุณานำเอกสารมาด้วย",
    "cp1252": "La réunion aura lieu à côté du café, près de la forêt",
}


@pytest.mark.parametrize("codec", UNDECLARED)
@pytest.mark.parametrize("declared", ["", "us-ascii", "unknown-8bit"])
def test_an_undeclared_charset_is_detected(codec, declared):
    assert to_text(UNDECLARED[codec].encode(codec), declared) == UNDECLARED[codec]


@given(st.binary(min_size=1, max_size=12), st.integers(1, 20))
def test_whatever_is_detected_can_be_decoded(piece, copies):
    assert to_text(b"word \xe9" + piece * copies).startswith("word ")


@pytest.mark.parametrize("codec", ["utf-7", "utf-16-le", "utf-16be"])
def test_text_that_looks_like_ascii_is_decoded_as_declared(codec):
    assert to_text("Завтра".encode(codec), codec) == "Завтра"


@pytest.mark.parametrize("declared", ["", "iso-2022-kr", "iso-2022-cn", "hz", "idna", "base64"])
def test_no_name_blanks_the_text(declared):
    assert "pills" in to_text(b"<meta charset=iso-2022-cn>\xe9 pills", declared)


def test_a_flowed_line_may_break_inside_a_word():
    raw = mail("Cheap pi \nlls", Content_Type="text/plain; format=flowed; delsp=yes")
    assert Message(raw).texts == ["Cheap pills"]
