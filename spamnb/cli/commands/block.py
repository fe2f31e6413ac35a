from spamnb.cli.sender_lists import list_command
from spamnb.scoring.verdict import SPAM

command = list_command("block", SPAM, "Call a sender's mail spam.")
