"""The user's words for themselves, and whether a person in a request wrote the messages or was written to."""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from qera_desktop.library.people.similar_names import phone_number
from qera_desktop.library.tallies.describe import listed
from qera_desktop.library.tallies.persons import every_filter
from qera_desktop.library.tallies.query import Filter, FromSource, Mentions, SentBy, Tally
from qera_desktop.pipeline.cues import CUED_LANGUAGES, PLAIN, Cue
from qera_desktop.pipeline.stages.tally.cues import ARITHMETIC, GENERAL, MESSAGES, NAMES_A_WORD, WRITES
from qera_desktop.pipeline.stages.tally.mentions import Mention
from qera_desktop.pipeline.stages.tally.subjects import Subject
from qera_desktop.pipeline.verify.values import quotations
from qera_desktop.text.first_person import first_person
from qera_desktop.text.numbers.phrases import likely_languages
from qera_desktop.text.tokenize import words

Role = Literal["writer", "receiver", "addressee", "partner", "owner"]
"""I am the receiver of what "I get", and the owner in "my sister". Ana is the addressee of what "I send Ana", and the
partner in what "I exchange with Ana"."""

_UNKNOWN = "me (the user)"
_HOW_TO_SAY = "under People, or with: qera people"

# Spanish leaves the pronoun to the verb.
_I = Cue(first_person("I", languages=CUED_LANGUAGES) + " envié escribí mandé dije mencioné publiqué respondí recibí")
_SPANISH_PERFECT = Cue("he_enviado he_escrito he_mandado he_dicho he_mencionado he_publicado he_recibido")
_MY = Cue(first_person("my", languages=CUED_LANGUAGES))
_ME = Cue(first_person("me", "doubtful me", languages=CUED_LANGUAGES))
_MANNER_OF_ASKING = Cue(
    """tell_me show_me give_me get_me find_me let_me remind_me help_me for_me excuse_me can_i could_i may_i i_want
    i_wanted i_need i_wonder i_mean i_think i_ask i_d i_would i_m_curious i_am_curious i_m_wondering i_was_wondering
    me_dices me_puedes me_podrías me_gustaría para_mí sag_mir sage_mir zeig_mir zeige_mir gib_mir nenn_mir nenne_mir
    du_mir sie_mir für_mich kann_ich ich_möchte ich_will ich_würde ich_brauche mich_interessiert dis_moi dites_moi
    donne_moi donnez_moi montre_moi me_dire me_donner pour_moi puis_je je_veux je_voudrais j_aimerais"""
)
_HOLDS_MESSAGES = Cue(
    """chat chats group groups channel channels conversation conversations thread threads server workspace library
    archive export exports file files source sources log logs history data inbox phone grupo grupos archivo
    conversación conversaciones gruppe gruppen verlauf datei groupe groupes discussion discussions fichier"""
)
_RECEIVES = Cue("receive received recibí recibido bekommen bekam erhalten erhielt reçu reçus")
_GETS = Cue("get got gotten")
_TO = Cue("to a an à para")
_WITH = Cue("with con mit avec")
_BEFORE_A_WRITER = Cue("by from of and or than except besides but von außer neben")
_COMPARED = Cue(
    "compare compared comparison relative comparado comparación frente vergleich verglichen rapport comparé"
)


def with_myself(text: str, mentions: Sequence[Mention], subject: Subject, is_rule: bool = False) -> list[Mention]:
    """Adds each first-person word that may be a condition. In data without senders, every row is the user's."""
    if not subject.writers:
        return list(mentions)
    taken = [*quotations(text), *((m.start, m.end) for m in mentions if m.whole)]
    own = [
        Mention(start, end, "person", (SentBy(subject.myself or (_UNKNOWN,)),), first_person=True)
        for start, end in _first_person(text, mentions, is_rule)
        if not any(a < end and start < b for a, b in taken)
    ]
    # "Did Ana send me" asks for Ana's: all of them reached the user.
    if any(_is_person(mention) for mention in mentions):
        own = [mention for mention in own if role_of(text, mention, mentions, subject) != "receiver"]
    others = (m for m in mentions if not any(one.start < m.end and m.start < one.end for one in own))
    return sorted([*others, *own], key=lambda mention: mention.start)


def _first_person(text: str, mentions: Sequence[Mention], is_rule: bool) -> Iterator[tuple[int, int]]:
    tokens = words(text)
    said = ["", *(token.word for token in tokens), "", "", ""]
    languages = likely_languages(said)
    for at, (word, start, end) in enumerate(tokens):
        before, after = said[at], said[at + 2 : at + 5]
        around = " ".join([before, word, *after[:2]])
        manners = any(word in phrase.split() for phrase in _MANNER_OF_ASKING.found_in(around))
        sought = before in NAMES_A_WORD and word not in _MY
        # These two are also a Spanish month and a piece of "I'm".
        foreign = (word == "mes" and "fr" not in languages and after[0] != "messages") or (
            word == "m" and (before == "i" or text[end : end + 1] not in ("'", "’"))
        )
        if manners or sought or foreign:
            continue
        if _SPANISH_PERFECT.found_in(f"{word} {after[0]}"):
            yield start, tokens[at + 1].end
        elif word in _I:
            # A rule speaks of its maker's wishes: "I only care about March".
            if not is_rule or WRITES.found_in(" ".join([word, *after[:2]])):
                yield start, end
        elif word in _ME or (word in _MY and _owned(text, end, mentions) != "a place"):
            yield start, end


def _owned(text: str, end: int, mentions: Sequence[Mention]) -> Literal["messages", "a place", "something else"]:
    """What the "my" that ends there is said of. "My friend Ana" narrows the messages no more than "my chats" does."""
    following = [token for token in words(text) if token.start >= end][:4]
    named, unknown = False, 0
    for word, start, _ in following:
        mention = next((m for m in mentions if m.start <= start < m.end), None)
        if word in _HOLDS_MESSAGES or (mention and _is_person(mention)):
            return "a place"
        if mention:
            named = True
        elif word in MESSAGES or word in ARITHMETIC or word in GENERAL or word in ("most", "least", "own"):
            return "something else" if unknown else "messages"
        elif word in PLAIN:
            break
        else:
            unknown += 1
    return "something else" if unknown else "a place" if named else "messages"


def role_of(text: str, mention: Mention, mentions: Sequence[Mention], subject: Subject) -> Role:
    """What the words around a person suggest."""
    before = [token.word for token in words(text[: mention.start])]
    last, said = before[-1] if before else "", text[mention.start : mention.end]
    if subject.is_table or not _is_person(mention):
        return "writer"
    directed = (last in _TO or last in WRITES) and not _COMPARED.found_in(text)
    if not mention.first_person:
        earlier = [m for m in mentions if _is_person(m) and m.end <= mention.start]
        adjacent = any(m.first_person and not text[m.end : mention.start].strip() for m in earlier)
        if earlier and last in _WITH and not _COMPARED.found_in(text):
            return "partner"
        if earlier:
            return "addressee" if directed or adjacent else "writer"
        return "receiver" if last in _TO and WRITES.found_in(" ".join(before[-2:])) else "writer"
    word, after = words(said)[0].word, [token.word for token in words(text[mention.end :])]
    if word in _MY:
        return "owner" if _owned(text, mention.end, mentions) == "something else" else "writer"
    if word in _ME:
        # Spanish, German and French put the verb after it.
        verb_follows = word in ("me", "m", "mir") and WRITES.found_in(" ".join(after if word == "mir" else after[:2]))
        is_named = last in _BEFORE_A_WRITER or (bool(after) and after[0] in _BEFORE_A_WRITER and word != "mir")
        return "receiver" if directed or (verb_follows and not is_named) else "writer"
    gets = bool(after) and after[0] in _GETS
    return "receiver" if gets or _RECEIVES.found_in(" ".join([said, *after])) else "writer"


def my_names(subject: Subject) -> Mentions | None:
    """What others write when they mention the user."""
    names = [name for name, person in subject.names.items() if person in subject.myself]
    names = [name for name in names if name not in subject.owners and not phone_number(name)]
    first_names = [name.split()[0] for name in names if len(name.split()[0]) > 2]
    return Mentions(tuple(dict.fromkeys([*first_names, *names]))) if names else None


def private_chats(person: SentBy, subject: Subject) -> FromSource | None:
    """The person's chats, if each has only one other writer: there, whatever the other sends is for them."""
    chats = {id: writers for id, writers in subject.writers.items() if not writers.isdisjoint(person.senders)}
    return FromSource(tuple(chats)) if chats and all(len(writers) <= 2 for writers in chats.values()) else None


def why_unknown(filters: Sequence[Filter], subject: Subject) -> str | None:
    """What to tell a user who is one of the filters' persons, but none of the senders."""
    if not (unknown := next((f for f in filters if isinstance(f, SentBy) and _UNKNOWN in f.senders), None)):
        return None
    if subject.me is None:
        return f'It is not known who "{unknown.words}" stands for. Say which sender you are {_HOW_TO_SAY} me NAME'
    return (
        f'"{unknown.words}" stands for {subject.me}, who wrote nothing in {subject.name}. If you write there under '
        f"another name, join it to yours {_HOW_TO_SAY} join NAME NAME"
    )


def with_sources_without_me(tally: Tally, subject: Subject) -> Tally:
    """The user may write in those under a name that is not joined yet."""
    filters = every_filter(tally.query) if tally.query else ()
    if not any(isinstance(filter, SentBy) and subject.me in filter.senders for filter in filters):
        return tally
    chosen = [filter for filter in filters if isinstance(filter, FromSource)]
    names = [
        source.name
        for source in subject.sources
        if subject.writers.get(source.id, frozenset(subject.myself)).isdisjoint(subject.myself)
        and all((source.id in filter.sources) != filter.negated for filter in chosen)
    ]
    note = f"{subject.me} wrote nothing in {listed(names)}. If you go by another name there, join it under People."
    return replace(tally, notes=(*tally.notes, note)) if names else tally


def is_first_person(filter: Filter) -> bool:
    return isinstance(filter, SentBy) and any(cue.found_in(filter.words) for cue in (_I, _MY, _ME))


def _is_person(mention: Mention) -> bool:
    return mention.kind == "person" and mention.whole
