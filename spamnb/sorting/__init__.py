"""Move spam to Junk where the mail lives, and list what deserves a second look."""
