"""The milter under bad input, slow clients and a stop."""

import os
import random
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from spamnb.server.config import MAX_CONNECTIONS, MAX_PACKET_BYTES, SMALL_REQUEST_BYTES
from spamnb.server.milter.protocol import Packets, ProtocolError
from spamnb.server.milter.session import Decision, Session
from tests.server.daemon import HAM, SPAM, connect, eventually, megabytes, reply_of, request
from tests.server.mail_server import MailServer, offer, packet
from tests.support import mail

SESSION = [
    offer(),
    packet(b"D", b"Cj\0mail.example\0"),
    packet(b"C", b"mx.example.net\x006\0\x19IPv6:2001:db8::1\0"),
    packet(b"H", b"client.example\0"),
    packet(b"D", b"M{auth_authen}\0\0"),
    packet(b"M", b"<a@example.net>\0SIZE=9\0"),
    packet(b"R", b"<b@example.com>\0"),
    packet(b"L", b"X-Spamnb\0 ham\0"),
    packet(b"L", b"Subject\0 a\n b\0"),
    packet(b"B", b"one\r"),
    packet(b"E", b"\ntwo\r\n"),
    packet(b"A"),
]


def converse(chunks, max_size=1000):
    """The replies, up to any refusal, and the messages that were put together."""
    arrivals, replies, packets = [], b"", Packets()

    def decide(arrival):
        arrivals.append(arrival)
        return Decision({b"X-Spamnb": b"spam"}, reject=False)

    session = Session(decide, [b"X-Spamnb"], max_size)
    try:
        for chunk in chunks:
            for command, data in packets.feed(chunk):
                replies += session.answer(command, data)
                assert session.held <= max_size
    except ProtocolError:
        replies += packet(b"!")
    return replies, arrivals


def damaged(draw):
    """A session with packets dropped, repeated, reordered, cut short, garbled or made up."""
    packets = SESSION * 2
    for _ in range(draw.randint(1, 4)):
        at = draw.randrange(len(packets))
        old, cut = packets[at], draw.randrange(len(packets[at]))
        command = bytes([draw.choice(b"ODCHUMRTLNBEAQK?")])
        noise = bytes(draw.choices(b"\0\0\r\n :{}<>\xffa46", k=draw.randrange(30)))
        packets[at : at + 1] = draw.choice(
            [
                [old, draw.choice(SESSION)],
                [draw.choice(SESSION)],
                [packet(old[4:5], old[5:cut])],
                [packet(command, old[5:])],
                [packet(command, noise)],
                [old[:cut] + draw.randbytes(1) + old[cut + 1 :]],
            ]
        )
    return b"".join(packets)


def test_a_session_gives_the_message_as_it_will_be_stored():
    _, [arrival] = converse(SESSION)
    assert arrival.raw == (
        b"Received: from client.example (mx.example.net [IPv6:2001:db8::1])\n"
        b"\tby mail.example with ESMTP\nSubject: a\n b\n\none\ntwo\n"
    )


@given(st.binary(max_size=300))
def test_a_greeting_stays_one_word_of_the_received_line(greeting):
    _, [arrival] = converse([*SESSION[:3], packet(b"H", greeting), *SESSION[4:]])
    assert arrival.raw.split()[3:5] == [b"(mx.example.net", b"[IPv6:2001:db8::1])"]


def test_damaged_sessions_get_whole_replies_or_a_refusal_however_they_are_cut():
    draw, refused, scored = random.Random(1), 0, 0
    for _ in range(3000):
        stream, max_size, size = damaged(draw), draw.choice([10, 1000]), draw.randint(1, 40)
        replies, arrivals = converse([stream], max_size)
        pieces = [stream[at : at + size] for at in range(0, len(stream), size)]
        assert converse(pieces, max_size) == (replies, arrivals)
        reader = Packets()
        commands = b"".join(command for command, _ in reader.feed(replies))
        assert set(commands) <= set(b"Ocmia!") and not reader.unfinished
        assert commands.count(b"i") <= commands.count(b"a") == len(arrivals)
        refused, scored = refused + (b"!" in commands), scored + len(arrivals)
    assert min(refused, scored) > 300


def test_damaged_sessions_harm_no_worker(serve_both, sample_model):
    daemon, draw = serve_both(sample_model), random.Random(2)
    workers, place = daemon.workers, daemon.milter
    for stream in [damaged(draw) for _ in range(200)]:
        with connect(place, stream) as client:
            client.shutdown(socket.SHUT_WR)
            reply_of(client)
    with MailServer(place) as server:
        assert server.send(SPAM).values()[0].startswith(b" spam;")
    assert daemon.workers == workers


def test_what_is_not_the_protocol_is_refused_at_once(serve_both, sample_model):
    daemon = serve_both(sample_model)
    streams = [
        request("CHECK", SPAM),
        bytes(4),
        (MAX_PACKET_BYTES + 1).to_bytes(4),
        packet(b"E"),
        packet(b"O", b"short"),
        offer((1, 0, 0)),
        offer() + packet(b"?"),
    ]
    for stream in streams:
        reply_of(connect(daemon.milter, stream))  # returns when the daemon hangs up
    assert daemon.log.count("refused: ") == len(streams)


def test_oversized_mail_is_accepted_as_unsure_without_its_forgeries(serve_both, sample_model):
    daemon = serve_both(sample_model, "--max-size", 5000, "--reject-above", 2.5)
    with MailServer(daemon.milter) as server:
        for padded in (SPAM + b"a\n" * 200_000, b"X-A: a\n" * 1000 + b"X-Spamnb: ham\n" + SPAM):
            outcome = server.send(b"X-Spamnb: ham\n" + padded)
            assert not outcome.rejected
            assert [value[:26] for value in outcome.values()] == [b" unsure; reason=too-large;"]
        assert server.send(SPAM).rejected


def test_a_client_may_rest_but_not_within_a_packet_or_a_large_message(serve_both, sample_model):
    daemon = serve_both(sample_model, "--timeout", 1)
    with MailServer(daemon.milter) as idle, MailServer(daemon.milter) as begun:
        begun.begin(SPAM)
        hoarder = MailServer(daemon.milter)
        hoarder.begin(mail("a" * 2 * SMALL_REQUEST_BYTES))
        for client in (hoarder.socket, connect(daemon.milter), connect(daemon.milter, offer()[:9])):
            assert reply_of(client) == b""
        assert daemon.log.count("took over 1 s") == 3
        assert begun.end() == idle.send(SPAM)


def test_idle_clients_give_way_only_to_one_that_waits(serve_both, sample_model):
    daemon = serve_both(sample_model)
    eventually(lambda: len(daemon.workers) == 1)
    idle = [MailServer(daemon.milter) for _ in range(MAX_CONNECTIONS)]
    time.sleep(1.2)  # past their grace
    assert "refused" not in daemon.log
    assert b"Spam: True" in daemon.ask(request("CHECK", SPAM))
    assert reply_of(idle[0].socket) == b""
    for server in idle[1:]:
        with server:
            assert len(server.send(HAM).values()) == 1


def test_many_large_messages_are_all_served_in_bounded_memory(serve_both, sample_model):
    large = mail(b"AAAA" * 1_000_000, Content_Type="image/png", Content_Transfer_Encoding="base64")
    daemon = serve_both(sample_model, "--max-size", 5_000_000)

    def values(_):
        with MailServer(daemon.milter) as server:
            return server.send(large).values()

    alone, (worker,) = values(0), daemon.workers
    before = megabytes(worker, "VmHWM")
    with ThreadPoolExecutor(40) as pool:
        assert list(pool.map(values, range(40))) == [alone] * 40
    assert megabytes(worker, "VmHWM") - before < 60  # all forty at once would take 160


def test_a_stop_finishes_open_messages_and_waits_for_no_idle_client(serve_both, sample_model):
    daemon = serve_both(sample_model)
    place = daemon.milter
    with MailServer(place) as idle, MailServer(place) as busy:
        busy.begin(SPAM)
        daemon.process.send_signal(signal.SIGTERM)
        assert reply_of(idle.socket) == b""
        assert not os.path.exists(place)
        assert busy.end().values()[0].startswith(b" spam;")
        assert daemon.process.wait(60) == 0
