"""Everything without a target of its own, timed to show what is out of line."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.bench import PLAIN, Bench, classifying, matching, remove, training
from benchmarks.corpus import LABELS
from benchmarks.delivery import STAMPED
from benchmarks.enlarge import MailSet
from benchmarks.filters import Spamnb, bogofilter
from benchmarks.generated import chinese_mail, labelled_texts, large_message
from benchmarks.measure import CommandFailed, Job, medians
from benchmarks.report import duration, megabytes, print_table

METHODS = ("bernoulli", "multinomial", "complement", "tfidf", "gaussian", "kernel", "categorical")
CHINESE_MESSAGES = 5000
TABLE_ROWS = (5000, 50_000)
LARGE_MESSAGE_BYTES = 25_000_000
API_SCRIPT = "import sys, spamnb; spamnb.open_model(sys.argv[1]).score(sys.stdin.buffer.read())"

# The work's name, spamnb's job, and bogofilter's where it has one.
Work = tuple[str, list[Job]]


def others(bench: Bench) -> None:
    mail = bench.mail(PLAIN)
    _print(bench, f"Other work: {mail} messages", _work(bench, mail), bench.runs)
    _print(bench, "Unusual mail", _unusual_mail(bench, mail), bench.runs)


def others_large(bench: Bench) -> None:
    mail = bench.enlarged(PLAIN)
    _print(bench, f"Other work: {mail} messages, one run", _work(bench, mail), 1)


def _print(bench: Bench, title: str, work: Iterable[Work], runs: int) -> None:
    rows = ([name, *_cells(bench, jobs, runs)] for name, jobs in work)
    print_table(title, ["work", "peak memory", "spamnb", "bogofilter"], rows)


def _cells(bench: Bench, jobs: list[Job], runs: int) -> list[str]:
    try:
        times = medians(runs, *(job.seconds for job in jobs))
        # Sampling would miss the peak of a short run.
        memory = jobs[0].max_rss() if times[0] < 0.5 else jobs[0].peak_pss()
    except CommandFailed as failure:
        bench.failures.append(str(failure))
        return ["", "**failed**", ""]
    return [megabytes(memory), *map(duration, times), ""][:3]


def _work(bench: Bench, mail: MailSet) -> Iterator[Work]:
    spamnb, corpus = bench.trained(mail), mail.folder("Maildir")
    yield "`explain`", [bench.on_new_message(spamnb.command("explain"), mail)]
    drop_in = bench.bin / "spamnb-bogofilter", "-p", "-e", "-d", spamnb.model
    yield "`spamnb-bogofilter -p -e`", [bench.on_new_message(drop_in, mail, b"X-Bogosity: ")]
    script = bench.bin / "python", "-c", API_SCRIPT, spamnb.model
    yield "Python API: start, open, score one message", [bench.on_new_message(script, mail)]
    yield "`evaluate`", [Job([[spamnb.program, "evaluate", corpus]])]

    out, other = bench.scratch / "out", Spamnb(bench.bin, bench.scratch / "other")
    clear = partial(remove, out)
    yield "`vectorize`", [Job([[spamnb.program, "vectorize", corpus, "--out", out]], prepare=clear)]
    yield "`tables`", [Job([spamnb.command("tables")])]
    yield "`tables --csv`", [Job([spamnb.command("tables", "--csv")])]
    yield "`review`", [Job([spamnb.command("review", corpus)])]
    inbox = bench.scratch / "unsorted"
    yield "`sort --all` in a Maildir", [_sorting(bench, mail, inbox)]
    remove(inbox)
    yield "`status`", [Job([spamnb.command("status")])]
    yield "`export`", [Job([spamnb.command("export", out)], prepare=clear)]
    yield "`import`", [Job([other.command("import", out)], prepare=partial(remove, other.model))]
    for method in METHODS:
        yield f"`train --method {method}`", [training(other, mail, "Maildir", "--method", method)]
        yield f"bulk `classify`, {method}", [classifying(other, mail, "Maildir")]
        yield f"`filter`, {method}", [bench.on_new_message(other.command("filter"), mail, STAMPED)]


def _sorting(bench: Bench, mail: MailSet, inbox: Path) -> Job:
    """Each run starts with all the mail in one Inbox, and a model that has moved none of it."""
    spamnb = bench.changeable(bench.trained(mail))

    def unsort() -> None:
        bench.changeable(bench.trained(mail))
        remove(inbox)
        for part in ("cur", "new", "tmp"):
            (inbox / part).mkdir(parents=True)
        for label in LABELS:
            for file in (mail.labelled("Maildir", label) / "cur").iterdir():
                (inbox / "cur" / f"{label}{file.name}").hardlink_to(file)

    return Job([spamnb.command("sort", "--all", "--quiet", inbox)], prepare=unsort)


def _unusual_mail(bench: Bench, plain: MailSet) -> Iterator[Work]:
    path = bench.scratch / "large.eml"
    for kind in "attachment", "text":
        path.write_bytes(large_message(LARGE_MESSAGE_BYTES, as_attachment=kind == "attachment"))
        ours = Job([bench.trained(plain).command("filter")], path, accepts=matching(STAMPED))
        theirs = Job([bogofilter(bench.trained_bogofilter(plain), "-p", "-e")], path)
        yield f"`filter`, {megabytes(path.stat().st_size)} of {kind}", [ours, theirs]

    table, other = bench.scratch / "texts.csv", Spamnb(bench.bin, bench.scratch / "texts")
    for rows in TABLE_ROWS:
        table.write_text(labelled_texts(bench.limit or rows))
        job = Job([other.command("train", table)], prepare=partial(remove, other.model))
        yield f"`train`, a CSV file of {bench.limit or rows:,} short texts", [job]

    mail = MailSet("chinese", chinese_mail(bench.limit or CHINESE_MESSAGES), 1, bench.work)
    spamnb, name = bench.spamnb(mail), f"{mail.size:,} generated Chinese messages"
    yield f"`train`, {name}", [training(spamnb, mail, "Maildir"), bench.bogofilter_training(mail)]
    jobs = [classifying(spamnb, mail, "Maildir"), bench.bogofilter_classifying(mail)]
    yield f"bulk `classify`, {name}", jobs
    yield "`filter`, one of them", [bench.on_new_message(spamnb.command("filter"), mail, STAMPED)]
