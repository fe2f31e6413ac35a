"""Bounds on one message, set well above real mail. docs/mail.md states them."""

MAX_MESSAGE_BYTES = 100 * 1024 * 1024  # also once decompressed
MAX_HEADER_BYTES = 1024 * 1024
MAX_TEXT_BYTES = 2 * 1024 * 1024  # of one part
MAX_PARTS = 20_000
MAX_NESTING = 30


def start_and_end(content: bytes, most: int) -> bytes:
    """Huge content without its middle, cut between lines or else between groups of base64."""
    if len(content) <= most:
        return content
    half = most // 8 * 4
    end = (len(content) - half) // 4 * 4
    stop = content.rfind(b"\n", half - 1000, half) + 1 or half
    resume = content.find(b"\n", end, end + 1000) + 1 or end
    return content[:stop] + content[resume:]
