"""One event of a Google account, as its JSON files and its pages both give it."""

import re
from datetime import datetime
from typing import Any
from urllib.parse import parse_qs, urlsplit

from msgspec import Struct

from qera_desktop.importers.job import NewRecord

ADVERT = "Advert"

_GOOGLE = re.compile(r"(?:\w+\.)?google(?:\.\w+){1,2}")
_FROM_ADS = re.compile(
    r"google[ -](?:ads|anzeigen|adverten|annon|reklam|広告|광고|广告|廣告|рекла)"
    r"|(?:an[uú]ncios|annonces|annunci|pubblicitari|reklam\w{0,9}|рекла\w{1,9}|iklan) (?:d[eoi] )?google",
    re.IGNORECASE,
)
_VERBS = {
    "Watched": r"^(?:Watched|Has visto|Vous avez regardé|Hai guardato|Assistiu a|Obejrzano:?|Je hebt naar) "
    r"| (?:angesehen|bekeken|gekeken|を視聴しました)$",
    "Searched": r"^Searched for ",
    "Visited": r"^(?:Visited|Has visitado|Vous avez consulté|Hai visitato) | (?:aufgerufen|besucht|bezocht)$",
    "Viewed": r"^Viewed ",
    "Used": r"^Used ",
    "Liked": r"^Liked ",
    "Disliked": r"^Disliked ",
    "Subscribed": r"^Subscribed to ",
    "Prompted": r"^Prompted ",
    "Said": r"^Said ",
    "Directions": r"^Directions to ",
}
_VERB = re.compile("|".join(f"(?P<{action}>{words})" for action, words in _VERBS.items()))


class Event(Struct, frozen=True):
    place: str
    time: datetime | None
    product: str
    sentence: str
    """With its verb, in the account's language: "Watched …"."""
    link: str = ""
    title: str = ""
    """The sentence without its verb, where the file sets that apart."""
    channel: str = ""
    more: tuple[str, ...] = ()
    details: str = ""


def to_record(event: Event) -> NewRecord:
    site, path, query = _take_apart(event.link)
    link = event.link
    if _GOOGLE.fullmatch(site) and path == "/url" and (target := query.get("q") or query.get("url")):
        link = target[0]
        site, path, query = _take_apart(link)
    sentence = " ".join(event.sentence.split())
    verb = _VERB.search(sentence)
    action, title = verb and verb.lastgroup, event.title or _VERB.sub("", sentence, count=1)
    on_youtube = site.endswith("youtube.com") and event.product != "Chrome"
    if event.product == "Chrome":
        action = "Visited"
    elif words := query.get(
        "search_query" if on_youtube else "q" if _GOOGLE.fullmatch(site) and path == "/search" else ""
    ):
        action, title = "Searched", words[0]
    elif on_youtube and path == "/watch":
        action = action or "Watched"
    if _FROM_ADS.search(event.details):
        action, sentence = ADVERT, f"{sentence} (advert)"
    fields: dict[str, Any] = {
        "Action": action,
        # "Watched a video that has been removed" names no video, and must not win a count of titles.
        "Title": title if link or action != "Watched" else None,
        "Channel": event.channel if action != ADVERT else None,
        "Site": site if action == "Visited" else None,
        "Product": event.product,
        "link": link,
    }
    after = event.channel or (site if action == "Visited" and site not in sentence else "")
    text = "\n".join([f"{sentence} – {after}" if after else sentence, *event.more])
    return NewRecord(text, event.time, place=event.place, fields={name: v for name, v in fields.items() if v})


def is_channel(link: str) -> bool:
    return "youtube.com/" in link and "/watch" not in link


def _take_apart(link: str) -> tuple[str, str, dict[str, list[str]]]:
    try:
        parts = urlsplit(link)
        return (parts.hostname or "").removeprefix("www."), parts.path, parse_qs(parts.query)
    except ValueError:
        return "", "", {}
