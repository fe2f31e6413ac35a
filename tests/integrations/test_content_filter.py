"""The content filter that `recipe postfix` used to print, which servers still have installed."""

import pytest

from tests.integrations.postfix import KEEP_A_COPY, Postfix
from tests.integrations.recipes import (
    FAULTS,
    FORGED,
    HAM,
    SPAM,
    break_program,
    install,
    released_recipe,
    stamps,
    wait_for,
)


@pytest.fixture
def postfix(site, site_spamnb, site_model):
    postfix = Postfix(site)
    install(released_recipe("postfix", spamnb=site_spamnb, model=site_model, user="nobody"), site)
    postfix.postconf("-P", f"{postfix.port}/inet/content_filter=spamnb:")
    return postfix


def test_mail_is_stamped_once_and_keeps_its_envelope(postfix):
    with postfix.running():
        postfix.send(SPAM + b".\nafter a lone dot\n", sender="")
        postfix.send(FORGED)
        ham, spam = sorted(postfix.delivered(2), key=stamps)
    assert (stamps(ham), stamps(spam)) == ([b"ham"], [b"spam"])
    assert ham.startswith(b"Return-Path: <sender@example.com>\n")
    assert spam.startswith(b"Return-Path: <>\n")
    assert spam.endswith(SPAM.partition(b"\n\n")[2] + b".\nafter a lone dot\n")


@pytest.mark.parametrize("fault", FAULTS)
def test_mail_stays_in_the_queue_when_spamnb_fails(postfix, site_spamnb, fault):
    break_program(site_spamnb, fault)
    with postfix.running():
        postfix.send(SPAM)
        [queued] = wait_for(lambda: postfix.queued(["deferred"]), postfix.log)
    assert SPAM.splitlines()[-1] in queued.read_bytes()
    assert list(postfix.site.glob("home/*/new/*")) == []


@pytest.mark.parametrize(("override", "copies"), [("", 2), ("no_address_mappings", 1)])
def test_an_alias_gets_two_copies_without_the_documented_setting(postfix, override, copies):
    postfix.postconf("-e", KEEP_A_COPY)
    postfix.postconf("-P", f"{postfix.port}/inet/receive_override_options={override}")
    with postfix.running():
        postfix.send(HAM)
        assert len(postfix.delivered(1)) == 1
        assert len(postfix.delivered(copies, "other")) == copies
