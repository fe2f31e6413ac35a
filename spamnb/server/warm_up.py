"""Score a few messages before the first request, which would otherwise be several times slower.

Libraries load and patterns compile on first use, Python speeds up code that has run a few times,
and a forked worker copies each page of memory when it first touches it.
"""

from contextlib import suppress

from spamnb.features.tokenizer import tokenize
from spamnb.mail.message import Message
from spamnb.server.models import Models

_ROUNDS = 10
_HEADER = b"""\
Authentication-Results: mx.example.com; spf=pass (comment); dkim=pass header.d=example.net
Received: from mail.example.net (mail.example.net [192.0.2.1]) by mx.example.com with ESMTP
DKIM-Signature: v=1; d=example.net; s=mail
From: =?utf-8?Q?Caf=C3=A9?= <news@mail.example.net>
To: "A Reader" <reader@example.com>
Subject: [SPAM] News for 2 weeks
Date: Mon, 1 Jan 2024 00:00:00 +0000
Message-ID: <1@example.net>
"""
_ALTERNATIVES = b"""\
Content-Type: multipart/alternative; boundary="b"

--b
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: base64

Q2Fm6Q==
--b
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

<html><style>p.a, #b { color: #333 } @media (max-width: 9px) { td { display: none } }</style>
<div style=3D"display:none">Preview&zwnj;</div><!-- comment --><table bgcolor=3D"white"><tr><td>
<p class=3D"a" style=3D"color:rgb(9,9,9);font-size:12px">Caf=C3=A9 =E2=80=94 <b>ne</b>ws<br>
<a href=3D"https://www.example.co.uk/a?b=3D%2F">example.org</a><img src=3D"https://example.net/a">
--b--
"""
_BODIES = (
    _ALTERNATIVES,
    b"\n" + b"Plain words, from $5 at http://www.example.org/a or a@example.org.\n" * 60,
    "Content-Type: text/plain; charset=utf-8\n\n你好世界".encode(),
    "\nДобрый день, это письмо без кодировки".encode("cp1251"),
)


def warm_up(models: Models) -> None:
    for body in _BODIES * _ROUNDS:
        # Should the model or a library be broken, the requests will say so.
        with suppress(Exception):
            bag = tokenize(Message(_HEADER + body))
            models.site().score_bag(bag)
