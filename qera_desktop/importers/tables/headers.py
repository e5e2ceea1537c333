"""What a column's name hints at. Cells decide a column's type; a hint only settles what they leave open."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from qera_desktop.importers.archives.limits import LONGEST_NAME
from qera_desktop.importers.values.numbers import is_unit
from qera_desktop.text.currencies import SIGNS, is_currency
from qera_desktop.text.fold import fold


class Hint:
    """Words separated by spaces. A `*` stands for any letters, as in German compounds, and `_` for a space."""

    def __init__(self, words: str) -> None:
        options = "|".join(word.replace("*", r"\w*").replace("_", " ") for word in fold(words).split())
        self._pattern = re.compile(rf"(?<!\w)(?:{options})(?!\w)")

    def within(self, name: str) -> bool:
        return bool(self._pattern.search(simplified(name)))

    def matches(self, name: str) -> bool:
        return bool(self._pattern.fullmatch(simplified(name)))


IDENTIFIER = Hint(
    """id uid uuid guid no$ nr$ n°.* #$ (?<=\\s)number$ *nummer numero ref reference referenz code *phone tel telefon*
    mobile$ fax zip postcode postal plz iban bic blz account$ konto$ card$ sku isbn ean upc pin invoice$ order$"""
)
BALANCE = Hint("balance bal saldo solde kontostand остаток running_total cumulative kumul* odometer 残高 余额")
NOT_A_SUM = Hint(
    """avg average mean median max maximum ^min_.* minimum rate pace speed cadence temperature temp lat latitude lon lng
    longitude percent* bmi year age bpm durchschnitt* höchst* *geschw* promedio moyenne"""
)
MONEY = Hint(
    """amount price cost* total fee* paid debit credit withdrawal* deposit* balance spent *betrag preis umsatz soll
    haben saldo kontostand importe monto precio montant solde prix importo bedrag valor kwota сумма"""
)
WHEN = Hint(
    """*date *time timestamp* ts day when at$ created start* end* epoch *datum *zeit zeitpunkt *tag fecha hora data dia
    jour heure ora tijd дата время 日付 日期 时间"""
)
DAY = Hint("*date *datum fecha data$ timestamp")
SIDE_DATE = Hint("birth* dob due expir* updated modified edited end ended geburt* fällig*")
TIME_OF_DAY = Hint(
    "start* begin* end ende finish* from to in$ out$ clock uhrzeit von bis hora heure ora wake* bed_?time"
)
PLAIN_TIME = Hint("time zeit tijd tid время 时间 時刻")
LENGTH_OF_TIME = Hint(
    """duration elapsed moving length spent total pace lap hours hrs minutes asleep *dauer *stunden duración horas
    durée temps tiempo heures durata duur"""
)
LASTS_HOURS = Hint(
    """sleep slept in_bed work worked working overtime billable billed screen fasting arbeit arbeitszeit schlaf
    schlafzeit bildschirmzeit sommeil travail sueño trabajo slaap"""
)
IN_HOURS = Hint("h hh hr hrs hours *stunden horas heures asleep schlafdauer")
ZONE = Hint("*zone tz offset utc gmt")
WORDS = Hint(
    """desc description note* memo comment* category payee merchant item name details text beschreibung kategorie notiz
    verwendungszweck libellé descripción concepto"""
)
IN_MINUTES = Hint("ss min mins minutes minuten pace lap")
SENDER = Hint(
    """(?:sender|author|user|from|speaker|contact|display)(?:_?name)? name nick nickname person who sent_by absender
    autor* von remitente de usuario nombre expéditeur auteur mittente afzender отправитель автор 发送者 送信者"""
)
MESSAGE = Hint(
    """(?:message|msg|text|content|body|comment)s?(?:_(?:text|body|content))? nachricht inhalt mensaje texto contenido
    texte contenu messaggio testo mensagem bericht tekst сообщение текст 内容 消息 メッセージ"""
)
THREAD = Hint("(?:channel|thread|chat|conversation|room|group)(?:_(?:name|title))? kanal canal")
BESIDE_A_MESSAGE = Hint("like* score *vote* reaction* repl* retweet* view* index row seq* n length word* column")
TOTAL = Hint(
    """(?:\\w+_){0,3}(?:sub)?totals?(?:_\\w+){0,5} (?:grand_|sub_?)?(?:totale|totaal|summ?a?|somm?[ae])(?:_\\w+){0,3}
    (?:totalt|*summe|gesamt(?!schul)*|итого)(?:_\\w+){0,3} insgesamt всего razem toplam celkem összesen yhteensä
    合計 合计 总计 總計 小計 小计 합계 average mean (?:opening|closing|ending|beginning|starting)_balance
    *saldo kontostand"""
)

_UNIT_WORDS = {
    "h": Hint("hours hrs *stunden horas heures"),
    "min": Hint("minutes mins minuten minutos"),
    "s": Hint("seconds secs sekunden segundos secondes"),
    "km": Hint("km kilomet*"),
    "mi": Hint("miles"),
}
_NO_MEASURE = Hint("per pro por par rate pace speed h l watt kilowatt \\d+")


@lru_cache(4096)
def simplified(name: str) -> str:
    """In lower case without accents, with a space between words however they were joined."""
    pairs = pairwise(" " + name[:LONGEST_NAME])
    spaced = "".join(f" {letter}" if before.islower() and letter.isupper() else letter for before, letter in pairs)
    return " ".join(re.findall(r"[^\W_]+°?|#", fold(spaced)))


def unit_in(name: str) -> str | None:
    """From "Distance (km)", "Weight [kg]", "Betrag in EUR", "distance_km" or "Hours worked"."""
    name = unicodedata.normalize("NFKC", name)
    for bracketed in re.findall(r"[(\[](?:in )?([^()\[\]]+)[)\]]", name):
        if is_unit(bracketed.strip()):
            return str(bracketed.strip())
    *others, last = re.split(r"[\s_]+|(?<=[a-z])(?=[A-Z][a-z])", name)
    if others and MONEY.within(name) and is_currency(last.upper()):
        return last.upper()
    if len(named := [unit for unit, words in _UNIT_WORDS.items() if words.within(name)]) == 1:
        return None if _NO_MEASURE.within(name) or MONEY.within(re.sub("(?i)total|spent", "", name)) else named[0]
    if others and 1 < len(last) <= 4 and last.casefold() not in ("min", "hr", "hour", "days") and is_unit(last):
        return last if is_currency(last) else last.casefold()
    return last if others and last in ("%", *SIGNS) else None
