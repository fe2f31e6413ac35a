"""The daemon, which speaks the spamd protocol."""
