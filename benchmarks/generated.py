"""Mail of kinds that the corpora lack. It serves for timing only."""

import random
from email.message import EmailMessage
from itertools import accumulate

from benchmarks.corpus import LABELS, Mail


def chinese_mail(count: int) -> list[Mail]:
    """Unspaced GBK text, from made-up words with the frequencies of a natural language."""
    draw = random.Random(0)
    # These rows of GBK hold the commonest characters.
    codes = bytes(b for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF) for b in (row, cell))
    characters = codes.decode("gbk")
    words = ["".join(draw.choices(characters, k=draw.randint(1, 3))) for _ in range(20_000)]
    vocabularies = {"ham": words, "spam": words[:100] + words[:99:-1]}
    zipf = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    mails = []
    for number in range(count):
        label = draw.choice(LABELS)
        subject, *lines = (
            "".join(draw.choices(vocabularies[label], cum_weights=zipf, k=10)) for _ in range(40)
        )
        message = _message(number, subject)
        message.set_content("。\n".join(lines), charset="gbk", cte="base64")
        mails.append(Mail(label, message.as_bytes()))
    return mails


def labelled_texts(count: int) -> str:
    """A CSV file of twenty made-up words a row."""
    draw = random.Random(0)
    rows = ["label,text"]
    for _ in range(count):
        label = draw.choice(LABELS)
        words = (f"{draw.choice([label, 'any'])}{int(draw.paretovariate(0.5))}" for _ in range(20))
        rows.append(f"{label},{' '.join(words)}")
    return "\n".join(rows)


def large_message(size: int, as_attachment: bool) -> bytes:
    """About `size` bytes, nearly all of them one attachment, or else text."""
    draw = random.Random(0)
    message = _message(0, "The survey data")
    if as_attachment:
        message.set_content("The data is attached.")
        message.add_attachment(draw.randbytes(size * 57 // 77), "application", "octet-stream")
    else:
        line = "row {:09} of the survey has the reading {:09x}\n"
        rows = range(size // len(line.format(0, 0)))
        message.set_content("".join(line.format(row, draw.getrandbits(36)) for row in rows))
    return message.as_bytes()


def _message(number: int, subject: str) -> EmailMessage:
    message = EmailMessage()
    message["From"] = f"sender{number % 200}@example.com"
    message["To"] = "user@home.example"
    message["Message-ID"] = f"<{number}@generated.example>"
    message["Subject"] = subject
    return message
