"""Bounds on one message, set well above real mail. docs/mail.md states them."""

MAX_MESSAGE_BYTES = 100 * 1024 * 1024  # also once decompressed
MAX_HEADER_BYTES = 1024 * 1024
MAX_PARTS = 10_000
MAX_NESTING = 100
