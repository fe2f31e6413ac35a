"""-s, -n, -S and -N. As in bogofilter, these split an mbox with or without -M."""

import os
from contextlib import suppress

from spamnb.cli.bogofilter.flags import Call
from spamnb.cli.bogofilter.reading import map_piped_mail, piped_paths
from spamnb.cli.inputs import each_message, warn_of
from spamnb.cli.terminal import counted
from spamnb.features.tokenizer import Bag
from spamnb.scoring.verdict import HAM, SPAM
from spamnb.stores.files import MailFile
from spamnb.stores.omissions import Omissions
from spamnb.stores.reading import Skipped, Stored
from spamnb.training.corrections import forget, learn
from spamnb.training.examples import Example, example_of

Placed = tuple[Example, str | None]


def register(call: Call) -> None:
    # Read first, so that a slow pipe does not hold the model's lock.
    examples = _from_paths(call) if call.has("bB") else _from_standard_input(call)
    # A message has one label, so learning also undoes the other one, as -Sn and -Ns ask.
    if examples and call.has("sn"):
        learn(call.folder, SPAM if call.has("s") else HAM, examples)
    elif examples:
        forget(call.folder, [example.digest for example, _ in examples])
    if call.has("v"):
        words = {token for example, _ in examples for token in Bag.unpack(example.packed).tokens()}
        line = f"# {counted(len(words), 'word')}, {counted(len(examples), 'message')}\n"
        with suppress(OSError):
            os.write(2, line.encode())


def _from_paths(call: Call) -> list[Placed]:
    paths = call.paths or list(piped_paths())
    return [placed for _, placed in each_message(_example, paths)] if paths else []


def _from_standard_input(call: Call) -> list[Placed]:
    source, omissions, examples = call.input_file or "standard input", Omissions(), []
    for result in map_piped_mail(_example):
        if isinstance(result, Skipped):
            omissions.add(source, result)
        else:
            examples.append(result)
    if not examples:
        raise omissions.as_error([source])
    warn_of(omissions)
    return examples


def _example(file: MailFile | None, stored: Stored) -> Placed:
    return example_of(stored.raw), file.folder if file else None
