"""Scripts for the `cabin_chat` fixture, whose door code changes from 4471 to 9038, and ways to look at an answer."""

from scripted import overruling

from qera_desktop.pipeline.verify.citations import cited

CODE = "What is the door code?"
RIGHT = {"answer": "The door code is 9038."}
OUTDATED = {"answer": "The door code is 4471.", "check.later": overruling("4471", "owner changed")}
CORRECTED = OUTDATED | {"repair.sentence": "The door code is 9038."}


def statuses(answer):
    return [requirement.status for requirement in answer.requirements]


def quotes_cited(answer, line=None):
    numbers = cited(answer.answer if line is None else answer.answer.splitlines()[line])
    return [one.quote for one in answer.evidence if one.number in numbers]
