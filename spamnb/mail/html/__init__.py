"""An HTML part as its reader sees it."""
