import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from spamnb.cli.terminal import say

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command(
    "completion",
    epilog="""\b
Examples:
  spamnb completion bash > ~/.local/share/bash-completion/completions/spamnb
  spamnb completion zsh > ~/.zfunc/_spamnb
  spamnb completion fish > ~/.config/fish/completions/spamnb.fish""",
)
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print a shell's completion script."""
    say(_SHELLS[shell](context.find_root().command, {}, "spamnb", "_SPAMNB_COMPLETE").source())
