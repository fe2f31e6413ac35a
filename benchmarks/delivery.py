"""One message, in a process of its own."""

from collections.abc import Iterator

from benchmarks.bench import MODERN, PLAIN, Bench
from benchmarks.enlarge import MailSet
from benchmarks.filters import bogofilter
from benchmarks.measure import Job, medians
from benchmarks.report import duration, megabytes, outcome, print_table

STAMPED = rb"(?m)^X-Spamnb: \w+; log-odds="
SCORED = rb"^\w+\t[-+]?\d"
MOST_MEMORY = 30e6
MOST_PYTHON_STARTS = {PLAIN: 3, MODERN: 4}


def cold(bench: Bench, corpus: str) -> None:
    columns = ["work", "spamnb", "`python -c pass`", "ratio", "target", "max RSS", "target"]
    print_table(
        f"One message from a cold start: {corpus}",
        [*columns, "`bogofilter -p -e`"],
        _rows(bench, corpus),
    )


def bogofilter_delivery(bench: Bench, mail: MailSet) -> Job:
    command = bogofilter(bench.trained_bogofilter(mail), "-p", "-e")
    return bench.on_new_message(command, mail, b"X-Bogosity: ")


def _rows(bench: Bench, corpus: str) -> Iterator[list[str]]:
    most = MOST_PYTHON_STARTS[corpus]
    for mail in bench.mail(corpus), bench.enlarged(corpus):
        for work, expect in ("filter", STAMPED), ("classify", SCORED):
            job = bench.on_new_message(bench.trained(mail).command(work), mail, expect)
            jobs = job, bench.idle_python(), bogofilter_delivery(bench, mail)
            ours, idle, theirs = medians(bench.short_runs, *(each.seconds for each in jobs))
            memory = max(job.max_rss() for _ in range(bench.short_runs))
            yield [
                f"`{work}`, {mail.size:,} learned",
                duration(ours),
                duration(idle),
                f"{ours / idle:.2f}x",
                f"at most {most}x: {outcome(ours <= most * idle)}",
                megabytes(memory),
                f"under {MOST_MEMORY / 1e6:.0f} MB: {outcome(memory < MOST_MEMORY)}",
                duration(theirs),
            ]
