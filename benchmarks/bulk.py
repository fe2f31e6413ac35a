"""Training and classifying whole mailboxes."""

from collections.abc import Iterator

from benchmarks.bench import MODERN, PLAIN, Bench, classifying, training
from benchmarks.enlarge import STORES, MailSet
from benchmarks.measure import medians
from benchmarks.report import duration, megabytes, outcome, print_table

MOST_MEMORY = 400e6
HUGE_MESSAGES = 600_000
# Growth of up to this factor counts as flat.
FLAT = 1.25


def bulk(bench: Bench) -> None:
    _compare(bench, bench.mail(PLAIN), {"train": 1, "classify": 1.6})


def large(bench: Bench) -> None:
    _compare(bench, bench.enlarged(PLAIN), {"train": 2, "classify": 4})


def modern(bench: Bench) -> None:
    _compare(bench, bench.enlarged(MODERN), {"train": 2, "classify": 2.6})


def huge(bench: Bench) -> None:
    small, big = bench.enlarged(PLAIN), bench.mail(PLAIN, at_least=HUGE_MESSAGES)
    print_table(
        f"Growth from {small.size:,} to {big.size:,} messages (mbox, one run)",
        ["measure", "from", "to", "growth", "target", "result"],
        _growth_rows(bench, small, big),
    )


def _compare(bench: Bench, mail: MailSet, targets: dict[str, float]) -> None:
    print_table(
        f"Bulk work: {mail} messages",
        ["work", "spamnb", "bogofilter", "speed", "target", "peak PSS", "target", "bogofilter PSS"],
        (
            _speed_row(bench, mail, store, work, target)
            for store in STORES
            for work, target in targets.items()
        ),
    )
    model = bench.spamnb(mail).model
    tables, ledger = ((model / name).stat().st_size for name in ("tables", "ledger.sqlite"))
    wordlist = (bench.wordlist_folder(mail) / "wordlist.db").stat().st_size
    print_table(
        f"Size on disk: {mail} messages",
        ["tables", "bogofilter's word list", "ledger", "tables no larger than the word list"],
        [[*map(megabytes, (tables, wordlist, ledger)), outcome(tables <= wordlist)]],
    )


def _speed_row(bench: Bench, mail: MailSet, store: str, work: str, target: float) -> list[str]:
    spamnb = bench.spamnb(mail, store)
    if work == "train":
        jobs = training(spamnb, mail, store), bench.bogofilter_training(mail, store)
    else:
        jobs = classifying(spamnb, mail, store), bench.bogofilter_classifying(mail, store)
    # Memory comes first, as its run also warms the page cache.
    our_memory, their_memory = (job.peak_pss() for job in jobs)
    ours, theirs = medians(bench.runs, *(job.seconds for job in jobs))
    if work == "train":
        bench.training_seconds[spamnb.model] = ours
    return [
        f"`{work}`, {store}",
        duration(ours),
        duration(theirs),
        f"{theirs / ours:.2f}x",
        f"at least {target}x: {outcome(theirs / ours >= target)}",
        megabytes(our_memory),
        f"under {MOST_MEMORY / 1e6:.0f} MB: {outcome(our_memory < MOST_MEMORY)}",
        megabytes(their_memory),
    ]


def _growth_rows(bench: Bench, *sets: MailSet) -> Iterator[list[str]]:
    linear = sets[1].size / sets[0].size
    models = [bench.spamnb(mail, "mbox") for mail in sets]
    trainings = [training(model, mail, "mbox") for model, mail in zip(models, sets, strict=True)]
    # One model classifies both, so that only the amount of mail differs.
    classifyings = [classifying(models[0], mail, "mbox") for mail in sets]
    for work, jobs, memory_growth in ("train", trainings, linear), ("classify", classifyings, FLAT):
        for measure, values, show, most in [
            ("peak PSS", [float(job.peak_pss()) for job in jobs], megabytes, memory_growth),
            ("time", [job.seconds() for job in jobs], duration, linear),
        ]:
            growth = values[1] / values[0]
            target = f"at most {most:.2f}x", outcome(growth <= most)
            yield [f"`{work}`, {measure}", *map(show, values), f"{growth:.2f}x", *target]
