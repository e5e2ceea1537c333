"""Why a file that no format recognised cannot be imported."""

from qera_desktop.errors import QeraError
from qera_desktop.importers.files import File

_UNPACK = "It is an archive other than a zip. Unpack it, and import the folder."
_SIGNATURES = {
    b"%PDF": "It is a PDF, which cannot be read. Copy its text and paste that, or export it as text or CSV.",
    b"PK": "It is an office document. Save it as plain text, or copy its text and paste that.",
    b"\xd0\xcf\x11\xe0": "It is an encrypted or old office document. Save it without a password, as xlsx or text.",
    b"SQLite format 3": "It is a database of an app that QERA does not know. Use the app's own export.",
    b"\x1f\x8b": _UNPACK,
    b"7z\xbc\xaf": _UNPACK,
    b"Rar!": _UNPACK,
}
_ENCRYPTED_ENDINGS = (".crypt", ".enc", ".gpg", ".pgp", ".age", ".backup")


def why_unreadable(file: File) -> QeraError | str:
    """An error where the user surely meant the file to be read, else a remark that will do for a folder's media."""
    if not file.head.strip() or (file.head_text and not file.head_text.strip()) or file.head == b"\xef\xbb\xbf":
        return "It is empty."
    if file.path.suffix.lower().startswith(_ENCRYPTED_ENDINGS):
        return QeraError("It is an encrypted backup. Use the app's own export instead.")
    for signature, reason in _SIGNATURES.items():
        if file.head.startswith(signature):
            return reason
    if file.head_text:
        return "It is a program's own file, not a chat, a log or a note."
    return "It is a binary file, such as a picture or encrypted data, with no text to read."
