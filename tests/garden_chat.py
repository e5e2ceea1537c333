"""What is planted in the `archive` fixture's long chat, and what a scripted model read of it."""

import re

from scripted import yes_to

CODE = "What is the gate code?"
PLANTED = {
    100: "Ana: The gate code is 4471",
    101: "Ben: noted, thanks",
    400: "Ana: Who has the ladder?",
    401: "Cleo: It stands in my shed",
    600: "Ben: I paid 20 euros for seeds",
    700: "Ana: Harvest supper, table booked for 19:30",
    1100: "Ana: Change of plan, our table is now at 20:15",
    1300: "Cleo: The owner changed the gate code, it is 9038 now",
    1400: "Cleo: I paid 35 euros for compost",
}
TOTAL = 1500
SUMMARY = {"ask.intent": "a summary", "answer": "Chatter.", "notes": "2 There was chatter.\nend"}


def prefix(model, purpose="answer"):
    return model.asked(purpose)[-1].messages[0].text


def pointing_at(*anchors):
    """A model that finds these words wherever a window holds them."""
    return {"gather.attend": " ".join(anchors), "check.bearing": yes_to(*anchors)}


def fillers_read(model, purpose):
    return [n for p in model.asked(purpose) for n in re.findall(r"filler(\d+)", p.messages[0].text)]
