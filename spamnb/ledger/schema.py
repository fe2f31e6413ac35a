"""The ledger's tables. docs/model.md describes them."""

from spamnb.scoring.tables import FORMAT

APPLICATION_ID = int.from_bytes(b"spnb")
PAGE_BYTES = 32_768  # a bag is never split, so small pages would be left partly empty

STATEMENTS = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL, checksum BLOB NOT NULL)",
    """CREATE TABLE messages (
        id INTEGER PRIMARY KEY,
        digest BLOB NOT NULL UNIQUE,
        history TEXT NOT NULL,  -- a rule.History, as JSON
        state TEXT NOT NULL,    -- these three are what the rule makes of it
        label TEXT,
        origin TEXT NOT NULL,
        checksum BLOB NOT NULL
    )""",
    "CREATE INDEX messages_by_class ON messages (state, label)",
    """CREATE TABLE bags (
        message INTEGER PRIMARY KEY,
        checksum BLOB NOT NULL,
        tokenizer INTEGER NOT NULL,
        date REAL,
        first_read REAL NOT NULL,
        packed BLOB NOT NULL
    )""",
    """CREATE TABLE folders (
        id INTEGER PRIMARY KEY,
        address BLOB NOT NULL,
        label TEXT NOT NULL,
        run INTEGER NOT NULL,  -- the same for folders that were last read together
        bookmark BLOB,
        last_stamped REAL,     -- when their newest mail with our header came
        UNIQUE (address, label)
    )""",
    """CREATE TABLE places (
        id INTEGER PRIMARY KEY,
        folder INTEGER NOT NULL,
        key INTEGER NOT NULL,  -- hashed, since a file may be named after its subject
        version INTEGER,       -- NULL if it must be read again
        memo BLOB
    )""",
    "CREATE INDEX places_by_folder ON places (folder)",
    """CREATE TABLE sightings (
        place INTEGER NOT NULL,
        message INTEGER NOT NULL,
        -- The rest is a rule.Copy.
        label TEXT, in_account INTEGER, unread INTEGER, maybe_unread INTEGER, vouched INTEGER,
        delivered REAL, unchanged_since REAL, received REAL, verdict TEXT,
        mark TEXT, overrules_junk INTEGER
    )""",
    "CREATE INDEX sightings_by_place ON sightings (place)",
    "CREATE INDEX sightings_by_message ON sightings (message)",
    # Messages that the rule must look at in the next run.
    "CREATE TABLE unsettled (message INTEGER PRIMARY KEY)",
    # Messages whose label the last fit doubted.
    "CREATE TABLE set_aside (message INTEGER PRIMARY KEY)",
    # The histories from before the last `learn`.
    "CREATE TABLE undo (digest BLOB PRIMARY KEY, history TEXT NOT NULL) WITHOUT ROWID",
    # Messages that format 1 knew by another digest, as its exports still do.
    "CREATE TABLE renamed (former BLOB PRIMARY KEY, digest BLOB NOT NULL) WITHOUT ROWID",
    """CREATE TABLE sent (
        digest BLOB PRIMARY KEY,
        addresses BLOB NOT NULL,  -- keys: the sender's, then the recipients'
        checksum BLOB NOT NULL
    ) WITHOUT ROWID""",
    """CREATE TABLE moves (  -- those of `sort`
        digest BLOB PRIMARY KEY,
        account BLOB NOT NULL,
        run REAL NOT NULL,
        received REAL,
        progress TEXT NOT NULL
    ) WITHOUT ROWID""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
