"""Everyday words that hint at the parts of a query. Like all cues, they only tip a choice."""

from qera_desktop.library.tallies.query import Comparison, KeyKind
from qera_desktop.pipeline.cues import Cue

ARITHMETIC = Cue(
    """channel channels thread conversation server chats groups conversations
    total totals sum add average avg mean median typical typically usual usually number count counting counted
    overall combined cumulative percentage percent share fraction proportion difference compared different distinct
    unique separate highest lowest largest biggest smallest longest shortest furthest farthest maximum minimum max min
    cheapest cheaper expensive priciest costliest busiest quietest chattiest best worst top favourite favorite rank
    ranking common frequent frequently active first last latest earliest recent recently single longer shorter further
    farther greater higher lower bigger smaller larger exceed exceeded exceeding exactly times time day days week weeks
    month months monthly year years yearly weekday date breakdown break split show list find excluding exclude except
    ignore ignoring leave leaving omit skip apart aside besides include including future forward always ask
    row rows entry entries record records message messages msg msgs text texts line lines post posts chat group
    person people member members user users nick participant participants sender senders mention mentions mentioned
    mentioning contain contains containing word words say says said ones inclusive hey hi ok okay thanks could kindly
    included together promedio media mediana mensajes mes dia suma diferencia porcentaje insgesamt gesamt durchschnitt
    durchschnittlich nachrichten monat tag anzahl haufigsten moyenne mois"""
)
"""Words that say how to count, and so never what to count."""
GENERAL = Cue(
    """spend spent spending pay pays paid paying payment payments cost costs money amount amounts price bill bills
    purchase purchases buy bought expense expenses transaction transactions outgoings earn earned earnings make made
    making sell sold sale sales order orders item items charge charged shop shopped shopping log logs logged logging
    track tracked recorded session sessions activity activities workout workouts exercise exercised exercising train
    trained training work worked working put take takes took taken last lasted lasting cover covered travel travelled
    traveled come came comes use used visit visited see saw seen watch watched listen listened play played read finish
    finished complete completed manage managed do send sends sent write writes wrote written writing posted type typed
    talk talks talked bring brought eat eats rack racked clock clocked file data sheet spreadsheet table period
    occasion occasions distance duration length value whole entire currently actually really roughly just know want
    gastado gaste gasto gastamos pagado pague pagamos escribio escrito envio enviado trabaje trabajado ausgegeben
    bezahlt gearbeitet geschrieben geschickt gemacht depense paye
    appear appears appeared occur occurs occurred"""
)
"""Words that seldom narrow a count."""
OF_THIS_CONVERSATION = Cue("questions answers")
"""What a rule is meant for. In a request they are kinds of message."""
PLAIN_ABROAD = Cue("uber bin con den era hat mal par pas son war")
"""Words that carry no topic in another language, and name something in English."""
BEFORE_A_PLACING = Cue("top bottom first last latest")
BEFORE_A_CONDITION = Cue(
    "of in at with for on by from to during after before without about near while when whilst en con para mit bei für"
)
BEFORE_A_PLACE = Cue("at while")
COUNTING_OF = Cue("number_of count_of share_of percentage_of percent_of fraction_of proportion_of many_of")
ARTICLE = Cue("the a an my our el la los las der die das dem den le les his her their your")
WORD_SEARCH = Cue(
    """mention mentions mentioned mentioning contain contains containing include includes including word words phrase
    say says said about use used emoji come_up appear appears palabra mencionan menciona contienen wort erwähnen
    enthalten"""
)
NAMES_A_WORD = Cue("say says said word saying palabra wort")
ALL_TIME = Cue("overall altogether in_total all_time ever insgesamt en_total")
SEARCHES_FOR = Cue("mention mentions mentioned mentioning contain contains containing word about say says")
WRITES = Cue(
    """send sends sent write writes wrote written post posts posted text texted message messaged email emailed reply
    replied answer answered envié envió enviaron enviado escribí escribió escribieron escrito mandé mandó mandaron
    mandado schrieb schreibt geschrieben schickte geschickt gesendet envoyé envoyés écrit écrits"""
)
MESSAGES = Cue("message messages texts posts post posted lines wrote write talks mensajes nachrichten")

COMPARISONS: dict[Comparison, Cue] = {
    ">": Cue(
        """over above more_than longer_than greater_than higher_than bigger_than larger_than further_than farther_than
        heavier_than exceed exceeded exceeding exceeds beyond más_de über mehr_als länger_als plus_de"""
    ),
    "<": Cue(
        """under below less_than fewer_than shorter_than lower_than smaller_than cheaper_than menos_de unter
        weniger_als kürzer_als moins_de"""
    ),
    ">=": Cue(
        "at_least no_less_than minimum between from hit reach reached al_menos entre mindestens zwischen au_moins"
    ),
    "<=": Cue("at_most no_more_than up_to maximum within como_máximo hasta höchstens bis au_plus"),
    "=": Cue("exactly exactamente genau exactement"),
}
OR_MORE = Cue("or_more or_longer or_over or_above or_higher or_better or_further and_up and_above o_más oder_mehr")
OR_LESS = Cue("or_less or_fewer or_shorter or_under or_below or_lower and_under o_menos oder_weniger")
LEAST = Cue(
    "least fewest lowest smallest shortest quietest cheapest worst rarest slowest less fewer menos wenigsten moins"
)
HOW_OFTEN = Cue(
    """often frequently frequent common commonly times number_of count how_many entries rows sessions orders purchases
    transactions payments visits visit workouts busiest popular veces oft häufigsten souvent"""
)
DIMENSIONS = {
    "length": Cue("far further farther furthest farthest distance longest shortest lejos distancia weit strecke loin"),
    "time": Cue(
        """how_long time hours minutes duration longer longest shortest quickest tiempo horas lange zeit stunden temps
        heures"""
    ),
    "speed": Cue("speed pace fast faster fastest slow slower slowest velocidad ritmo geschwindigkeit vitesse"),
    "quantity": Cue("qty quantity units pieces copies items cantidad menge stück"),
    "money": Cue(
        """spend spent spending cost costs pay paid money expensive cheapest priciest price bill earn earned revenue
        income value worth takings sales charge charged how_much_did how_much_have how_much_was gastado gasté dinero
        ausgegeben geld teuerste dépensé"""
    ),
}
PERSON_COLUMN = Cue("by who person name owner user member author assignee seller customer client employee payer")
ASKS_FOR_A_KEY = Cue("which what each per by every welcher welchem qué quel")
ALSO_COUNTED = Cue("including included incl inclusive even incluido incluidos inklusive")
DEFINES = Cue("mean means meaning define defined counts_as count_as call significa heißt bedeutet")
MONEY_COLUMN = Cue("amount betrag umsatz importe montant importo bedrag valor debit credit")
EACH = Cue("each per by cada por pro je jede jeder jedem jeden chaque par")
KEYS: dict[KeyKind, Cue] = {
    "sender": Cue("who person people member members nick user users sender participant participants quién wer qui"),
    "weekday": Cue("weekday weekdays day_of_the_week day_of_week wochentag día_de_la_semana"),
    "day": Cue("day days date dates daily día días tag tage tagen jour"),
    "month": Cue("month months monthly mes meses monat mois"),
    "year": Cue("year years yearly año jahr année"),
    "thread": Cue("thread threads channel channels conversation conversations"),
    "source": Cue("source sources file files chats which_chat"),
}
PER_PERIOD = Cue(
    """per_day a_day each_day daily per_week a_week each_week weekly per_month a_month each_month monthly per_year
    a_year each_year yearly por_día al_mes por_mes pro_tag pro_woche pro_monat par_jour par_mois"""
)
