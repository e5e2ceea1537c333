"""What WhatsApp itself writes into a message: attachments, placeholders, edits and notices.

All of it is translated, so shapes decide wherever they can. Words only refine what a shape leaves open.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from qera_desktop.importers.values.languages import without_marks

APP_MARK = "\u200e"
"""iOS puts this before text that the app wrote, and at the start of a line that holds media."""

_DELETED_SENTENCES = (
    "This message was deleted",
    "You deleted this message",
    "Diese Nachricht wurde gelöscht",
    "Du hast diese Nachricht gelöscht",
    "Se eliminó este mensaje",
    "Eliminaste este mensaje",
    "Este mensaje fue eliminado",
    "Ce message a été supprimé",
    "Vous avez supprimé ce message",
    "Mensagem apagada",
    "Esta mensagem foi apagada",
    "Essa mensagem foi apagada",
    "Você apagou esta mensagem",
    "Questo messaggio è stato eliminato",
    "Hai eliminato questo messaggio",
    "Dit bericht is verwijderd",
    "Je hebt dit bericht verwijderd",
    "U hebt dit bericht verwijderd",
    "Данное сообщение удалено",
    "Вы удалили данное сообщение",
    "Это сообщение удалено",
    "Bu mesaj silindi",
    "Bu mesajı sildiniz",
    "Pesan ini telah dihapus",
    "Pesan ini dihapus",
    "Anda menghapus pesan ini",
    "Ta wiadomość została usunięta",
    "تم حذف هذه الرسالة",
    "このメッセージは削除されました",
    "此消息已删除",
    "此訊息已刪除",
    "삭제된 메시지입니다",
)
STOCK_TEXTS: dict[str, dict[str, Any]] = {
    "null": {"media": True},
    **{sentence + end: {"deleted": True} for sentence in _DELETED_SENTENCES for end in ("", ".", "。")},
}

_LAST_TAG = re.compile(r"(?<=\S)\s?(\u200e?)<([^<>:：\d\n]{4,60})>$")
_EDIT_WORD = re.compile(
    r"\b(?:edited|edit[óa]|bearbeitet|modifi[éc]|bewerkt|diedit|düzenlendi|edytowan|rediger|muokat|upraven|"
    r"изменен|редактир|змінен)|تعديل|编辑|編輯|編集|편집|수정",
    re.IGNORECASE,
)
_IOS_FILE = re.compile(r"<(?:[^<>:：\n]{1,30}[:：] ?([^<>\n]+?\.\w{1,5})|(\d{8}-[^<>\n]+?\.\w{1,5}) [^<>\n]{1,30}) ?>")
_ANDROID_FILE = re.compile(
    r"(\w{3}-\d{8}-WA\d++\.?\w*+|[^\n/]+\.(?:pdf|vcf|docx?|xlsx?|pptx?|csv|txt|json|zip|jpe?g|png|mp[34]|opus|webp|ics))"
    r" ?[(<（][^()<>\d\n]{2,40}[)>）]$",
    re.MULTILINE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"<[^\W\d][^<>:：=/\d\n]{3,50}>$|[\w ]{3,20} omitted$", re.MULTILINE)
_MAP_LINK = re.compile(r"[^:\n]{1,30}: https?://(?:maps\.|foursquare\.com)\S+")
_POLL = re.compile(r"[^:\n]{1,20}[:：] ?\n.+\n[^:\n]{1,20}[:：] ?.+\(\d[^()\n]*+\)")
_CALL = re.compile(
    r"(?:\w+ ){0,3}\w*(?:call|anruf|llamada|appel|chiamata|chamada|ligação|oproep|звонок|通話|通话)\b.{0,45}$",
    re.IGNORECASE,
)
_NAMES_THE_GROUP = re.compile(r" (?:changed the (?:group (?:name|description)|subject)|created (?:the )?group)\b")
_ENCRYPTION = re.compile(
    r"end-to-end|Ende-zu-Ende|extremo a extremo|bout en bout|ponta a ponta|сквозн\w+ шифр|uçtan uca|端到端|端對端",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"\+\d\d|^(?:You|Você|Vous) |\S (?:left|saiu)$|\S (?:added|removed|joined|created|changed|pinned|now an admin|"
    r"adicionou|entrou|a ajouté|a quitté|a rejoint|toegevoegd|de groep verlaten)\b"
)
_QUOTES = ("“”„", '"', "«»", "「」")


@lru_cache(256)
def read_body(text: str, media_line: bool) -> tuple[str, dict[str, Any]]:
    """A message's words without direction marks, and its fields."""
    fields: dict[str, Any] = {}
    text = text.rstrip()
    by_app = text.startswith(APP_MARK)
    tag = _LAST_TAG.search(text, max(0, len(text) - 70))
    if tag and without_marks(text[: tag.start()]).strip() and (tag[1] or _EDIT_WORD.search(tag[2])):
        text, fields["edited"] = text[: tag.start()], True
    text = without_marks(text).strip()
    files = [first or second for first, second in _IOS_FILE.findall(text)]
    if android := _ANDROID_FILE.match(text):
        files.append(android[1])
    if files:
        fields["attachments"] = files
    elif text in STOCK_TEXTS:
        fields |= STOCK_TEXTS[text]
    elif found := _MAP_LINK.match(text):
        fields["location"] = found[0].partition(": ")[2]
    elif _POLL.match(text):
        fields["poll"] = True
    elif by_app and _CALL.match(text):
        fields["call"] = True
    elif media_line or _PLACEHOLDER.match(text):
        fields["media"] = True
    return text, fields


def is_cut_notice(name: str, rest: str) -> bool:
    """True of a false sender such as `Ana changed the subject to "Trip`, cut at a colon in the group's title."""
    # The title's quote closes later in the line. That of `Tom TV 55"` opens nothing.
    cut = any(
        name[-1] not in marks and all(sum(map(part.count, marks)) % 2 for part in (name, rest.partition("\n")[0]))
        for marks in _QUOTES
    )
    return cut or bool(_NAMES_THE_GROUP.search(name))


def is_by_the_app(text: str) -> bool:
    """Whether an entry's text has something that no diary or log would."""
    return APP_MARK in text or bool(_ENCRYPTION.search(text) or read_body(text, False)[1].keys() - {"poll"})


def may_be_notice(text: str, people: Iterable[str]) -> bool:
    return bool(_NOTICE.search(text.strip())) or any(name in text for name in people)
