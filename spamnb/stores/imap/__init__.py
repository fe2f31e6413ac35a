"""An account on an IMAP server. `url`, `secret` and `keywords` do without IMAPClient."""
