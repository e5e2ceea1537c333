"""The library's schema. A released migration never changes: append a new one."""

from sqlite_utils import Database, Migrations

migrations = Migrations("qera")


@migrations()
def sources_and_records(db: Database) -> None:
    # `first` and `last` are ISO 8601. `identity` is the format's own id for the chat or account, where it has one.
    db.execute(
        """CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            format TEXT NOT NULL,
            shape TEXT NOT NULL,
            records INTEGER NOT NULL,
            first TEXT,
            last TEXT,
            columns TEXT NOT NULL,
            identity TEXT
        )"""
    )
    # `time` is microseconds since 1970: in UTC where `absolute` is 1, else the wall clock read as if it were UTC.
    # `fields` is a JSON object whose numbers keep their exact digits, or NULL.
    # `own_id` is the format's own id for the record, by which a later export finds it.
    db.execute(
        """CREATE TABLE records (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            source INTEGER NOT NULL,
            position INTEGER NOT NULL,
            thread TEXT,
            time INTEGER,
            absolute INTEGER NOT NULL,
            sender TEXT,
            kind TEXT NOT NULL,
            text TEXT NOT NULL,
            fields TEXT,
            reply_to INTEGER,
            place TEXT NOT NULL,
            own_id TEXT
        )"""
    )
    db.execute("CREATE INDEX records_in_order ON records (source, position)")
    db.execute(
        """CREATE TABLE counts (
            facet TEXT NOT NULL,
            source INTEGER NOT NULL,
            value TEXT NOT NULL,
            records INTEGER NOT NULL
        )"""
    )
    db.execute("CREATE INDEX counts_by_facet ON counts (facet, source)")
    db.execute("CREATE TABLE unfinished_erasures (source INTEGER NOT NULL)")


@migrations()
def conversations(db: Database) -> None:
    db.execute(
        """CREATE TABLE conversations (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            title TEXT NOT NULL,
            scope TEXT NOT NULL,
            updated TEXT NOT NULL
        )"""
    )
    db.execute(
        """CREATE TABLE answers (
            id INTEGER PRIMARY KEY,
            conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
            answer TEXT NOT NULL
        )"""
    )
    db.execute("CREATE INDEX answers_by_conversation ON answers (conversation)")
    db.execute(
        """CREATE TABLE conversation_sources (
            conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
            source INTEGER NOT NULL,
            PRIMARY KEY (conversation, source)
        )"""
    )


@migrations()
def editions(db: Database) -> None:
    # The highest edition that was imported, for a format whose later exports revise earlier ones.
    db.execute("ALTER TABLE sources ADD COLUMN edition INTEGER")


@migrations()
def people(db: Database) -> None:
    # A sender without a row is a person of that name. `is_me` is set on every sender of the user.
    db.execute("CREATE TABLE people (sender TEXT PRIMARY KEY, person TEXT NOT NULL, is_me INTEGER NOT NULL DEFAULT 0)")


@migrations()
def passes(db: Database) -> None:
    # How far a reading of everything has come. `key` is a digest of the request, the model and the scope's limits.
    db.execute("CREATE TABLE passes (key TEXT PRIMARY KEY, state TEXT NOT NULL)")


@migrations()
def answer_scopes(db: Database) -> None:
    # What each question was asked about. Where it is NULL, the conversation's scope stands in.
    db.execute("ALTER TABLE answers ADD COLUMN scope TEXT")


@migrations()
def word_index(db: Database) -> None:
    # `places` are little-endian 32-bit numbers, which count from the slot `first`: see index/words.py.
    db.execute(
        "CREATE TABLE words (word TEXT NOT NULL, source INTEGER NOT NULL, first INTEGER NOT NULL, places BLOB NOT NULL)"
    )
    db.execute("CREATE INDEX words_in_order ON words (word, source)")
    # A source gets a new `id` each time it is indexed. `entries` has one for each slot: see index/metadata.py.
    db.execute(
        """CREATE TABLE outlines (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            source INTEGER NOT NULL UNIQUE,
            senders BLOB NOT NULL,
            threads BLOB NOT NULL,
            entries BLOB NOT NULL
        )"""
    )


@migrations()
def vectors(db: Database) -> None:
    # A row holds those of several records: see index/vectors.py.
    db.execute(
        """CREATE TABLE vectors (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            source INTEGER NOT NULL,
            keys BLOB NOT NULL,
            bits BLOB NOT NULL
        )"""
    )
    db.execute("CREATE INDEX vectors_by_source ON vectors (source)")


@migrations()
def shorter_offsets(db: Database) -> None:
    # Any change to the word index's form or spelling takes a migration like this. Opening the library builds it again.
    db.execute("DELETE FROM words")
    db.execute("DELETE FROM outlines")
