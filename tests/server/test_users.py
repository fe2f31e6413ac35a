"""A user's model, on top of the site's."""

import json
import re
import shutil

import pytest

from spamnb.scoring.scorer import Scorer
from spamnb.server.users import names
from spamnb.server.users.personal import PersonalScorer, own_weight
from tests.server.daemon import HAM, ME, SPAM, body_of, request, symbols
from tests.support import SAMPLE, UNSEEN, mail, spamnb, status

IS_HAM, IS_SPAM = b"SPAMNB_HAM", b"SPAMNB_SPAM"


@pytest.fixture
def daemon(serve, model, users):
    return serve(model, "--user-models", users, "--mail-user", ME, "--domain", "Example.com")


def teach(daemon, user, action, raw):
    assert b"successfully" in daemon.spamc("-u", user, "-L", action, stdin=raw).stdout


def near_copy(raw):
    return raw.replace(b"Message-ID: <", b"Message-ID: <2.") + b"\nWith a few more words.\n"


def from_elsewhere(raw):
    return re.sub(rb"(?m)^From: .*", b"From: someone@elsewhere.example", raw)


def stamped(daemon, user, raw):
    return body_of(daemon.ask(request("PROCESS", raw, f"User: {user}")))


@pytest.mark.parametrize(
    ("raw", "label", "before", "after"),
    [(SPAM, "ham", IS_SPAM, IS_HAM), (HAM, "spam", IS_HAM, IS_SPAM)],
    ids=["ham", "spam"],
)
def test_a_first_correction_holds_for_its_user_alone(
    daemon, model, users, raw, label, before, after
):
    site = status(model)["messages"]
    assert symbols(daemon, "bob", raw) == symbols(daemon, "bob", near_copy(raw)) == before
    assert list(users.iterdir()) == []
    teach(daemon, "bob", label, raw)
    for copy in (raw, near_copy(raw)):
        assert symbols(daemon, "bob", copy) == after
        assert symbols(daemon, "ann", copy) == symbols(daemon, "", copy) == before
        assert body_of(daemon.ask(request("REPORT", copy, "User: bob"))).startswith(label.encode())
    for other in {path.read_bytes() for path in UNSEEN.iterdir()} - {raw}:
        assert stamped(daemon, "bob", other) == stamped(daemon, "ann", other)
    assert status(model)["messages"] == site
    spamnb("train", SAMPLE, "--alpha", 0.5, "--model", model)
    assert symbols(daemon, "bob", near_copy(raw)) == after


def test_a_first_correction_needs_no_site_model(daemon, model):
    shutil.rmtree(model)
    teach(daemon, "bob", "spam", SPAM)
    assert symbols(daemon, "bob") == symbols(daemon, "bob", near_copy(SPAM)) == IS_SPAM
    assert symbols(daemon, "bob", HAM).startswith(b"SPAMNB_UNSURE")


def test_a_copy_from_another_sender_follows_only_a_correction_to_spam(daemon):
    teach(daemon, "bob", "ham", SPAM)
    teach(daemon, "bob", "spam", HAM)
    assert symbols(daemon, "bob", from_elsewhere(SPAM)) == IS_SPAM
    assert symbols(daemon, "bob", from_elsewhere(HAM)) == IS_SPAM


def test_the_same_header_does_not_make_a_near_copy(daemon):
    note = mail("Shall we meet for lunch on Sunday? Thanks for the notes from the meeting.")
    teach(daemon, "bob", "spam", mail("Cheap watches and pills, order now while stocks last"))
    assert stamped(daemon, "bob", note) == stamped(daemon, "ann", note)


def test_the_latest_word_counts_and_forgetting_undoes_only_that_message(daemon, users):
    teach(daemon, "bob", "spam", HAM)
    teach(daemon, "bob", "spam", SPAM)
    teach(daemon, "bob", "ham", SPAM)
    assert symbols(daemon, "bob", near_copy(SPAM)) == IS_HAM
    teach(daemon, "bob", "forget", SPAM)
    assert symbols(daemon, "bob", SPAM) == symbols(daemon, "bob", near_copy(SPAM)) == IS_SPAM
    assert symbols(daemon, "bob", near_copy(HAM)) == IS_SPAM
    spamnb("learn", "ham", "--model", users / "bob", stdin=HAM)
    assert symbols(daemon, "bob", near_copy(HAM)) == IS_HAM


def test_a_users_correction_comes_before_the_sites(daemon, model):
    spamnb("learn", "ham", "--model", model, stdin=SPAM)
    teach(daemon, "ann", "ham", HAM)
    teach(daemon, "bob", "spam", SPAM)
    assert (symbols(daemon, "ann"), symbols(daemon, "bob")) == (IS_HAM, IS_SPAM)


def test_a_users_mail_takes_over_step_by_step(sample_model, tmp_path):
    """This user calls ham what the site calls spam."""
    site, weights, scores = Scorer.open(str(sample_model)), [], []
    for count in (5, 12, 24):
        for label, folder in (("ham", "spam"), ("spam", "ham")):
            spamnb(
                "learn", label, *sorted((SAMPLE / folder).iterdir())[:count], "--model", tmp_path
            )
        own = Scorer.open(str(tmp_path))
        weights.append(own_weight(own, site))
        scores.append(PersonalScorer(own, site, {}).score(SPAM).log_odds)
    assert weights == [0, 12 / 36, 24 / 48]
    assert site.score(SPAM).log_odds == scores[0] > scores[1] > scores[2]


def test_sorted_mail_outweighs_as_much_of_the_sites(daemon, users):
    spamnb("train", "--ham", SAMPLE / "spam", "--spam", SAMPLE / "ham", "--model", users / "bob")
    assert symbols(daemon, "bob") == IS_HAM


def test_a_trained_user_keeps_their_settings_and_needs_no_site(daemon, model, users):
    spamnb("train", SAMPLE, "--threshold", 99, "--model", users / "lenient")
    spamnb("train", SAMPLE, "--model", users / "plain")
    assert (symbols(daemon, "lenient"), symbols(daemon, "plain")) == (IS_HAM, IS_SPAM)
    shutil.rmtree(model)
    assert stamped(daemon, "plain", SPAM) == (
        spamnb("filter", "--model", users / "plain", stdin=SPAM).stdout
    )


def test_a_user_has_one_model_under_all_their_names(daemon, users):
    teach(daemon, "Bob@EXAMPLE.com", "ham", SPAM)
    assert [path.name for path in users.iterdir()] == ["bob"]
    assert {symbols(daemon, name) for name in ("bob", "Bob", "bob@example.com")} == {IS_HAM}
    assert symbols(daemon, "bob@example.net") == IS_SPAM


def test_a_plus_address_is_its_user_unless_it_has_a_model(users):
    (users / "ann+work").mkdir(parents=True)
    known = names.Users(str(users), ["home.example"])
    assert known.model_of("Bob+shop@home.example") == str(users / "bob")
    assert known.model_of("ann+work") == str(users / "ann+work")


def test_models_stored_under_any_spelling_stay_reachable(daemon, model, users):
    for name in ("Ann@example.com", "Bob"):
        spamnb("learn", "ham", "--model", users / name, stdin=SPAM)
    shutil.copytree(model, users / "bob")
    assert {symbols(daemon, name) for name in ("Ann@example.com", "ann", "Bob")} == {IS_HAM}
    assert symbols(daemon, "bob") == IS_SPAM
    teach(daemon, "ANN", "spam", HAM)
    assert len(list(users.iterdir())) == 3


def test_two_accounts_of_the_system_are_never_one_user(users, monkeypatch):
    monkeypatch.setattr(names, "_is_account", {"Bob", "bob", "Ann"}.__contains__)
    (users / "Bob").mkdir()
    model_of = names.Users(str(users)).model_of
    assert model_of("Bob") != model_of("bob")
    assert model_of("Ann") == model_of("ann")


def test_status_lists_the_users(daemon, model, users):
    teach(daemon, "bob", "ham", SPAM)
    shutil.copytree(model, users / "ann")
    shutil.copytree(model, users / "cy").joinpath("tables").write_bytes(b"damaged")
    command = ["status", "--user-models", users, "--model", model]
    ann, bob, cy = map(json.loads, spamnb(*command, "--json").stdout.splitlines())
    assert bob == {"user": "bob", "messages": {"ham": 1, "spam": 0}, "corrections": 1, "weight": 0}
    assert (ann["user"], ann["weight"], cy["user"]) == ("ann", 2 / 3, "cy")
    assert "damaged" in cy["error"]
    assert b"bob  1 ham, 0 spam (1 correction), weight 0.00\n" in spamnb(*command).stdout
