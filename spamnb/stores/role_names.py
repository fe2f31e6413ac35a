"""What Outlook, Gmail, Thunderbird, Roundcube and Apple Mail call their special folders."""

NAMES: dict[str, dict[str, str]] = {
    "English": {
        "inbox": "Inbox",
        "junk": "Junk|Spam|Junk Mail|Junk Email|Junk E-mail|Junk-E-Mail|Bulk Mail",
        "trash": "Trash|Bin|Deleted|Deleted Items|Deleted Messages",
        "sent": "Sent|Sent Items|Sent Mail|sent-mail|Sent Messages",
        "drafts": "Drafts|Draft|Templates|Outbox|Unsent Messages",
        "archive": "Archive|Archives|Archived|ham",
        "all": "All Mail",
        "unread": "Unread",
        "chat": "Chat",
    },
}
NOT_GMAILS = {"junk", "templates"}
