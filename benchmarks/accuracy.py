"""Compare spamnb's accuracy with bogofilter's, both at their defaults."""

import random
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from benchmarks.accuracy_report import print_calibration, print_padding, print_rolling
from benchmarks.corpus import Mail, find_corpora, read_corpus
from benchmarks.filters import Bogofilter, Filter, Spamnb
from benchmarks.measure import CommandFailed
from benchmarks.options import common_parser, require, scratch_folder
from benchmarks.padding import padding_test
from benchmarks.report import print_hardware
from benchmarks.rolling import rolling_test

Result = TypeVar("Result")
Test = Callable[[Sequence[Mail], Sequence[Filter], Path], Result]


def main() -> None:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("--only", nargs="+", action="extend", default=[], metavar="NAME", help="these corpora")
    add("--shuffles", type=int, default=0, metavar="N", help="also average N seeded reshuffles")
    add("--no-padding", action="store_true", help="leave out the padding test")
    options = parser.parse_args()
    require("bogofilter", options.bin / "spamnb")
    corpora = find_corpora(options.corpora, options.work, options.only)
    if (missing := sorted(set(options.only) - set(corpora))) or not corpora:
        parser.error(f"no corpus {' or '.join(missing) or 'at all'} in {options.corpora}")
    print_hardware(options.bin)

    def run(test: Test[Result], mails: Sequence[Mail]) -> Result:
        with tempfile.TemporaryDirectory(dir=scratch) as name:
            folder = Path(name)
            ours = Spamnb(options.bin, folder / "spamnb")
            return test(mails, [ours, Bogofilter(folder / "bogofilter")], folder)

    in_order, shuffled, padded = {}, {}, {}
    with scratch_folder(options.work) as scratch:
        for name, corpus in corpora.items():
            print(f"measuring {name}", file=sys.stderr)
            mails = read_corpus(corpus)
            in_order[name] = [run(rolling_test, mails)]
            shuffled[name] = [
                run(rolling_test, random.Random(seed).sample(mails, len(mails)))
                for seed in range(1, options.shuffles + 1)
            ]
            if not options.no_padding:
                padded[name] = run(padding_test, mails)

    print_rolling("in the corpora's order", in_order)
    if options.shuffles:
        print_rolling(f"mean of {options.shuffles} reshuffles", shuffled)
    print_calibration(in_order)
    if padded:
        print_padding(padded)


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as failure:
        sys.exit(str(failure))
