from spamnb.cli.sender_lists import list_command
from spamnb.scoring.verdict import HAM

command = list_command("allow", HAM, "Call a sender's mail ham, unless it fails DMARC.")
