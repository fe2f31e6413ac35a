"""Read a spamd request from its connection."""

import os

from spamnb.server.config import MAX_HEAD_BYTES, SMALL_REQUEST_BYTES
from spamnb.server.connection import Connection, Steps
from spamnb.server.spamd.protocol import (
    END_OF_HEAD,
    Refusal,
    Request,
    check_size,
    decompressed,
    parse_head,
)


def read_head(connection: Connection) -> Steps[tuple[Request | None, bytes]]:
    """The request, and what has come of its message.

    There is no request if the client left without a word, as a check that the port is open does.
    """
    data = b""
    while not (end := END_OF_HEAD.search(data, 0, MAX_HEAD_BYTES)):
        if len(data) >= MAX_HEAD_BYTES:
            raise Refusal(os.EX_PROTOCOL, f"the headers are over {MAX_HEAD_BYTES} bytes")
        if not (chunk := (yield from connection.receive())):
            return parse_head(data.rstrip()) if data else None, b""
        data += chunk
    return parse_head(data[: end.start()]), data[end.end() :]


def read_message(
    connection: Connection, request: Request, start: bytes, limit: int
) -> Steps[bytes]:
    check_size(request.length or 0, limit)
    body = bytearray(start)
    while len(body) < (limit + 1 if request.length is None else request.length):
        connection.held = len(body)
        if len(body) > SMALL_REQUEST_BYTES:
            yield from connection.wait_for_memory()
        if not (chunk := (yield from connection.receive())):
            break
        body += chunk
    if request.length is not None:
        if len(body) < request.length or body[request.length :].strip():
            raise Refusal(os.EX_PROTOCOL, "the message does not match its Content-length")
        del body[request.length :]
    connection.held = len(body)
    check_size(len(body), limit)
    if b"compress" in request.headers:  # inflating adds to what is held
        yield from connection.wait_for_memory()
    raw = decompressed(request, bytes(body), limit)
    connection.held, connection.since = len(raw), None
    return raw
