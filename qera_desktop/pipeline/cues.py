"""Everyday words that hint at a reading, in English, Spanish, German and French.

A cue never decides an answer. It tips a choice that the model is unsure of, or shows that the user's words support
something that the model proposed. In other languages the model chooses alone.
"""

import re

from qera_desktop.pipeline.results import Format, LengthUnit
from qera_desktop.text.first_person import first_person
from qera_desktop.text.tokenize import folded, stem, words

CUED_LANGUAGES = frozenset({"en", "es", "de", "fr"})


class Cue:
    """Words, and phrases written with underscores."""

    def __init__(self, phrases: str) -> None:
        self._phrases = {_padded(phrase.replace("_", " ")) for phrase in phrases.split()}
        self.long_words = sorted(phrase.strip() for phrase in self._phrases if len(phrase.strip()) > 6)
        self.stems = {stem(phrase.strip()) for phrase in self._phrases}

    def __contains__(self, word: str) -> bool:
        return f" {word} " in self._phrases

    def found_in(self, text: str) -> list[str]:
        said = _padded(text)
        return sorted(phrase.strip() for phrase in self._phrases if phrase in said)


def _padded(text: str) -> str:
    return f" {folded(text)} "


QUESTION_WORD = Cue(
    "how what which who when where why whats cuánto cuánta cuántos cuántas qué cuál quién cuándo dónde cómo wie was "
    "welche welcher welches wer wann wo warum combien quel quelle qui quand où pourquoi"
)
HOW_MANY = re.compile(r"\b(how many|wie viele|cu[aá]nt[oa]s|combien de) +", re.IGNORECASE)
AND = Cue("and also plus y und et")
PLAIN = Cue(
    """a about above across after again ago all along already also altogether am among an and another any anyone
    anything are aren around as at away back be been before being below between both but by can cannot could couldn d
    did didn do does doesn doing don done down during each either else ever every everybody everyone everything far few
    fewer fewest for from get gets getting give go goes going gone got had hadn has hasn have haven having he her here
    hers him his how i if in into is isn it its just least less let ll long m many me mine more most much must my myself
    never no none nor not now of off often on once one only onto or other our ours out over own per please re s same she
    should so some someone something still such t tell than that the their them then there these they thing things this
    those through throughout till to too under until up us ve versus very vs was wasn we went were weren what whats when
    where whether which while who whom whose why will with within without won would yet you your
    al como con cual cuales cuando cuanta cuantas cuanto cuantos de del donde el en entre era es esta este fue fueron ha
    han hay he hemos hice hizo la las le lo los mas me menos mi mis muchas nos o para por que quien se sin son su sus un
    una veces vez y yo
    als am an auf aus bei bin bis das dem den der des die ein eine einem einen einer es fur gab gibt hab habe haben hat
    hatte ich im ist lange mal mehr mein meine meinen meiner meisten mich mir mit nach nicht oder oft sie sind uber um
    und uns viel viele vom von wann war waren welche welchem welcher welches weniger wer wie wir wo wurde wurden zu zum
    zur zwischen
    ai au aux avec ce combien dans du est et fois il j je l les ma mes moins mon nous ou par pas plus pour qu quand quel
    quelle qui sont sur une"""
)
"""Words that carry no topic."""
NEGATION = Cue(
    """not dont doesnt didnt werent wasnt arent isnt don_t doesn_t didn_t weren_t wasn_t aren_t isn_t never no without
    except excluding exclude excluded ignore ignoring leave_out leave_them_out leave_it_out leaving_out left_out omit
    skip drop disregard avoid apart_from aside_from away_from it_out them_out out_of_everything other_than besides
    outside non but sin excepto salvo excluye ignora nicht kein keine ohne außer ignoriere sans sauf pas"""
)
INCLUSION = Cue(
    """include includes including mention use start begin end say sign contain add incluye menciona usa empieza termina
    nenne erwähne verwende beginne inclus mentionne utilise commence termine"""
)
FIRST_PERSON = Cue(first_person("I", "my", "me", languages=CUED_LANGUAGES))
REFERS_BACK = Cue("there that those them these it same she he they allí ahí eso esos dort davon dafür là ça")
OVERVIEW = Cue(
    """summarise summarize summary recap overview rundown catch miss missed happen happened timeline events order chat
    group messages conversation last past recent recently today yesterday day days week weeks month year give write
    main topic topics key important highlights news new gist talk talked talking discuss discussed discussing
    resume resumen perdí pasó semana mes fasse zusammen zusammenfassung verpasst passiert woche monat résumé raté
    passé semaine mois"""
)
CAUTION = Cue(
    """if_available if_possible if_known if_any uncertain uncertainty caveat caveats verify verified confirmed
    speculate speculation speculating assume assuming assumptions explicitly disclaimer"""
)
BREVITY = Cue("brief briefly concise concisely short shortly succinct terse breve corto kurz knapp bref court")
HEDGE = Cue(
    """maybe perhaps possibly probably apparently approximately roughly seems appears might likely unclear unsure
    not_sure may_be may_have quizás tal_vez probablemente vielleicht wahrscheinlich ungefähr peut_être environ"""
)
FORMATS: dict[Format, Cue] = {
    "bullets": Cue("bullet bullets bulleted bulletpoints as_a_list viñetas stichpunkte stichpunkten aufzählung puces"),
    "numbered": Cue("numbered numerada nummeriert nummerierte numérotée"),
    "table": Cue("as_a_table in_a_table into_a_table table_form table_format tabular tabla tabelle tableau"),
    "json": Cue("json"),
    "prose": Cue("prose paragraph paragraphs no_bullets no_lists párrafo fließtext absatz paragraphe"),
}
LENGTH_UNITS: dict[LengthUnit, Cue] = {
    "words": Cue("word words palabra palabras wort wörter wörtern worte worten mot mots"),
    "sentences": Cue("sentence sentences frase frases oración oraciones satz sätze sätzen phrase phrases"),
    "bullets": Cue("bullet bullets points viñetas puntos stichpunkte stichpunkten punkte punkten puces"),
}


def topics(text: str) -> set[str]:
    """The stems of the words that say what a text is about."""
    return {stem(token.word) for token in words(text) if token.word not in PLAIN}
