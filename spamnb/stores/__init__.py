"""Mail stores: from the paths that a user names to the bytes of each message."""
