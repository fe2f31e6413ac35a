"""Build mail folders, and see what the store makes of them."""

import os
from collections import Counter

from spamnb.parallel.workers import Workers
from spamnb.stores.sources import Sources
from spamnb.stores.store import Stored

RECEIVED = "Received: from a.example by b.example; Mon, 3 Jan 2022 10:00:00 +0000"


def entry(word, field=""):
    return f"From - Mon Jan  3 10:00:00 2022\n{field or 'To: a'}\n\n{word}\n\n".encode()


def emlx(word, flags=1):
    raw = f"To: a\n\n{word}\n"
    plist = f"<plist><dict><key>flags</key><integer>{flags}</integer></dict></plist>"
    return f"{len(raw)}\n{raw}{plist}".encode()


def build(root, files):
    """Each file holds the given bytes, or one message whose body is the given word."""
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(entry(data) if isinstance(data, str) else data)
    return root


def maildirs(root, folders):
    """Each Maildir holds one read message, whose body is the given word."""
    return build(root, {f"{name}/cur/1:2,S": word for name, word in folders.items()})


def store_of(*corpora, classes=(), skip=(), **named):
    paths = {label: list(map(str, some)) for label, some in named.items()}
    return Sources(list(map(str, corpora)), **paths).store(classes, skip=skip)


def standings(*corpora, **options):
    """Each message's standing, by its body."""
    store = store_of(*corpora, **options)
    folders = [folder for folder in store.folders() if folder.label]
    starts = [(place, 0) for folder in folders for place in store.places(folder, Counter())]
    items = [item for _, _, item in store.read(lambda stored: stored, starts, Workers(1))]
    stored = [item for item in items if isinstance(item, Stored)]
    return {item.raw.split()[-1].decode(): item.standing for item in stored}


def learned(*corpora, **options):
    """The bodies under each label, without unread Inbox mail."""
    found = {}
    for word, standing in sorted(standings(*corpora, **options).items()):
        if standing.read is not False:
            found.setdefault("sent" if standing.sent else standing.label, []).append(word)
    return {label: " ".join(words) for label, words in found.items()}


def listed(root, **options):
    """Each folder's label, by its path from `root`. With no options, `root` is the corpus."""
    named = options.keys() & {"ham", "spam"}
    folders = store_of(*([] if named else [root]), **options).folders()
    assert len({folder.address for folder in folders}) == len(folders)
    return {os.path.relpath(folder.name, root): folder.label for folder in folders}
