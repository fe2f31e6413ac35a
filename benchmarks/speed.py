"""Time spamnb's commands as whole processes, beside bogofilter's."""

import sys
from collections.abc import Callable
from functools import partial

from benchmarks import bulk, daemon, delivery, imap, milter, others, upkeep
from benchmarks.bench import MODERN, PLAIN, Bench
from benchmarks.corpus import find_corpora
from benchmarks.measure import CommandFailed
from benchmarks.options import common_parser, require, scratch_folder
from benchmarks.report import print_hardware

# Each group's parts, by the corpus that they need.
GROUPS: dict[str, dict[str, Callable[[Bench], None]]] = {
    "bulk": {PLAIN: bulk.bulk},
    "large": {PLAIN: bulk.large},
    "modern": {MODERN: bulk.modern},
    "cold": {name: partial(delivery.cold, corpus=name) for name in (PLAIN, MODERN)},
    "daemon": {name: partial(daemon.daemon, corpus=name) for name in (PLAIN, MODERN)},
    "milter": {name: partial(milter.milter, corpus=name) for name in (PLAIN, MODERN)},
    "imap": {PLAIN: imap.imap},
    "cron": {PLAIN: upkeep.cron},
    "others": {PLAIN: others.others},
    "others-large": {PLAIN: others.others_large},
    "huge": {PLAIN: bulk.huge},
}


def main() -> None:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("--only", nargs="+", action="extend", choices=GROUPS, help="groups (all but huge)")
    add("--runs", type=int, default=3, metavar="N", help="runs a median (%(default)s)")
    add("--limit", type=int, metavar="N", help="try the benchmark on N messages of each corpus")
    options = parser.parse_args()
    groups = options.only or [name for name in GROUPS if name != "huge"]
    require("bogofilter", "time", options.bin / "spamnb", *["spamc"] * ("daemon" in groups))
    corpora = find_corpora(options.corpora, options.work, (PLAIN, MODERN))
    print_hardware(options.bin)
    with scratch_folder(options.work) as scratch:
        bench = Bench(corpora, options.work, scratch, options.bin, options.runs, options.limit)
        print(f"\nMedians of {bench.runs} runs; of {bench.short_runs} for one-message targets.")
        for group in groups:
            _run_group(bench, group)
    if bench.failures:
        sys.exit("\n".join(bench.failures))


def _run_group(bench: Bench, group: str) -> None:
    for corpus, part in GROUPS[group].items():
        if corpus not in bench.corpora:
            print(f"\nSkipped the {group} rows for {corpus}: there is no such corpus.")
            continue
        try:
            part(bench)
        except CommandFailed as failure:
            print(f"\nThe remaining {group} rows for {corpus} **failed**.")
            bench.failures.append(str(failure))


if __name__ == "__main__":
    main()
