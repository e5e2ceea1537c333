"""The format and the length limits that the user's words set for the reply."""

from qera_desktop.pipeline.calls import Calls, Option, after_examples
from qera_desktop.pipeline.cues import FORMATS, LENGTH_UNITS, Cue
from qera_desktop.pipeline.results import Format, Limit
from qera_desktop.text.numbers import find_all_numbers
from qera_desktop.text.tokenize import one_line

_INSTRUCTION = "Say what each request demands of the reply's form."
_EXAMPLES = """
Request: Use no more than 30 words.
Length of the reply: at most 30 words in all

Request: Always reply with bullet points.
Layout of the reply: bullets

Request: Which messages have over 50 words?
Length of the reply: any

Request: Sum it up in 3 bullets of under 8 words each.
Length of the reply: under 8 words in each item

Request: Who booked the table?
Layout of the reply: any

Request: Write two sentences about the tour.
Length of the reply: exactly 2 sentences in all
"""
_BOUNDS = {
    "at most": Cue("at_most no_more_than max maximum up_to within or_less or_fewer limit exceed máximo höchstens"),
    "under": Cue("under fewer_than less_than below shorter_than menos_de unter weniger_als moins_de"),
    "at least": Cue("at_least minimum or_more al_menos mindestens au_moins"),
    "exactly": Cue("exactly exactamente genau exactement"),
}
_EACH = Cue("per_item per_bullet per_point per_line each_item each_bullet each_point each_line words_each")


def choose_format(calls: Calls, part: str, is_rule: bool) -> Format | None:
    hints = {format: 4.0 * bool(cue.found_in(part)) for format, cue in FORMATS.items()}
    if not (is_rule or any(hints.values())):
        return None
    hints["bullets"] -= hints["numbered"]
    options = [Option[Format | None](f" {format}", format, hint) for format, hint in hints.items()]
    prompt = after_examples("ask.format", _INSTRUCTION, _EXAMPLES, f"Request: {one_line(part)}\nLayout of the reply:")
    return calls.choose(prompt, [*options, Option(" any", None, 2)])


def choose_limits(calls: Calls, part: str, is_rule: bool) -> tuple[Limit, ...]:
    prompt = after_examples("ask.limit", _INSTRUCTION, _EXAMPLES, f"Request: {one_line(part)}\nLength of the reply:")
    limits = []
    for number in find_all_numbers(part):
        following = " ".join(part[number.start :].split()[:3])
        units = [unit for unit, cue in LENGTH_UNITS.items() if cue.found_in(following)]
        if not (units or is_rule) or (count := int(number.readings[0])) < 1:
            continue
        around = part[max(0, number.start - 24) : number.end + 24]
        options = [Option[Limit | None](" any", None, 1.0 if is_rule and units else 3.0)]
        for unit in units or LENGTH_UNITS:
            # "In 50 words" is a ceiling; "in 3 bullets" is a count.
            usual = "at most" if unit == "words" else "exactly"
            bounds = {"at most": (None, count), "under": (None, count - 1), "at least": (count, None)}
            for bound, (least, most) in {**bounds, "exactly": (count, count)}.items():
                hint = 3.0 * bool(units) + 4 * bool(_BOUNDS[bound].found_in(around)) + 1.5 * (bound == usual)
                text = f" {bound} {count} {unit} in"
                options.append(Option(f"{text} all", Limit(unit, least, most), hint))
                if unit != "bullets":
                    each = 4 if _EACH.found_in(part) else -4
                    options.append(Option(f"{text} each item", Limit(unit, least, most, True), hint + each))
        limits.append(calls.choose(prompt, options))
    return tuple(dict.fromkeys(limit for limit in limits if limit))
