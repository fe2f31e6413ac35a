"""An account on an IMAP server. Only `connection` imports IMAPClient."""
