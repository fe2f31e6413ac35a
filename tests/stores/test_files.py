import os
from collections import Counter

import pytest

from spamnb.errors import MissingInputError
from spamnb.stores.files import find_files
from spamnb.stores.mail_file import Holds


def found(root, paths):
    for path in paths.split():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(b"Subject: a\n\nhi\n")
    skipped = Counter()
    files = find_files(str(root), skipped)
    return {os.path.relpath(file.path, root): file for file in files}, skipped


def test_maildir_gives_only_its_own_live_mail(tmp_path):
    files, skipped = found(
        tmp_path, "cur/1:2,S new/2 cur/3:2,ST cur/4!2,D tmp/5 .Junk/cur/6 dovecot.index"
    )
    assert list(files) == ["cur/1:2,S", "new/2"]
    assert {(file.folder, file.holds) for file in files.values()} == {(str(tmp_path), Holds.ONE)}
    assert (skipped["deleted"], skipped["draft"], skipped.total()) == (1, 1, 4)


@pytest.mark.parametrize("paths", ["a new/b tmp/c", "new/b.eml tmp/c.eml"])
def test_new_and_tmp_among_saved_mail_make_no_maildir(tmp_path, paths):
    assert list(found(tmp_path, paths)[0]) == paths.split()


def test_maildir_without_cur(tmp_path):
    assert list(found(tmp_path, "new/1 tmp/2 dovecot-uidlist .Junk/new/3")[0]) == ["new/1"]


def test_message_seen_in_both_new_and_cur_is_found_once(tmp_path):
    assert list(found(tmp_path, "new/1 cur/1:2,S")[0]) == ["cur/1:2,S"]


def test_message_renamed_during_the_scan_is_followed(tmp_path):
    found(tmp_path, "cur/1:2, new/2")
    files = find_files(str(tmp_path), Counter())
    next(files)
    (tmp_path / "new/2").rename(tmp_path / "cur/2:2,RS")
    assert [file.path for file in files] == [str(tmp_path / "cur/2:2,RS")]


@pytest.mark.parametrize("extra", ["", ".mh_sequences notes"])
def test_mh_is_numbered_files_in_numeric_order(tmp_path, extra):
    files, _ = found(tmp_path, f"10 2 1 ,3 {extra}")
    assert list(files) == ["1", "2", "10"]
    assert files["1"].holds == Holds.ONE


def test_files_named_for_years_may_be_mboxes(tmp_path):
    assert found(tmp_path, "2023 2024")[0]["2023"].holds == Holds.ANY


def test_loops_dead_links_and_pipes_do_not_stop_a_walk(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "self").symlink_to("self")
    (tmp_path / "dead").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe")
    files, skipped = found(tmp_path, "a.eml")
    assert (list(files), skipped.total()) == (["a.eml"], 3)


def test_a_file_is_the_same_named_or_walked_to(tmp_path):
    files, _ = found(tmp_path, "box/cur/1:2,S mh/1 mh/.mh_sequences eml/a eml/b.eml old.mbox.gz")
    assert len(files) == 5
    for file in files.values():
        [named] = find_files(file.path, Counter())
        assert (named.folder, named.key, named.holds) == (file.folder, file.key, file.holds)
    assert files["old.mbox.gz"].folder == str(tmp_path / "old.mbox.gz")


def test_mistyped_path(tmp_path):
    with pytest.raises(MissingInputError, match="nope"):
        find_files(str(tmp_path / "nope"), Counter())
