"""Measure each method, a third class, and learning from unlabelled mail."""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.corpus import LABELS, Mail, find_corpora, read_corpus
from benchmarks.filters import Batch, Spamnb
from benchmarks.measure import CommandFailed, Job
from benchmarks.options import common_parser, require, scratch_folder
from benchmarks.report import outcome, print_table
from benchmarks.rolling import Measures, Scores, measures

TRAINING = 1500
# The (1-ROCA)% that each method must stay under.
BOUNDS = {
    "weighted": None,
    "bernoulli": 10,
    "multinomial": 5,
    "tfidf": 3,
    "complement": 3,
    "gaussian": 25,
    "kernel": 20,
    "categorical": 20,
}
THIRD_CLASS, THIRD_CLASS_TRAINING, LEAST_SORTED = "work", 500, 90
LABELLED_A_CLASS, UNLABELLED = 10, 2000
ERRORS = ["(1-ROCA)%", "ham lost %", "spam missed %"]


def main() -> None:
    parser = common_parser(__doc__)
    parser.add_argument("--draws", type=int, default=8, metavar="N", help="of labelled messages")
    options = parser.parse_args()
    require(options.bin / "spamnb")
    corpora = find_corpora(options.corpora, options.work, ["spamassassin", "enron2"])
    if "spamassassin" not in corpora:
        parser.error(f"no corpus spamassassin in {options.corpora}")
    mails = read_corpus(corpora["spamassassin"])
    with scratch_folder(options.work) as scratch:
        training = Batch(scratch / "training", mails[:TRAINING])
        print_table(
            f"Trained on {TRAINING} spamassassin messages, tested on the other {len(mails) - TRAINING}",
            ["method", *ERRORS, "bound"],
            _methods(options.bin, training, mails[TRAINING:], scratch),
        )
        if "enron2" in corpora:
            work = [mail for mail in read_corpus(corpora["enron2"]) if mail.label == "ham"]
            print_table(
                f"With {THIRD_CLASS_TRAINING} of enron2's ham as a third class",
                ["method", "unseen messages", "sorted there %", f"at least {LEAST_SORTED}%"],
                _third_class(options.bin, training, work, scratch),
            )
        else:
            print("no corpus enron2, so no test of a third class", file=sys.stderr)
        print_table(
            f"Multinomial on {2 * LABELLED_A_CLASS} labelled messages, then with {UNLABELLED} unlabelled",
            ["draw", *ERRORS, *(f"then {column}" for column in ERRORS)],
            _unlabelled(options.bin, mails, options.draws, scratch),
        )


def _methods(
    bin_folder: Path, training: Batch, unseen: Sequence[Mail], scratch: Path
) -> Iterator[list[str]]:
    spamnb, test = Spamnb(bin_folder, scratch / "methods"), Batch(scratch / "unseen", unseen)
    for method, bound in BOUNDS.items():
        _train(spamnb, training.folder, "--method", method)
        result = measures([_scores(spamnb, test)])
        verdict = f"{bound}: {outcome(result.ranking_error < bound)}" if bound else ""
        yield [method, *_cells(result), verdict]


def _third_class(
    bin_folder: Path, training: Batch, work: Sequence[Mail], scratch: Path
) -> Iterator[list[str]]:
    known = Batch(scratch / "known-work", work[:THIRD_CLASS_TRAINING])
    unseen = Batch(scratch / "unseen-work", work[THIRD_CLASS_TRAINING:])
    (known.folder / "ham").rename(training.folder / THIRD_CLASS)
    spamnb = Spamnb(bin_folder, scratch / "three-classes")
    for method in ("weighted", "multinomial"):
        _train(spamnb, training.folder, "--class", THIRD_CLASS, "--method", method)
        lines = Job([spamnb.command("classify", "--json", unseen.folder / "ham")]).output()
        right = sum(json.loads(line)["verdict"] == THIRD_CLASS for line in lines.splitlines())
        share = 100 * right / len(unseen.files)
        yield [method, str(len(unseen.files)), f"{share:.2f}", outcome(share >= LEAST_SORTED)]


def _unlabelled(
    bin_folder: Path, mails: Sequence[Mail], draws: int, scratch: Path
) -> Iterator[list[str]]:
    """The labelled, the unlabelled and the tested messages are all different."""
    pool = Batch(scratch / "unlabelled", mails[TRAINING : TRAINING + UNLABELLED])
    test = Batch(scratch / "rest", mails[TRAINING + UNLABELLED :])
    by_label = [[mail for mail in mails[:TRAINING] if mail.label == label] for label in LABELS]
    results: list[list[Measures]] = []
    for draw in range(1, draws + 1):
        sample = random.Random(draw).sample
        with TemporaryDirectory(dir=scratch) as folder:
            few = [mail for each in by_label for mail in sample(each, LABELLED_A_CLASS)]
            labelled, spamnb = (
                Batch(Path(folder, "few"), few),
                Spamnb(bin_folder, Path(folder, "m")),
            )
            _train(spamnb, labelled.folder, "--method", "multinomial")
            before = measures([_scores(spamnb, test)])
            _train(spamnb, labelled.folder, "--unlabelled", pool.folder)
            results.append([before, measures([_scores(spamnb, test)])])
        yield [str(draw), *_cells(*results[-1])]
    stages = zip(*results, strict=True)
    yield ["mean", *_cells(*(Measures(*map(fmean, zip(*runs, strict=True))) for runs in stages))]


def _train(spamnb: Spamnb, *arguments: str | Path) -> None:
    Job([spamnb.command("train", *arguments)]).output()


def _scores(spamnb: Spamnb, test: Batch) -> Scores:
    scores = Scores([], [])
    for path, score in zip(test.files, spamnb.score(test), strict=True):
        (scores.spam if path.parent.name == "spam" else scores.ham).append(score)
    return scores


def _cells(*results: Measures) -> list[str]:
    return [f"{figure:.2f}" for result in results for figure in result]


if __name__ == "__main__":
    try:
        main()
    except CommandFailed as failure:
        sys.exit(str(failure))
