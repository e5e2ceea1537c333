"""What search knows of particular languages. It only adjusts weights: any other language is ranked by its counts."""

import re
import threading

import Stemmer

from qera_desktop.library.index.normalize import words
from qera_desktop.text.first_person import first_person

SMALL_WORDS = frozenset(
    words(
        """a about after again all also am an and any anyone anything are as at be because been before being between
        both but by can could d did didn do does doesn doing don done during each either ever for from get gets got had
        has have having he her hers herself him himself his how i if in into is isn it its kind kinds likely ll m many
        me mention mentioned mentions might much my of often on or other our over re s said say says she should so some
        someone something sort such t tell than that the their them then there these they this those through to told
        type types up us ve was wasn we were what when where whether which while who whom whose why will with would you
        your
        wer wen wem wann wo warum wie welche welcher welches der das den dem ein eine einen und ist sind hab habe haben
        ich wir mit von zu für über gesagt
        qué quién cuándo dónde cómo cuál cuánto el la los las un una de del en y es por para con sobre dijo
        qui quoi quand où quel quelle quels combien pourquoi le les des du et est une dans sur pour avec je
        quem quando onde qual che chi cosa il di da em uma wat wie waar wanneer het een
        что кто когда где как какой какая сколько почему и в на с о не
        什么 什 么 谁 哪 哪里 怎么 怎 多少 时候 吗 呢 的 了 是 在
        の は を に が か で と です ます した いつ どこ 何 誰"""
    )
)
MYSELF = frozenset(words(first_person("I", "my", "me")))

_IRREGULAR = """go goes going went gone, do does doing did done, be is was were been, have has had, buy bought,
    bring brought, think thought, teach taught, catch caught, fight fought, seek sought, make made, take took taken,
    give gave given, get got gotten, come came, become became, begin began begun, see saw seen, meet met, run ran,
    win won, lose lost, find found, feel felt, keep kept, leave left, lend lent, send sent, spend spent, build built,
    pay paid, say said, sell sold, tell told, hold held, hear heard, sit sat, stand stood, sleep slept, speak spoke
    spoken, break broke broken, choose chose chosen, drive drove driven, ride rode ridden, write wrote written, eat ate
    eaten, drink drank drunk, sing sang sung, swim swam swum, fly flew flown, grow grew grown, know knew known, throw
    threw thrown, draw drew drawn, wear wore worn, steal stole stolen, fall fell fallen, forget forgot forgotten, wake
    woke woken, hide hid hidden, freeze froze frozen, feed fed, lead led, mean meant, shoot shot, hang hung, stick
    stuck, learn learnt, burn burnt, deal dealt, die died dying, child children kid kids, person people, man men, woman
    women, foot feet, tooth teeth, mouse mice, wife wives, life lives, knife knives, shelf shelves, mother mom mum,
    father dad, grandmother grandma granny, grandfather grandpa, favorite favourite fave fav, photo picture pic,
    color colour, birthday bday"""

_STEMMED_SCRIPTS = {"english": "az", "russian": "ая", "greek": "αω", "hindi": "\u0900\u097f"}
# Arabic and Hebrew join "the", "and", "in" and the like to the next word.
_JOINED = {"[\u0621-\u064a]": "وال بال فال كال ال لل و ب ل ف", "[\u05d0-\u05ea]": "וה וב ול שה מה ה ו ב ל מ ש"}

_stemmers = threading.local()  # A stemmer keeps state between words.


def stem(word: str) -> str:
    for language, letters in _STEMMED_SCRIPTS.items():
        if letters[0] <= word[0] <= letters[1]:
            if not hasattr(_stemmers, language):
                setattr(_stemmers, language, Stemmer.Stemmer(language))
            return str(getattr(_stemmers, language).stemWord(word))
    return word


_FORMS = {stem(form): forms.split() for forms in _IRREGULAR.split(",") for form in forms.split()}


def irregular_forms(word: str) -> list[str]:
    """Forms of the word that do not start as it does."""
    for script, listed in _JOINED.items():
        if re.match(script, word):
            joined = ["", *listed.split()]
            bare = {word[len(part) :] for part in joined if word.startswith(part) and len(word) - len(part) >= 3}
            return sorted(part + each for each in bare for part in joined)
    return _FORMS.get(stem(word), [])
