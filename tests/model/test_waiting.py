"""Cron must not teach the filter its own mistakes."""

import random

from tests.model.mailboxes import age, holds_key, labels, mbox, message, stamped, train, write
from tests.support import mail


def test_mail_waits_a_week_only_where_our_verdict_filed_it(model, maildir):
    cases = [
        ("inbox", "ham", 6, None),
        ("inbox", "unsure", 6, None),
        ("archive", "ham", 6, None),
        ("junk", "spam", 6, None),
        ("junk", "spam", -30, None),
        ("inbox", "ham", 8, "ham"),
        ("junk", "spam", 8, "spam"),
        ("junk", "ham", 0, "spam"),
        ("junk", "unsure", 0, "spam"),
        ("inbox", "spam", 0, "ham"),
    ]
    for n, (folder, verdict, days_ago, _) in enumerate(cases):
        maildir.put(folder, n, stamped(message("ham", n), verdict), days_ago)
    assert b"5 waiting" in train(model, maildir.path).stdout
    assert labels(model) == {f"ham{n}": case[3] for n, case in enumerate(cases) if case[3]}
    # No file has changed, so this takes what the ledger remembers of them.
    assert b"Learned 4 messages" in train(model, maildir.path, "--wait-days", 5).stdout


def test_in_an_mbox_the_from_line_says_when_mail_came(model, tmp_path):
    old, new = (stamped(message("spam", n, Date="1 Jan 2001 10:00 +0000"), "spam") for n in (1, 2))
    undated = b"From sender@example.com\n" + stamped(message("spam", 3), "spam")
    junk = write(tmp_path / "junk.mbox", mbox([old], 8) + mbox([new], 6) + undated, days_ago=30)
    train(model, "--spam", junk)
    assert labels(model) == {"spam1": "spam"}


def test_waiting_mail_that_is_deleted_leaves_no_words(model, maildir):
    file = maildir.put("junk", 1, stamped(mail("quinceberry"), "spam"))
    train(model, maildir.path)
    assert holds_key(model, b"quinceberry")
    file.unlink()
    train(model, maildir.path)
    assert not holds_key(model, b"quinceberry")


def test_a_month_of_deliveries_moves_deletions_and_nightly_runs(model, maildir):
    """The filter is wrong a third of the time, and the user takes up to five days to notice."""
    chance, home = random.Random(5), {"ham": "inbox", "spam": "junk"}
    files, moves, deletions, due, expected = {}, {}, {}, {}, {}
    for day in range(30):
        for kind, other in (("ham", "spam"), ("spam", "ham")):
            name, wrong = f"{kind}{day}", chance.random() < 1 / 3
            verdict = other if wrong else kind
            files[name] = maildir.put(home[verdict], name, stamped(message(kind, day), verdict))
            due[name] = day + (chance.randrange(6) if wrong else 7), kind
            moves[name] = due[name][0] if wrong else None
            deletions[name] = day + chance.randrange(1, 25)
        for name, file in list(files.items()):
            when, kind = due[name]
            if deletions[name] == day:
                files.pop(name).unlink()
                continue
            if moves[name] == day:
                files[name] = maildir.move(file, home[kind])
            if when == day:
                expected[name] = kind
        done = train(model, "--quiet", maildir.path)
        assert done.stdout + done.stderr == b""
        assert labels(model) == expected, day
        for file in files.values():
            age(file, 1)
    assert any(moves.get(name) for name in expected)
    assert expected.keys() - files.keys(), "some mail was deleted after it was learned"
    assert due.keys() - files.keys() - expected.keys(), "and some before"
