"""Links give the host that a browser would reach."""

from pathlib import Path

import publicsuffixlist
import pytest

from spamnb.features import suffixes
from spamnb.features.tokenizer import tokenize
from spamnb.mail.links import link_host
from spamnb.mail.message import Message
from tests.support import mail

SHOP = "shop.example.org"
SAFE_LINK = "https://eur01.safelinks.protection.outlook.com/?url={}&data=05"


def bag_of(body, kind="html"):
    raw = mail(body, Content_Type=f"text/{kind}; charset=utf-8")
    return tokenize(Message(b"From: a@mail.example.org\n" + raw.partition(b"\n")[2]))


@pytest.mark.parametrize(
    "address",
    [
        "HTTPS://Shop.Example.ORG./a",
        "https://%73hop.example%2eorg/",
        "https:\\\\shop.example.org\\a",
        "https:shop.example.org",
        "https:////shop.example.org:8080",
        "//shop.example.org",
        "shop.example.org/a.html",
        " \x01ht\ntps://shop.exa\tmple.org ",
        "https://bank.example@shop.example.org",
        f"https://a@{'b' * 500}@shop.example.org",
        "https://shop.example.org\\@bank.example",
        "https://shop.example.org#@bank.example",
        "https://ｓｈｏｐ。exam\u00adple.org",
        SAFE_LINK.format("https%3A%2F%2Fshop.example.org%2Fa"),
        SAFE_LINK.format(
            "https%3A%2F%2Furldefense.com%2Fv3%2F__https%3A%2F%2Fshop.example.org__%3B"
        ),
        "https://urldefense.proofpoint.com/v1/url?u=http://shop.example.org/&k=1",
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__shop.example.org_a&d=1",
        "https://urldefense.com/v3/__https:/shop.example.org/a__;!!b$",
        "https://www.google.com/url?sa=t&q=https://shop.example.org/a",
        "https://shop.example.org/safelinks.protection.outlook.com/?url=https://bank.example",
    ],
    ids=lambda address: ascii(address[:60]),
)
def test_spellings_of_one_host(address):
    assert link_host(address) == SHOP


@pytest.mark.parametrize("address", ["", "#top", "MAILTO:a@b.example", "/a/b", "index.html", "a"])
def test_addresses_with_no_host(address):
    assert link_host(address) == ""


@pytest.mark.parametrize("host", ["192.0.2.1", "3221225985", "0xC0000201", "0300.0.2.1"])
def test_spellings_of_an_ip_address(host):
    assert {b"url:192.0.2.1", b"url:ip-address"} <= set(bag_of(f"http://{host}/", "plain").marks)


def test_punycode_gives_the_tokens_of_its_letters():
    def url_tokens(host):
        marks = bag_of(f'<a href="http://{host}/">go</a>').marks
        return {mark.decode() for mark in marks if mark.startswith(b"url:")}

    expected = {"url:bücher.example", "url:xn--bcher-kva.example", "url:bücher", "url:example"}
    assert url_tokens("xn--bcher-kva.example") == url_tokens("Bücher.example") == expected


@pytest.mark.parametrize(
    "html",
    [
        f'<form action="https://{SHOP}/"><input></form>',
        f'<button formaction="https://{SHOP}/">go</button>',
        f'<meta http-equiv=Refresh content="0; URL=https://{SHOP}/">',
        f"<map><area href=https://{SHOP}/></map>",
        f'<svg><a xlink:href="https://{SHOP}/"><text>go</text></a></svg>',
        '<A HREF="https://&#115;hop.example.org/" href="https://bank.example">go</A>',
        f"{'<a href=https://bank.example>.</a>' * 300}<a href=https://{SHOP}>go</a>",
        f"Go to {SHOP}/sale.",
    ],
    ids=lambda html: html[:20],
)
def test_ways_to_link(html):
    assert {f"url:{SHOP}".encode(), b"same-domain:links"} <= set(bag_of(html).marks)


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See (www.example.org).", b"links:1"),
        ("See https://www.example.org/a.de/b", b"links:1"),
        ("Write to a@www.example.org, and/or read /etc/conf.de/a.", b"links:0"),
    ],
)
def test_links_in_plain_text(text, links):
    assert links in bag_of(text, "plain").marks


@pytest.mark.parametrize(
    ("caption", "misleads"),
    [
        ("https://www.example.org/account", True),
        ("Sign in at <b>www.example</b>.org now", True),
        ("Example.org", True),
        ("www.example.net", False),
        ("report.pdf", False),
        ("Sign in.", False),
    ],
)
def test_a_link_is_judged_by_its_target(caption, misleads):
    marks = bag_of(f'<a href="https://collect.example.net/">{caption}</a>').marks
    assert {b"other-domain:links", b"links:1"} <= set(marks)
    assert (b"disguise:link-text" in marks) == misleads


@pytest.mark.parametrize(
    "html",
    [
        f'<a href="https://{SHOP}/"></a>',
        f'<p hidden><a href="https://{SHOP}/"><img src="https://{SHOP}/a.png">go</a></p>',
        f'<!--[if mso]><a href="https://{SHOP}/">go</a><![endif]-->',
    ],
)
def test_a_link_that_may_not_show_is_not_learned(html):
    bag = bag_of(f"{html} Hello")
    assert b"links:0" in bag.marks
    assert f"url:{SHOP}".encode() not in bag.marks
    assert f"url:{SHOP}".encode() in [*bag.doubtful, *bag.hidden]


@pytest.mark.parametrize(
    ("host", "domain"),
    [
        ("mail.gmx.de", "gmx.de"),
        ("gmx.de", "gmx.de"),
        ("a.shop.co.uk", "shop.co.uk"),
        ("a.shop.github.io", "shop.github.io"),
        ("a.xn--bcher-kva.de", "bücher.de"),
        ("192.0.2.1", "192.0.2.1"),
    ],
)
def test_registered_domains(host, domain):
    assert suffixes.registered_domain(host) == domain


@pytest.mark.parametrize("searches", [0, 1_000_000], ids=["as-a-set", "by-searching"])
def test_registered_domains_agree_with_the_lists_own_parser(searches, monkeypatch):
    monkeypatch.setattr(suffixes, "_MOST_SEARCHES", searches)
    lines = Path(publicsuffixlist.PSLFILE).read_text("utf-8").splitlines()
    rules = [line for line in lines if line and not line.startswith("//")]
    reference = publicsuffixlist.PublicSuffixList()
    for rule in rules[::50] + [rule for rule in rules if rule[0] in "!*"]:
        host = f"a.b{searches}." + rule.lstrip("!").replace("*", "c")
        assert suffixes.registered_domain(host) == reference.privatesuffix(host)
