"""The words of date expressions: CLDR's names for many languages, and the connecting words of the main ones."""

from functools import cache
from typing import Any

from qera_desktop.text.numbers.phrases import LANGUAGES, MAIN_LANGUAGES, Phrases, cldr
from qera_desktop.text.numbers.spelled import ARTICLES

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

# Each kind of word, with the phrases for each of its values. These hold in a text of any language.
_WORDS: dict[str, dict[Any, str]] = {
    "unit": {
        "day": "tag tage tages jours journée dagen",
        "week": "wk wks weken",
        "weekend": "weekend week-end wochenende fin_de_semana finde fine_settimana fim_de_semana final_de_semana",
        "fortnight": "fortnight",
        "month": "monate monats",
        "quarter": "quartals quartale",
        "half-year": "half-year half_year halbjahr halbjahres jahreshälfte semester semestre halfjaar",
        "year": "yr yrs jahre jahres année années jaren 年 년",
    },
    "half": {1: "half hälfte mitad quincena moitié quinzaine metà metade quinzena helft"},
    "direction": {
        -1: "last previous prior preceding letzte letzten letztes letzter letztem vorige vorigen voriges voriger "
        "vorigem vergangene vergangenen vergangenes vergangener pasado pasada pasados pasadas anterior dernier "
        "dernière derniers dernières passé passée précédent précédente scorso scorsa scorsi scorse passato passado "
        "passada vorig",
        -2: "vorletzte vorletzten vorletztes vorletzter antepasado antepasada before_last",
        0: "this current diese diesen dieses dieser diesem laufenden este esta ce cet cette questo questa quest' "
        "neste nesta deste desta deze dit",
        1: "next coming upcoming nächste nächsten nächstes nächster kommende kommenden kommendes próximo próxima "
        "próximos próximas que_viene prochain prochaine prochains prochaines prossimo prossima prossimi prossime "
        "que_vem volgende volgend komende aanstaande",
    },
    # These look back from today rather than to the calendar's last week or month.
    "trailing": {-1: "past the_last recent último última últimos últimas ultimi ultime afgelopen laatste"},
    "plural direction": {-1: "derniers dernières últimos últimas", 1: "prochains prochaines próximos próximas"},
    "plural nth": {1: "premiers premières primeros primeras", -1: "derniers dernières últimos últimas"},
    "hours": {0: "h hours hrs stunden horas heures ore uur"},
    "ago before": {-1: "vor hace il_y_a há faz"},
    "ago after": {-1: "ago back fa atrás geleden"},
    "several": {2: "couple couple_of", 3: "few paar"},
    "count": {1: ARTICLES},
    "nth": {
        1: "first erste ersten erstes erster primer primero primera primeros primeras premier première premiers "
        "premières primo prima primi prime primeiro primeira primeiros primeiras eerste",
        2: "second zweite zweiten zweites zweiter segundo segunda deuxième seconde secondo seconda tweede",
        3: "third dritte dritten drittes dritter tercer tercero tercera troisième terzo terza terceiro terceira derde",
        4: "fourth vierte vierten viertes vierter cuarto cuarta quatrième quarto quarta vierde",
        -1: "last the_last final letzte letzten letztes letzter último última últimos últimas dernier dernière "
        "derniers dernières ultimi ultime laatste",
    },
    "third": {
        0: "early start beginning anfang beginn principio principios inicio inicios comienzo comienzos début inizio "
        "começo begin",
        1: "mid middle mitte mediados mi milieu metà meados medio half",
        2: "late end ende final finales fines fin fine fim eind einde",
    },
    "season": {
        3: "spring frühling frühjahr primavera printemps lente voorjaar",
        6: "summer sommer verano verão zomer",
        9: "autumn herbst otoño automne autunno outono herfst najaar",
        12: "winter invierno hiver inverno",
    },
    "doubtful season": {6: "été estate", 9: "fall"},
    "holiday": {
        (12, 24, 26): "christmas xmas weihnachten navidad noël natale natal kerst kerstmis",
        (12, 24, 24): "christmas_eve heiligabend nochebuena kerstavond",
        (12, 25, 25): "christmas_day",
        (12, 31, 31): "new_year's_eve silvester nochevieja oudejaarsavond",
        (1, 1, 1): "new_year's_day neujahr año_nuevo jour_de_l'an capodanno nieuwjaarsdag",
    },
    "month": {1: "jänner", 2: "lutym лютому", 3: "maerz", 9: "setiembre", 11: "listopadzie"},
    "weekday": {5: "sonnabend"},
    "relative": {
        ("day", -2): "day_before_yesterday antes_de_ayer antier anteanoche",
        ("day", -1): "last_night anoche gestern_morgen gisteravond gisterenavond gisterochtend ontem_à_noite",
        ("day", 0): "tonight this_morning this_afternoon this_evening heute_morgen esta_mañana esta_tarde esta_noche "
        "ce_matin ce_soir stasera stamattina vanavond vanochtend vanmorgen vanmiddag",
        ("day", 1): "tmrw morgenavond morgenochtend morgenmiddag",
        ("day", 2): "day_after_tomorrow",
        ("year", -1): "vorjahr",
        ("month", -1): "vormonat",
        ("week", -1): "vorwoche",
    },
    "to date": {
        "year": "ytd year_to_date year-to-date lo_que_va_de_año",
        "month": "month_to_date month-to-date lo_que_va_de_mes",
    },
    "now": {0: "now jetzt ahora maintenant adesso agora nu"},
    "week number": {0: "week kw kalenderwoche woche semana semaine settimana"},
    "day mark": {0: "st nd rd th º ª ° er ero ro do e de ste ten 日 일 号"},
    "weekdays": {
        (5, 6): "weekends weekend week-ends week-end wochenende wochenenden wochenends fin_de_semana fines_de_semana "
        "fine_settimana fim_de_semana fins_de_semana finais_de_semana weekenden",
        (0, 1, 2, 3, 4): "weekdays weekday workdays workday working_days business_days during_the_week werktags "
        "werktage werktagen wochentags wochentagen arbeitstagen unter_der_woche entre_semana días_laborables "
        "días_de_semana días_hábiles en_semaine jours_de_semaine jours_ouvrés jours_ouvrables giorni_feriali "
        "giorni_lavorativi dias_úteis doordeweeks werkdagen weekdagen",
    },
    "every": {0: "every each jeden jedem los cada les chaque ogni aos às nos nas elke iedere"},
    "article": {0: "the der dem den des die das el la los las le les l' il lo o os as het de día"},
    "of": {
        0: "of de del d' du des di della dell' dello do da van von vom month_of year_of mes_de mois_de mese_di mês_de"
    },
    "in": {0: "in im en em nel nell' no na au"},
    "on": {0: "on am el le il op dia"},
    # What comes before a month and hardly ever before a verb.
    "cue": {0: "during for throughout over about than vs versus my our um für durante pendant para pour cet l'"},
    "link": {
        "to": "up_to_and_including bis_einschließlich "
        "- ~ .. to through thru until till til up_to up_until bis bis_zum bis_zur a al hasta à au jusqu'à "
        "jusqu'au jusqu'en fino_a fino_al ad all' até ao tot t/m tot_en_met 到 至 から 〜",
        "and": "and & + plus y e und et en sowie ed e_a e_ad",
        "or": "or o u oder ou of / ,",
    },
    "versus": {0: "than vs versus against minus less except without not but que als che dan contra ohne sin sans"},
    "opener": {
        "between": "between zwischen entre tra fra tussen",
        "from": "from von vom de del du da dal dall' van",
        "since": "since starting starting_from starting_in starting_on as_of on_or_after seit ab desde a_partir_de "
        "a_partir_del depuis dès à_partir_du à_partir_d' a_partire_da a_partire_dal sinds vanaf",
        "after": "after following later_than nach después después_de después_del tras après dopo depois depois_de "
        "depois_do após na",
        "before": "before prior_to earlier_than vor antes antes_de antes_del avant prima_di prima_del antes_do voor",
        "until": "up_to_and_including bis_einschließlich until till til through up_to up_until by on_or_before "
        "bis bis_zum bis_zur hasta jusqu'à jusqu'au "
        "jusqu'en fino_a fino_al fino_ad até tot tot_en_met",
    },
    "closer": {"since": "onwards onward or_later and_later en_adelante in_poi em_diante"},
    # These only look like dates.
    "no date": {0: "out_of may_i may_we may_be may_have may_not good_day guten_tag have_a_good_weekend"},
    "ranking": {0: "top best"},
}
_SHORT_WEEKDAYS = "mon tue|tues wed thu|thur|thurs fri sat sun"
# "In March" is a case that CLDR does not list: how many letters to cut from "of March", and what to add.
_MONTH_CASES = {"ru": (1, "е у"), "uk": (1, "і"), "pl": (1, "u"), "cs": (1, "u i"), "fi": (2, "ssa sta hun n")}
_MONTH_CASES["hu"] = (0, "ban ben")

ANY_LANGUAGE = "any"


@cache
def vocabulary() -> Phrases[tuple[str, Any]]:
    words: Phrases[tuple[str, Any]] = Phrases()
    for kind, values in _WORDS.items():
        for value, phrases in values.items():
            for phrase in phrases.split():
                words.add(phrase, (kind, value), ANY_LANGUAGE)
    for language in LANGUAGES:
        _add_names(words, language)
        _add_relative_phrases(words, language)
    for number in range(1, 5):
        for letter in "qt":
            words.add(f"{letter}{number}", ("quarter", number), ANY_LANGUAGE)
    for number in (1, 2):
        words.add(f"h{number}", ("half-year", number), ANY_LANGUAGE)
    for weekday, names in enumerate(_SHORT_WEEKDAYS.split()):
        for name in names.split("|"):
            words.add(name, ("short weekday", weekday))
    words.add("sept", ("short month", 9))
    return words


def _add_names(words: Phrases[tuple[str, Any]], language: str) -> None:
    data = cldr(language)
    for context in ("format", "stand-alone"):
        for month, name in data["months"][context]["wide"].items():
            words.add(name, ("month", month), language)
            short = data["months"][context]["abbreviated"][month].removesuffix(".")
            if any(character.isdigit() for character in short):
                words.add(short, ("month", month), language)
            elif short != name:
                common = language in (*MAIN_LANGUAGES, "ru", "uk")
                words.add(short, ("short month" if common else "rare short month", month), language)
        for quarter, name in data["quarters"][context]["wide"].items():
            words.add(name, ("quarter", quarter), language)
        for weekday, name in data["days"][context]["wide"].items():
            words.add(name, ("weekday", weekday), language)
            for ending in {"en": ("s",), "de": ("s", "e", "en"), "nl": ("s", "en"), "fr": ("s",)}.get(language, ()):
                words.add(name + ending, ("weekdays", (weekday,)), language)
            if language in ("es", "pt") and not name.endswith("s"):
                words.add(name.replace("-", "s-") + "s", ("weekdays", (weekday,)), language)
            if language == "pt" and "-" in name:
                words.add(name.partition("-")[0] + "s", ("weekdays", (weekday,)), language)
    cut, endings = _MONTH_CASES.get(language, (0, ""))
    for month, name in data["months"]["format"]["wide"].items():
        if language == "de":
            words.add(f"{name}woche", ("week of month", month), language)
            words.add(f"{name}hälfte", ("half of month", month), language)
        for ending in endings.split():
            words.add(name[: len(name) - cut] + ending, ("month", month), language)


def _add_relative_phrases(words: Phrases[tuple[str, Any]], language: str) -> None:
    fields = cldr(language)["date_fields"]
    for unit in ("day", "week", "month", "quarter", "year", *WEEKDAYS):
        for offset, phrase in fields[unit].get("relative", {}).items():
            words.add(phrase, ("relative", (unit, offset)), language)
        for sign, tense in () if unit in WEEKDAYS else ((-1, "past"), (1, "future")):
            for pattern in fields[unit][tense].values():
                before, placeholder, after = (part.strip() for part in pattern.partition("{0}"))
                if placeholder:
                    words.add(after, ("offset", (unit, sign, before)), language)
                    words.add(before, ("before offset", before), language)
                if before and placeholder and language in MAIN_LANGUAGES and " " not in after:
                    words.add(after, ("unit", unit), ANY_LANGUAGE)
