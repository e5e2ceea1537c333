"""Who is who. Records keep their senders as written, so every change here can be undone."""

from qera_desktop.library.storage import Storage
from qera_desktop.records import People


def who_is_who(storage: Storage) -> People:
    with storage.reading() as db:
        rows = db.execute("SELECT sender, person, is_me FROM people").fetchall()
    return People(
        {sender: person for sender, person, _ in rows}, next((person for _, person, is_me in rows if is_me), None)
    )
