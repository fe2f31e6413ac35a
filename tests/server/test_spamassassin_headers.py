import re

from tests.server.daemon import HAM, SPAM
from tests.server.mail_server import MailServer, Outcome, fields_of
from tests.support import spamnb, verdicts

FORGERIES = b"x-spam-flag: YES\nX-Spam-Status: No,\n score=-9.0 required=5.0\nX-Spam-Flag: NO\n"


def test_they_are_written_only_when_asked_for(serve, sample_model):
    expected = spamnb("filter", "--model", sample_model, stdin=FORGERIES + SPAM).stdout
    assert serve(sample_model).spamc(stdin=FORGERIES + SPAM).stdout == expected


def test_they_replace_the_copies_that_a_message_came_with(serve_both, sample_model):
    daemon = serve_both(sample_model, "--spamassassin-headers")
    for raw, status, flags in [(SPAM, b"Yes", [b" YES"]), (HAM, b"No", [])]:
        (verdict,) = verdicts(sample_model, stdin=raw)
        stamped = daemon.spamc(stdin=FORGERIES + raw).stdout
        assert stamped.endswith(raw)
        assert daemon.spamc("--headers", stdin=FORGERIES + raw).stdout == stamped
        (score,) = re.findall(rb"score=(\S+) required=2\.5 ", stamped)
        assert score == b"%.1f" % verdict["log_odds"]
        with MailServer(daemon.milter) as server:
            by_milter = server.send(FORGERIES + raw)
        for outcome in (Outcome(b"a", fields_of(stamped)), by_milter):
            assert outcome.fields[0][0] == b"X-Spamnb"
            assert outcome.values(b"X-Spam-Flag") == flags
            assert [v.split(b",")[0].strip() for v in outcome.values(b"X-Spam-Status")] == [status]
