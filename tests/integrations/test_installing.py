"""`recipe procmail --install` and `recipe maildrop --install`, then real deliveries."""

import os

import pytest

from tests.integrations.recipes import HAM, SPAM, make_maildir, messages, released_recipe, stamps


@pytest.fixture
def rules(agent, tmp_path):
    """Settings, then a rule that takes all mail to `agent.caught`."""
    agent.caught = make_maildir(tmp_path / "caught")
    text = f'# Caf\xe9\nDEFAULT="{agent.default}/"\n\n# All of it\n{agent.rule(agent.caught)}'
    agent.rc.write_text(text, "latin-1")
    agent.rc.chmod(0o600)
    return agent.rc.read_bytes()


def assert_filters(agent):
    assert agent.deliver(SPAM).stderr == agent.deliver(HAM).stderr == b""
    assert list(map(stamps, messages(agent.junk))) == [[b"spam"]]
    assert list(map(stamps, messages(agent.caught))) == [[b"ham"]]


def backups(agent):
    return [path.read_bytes() for path in sorted(agent.home.glob("*.before-spamnb*"))]


def test_it_goes_once_between_the_settings_and_the_rules(agent, rules):
    said = agent.recipe("--install").stdout
    assert b"at line 4" in said and b".before-spamnb" in said
    settings, _, rule = rules.partition(b"\n\n")
    installed = agent.rc.read_bytes()
    assert installed == settings + b"\n" + agent.recipe().stdout + b"\n" + rule
    assert_filters(agent)

    assert b"already" in agent.recipe("--install").stdout
    assert (agent.rc.read_bytes(), backups(agent)) == (installed, [rules])


def test_a_recipe_that_was_appended_below_a_catch_all_rule_is_moved(agent, rules):
    paths = {"model": agent.model, "maildir": agent.junk.parent, "junk": agent.junk}
    appended = rules + released_recipe(agent.name, spamnb=agent.spamnb, **paths).encode()
    agent.rc.write_bytes(appended)
    agent.deliver(SPAM)
    assert list(map(stamps, messages(agent.caught))) == [[]]
    next(agent.caught.glob("new/*")).unlink()

    assert b"Replaced" in agent.recipe("--install").stdout
    assert agent.rc.read_bytes().count(b" filter --model") == 1
    assert backups(agent) == [appended]
    assert_filters(agent)


def test_other_options_replace_the_recipe_and_keep_both_backups(agent, rules):
    agent.recipe("--install", "--maildir", "~/Elsewhere")
    first = agent.rc.read_bytes()
    agent.recipe("--install")
    assert b"Elsewhere" not in agent.rc.read_bytes()
    assert backups(agent) == [rules, first]
    assert_filters(agent)


def test_a_recipe_that_the_user_changed_is_left_alone(agent, rules):
    agent.recipe("--install")
    changed = agent.rc.read_bytes().replace(b"^X-Spamnb: spam;", b"^X-Spamnb: (spam|unsure);")
    agent.rc.write_bytes(changed)
    assert b"is a change" in agent.recipe("--install", code=os.EX_USAGE).stderr
    assert agent.rc.read_bytes() == changed


def test_a_missing_file_is_made_private(agent):
    agent.recipe("--install")
    assert (agent.rc.stat().st_mode & 0o777, backups(agent)) == (0o600, [])
    agent.rc.write_bytes(f'DEFAULT="{agent.default}/"\n'.encode() + agent.rc.read_bytes())
    agent.deliver(SPAM)
    assert len(messages(agent.junk)) == 1


def test_a_link_stays_a_link(agent, rules, tmp_path):
    agent.rc.symlink_to(agent.rc.rename(tmp_path / "dotfile"))
    agent.recipe("--install")
    assert agent.rc.is_symlink()
    assert_filters(agent)


def test_it_goes_above_an_included_file_and_a_setting_of_several_lines(agent, rules, tmp_path):
    included = agent.rc.rename(tmp_path / "included")
    include = f"INCLUDERC={included}" if agent.name == "procmail" else f'include "{included}"'
    for start in ("", 'NOTE="one \\\ntwo"\n'):
        agent.rc.write_text(start + include)
        assert b"at line 1," in agent.recipe("--install").stdout
    assert_filters(agent)
