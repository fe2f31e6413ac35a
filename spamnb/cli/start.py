"""The entry point. It runs plain deliveries itself, as importing click takes longer than they do."""

import gc
import os
import sys
from collections.abc import Callable

from spamnb.cli.exits import exit_code

_PLAIN_OPTIONS = ("--model", "--log")


def main() -> None:
    arguments = sys.argv[1:]
    misplaced_option = arguments and arguments[0].startswith("-")
    filtering = "filter" in (arguments if misplaced_option else arguments[:1])
    # Delivery agents bounce mail on most codes, and keep it for another try on this one.
    launch(lambda: _run(arguments), os.EX_TEMPFAIL if filtering else None)


def launch(command: Callable[[], int | None], on_error: int | None) -> None:
    """Run a command as the whole life of this process."""
    gc.set_threshold(50_000, 50, 100)  # tokens hold no cycles, and the default spends much on them
    # The idle threads of NumPy's BLAS would spin on our workers' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    leave(exit_code(command, on_error))


def leave(code: int) -> None:
    """Exit without taking the interpreter apart, which costs a tenth of a delivery."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except (OSError, ValueError):
            if stream is sys.stdout and not code:
                code = os.EX_IOERR
    os._exit(code)


def _run(arguments: list[str]) -> int | None:
    name, values, flags, paths = _plain_call(arguments)
    model = values.pop("--model", None)
    if name == "filter" and not flags and not paths:
        from spamnb.cli.filtering import run_filter

        return run_filter(model, log=values.get("--log"))
    if name == "classify" and not values and flags <= {"--json", "--exit-code"}:
        from spamnb.cli.classifying import run_classify

        return run_classify(
            model, paths, as_json="--json" in flags, exit_code="--exit-code" in flags
        )
    from spamnb.cli.app import run

    return run(arguments)


def _plain_call(arguments: list[str]) -> tuple[str, dict[str, str], set[str], list[str]]:
    """The command, the values of its plain options, its other options and its paths."""
    words = iter(arguments)
    name, values, flags, paths = next(words, ""), {}, set(), []
    for word in words:
        option, equals, attached = word.partition("=")
        if (
            option in _PLAIN_OPTIONS
            and (value := attached if equals else next(words, None)) is not None
        ):
            values[option] = value
        elif word.startswith("-") and word != "-":
            flags.add(word)
        else:
            paths.append(word)
    return name, values, flags, paths
