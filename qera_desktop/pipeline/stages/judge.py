"""The small questions that the check puts to the model. Each shows a few records and nothing else.

A small model loses track of a whole thread, but it can tell how one message bears on one claim.
"""

from collections.abc import Sequence
from math import exp

from qera_desktop.engine.model import Prompt
from qera_desktop.pipeline.calls import Calls, after_examples
from qera_desktop.text.tokenize import one_line

_LONGEST_LINE = 600
_SUPPORT = """
Messages:
Omar: Quiz is on the 15th at the Crown, 7pm
Claim: The quiz starts at 7pm.
The messages say so? Yes

Messages:
Ines: shall we get the blue tent or the red one?
Piet: blue I'd say
Claim: They bought the blue tent.
The messages say so? No

Messages:
Lena: liege mit Fieber im Bett, wird nix
Claim: Lena can't come because she is ill.
The messages say so? Yes

Messages:
Noor: Tom's got my drill, and I owe Jan 20
Claim: Jan has the drill.
The messages say so? No

Messages:
Piet: the coach was 40 minutes late
Claim: The coach was late because it broke down.
The messages say so? No
"""
_LATER = """
Claim: The quiz is at the Crown.
Later, Omar: Landlord's closing for repairs, booked the Swan
This message: overrules it

Claim: The quiz is at the Crown.
Later, Ines: love their chips, see you there
This message: agrees with it

Claim: Lena brings the cake.
Later, Jan: dann mach ich das, gute Besserung Lena
This message: overrules it

Claim: The quiz starts at 7 on Friday.
Later, Piet: bus to the match leaves Sunday at 9, don't be late
This message: is about something else

Claim: We leave at 9.
Later, Piet: half an hour earlier please, roadworks
This message: overrules it

Claim: The tent cost 80 euros.
Later, Noor: paid 35 for the ferry
This message: is about something else
"""
_BEARING = """
Question: Who is bringing what?
Message, Noor: I'll take the folding chairs
It gives an answer? Yes

Question: Who is bringing what?
Message, Tom: what a lovely day for it
It gives an answer? No

Question: What did the roof cost?
Message, Jan: Dachdecker bezahlt, 900 Euro
It gives an answer? Yes

Question: Which films were proposed?
Message, Ines: can't wait for film night
It gives an answer? No
"""
_REPLIES = """
Question: When and where is the quiz?
Reply: It is at the Swan.
The reply: skips a part

Question: Why is Lena not coming?
Reply: She is ill.
The reply: answers it

Question: What is the gate code?
Reply: The messages do not mention a gate code.
The reply: does not know

Question: Wer zahlt das Taxi?
Reply: Niemand, wir gehen zu Fuß.
The reply: answers it

Question: ¿Qué coche tiene Piet?
Reply: Piet conduce, pero no se dice qué coche tiene.
The reply: does not know
"""
_REPLY_KINDS = (" answers", " skips", " does")


def chance_of_support(calls: Calls, claim: str, lines: Sequence[str]) -> float:
    shown = "".join(f"{line[:_LONGEST_LINE]}\n" for line in lines)
    return calls.chance(_support(f"Messages:\n{shown}Claim: {one_line(claim)}\nThe messages say so?"))


def chance_of_overruling(calls: Calls, claim: str, line: str) -> float:
    """Asked for a yes or a no, a small model says that nearly any message changes things. So it gets three choices."""
    prompt = _later(f"Claim: {one_line(claim)}\nLater, {line[:_LONGEST_LINE]}\nThis message:")
    overrules, _, unrelated = map(exp, calls.score(prompt, (" overrules", " agrees", " is about")))
    return overrules if overrules > 1.5 * unrelated else 0.0


def chance_of_bearing(calls: Calls, question: str, line: str) -> float:
    case = f"Question: {one_line(question)}\nMessage, {line[:_LONGEST_LINE]}\nIt gives an answer?"
    return calls.chance(after_examples("check.bearing", "Say whether each message helps to answer.", _BEARING, case))


def chance_of_an_answer(calls: Calls, question: str, reply: str) -> float:
    """That the reply answers every part of the question, rightly or not."""
    return calls.chance(_reply(question, reply), _REPLY_KINDS)


def chance_of_not_found(calls: Calls, question: str, reply: str) -> float:
    """A small model that is told to flag this itself flags half of its right answers, so it is asked afterwards."""
    return calls.chance(_reply(question, reply), _REPLY_KINDS[::-1])


def worked_examples() -> list[Prompt]:
    """Those that nearly every check needs."""
    return [_support(""), _later(""), _reply("", "")]


def _support(case: str) -> Prompt:
    return after_examples("check.support", "Say whether the messages state each claim.", _SUPPORT, case)


def _reply(question: str, reply: str) -> Prompt:
    case = f"Question: {one_line(question)[-_LONGEST_LINE:]}\nReply: {one_line(reply)[:_LONGEST_LINE]}\nThe reply:"
    return after_examples("answer.kind", "Say what each reply does with its question.", _REPLIES, case)


def _later(case: str) -> Prompt:
    return after_examples("check.later", "Say how each later message bears on the claim.", _LATER, case)
