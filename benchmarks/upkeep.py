"""The cost of keeping a model current: cron runs and corrections."""

from collections.abc import Iterator
from itertools import count, islice

from benchmarks.bench import PLAIN, Bench, remove, unseen
from benchmarks.enlarge import STORES, MailSet, write_maildirs
from benchmarks.measure import Job, medians
from benchmarks.report import duration, outcome, print_table

NIGHTLY_MESSAGES = 10


def cron(bench: Bench) -> None:
    print_table(
        "Retraining and corrections",
        ["work", "spamnb", "at most", "which is", "result"],
        (
            [work, duration(took), duration(most), why, outcome(took <= most)]
            for mail in (bench.mail(PLAIN), bench.enlarged(PLAIN))
            for work, took, (most, why) in _timings(bench, mail)
        ),
    )


def learning(bench: Bench, mail: MailSet) -> Job:
    spamnb = bench.changeable(bench.trained(mail))
    return bench.on_new_message([spamnb.program, "learn", "spam", "--model", spamnb.model], mail)


def cron_with_news(bench: Bench, mail: MailSet, new_messages: int) -> Job:
    """The new mail arrives in Maildirs of its own, to leave the cached ones as they are."""
    spamnb = bench.changeable(bench.trained(mail))
    arrivals, messages, nights = bench.scratch / "arrivals", unseen(mail), count()
    remove(arrivals)

    def deliver() -> None:
        write_maildirs(arrivals, islice(messages, new_messages), host=f"night{next(nights)}")

    folders = mail.folder("Maildir"), "--ham", arrivals / "ham", "--spam", arrivals / "spam"
    return Job([spamnb.command("train", "--quiet", *folders)], prepare=deliver)


def _timings(bench: Bench, mail: MailSet) -> Iterator[tuple[str, float, tuple[float, str]]]:
    python = bench.idle_python()
    for store in STORES:
        spamnb = bench.trained(mail, store)
        job = Job([spamnb.command("train", "--quiet", mail.folder(store))])
        took, idle = medians(bench.runs, job.seconds, python.seconds)
        limit = max(
            (bench.training_seconds[spamnb.model] / 10, "a tenth of the first training"),
            (25 * idle, "25x `python -c pass`"),
        )
        yield f"`train` with nothing new, {store}, {mail.size:,} learned", took, limit
    (took,) = medians(bench.runs, cron_with_news(bench, mail, NIGHTLY_MESSAGES).seconds)
    limit = bench.training_seconds[bench.trained(mail).model] / 5, "a fifth of the first training"
    yield f"`train` with ten new messages, {mail.size:,} learned", took, limit
    took, idle = medians(bench.short_runs, learning(bench, mail).seconds, python.seconds)
    yield f"`learn`, {mail.size:,} learned", took, (15 * idle, "15x `python -c pass`")
