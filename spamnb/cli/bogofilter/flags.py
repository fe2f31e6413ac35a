"""The flags that we take, and which of them go together."""

from getopt import GetoptError, gnu_getopt

from spamnb.errors import UsageError
from spamnb.scoring.folder import model_folder

# The letter, its long forms, the name of its value, and its help.
_FLAGS = (
    ("p", "passthrough", "", "Copy the message through, with an X-Bogosity header."),
    ("e", "ham-true", "", "Exit 0 for any verdict."),
    ("s", "register-spam", "", "Learn as spam."),
    ("n", "register-ham register-nonspam", "", "Learn as ham."),
    ("S", "unregister-spam", "", "Forget; with -n, correct to ham."),
    ("N", "unregister-nonspam unregister-ham", "", "Forget; with -s, correct to spam."),
    ("t", "terse", "", "Print S, H or U and the spamicity."),
    ("T", "fixed-terse-format", "", "The same, after any file name. -TT leaves out the letter."),
    ("v", "verbosity", "", "Print the header, or how much was learned."),
    ("M", "classify-mbox", "", "Take the input as an mbox."),
    ("b", "classify-stdin", "", "Read paths from standard input, and answer each at once."),
    ("B", "classify-files", "", "Take the arguments as paths."),
    ("I", "input-file", "FILE", "Read FILE in place of standard input."),
    ("d", "bogofilter-dir", "DIR", "The model's folder. Default: as for spamnb."),
    ("C", "no-config-file", "", "Changes nothing: no configuration file is ever read."),
    ("V", "version", "", "Print the version."),
    ("h", "help", "", "Print this help."),
)
_LETTERS = {f"--{name}": letter for letter, names, _, _ in _FLAGS for name in names.split()}
_CLASHES = ("sn", "SN", "sS", "nN", "bB", "BI", *(f"p{letter}" for letter in "snSNMbB"))
_SEE_HELP = "see `spamnb-bogofilter --help`"


class Call:
    """One command line. `letters` has a letter for each flag, as often as it was given."""

    def __init__(self, arguments: list[str]) -> None:
        try:
            options, self.paths = gnu_getopt(
                arguments,
                "".join(letter + ":" * bool(value) for letter, _, value, _ in _FLAGS),
                [name + "=" * bool(flag[2]) for flag in _FLAGS for name in flag[1].split()]
                + ["unicode="],  # Evolution sends it, and our tokens are always Unicode
            )
        except GetoptError as error:
            cause = error.msg.replace("not recognized", "is not supported")
            raise UsageError(f"{cause}; {_SEE_HELP}") from None
        given = [(_LETTERS.get(name, name[1:]), value) for name, value in options]
        self.letters = [letter for letter, _ in given]
        self.folder = model_folder(dict(given).get("d"))
        self.input_file = dict(given).get("I")
        for first, second in map(tuple, _CLASHES):
            if self.has(first) and self.has(second):
                raise UsageError(f"-{first} with -{second} is not supported; {_SEE_HELP}")
        if self.paths and not self.has("B"):
            raise UsageError(f"{self.paths[0]} is an extra argument; put -I or -B before a path")
        if self.has("B") and not self.paths:
            raise UsageError(f"-B needs one or more paths; {_SEE_HELP}")

    def has(self, any_of: str) -> bool:
        return any(letter in self.letters for letter in any_of)


def help_text() -> str:
    rows = (
        f"  {f'-{letter}, --{names.split()[0]} {value}':<27}{text}"
        for letter, names, value, text in _FLAGS
    )
    return "\n".join(
        [
            "Usage: spamnb-bogofilter [OPTIONS] < MESSAGE\n",
            "  spamnb under bogofilter's flags. Exits 0 for spam, 1 for ham, 2 for unsure and",
            "  3 for an error. It never reads or writes a bogofilter word list.\n",
            "Options:",
            *rows,
            "\nExamples:",
            "  spamnb-bogofilter -p -e < mail.eml",
            "  spamnb-bogofilter -s < Junk.mbox",
        ]
    )
