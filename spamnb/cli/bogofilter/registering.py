"""-s, -n, -S and -N. As in bogofilter, these split an mbox with or without -M."""

import os
from contextlib import suppress

from spamnb.cli.bogofilter.flags import Call
from spamnb.cli.bogofilter.reading import map_piped_mail, piped_paths
from spamnb.cli.inputs import each_message, warn_of
from spamnb.cli.terminal import counted
from spamnb.features.keys import unpack_counts
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.stores.omissions import Omissions
from spamnb.stores.store import Skipped
from spamnb.training.corrections import forget, learn
from spamnb.training.examples import Example, read_example


def register(call: Call) -> None:
    # Read first, so that a slow pipe does not hold the model's lock.
    examples = _from_paths(call) if call.has("bB") else _from_standard_input(call)
    # A message has one label, so learning also undoes the other one, as -Sn and -Ns ask.
    if examples and call.has("sn"):
        learn(call.folder, SPAM if call.has("s") else HAM, examples)
    elif examples:
        forget(call.folder, [example.digest for example in examples])
    if call.has("v"):
        words = {key for example in examples for key in unpack_counts(example.packed)[0]}
        line = f"# {counted(len(words), 'word')}, {counted(len(examples), 'message')}\n"
        with suppress(OSError):
            os.write(2, line.encode())


def _from_paths(call: Call) -> list[Example]:
    paths = call.paths or list(piped_paths())
    return [example for _, example in each_message(read_example, paths)] if paths else []


def _from_standard_input(call: Call) -> list[Example]:
    source, omissions, examples = call.input_file or "standard input", Omissions(), []
    for result in map_piped_mail(read_example):
        if isinstance(result, Skipped):
            omissions.add(source, result)
        else:
            examples.append(result)
    if not examples:
        raise omissions.as_error([source])
    warn_of(omissions)
    return examples
