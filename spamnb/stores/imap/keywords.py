"""The keywords that a message bears while we move it, and only then.

They tell the Dovecot recipe that the move is not the user's, and tell the next run what a kill
left half done.
"""

TO_JUNK = "$SpamnbToJunk"
TO_INBOX = "$SpamnbToInbox"
