"""Compare spamnb's accuracy with bogofilter's, both at their defaults."""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchmarks import accuracy_report as report
from benchmarks.corpus import Mail, find_corpora, read_corpus
from benchmarks.evasion import evasion_test, print_evasion
from benchmarks.filters import Bogofilter, Spamnb
from benchmarks.harder import THIN_DRAWS, in_date_order, misfiled, thin_junk_test
from benchmarks.measure import CommandFailed
from benchmarks.options import common_parser, require, scratch_folder
from benchmarks.report import print_hardware
from benchmarks.rolling import rolling_test
from benchmarks.year import year_test

Result = TypeVar("Result")
Test = Callable[[Sequence[Mail], tuple[Spamnb, Bogofilter], Path], Result]

TESTS = ("clean", "shuffled", "untidy", "thin", "date", "evasion", "year")
_MISFILED_SHARES = (0.05, 0.2)
_YEAR_CORPUS = "spamassassin"


class Benchmark:
    """Has a method for each of TESTS, which measures and prints it."""

    def __init__(
        self, corpora: dict[str, list[Mail]], options: argparse.Namespace, scratch: Path
    ) -> None:
        self._corpora, self._options, self._scratch = corpora, options, scratch

    def clean(self) -> None:
        runs = {name: [self._run(rolling_test, mails)] for name, mails in self._corpora.items()}
        report.print_errors("Rolling test, in the corpora's order", runs)
        report.print_calibration(runs)

    def shuffled(self) -> None:
        seeds = range(1, self._options.shuffles + 1)
        runs = {
            name: [
                self._run(rolling_test, random.Random(seed).sample(mails, len(mails)))
                for seed in seeds
            ]
            for name, mails in self._corpora.items()
        }
        report.print_errors(f"Rolling test, mean of {len(seeds)} reshuffles", runs)

    def untidy(self) -> None:
        for share in _MISFILED_SHARES:
            runs = {
                name: [self._run(partial(rolling_test, as_filed=misfiled(mails, share)), mails)]
                for name, mails in self._corpora.items()
            }
            report.print_errors(f"Rolling test, with {share:.0%} of the spam learned as ham", runs)

    def thin(self) -> None:
        runs = {
            name: [self._run(partial(thin_junk_test, draw=n), mails) for n in range(THIN_DRAWS)]
            for name, mails in self._corpora.items()
        }
        report.print_errors(f"Thin Junk, mean of {THIN_DRAWS} draws", runs)

    def date(self) -> None:
        ordered = {name: in_date_order(mails) for name, mails in self._corpora.items()}
        runs = {name: [self._run(rolling_test, mails)] for name, mails in ordered.items() if mails}
        if runs:
            report.print_errors("Rolling test, in date order", runs)
        else:
            print("no corpus has dates, so no test in date order", file=sys.stderr)

    def evasion(self) -> None:
        print_evasion(
            {name: self._run(evasion_test, mails) for name, mails in self._corpora.items()}
        )

    def year(self) -> None:
        name = _YEAR_CORPUS if _YEAR_CORPUS in self._corpora else min(self._corpora)
        every = self._options.train_every
        deliveries = self._run(partial(year_test, every=every), self._corpora[name])
        report.print_year(f"A year of {name}, with {every} day(s) between trainings", deliveries)

    def _run(self, test: Test[Result], mails: Sequence[Mail]) -> Result:
        """With new, empty models."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as name:
            folder = Path(name)
            ours = Spamnb(self._options.bin, folder / "spamnb")
            return test(mails, (ours, Bogofilter(folder / "bogofilter")), folder)


def main() -> None:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("--tests", nargs="+", choices=TESTS, default=TESTS, help="these tests (all)")
    add("--only", nargs="+", action="extend", default=[], metavar="NAME", help="these corpora")
    add("--shuffles", type=int, default=3, metavar="N", help="for `shuffled` (%(default)s)")
    add("--train-every", type=int, default=7, metavar="DAYS", help="in `year` (%(default)s)")
    options = parser.parse_args()
    if min(options.shuffles, options.train_every) < 1:
        parser.error("--shuffles and --train-every must be at least 1")
    require("bogofilter", options.bin / "spamnb")
    folders = find_corpora(options.corpora, options.work, options.only)
    if (missing := sorted(set(options.only) - set(folders))) or not folders:
        parser.error(f"no corpus {' or '.join(missing) or 'at all'} in {options.corpora}")
    print_hardware(options.bin)
    corpora = {name: read_corpus(folder) for name, folder in folders.items()}
    with scratch_folder(options.work) as scratch:
        benchmark = Benchmark(corpora, options, scratch)
        for test in options.tests:
            print(f"measuring: {test}", file=sys.stderr)
            getattr(benchmark, test)()


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as failure:
        sys.exit(str(failure))
