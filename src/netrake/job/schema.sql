-- Format 1. docs/job-format.md describes each table.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE addresses (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    state INTEGER NOT NULL,
    root TEXT NOT NULL,
    depth INTEGER NOT NULL,
    parent INTEGER,
    asked INTEGER,
    redirects INTEGER NOT NULL,
    reason TEXT,
    detail TEXT,
    status INTEGER,
    target INTEGER,
    network INTEGER NOT NULL,
    place INTEGER NOT NULL,
    validators TEXT,
    ways BLOB NOT NULL
);
CREATE INDEX queue ON addresses (site, depth, place) WHERE state = 0;
CREATE INDEX moved ON addresses (target) WHERE state = 4;
CREATE INDEX redirected ON addresses (asked) WHERE asked IS NOT NULL;

CREATE TABLE inputs (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL,
    place NOT NULL,
    text TEXT NOT NULL,
    cells TEXT,
    page TEXT,
    address INTEGER,
    error TEXT,
    UNIQUE (source, place)
);
CREATE INDEX inputs_by_address ON inputs (address);

CREATE TABLE pages (
    seq INTEGER PRIMARY KEY,
    address INTEGER NOT NULL UNIQUE,
    retries INTEGER NOT NULL,
    text TEXT,
    record TEXT NOT NULL
);
CREATE TABLE failures (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    address INTEGER NOT NULL UNIQUE,
    retryable INTEGER NOT NULL,
    retries INTEGER NOT NULL
);
CREATE TABLE links (
    address INTEGER PRIMARY KEY,
    nofollow INTEGER NOT NULL,
    trap TEXT,
    outline INTEGER NOT NULL,
    packed BLOB NOT NULL
);
CREATE TABLE bodies (
    seq INTEGER PRIMARY KEY,
    address INTEGER NOT NULL UNIQUE,
    time REAL NOT NULL,
    head BLOB NOT NULL,
    body BLOB NOT NULL
);
CREATE TABLE redirects (address INTEGER PRIMARY KEY, time REAL NOT NULL, head BLOB NOT NULL, body BLOB);

CREATE TABLE finds (address INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE files (
    seq INTEGER PRIMARY KEY,
    address INTEGER NOT NULL UNIQUE,
    path TEXT,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    type TEXT NOT NULL,
    bytes INTEGER,
    width INTEGER,
    height INTEGER,
    sha256 TEXT,
    title TEXT,
    markdown TEXT,
    note TEXT,
    page TEXT
);
CREATE INDEX files_by_content ON files (sha256) WHERE sha256 IS NOT NULL;
CREATE TABLE superseded (sha256 TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE names (folded TEXT PRIMARY KEY, folder TEXT) WITHOUT ROWID;
CREATE TABLE moves (partial TEXT UNIQUE, path TEXT NOT NULL, twin TEXT);

CREATE TABLE steps (seq INTEGER PRIMARY KEY, address INTEGER NOT NULL UNIQUE, result TEXT NOT NULL, head BLOB, body BLOB);
CREATE TABLE results (
    seq INTEGER PRIMARY KEY,
    keyword TEXT NOT NULL,
    rank INTEGER NOT NULL,
    url TEXT NOT NULL,
    engines TEXT NOT NULL,
    title TEXT NOT NULL,
    snippet TEXT NOT NULL
);
CREATE INDEX results_by_url ON results (url, rank);

CREATE TABLE marks (address INTEGER PRIMARY KEY, change TEXT NOT NULL);
CREATE TABLE tracked (
    type TEXT NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    change TEXT,
    url TEXT NOT NULL,
    fields TEXT NOT NULL,
    missed INTEGER,
    PRIMARY KEY (type, key, digest)
);
CREATE INDEX tracked_by_change ON tracked (type, key, change, url);
CREATE TABLE changes (
    seq INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    key TEXT,
    change TEXT NOT NULL,
    field TEXT,
    old TEXT,
    new TEXT
);

CREATE TABLE pending (address INTEGER PRIMARY KEY);
CREATE TABLE given (site TEXT, host TEXT, secure INTEGER NOT NULL, PRIMARY KEY (site, host)) WITHOUT ROWID;
CREATE TABLE robots (origin TEXT PRIMARY KEY, time REAL NOT NULL, network INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE tdm (origin TEXT PRIMARY KEY, time REAL NOT NULL, body BLOB NOT NULL);
CREATE TABLE drawn (site TEXT PRIMARY KEY, score INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE holds (site TEXT, cause TEXT, until REAL NOT NULL, PRIMARY KEY (site, cause)) WITHOUT ROWID;
CREATE TABLE tallies (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
