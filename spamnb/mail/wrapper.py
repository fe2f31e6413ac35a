"""The report that SpamAssassin can wrap around spam, with the message as its attachment."""

from spamnb.mail.part import Part
from spamnb.mail.relays import is_outside_relay


def wrapped_original(root: Part) -> bytes | None:
    """The attached message, if the report was made on this side of the last relay."""
    if len(root.children) != 2 or "x-spam-checker-version" not in root.headers:
        return None
    original = root.children[1]
    if original.parameters.get("x-spam-type") != "original":
        return None
    for received in root.headers.get("received", ()):
        if is_outside_relay(received):
            break
        if "with SpamAssassin" in " ".join(received.split()):
            return original.data()
    return None
