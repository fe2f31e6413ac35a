"""A real procmail or maildrop, for a user whose home has an awkward name."""

from tests.integrations.recipes import AWKWARD, link_to, make_maildir, run
from tests.support import SPAMNB, need


class Agent:
    def __init__(self, name, folder, model):
        self.name, self.program = name, need(name)
        self.spamnb = link_to(SPAMNB, folder, AWKWARD + "\\")
        self.home = self.spamnb.parent
        self.rc = self.home / (".procmailrc" if name == "procmail" else ".mailfilter")
        self.junk = self.home / "Maildir" / ".Junk"
        self.default = make_maildir(folder / "default")
        self.model = self.home / ".local/share/spamnb"
        self.model.parent.mkdir(parents=True)
        self.model.symlink_to(model)

    def recipe(self, *options, code=0):
        return run(
            self.spamnb, "recipe", self.name, *options, code=code, env={"HOME": str(self.home)}
        )

    def rule(self, maildir):
        """One that delivers all mail."""
        return f":0\n{maildir}/\n" if self.name == "procmail" else f'to "{maildir}/"\n'

    def configure(self, *options, before="", after=""):
        printed = self.recipe(*options).stdout.decode()
        # The agents' own default is the real mailbox of whoever runs the tests.
        self.rc.write_text(f'DEFAULT="{self.default}/"{before}{printed}{after}')
        self.rc.chmod(0o600)

    def deliver(self, raw):
        flags = ["-m"] if self.name == "procmail" else []
        return run(self.program, *flags, f"./{self.rc.name}", stdin=raw, env={}, cwd=self.rc.parent)
