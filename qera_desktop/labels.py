"""What is said about an answer. The window, the command line and the exports all say it in these words."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from qera_desktop.engine.models.catalog import is_try_out
from qera_desktop.library.tallies.describe import describe_window, listed
from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.results import Answer, Evidence, Limit, Repair, Requirement, StageName, Status
from qera_desktop.records import People, Scope, Window
from qera_desktop.text.plurals import counted as counted
from qera_desktop.text.plurals import dotted

TRY_OUT = "Try-out model: weak answers"
STAGES: dict[StageName, str] = {
    "read": "Reading the sources",
    "ask": "Working out what is asked",
    "tally": "Computing figures",
    "gather": "Gathering passages",
    "answer": "Writing the answer",
    "check": "Checking against the sources",
    "repair": "Repairing the draft",
}
STATUSES: dict[Status, str] = {
    "met": "Met",
    "partly": "Partly met",
    "not_met": "Not met",
    "not_checked": "Not verified",
}
ABOUT_QUOTES = "These words are in the source. Whether they support the answer is for you to judge."
INCOMPLETE = "This list may be incomplete."
REMOVED_REQUIREMENTS = "Removed: your words do not ask for it"
REJECTED_FINDINGS = "Rejected findings"
DROPPED_TALLIES = "Not computed"
DRAFT = "The draft, before it was checked"


def with_people(answer: Answer, people: People) -> Answer:
    """The answer with each quote under its person's name, where the record keeps the sender as written."""
    named = (replace(each, sender=people.name(each.sender)) if each.sender else each for each in answer.evidence)
    return replace(answer, evidence=tuple(named))


def about_model(model: str) -> str:
    return dotted(model, TRY_OUT if is_try_out(model) else "")


def asked_about(scope: Scope, names: Mapping[int, str]) -> str:
    """`names` are the sources' names, by id."""
    sources = "all sources" if scope.sources is None else listed([names[id] for id in scope.sources if id in names])
    days = describe_window(Window(scope.start, scope.end)) if scope.start or scope.end else ""
    return dotted(f"Asked about {sources}", listed(scope.threads or ()), days)


def met_share(answer: Answer, noun: str = "") -> str:
    statuses = [requirement.status for requirement in answer.requirements]
    of = counted(len(statuses), noun) if noun else len(statuses)
    return f"{statuses.count('met')} of {of} met" if set(statuses) - {"not_checked"} else ""


def verdict(answer: Answer) -> tuple[Status, str]:
    """How the answer stands as a whole."""
    not_found = "No answer found" if answer.not_found else ""
    if not answer.checked:
        return "not_checked", dotted(
            "Quick answer, not checked" if answer.mode == "draft" else "Not checked", not_found
        )
    statuses = {each.status for each in answer.requirements}
    details = met_share(answer, "requirement") if "met" in statuses else "", not_found
    if statuses == {"met"} and not (answer.unsupported or answer.doubtful):
        return "met", dotted("Verified", *details)
    # Going through every stage earns nothing by itself.
    is_flawed = answer.unsupported or (statuses & {"partly", "not_met"} and not answer.not_found)
    return "partly" if is_flawed else "not_checked", dotted("Not verified", *details)


def cautions(answer: Answer, underlined: bool = False) -> list[str]:
    """What must be seen wherever the answer is. Where doubtful claims are `underlined`, they are not repeated."""
    found = []
    if answer.unsupported:
        where = "the sources" if answer.coverage.seconds_for_the_rest is None else "what was read"
        found.append(f"Not found in {where}, so do not rely on it: {_quoted(answer.unsupported)}")
    if answer.doubtful and underlined:
        found.append("What is underlined could not be verified. Read the quotes before you rely on it.")
    elif answer.doubtful:
        found.append(f"Could not be verified: {_quoted(answer.doubtful)}")
    found += [f"Worked out from the model's reading: {each}." for each in answer.worked_out]
    return [*found, *answer.notices]


def _quoted(phrases: Sequence[str]) -> str:
    return ", ".join(f"“{phrase}”" for phrase in phrases)


def requirement_status(requirement: Requirement) -> str:
    earlier = "From an earlier turn" if requirement.earlier else ""
    return dotted(STATUSES[requirement.status], requirement.kind.capitalize(), earlier)


def requirement_details(requirement: Requirement) -> list[str]:
    """What the requirement was taken to mean, and why it has its status."""
    terms = dotted(
        requirement.scope,
        describe_window(requirement.window) if requirement.window else "",
        requirement.format and f"Format: {requirement.format}",
        *map(_limit, requirement.limits),
        *(f"Must include “{words}”" for words in requirement.required),
        *(f"Must leave out “{words}”" for words in requirement.exclusions),
    )
    return [text for text in (terms, requirement.note) if text]


def quotes_by_need(answer: Answer) -> Iterator[tuple[str, list[Evidence], bool]]:
    """What had to be found, its quotes, and whether they are known to be all that was found."""
    for need in answer.needs:
        quoted = [each for each in answer.evidence if each.need == need.id]
        # A figure's rows are with its tally.
        if quoted or not answer.tallies or need.kind not in ("count", "compute"):
            yield need.question, quoted, need.complete
    needs = {need.id for need in answer.needs}
    if others := [each for each in answer.evidence if each.need not in needs]:
        yield "Other quotes" if answer.draft else "Found so far", others, True


def quoted_value(evidence: Evidence) -> str:
    return "" if evidence.value is None else f"Value: {evidence.value:f} {evidence.unit}".strip()


def correction(evidence: Evidence) -> str:
    return "" if evidence.replaced_by is None else f"May have changed: see quote {evidence.replaced_by}"


def can_be_charted(tally: Tally) -> bool:
    """Groups without one overall figure are in different units, and their bars could not be compared."""
    comparable = tally.exact is not None or (tally.query is not None and tally.query.operation == "share")
    return comparable and sum(group.value is not None for group in tally.groups) > 1


def repair_verdict(repair: Repair) -> str:
    return "Accepted" if repair.accepted else "Rejected: the draft was kept"


def repair_sides(repair: Repair, before: str, after: str) -> list[tuple[str, str]]:
    """Names `before` and `after`, which are the repair's two texts in any form. An empty side is left out."""
    sides = [
        ("Before" if repair.after else "Taken out", before),
        ("After" if repair.before else "Added at the end", after),
    ]
    return [side for side, text in zip(sides, (repair.before, repair.after), strict=True) if text]


def accepted_share(answer: Answer) -> str:
    repairs = answer.repairs
    return f"{sum(repair.accepted for repair in repairs)} of {len(repairs)} accepted" if repairs else ""


def _limit(limit: Limit) -> str:
    if limit.least is None:
        bound = f"At most {limit.most}"
    elif limit.most is None:
        bound = f"At least {limit.least}"
    else:
        bound = f"Exactly {limit.most}" if limit.least == limit.most else f"{limit.least} to {limit.most}"
    return f"{bound} {limit.unit}" + (" each" if limit.per_item else "")
