"""What is planted in the `archive` fixture's long chat, and what a scripted model read of it."""

import re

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

    def unlisted(prompt):
        lines = re.findall(r"^(\d+) (.*)$", prompt.messages[0].text, re.MULTILINE)
        found = [(number, anchor) for number, line in lines for anchor in anchors if anchor in line]
        return [pair for pair in found if not re.search(rf"^{pair[0]} ", prompt.opening, re.MULTILINE)]

    return {
        "findings.lead": "No",
        "findings.more": lambda prompt: "Yes" if unlisted(prompt) else "No",
        "findings.others": lambda prompt: "".join(f'{n} "{anchor}"\n' for n, anchor in unlisted(prompt)) + "end",
    }


def fillers_read(model, purpose):
    return [n for p in model.asked(purpose) for n in re.findall(r"filler(\d+)", p.messages[0].text)]
