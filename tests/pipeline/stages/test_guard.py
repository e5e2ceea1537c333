import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.library.tallies.query import Tally
from qera_desktop.pipeline.results import Limit, Requirement
from qera_desktop.pipeline.stages.check import Flaw
from qera_desktop.pipeline.stages.guard import Bounds, Change, objection
from qera_desktop.pipeline.verify.grounding import Support

SUPPORT = Support(
    [
        "code is 4471, no wait, 9038",
        "not 9-11 May but 23-25 May, platform 6 at 16:45, back for the 2030 reunion",
        "I paid £24 for boxes and £38 for pizza at Blue Heron, deposit 2000 euros",
        "Jonas might come, sooooooo good :) ha ha ha",
        "we need 2 tents for the F1 weekend",
    ],
    "People: Maya Lind, Jonas Weber, Priya Nair",
)
OLD, NEW = "The code is 4471.", "The code is 9038."
ITEMS = "- Maya brings the very large tent\n- Jonas brings a map\n- Priya brings the stove"


def rule(**demands):
    return Requirement(id=1, words="A rule.", kind="rule", **demands)


def verdict(before, after, kind="wrong", culprit="", rest="", rules=(), tallies=(), **state):
    """The guard's objection to replacing `before`, which `rest` follows in the reply."""
    change = Change(
        flaw=Flaw(kind, before, "A reason.", culprit),
        replacement=after,
        before=f"{before}\n{rest}".strip(),
        after=f"{after}\n{rest}".strip(),
        **state,
    )
    return objection(change, Bounds(requirements=rules, tallies=tallies, support=SUPPORT, years=range(2025, 2026)))


@pytest.mark.parametrize(
    ("before", "after", "options"),
    [
        (OLD, "The code is **9038** [2].", {"kind": "outdated", "culprit": "4471"}),
        (OLD, "The code is now 9038, not 4471.", {"kind": "outdated", "culprit": "4471"}),
        ("You go 9-11 May.", "You go May 23rd–25th.", {"kind": "outdated", "culprit": "9"}),
        ("You meet at 17:00.", "You meet at 4:45 PM.", {"kind": "unsupported", "culprit": "17:00"}),
        ("Maya owes Jonas.", "Jonas owes Maya.", {"culprit": "Maya"}),
        ("Jonas is not coming.", "Jonas is coming.", {}),
        ("Bring a tent, a map and a stove.", "Bring a tent and a stove.", {"culprit": "a map"}),
        ("Jonas is coming.", "Jonas might come.", {}),
        ("Jonas is out.", "Jonas wrote “might come, sooooooo good :) ha ha ha”.", {}),
        ("You need tents.", "You need 2 tents for the F1 weekend.", {}),
        ("It is soon.", "The reunion is in 2030.", {}),
        ("They paid.", "Maya paid for the tent, Jonas paid for the map and Priya paid for the stove.", {}),
        ("Der Code ist 4471.", "Der Türcode der Hütte lautet 9038.", {}),
        ("密码是4471。", "新的门锁密码是9038。", {}),
        ("", "Maya: “I paid £24 for boxes” [3]", {"kind": "missing", "rest": "Pizza was £38."}),
        ("Marcus paid £99 for it.", "The sources do not say.", {"kind": "unsupported", "withdraws": True}),
        ("Marcus paid £99.", "", {"kind": "unsupported", "withdraws": True, "rest": "Yes."}),
        (
            "Maya paid £24 and Jonas paid £38.",
            "| Person | Amount | Settled |\n|---|---|---|\n| Maya | £24 | Yes |\n| Jonas | £38 | Yes |",
            {"kind": "form", "rules": [rule(format="table")]},
        ),
    ],
)
def test_a_sound_repair_is_accepted(before, after, options):
    assert verdict(before, after, **options) is None


def test_a_repair_that_is_cut_off_is_rejected():
    assert verdict(OLD, NEW, cut_off=True) == "The repair was cut off."


@pytest.mark.parametrize("after", ["", " ... ", "[3]"])
def test_an_empty_repair_is_rejected(after):
    assert verdict(OLD, after, rest=ITEMS) == "The repair is empty."
    assert verdict(OLD, after, withdraws=True) == "The repair is empty."


def test_a_repair_keeps_half_of_the_length():
    assert verdict("Maya brings the tent and Jonas the map.", "Priya brings the tent.") is None
    assert verdict("Maya brings the tent and Jonas the map.", "Priya brings it.") == (
        "It would keep under half of the answer."
    )


def test_a_repair_keeps_the_numbers_and_times():
    before, after = "Meet on 23 May at 16:45, platform 6, with £24.", "Meet in May at the platform, with £24 in cash."
    assert verdict(before, after) == "It would drop most of the answer's numbers and times."
    assert verdict(before, after.replace("the platform", "16:45")) is None


def test_only_a_fix_for_too_great_a_length_may_shrink_the_answer():
    before = "Meet on 23 May at 16:45, platform 6, with £24."
    assert verdict(before, "Meet there.", "form", rules=[rule(limits=(Limit("words", most=3),))]) is None
    assert verdict(before, "Go. Now.", "form", rules=[rule(limits=(Limit("sentences", least=2),))]) == (
        "It would keep under half of the answer."
    )


def test_a_year_outside_the_material_is_rejected():
    assert verdict(OLD, "The code is 9038 since 2019.") == "It adds the year 2019, which the sources do not cover."
    assert verdict(OLD, "The code is 9038 since 2025.") != "It adds the year 2025, which the sources do not cover."


def test_a_required_string_is_kept():
    rules = [rule(required=("door",))]
    assert verdict("The door code is 4471.", NEW, rules=rules) == 'It drops "door", which you asked for.'
    assert verdict(OLD, NEW, rules=rules) is None


def test_a_tally_outranks_a_repair():
    tally = Tally(description="Count", value=6, figure="6", rows=6)
    assert verdict("Maya sent 6 messages.", "Maya sent 9 messages. [6]", tallies=[tally]) == (
        "It changes 6, which code computed."
    )


@pytest.mark.parametrize("label", ["Checked figure", "R2", "record 2", "Need 2:", "Rewritten:", "<think>"])
def test_an_internal_label_is_rejected(label):
    assert verdict(OLD, f"{label} {NEW}") == f'It shows the internal label "{label}".'


@pytest.mark.parametrize(
    ("after", "demands"),
    [
        ("- The new door code is 9038.", {"limits": (Limit("words", most=4),)}),
        ("- It changed. Use 9038.", {"limits": (Limit("sentences", most=1),)}),
        ("- It changed\n- Use 9038", {"limits": (Limit("bullets", 1, 1),)}),
        ("- The new door code is 9038.", {"limits": (Limit("words", most=4, per_item=True),)}),
        ("- Maya says it is 9038.", {"exclusions": ("Maya",)}),
        (NEW, {"format": "bullets"}),
    ],
)
def test_a_constraint_that_the_draft_met_is_kept(after, demands):
    assert verdict(f"- {OLD}", after) is None
    assert verdict(f"- {OLD}", after, rules=[rule(**demands)]).startswith("It breaks a rule that the draft kept.")


def test_a_constraint_that_the_draft_broke_does_not_block_another_repair():
    assert verdict(OLD, NEW, rules=[rule(limits=(Limit("words", most=2),))]) is None


def test_a_limit_on_each_item_is_not_applied_to_the_whole():
    each, two = Limit("words", most=4, per_item=True), Limit("bullets", most=2)
    assert verdict(ITEMS, "- Maya brings the tent", "form", rules=[rule(limits=(each,))]) == (
        "It drops items to meet a limit that holds for each item, not for the whole answer."
    )
    assert verdict(ITEMS, ITEMS.replace("very large ", ""), "form", rules=[rule(limits=(each,))]) is None
    assert verdict(ITEMS, "- Maya: tent\n- Jonas: map", "form", rules=[rule(limits=(each, two))]) is None


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ("Dinner is at Blue Heron.", "You eat at Grey Heron tonight.", "Grey Heron"),
        ("Maya has the key.", "Maria has the key.", "Maria"),
        ("Der Schlüssel ist bei Maya.", "Der Schlüssel ist bei Maria.", "Maria"),
    ],
)
def test_a_known_name_is_not_swapped_for_an_unknown_one(before, after, name):
    assert verdict(before, after) == f'It brings in the name "{name}", which is not in the sources.'


@pytest.mark.parametrize(
    ("after", "fact"), [("The code is 1234.", "1234"), ('The code is "top secret".', "top secret")]
)
def test_a_repair_uses_checked_facts_alone(after, fact):
    assert verdict(OLD, after, culprit="4471") == f'It adds "{fact}", which is not in the sources.'


@pytest.mark.parametrize(
    "after",
    [
        "The c\ufffdde is 9038.",
        "The code is 9038!!!!!!!",
        "The code (is 9038.",
        "The **code is 9038.",
        "The 密码 is 9038.",
    ],
)
def test_a_garbled_repair_is_rejected(after):
    assert verdict(OLD, after) == "The repair is garbled."


@pytest.mark.parametrize(
    ("after", "rest"),
    [(f"{NEW} {NEW}", ""), (f"{NEW} [2]", NEW), ("The code is the code is 9038.", ""), ("It is is is 9038.", "")],
)
def test_a_repair_that_repeats_itself_is_rejected(after, rest):
    assert verdict(OLD, after, rest=rest) == "The repair repeats itself."


def test_no_edit_may_hedge():
    assert verdict(OLD, "The code is probably 9038.") == 'It hedges with "probably".'


@pytest.mark.parametrize(
    ("before", "after", "options"),
    [
        (OLD, "the code is 4471 [2]", {}),
        (OLD, "4471 is the code.", {"kind": "outdated", "culprit": "4471"}),
        ("It is 1234.", "The code is 1234.", {"kind": "unsupported", "culprit": "1234"}),
        ("", "The code.", {"kind": "missing", "rest": OLD}),
        (OLD, "Your code is 4471.", {"kind": "form", "rules": [rule(format="bullets")]}),
    ],
)
def test_a_repair_that_leaves_the_flaw_is_rejected(before, after, options):
    assert verdict(before, after, **options) == "It does not mend the flaw."


LINES = st.lists(st.sampled_from(["Maya", "paid", "tent", "for", "£24", "9038", "door"]), min_size=1, max_size=5)
REPLIES = st.lists(st.tuples(st.sampled_from(["", "- "]), LINES.map(" ".join)).map("".join), min_size=1, max_size=3)


@given(REPLIES, REPLIES, st.sampled_from(["wrong", "form"]), st.integers(1, 10), st.booleans())
def test_an_accepted_repair_never_breaks_a_met_constraint(before, after, kind, most, withdraws):
    def met(lines):
        said = " ".join(lines).replace("- ", "").split()
        bullets = sum(line.startswith("- ") for line in lines)
        return [len(said) <= most, len(lines) <= 2, bullets <= 1, "door" in said, "Maya" not in said]

    limits = Limit("words", most=most), Limit("sentences", most=2), Limit("bullets", most=1)
    rules = [rule(limits=limits, required=("door",), exclusions=("Maya",))]
    refusal = verdict("\n".join(before), "\n".join(after), kind, rules=rules, withdraws=withdraws)
    assert refusal or all(now or not then for then, now in zip(met(before), met(after), strict=True))
