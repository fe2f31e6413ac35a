"""`learn` and `forget`."""

import os
import random
import shutil
from email.message import EmailMessage
from email.parser import BytesParser
from itertools import permutations
from statistics import median

import pytest

from spamnb.features.keys import KEY_BYTES, token_key
from tests.model.mailboxes import (
    contents,
    holds_key,
    labels,
    learn,
    mbox,
    message,
    messages,
    stamped,
    tables,
    train,
    write,
)
from tests.support import SAMPLE, UNSEEN, spamnb, status, verdicts


def verdict(model, raw):
    return verdicts(model, stdin=raw)[0]["verdict"]


def scores(model, path):
    return [found["log_odds"] for found in verdicts(model, path)]


@pytest.mark.parametrize(("kind", "label", "sign"), [("ham", "spam", 1), ("spam", "ham", -1)])
def test_near_copies_follow_a_correction_and_other_mail_hardly_moves(
    large_model, tmp_path, kind, label, sign
):
    raw = message(kind, 900, "walnut harbour lantern")
    near = write(tmp_path / "near.eml", raw.replace(b"lantern", b"lamp").replace(b"<", b"<x"))
    others = write(tmp_path / "others", mbox(messages("ham", 20, 950) + messages("spam", 20, 950)))
    near_before, others_before = scores(large_model, near), scores(large_model, others)
    assert verdict(large_model, raw) == kind

    learn(large_model, label, raw)
    assert verdict(large_model, raw) == label
    step = sign * (scores(large_model, near)[0] - near_before[0])
    drifts = [abs(a - b) for a, b in zip(others_before, scores(large_model, others), strict=True)]
    assert step > 1
    assert median(drifts) < step / 100
    assert max(drifts) < step / 4


def test_the_latest_correction_holds_through_train_and_fresh(model):
    file = SAMPLE / "ham" / "choir.eml"
    raw = file.read_bytes()
    for label in ("spam", "ham", "spam"):
        learn(model, label, raw)
        assert verdict(model, raw) == label
    assert b"0 messages as spam; 1 already known" in learn(model, "spam", raw).stdout
    for arguments in (None, [], ["--fresh"]):
        if arguments is not None:
            train(model, SAMPLE, *arguments)
        assert verdict(model, raw) == "spam"
        facts = status(model)
        assert (facts["messages"], facts["corrections"]) == ({"ham": 23, "spam": 25}, 1)


def test_the_copy_that_was_corrected_keeps_its_verdict(large_model, large_corpus):
    raw = b"Received: from relay.example.com by mx.example.com\n" + message("ham", 1)
    learn(large_model, "spam", raw)
    train(large_model, large_corpus, "--fresh")
    assert verdict(large_model, raw) == "spam"


def test_every_order_of_moving_learning_and_training(model, maildir):
    """Each message meets the three acts in its own order, and all share the runs of `train`."""
    orders = list(permutations(["move", "learn", "train"]))
    raws = [stamped(message("ham", n), "ham") for n in range(len(orders))]
    files = [maildir.put("inbox", n, raw, days_ago=9) for n, raw in enumerate(raws)]
    train(model, maildir.path)
    for before_the_run in (True, False):
        for n, order in enumerate(orders):
            at = order.index("train")
            for act in order[:at] if before_the_run else order[at + 1 :]:
                if act == "move":
                    files[n] = maildir.move(files[n], "junk")
                else:
                    learn(model, "ham", raws[n])
        train(model, maildir.path)
    expected = {
        f"ham{n}": "spam" if order.index("move") > order.index("learn") else "ham"
        for n, order in enumerate(orders)
    }
    assert labels(model) == expected
    train(model, maildir.path, "--fresh")
    assert labels(model) == expected


def test_a_move_made_by_copying_and_deleting_later_ends_a_correction(model, maildir):
    file = maildir.put("inbox", 1, message("ham", 1))
    train(model, maildir.path)
    learn(model, "ham", b"", file)
    shutil.copy(file, maildir.folders["junk"] / "cur")
    assert not train(model, "--quiet", maildir.path).stderr
    assert labels(model) == {"ham1": "ham"}
    file.unlink()
    train(model, maildir.path)
    assert labels(model) == {"ham1": "spam"}


def test_attached_learns_the_forwarded_message_and_not_its_wrapper(model):
    wrapper = EmailMessage()
    wrapper["Subject"] = "Fwd: look at this"
    wrapper.set_content("noteham1")
    wrapper.add_attachment(BytesParser().parsebytes(message("ham", 2)))
    learn(model, "spam", wrapper.as_bytes(), "--attached")
    assert labels(model) == {"ham2": "spam"}
    assert verdict(model, message("ham", 2)) == "spam"
    done = learn(model, "spam", message("ham", 3), "--attached", code=os.EX_DATAERR)
    assert b"no message is attached" in done.stderr


def test_learn_refuses_an_unknown_class_and_what_is_not_mail(model):
    before = contents(model)
    assert b"ham, spam" in learn(model, "spma", message("ham", 1), code=os.EX_USAGE).stderr
    learn(model, "spam", b"", code=os.EX_DATAERR)
    assert contents(model) == before


def test_learn_alone_builds_a_model(tmp_path):
    for kind in ("ham", "spam"):
        learn(tmp_path / "new", kind, b"", SAMPLE / kind)
    found = verdicts(tmp_path / "new", UNSEEN / "ham-meeting.eml", UNSEEN / "spam-prize.eml")
    assert [each["verdict"] for each in found] == ["ham", "spam"]


def test_forget_is_exact_and_only_learn_brings_the_message_back(model, maildir):
    before, raw = tables(model), message("ham", 1, "quinceberry")
    maildir.put("inbox", 1, raw)
    train(model, maildir.path)
    learn(model, "spam", raw)
    assert holds_key(model, b"quinceberry")

    assert b"Forgot 1 message." in spamnb("forget", "--model", model, stdin=raw).stdout
    for arguments in ([], ["--fresh", SAMPLE]):
        assert b"1 left out" in train(model, maildir.path, *arguments).stdout
        assert tables(model) == before
        assert not holds_key(model, b"quinceberry")
    learn(model, "ham", raw)
    assert labels(model) == {"ham1": "ham"}


def test_no_forgotten_word_stays_in_pages_that_sqlite_rearranged(model, tmp_path):
    chance = random.Random(1)
    raws = {
        n: message("ham", n, " ".join(map(str, range(chance.randrange(400))))) for n in range(600)
    }
    train(model, "--ham", write(tmp_path / "all.mbox", mbox(raws.values())))
    for _ in range(2):
        some = [raws.pop(n) for n in chance.sample(sorted(raws), 220)]
        spamnb("forget", "--model", model, write(tmp_path / "some.mbox", mbox(some)))
    held = b"".join(contents(model).values())
    keys = {n: token_key(b"noteham%d" % n).to_bytes(KEY_BYTES, "little") for n in range(600)}
    assert {n for n, key in keys.items() if key in held} == raws.keys()
