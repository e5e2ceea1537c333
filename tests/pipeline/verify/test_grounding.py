import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qera_desktop.pipeline.verify.grounding import Support

TASKS = Path(__file__).parents[3] / "benchmarks" / "tasks"
RECORDS = [
    "OK new plan: 23-25 May. Everyone good?",
    "Booked Otter Creek Cabin, door code is 9038 and the wifi is in the folder",
    "I paid £24 for boxes and £38 for pizza",
    "rent is 1650 a month, bills not included",
    "We could try Trattoria Sole or the Copper Kettle",
    "table for six at Blue Heron, 20:15",
    "train leaves from platform 6 at 16:45, be there by half four",
    "I can't come, my exam was moved to that weekend so go without me",
    "I'll bring the board games, you bring the stove & the *big* pan",
    "forty-one guests, flight BA 283, ring 07700 900123",
    "breakfast at 9",
    "What did we decide?",
]
ALSO = "# Cabin weekend (whatsapp)\nPeople: Maya Lind, Jonas Weber, Priya Nair, Tomás Reyes\nMon 3 Feb 2025 15:05"
SUPPORT = Support(RECORDS, f"{ALSO}\nChecked figure: Sum of Amount: 1145.59 EUR")


def marked(reply, support=SUPPORT):
    return [reply[start:end] for start, end in support.unsupported(reply)]


@pytest.mark.parametrize(
    "reply",
    [
        "The door code is **9038** [77].",
        "## Final Decision\n\n**Door Code:** 9038\n**Accommodation Chosen:** Otter Creek Cabin",
        "### 1. Travel Details\n- **Departure Time:** 4:45 PM\n- **Status:** Confirmed (Platform 6)",
        "| No. | Paid By | Money Out |\n|-|-|-|\n| 1 | Maya | £24.00 |\n| 2 | Tomas | £38 |\n| | **Total** | £62 |",
        "Based on the WhatsApp chat, yes. However, Priya's exam moved. Avoid that weekend!",
        "Nobody paid twice. Restaurants suggested include Blue Heron. Payments sent by Jonas's bank are unclear.",
        "You go from Friday, May 23rd to Sunday the 25th (2025-05-23, or 23/05/25), back on Sept. 3.",
        "Dinner for 6 is at 8:15 p.m., breakfast at 9 AM; be at the station by 4:30.",
        "The rent is £1,650 per month, and you spent €1,145.59 (EUR).",
        "Maya paid £62: £24 for boxes and £38 for pizza.",
        "There are 41 guests, forty-one in all, on flight BA283; ring 07700 900123.",
        "There were 2 ideas:\n- Trattoria Sole, an Italian place\n- The Copper Kettle",
        "- Maya: boxes\n- Jonas: pizza\n- Everyone: stove\n- Total: nothing more",
        "- Maya paid for boxes.\n- Jonas paid for pizza.\n- Remaining costs are unknown.",
        "Confirmed.",
        "Dinner's at 20:15. Call 07700900123.",
        "The Wi-Fi password is not given (N/A). Ask Ms. Lind.",
        'Priya wrote “I can’t come… so go without me” and "my exam was moved [...] go without me."',
        'She said "[her] exam was moved", in the "Cabin weekend" chat.',
        "✅ Booked → Otter Creek Cabin 🎉 Enjoy!",
        '```json\n{"Door Code": "9038", "guests": 41, "note": "see the folder"}\n```',
        "La cena es el 23 de mayo a las 20:15 en Blue Heron. ¿Cuánto? Son 1.145,59 €.",
        "Die Miete beträgt 1.650 Pfund im Monat. Abendessen ist am 23. Mai um 20.15 Uhr im Restaurant Blue Heron.",
        "门锁密码是9038。晚餐在5月23日晚上8点15分，Maya付了24英镑。",
    ],
)
def test_a_correct_reply_is_left_unmarked_and_unchanged(reply):
    assert marked(reply) == []
    assert SUPPORT.restore_quotations(reply) == []


@pytest.mark.parametrize(
    ("reply", "invented"),
    [
        ("The door code is **9083**.", "9083"),
        ("## The code is 903", "903"),
        ("Dinner is at 8:45 PM.", "8:45 PM"),
        ("Dinner is at 8:15 AM.", "8:15 AM"),
        ("You leave on the 27th.", "27th"),
        ("You leave on 2025-07-23.", "2025-07-23"),
        ("You expect fifty guests.", "fifty"),
        ("Maya paid £64: £24 for boxes and £38 for pizza.", "£64"),
        ("Maya paid £62.", "£62"),
        ("The flight is BA238.", "BA238"),
        ("Write to maya@cabin.com.", "maya@cabin.com"),
        ("You stay at **Skyview**.", "Skyview"),
        ("It was booked by Maya Smith.", "Maya Smith"),
        ("It was booked by Dr. Okafor.", "Okafor"),
        ("Marcus is bringing the stove.", "Marcus"),
        ("**Marcus** paid £24.", "Marcus"),
        ("Marcus's exam was moved.", "Marcus"),
        ("Marcus and Priya are in.", "Marcus"),
        ("Ring 07700 900132.", "900132"),
        ("- Maya has the stove\n- Marcus has the pan", "Marcus"),
        ("Skyview.", "Skyview"),
        ("- Trattoria Sole\n- **Golden Dragon**\n- The Copper Kettle", "Golden Dragon"),
        ("| Who | Paid |\n|---|---|\n| Maya | £24 |\n| Marcus | £38 |", "Marcus"),
        ("Markus bringt den Kocher mit.", "Markus"),
        ("La cena es en Casa Lupe.", "Casa Lupe"),
        ("密码是9083。", "9083"),
        ("披萨是Marcus买的。", "Marcus"),
        ('Priya said "I hate cabins".', "I hate cabins"),
        ('Priya said "I can".', "I can"),
        ('Priya said "I can\'t come ... bills not included".', "I can't come ... bills not included"),
        ('They said "Everyone good? Booked Otter Creek".', "Everyone good? Booked Otter Creek"),
        ('{"code": "9083"}', "9083"),
    ],
)
def test_an_invented_name_number_or_quotation_is_marked(reply, invented):
    assert marked(reply) == [invented]


def test_names_may_be_transliterated_or_declined():
    assert marked("It was paid by Xiao Ming.", Support(["小明付了钱", "Who paid for all of this, in the end?"])) == []
    assert marked("Ключ у Марии, не у Ольги.", Support(["Мария взяла ключ"])) == ["Ольги"]


@pytest.mark.parametrize(
    ("quote", "restored"),
    [
        ("my exam got moved to that weekend", "my exam was moved to that weekend"),
        ("door code is 9083", "door code is 9038"),
        ("I paid £24 for boxes and £39 for pizza.", "I paid £24 for boxes and £38 for pizza."),
        ("I can't come … exam got moved to that weekend", "I can't come … exam was moved to that weekend"),
        ("you bring the stove and the big pan", r"you bring the stove & the \*big\* pan"),
        ("nothing like this was ever said", "nothing like this was ever said"),
    ],
)
def test_a_near_quotation_gets_the_wording_of_its_source(quote, restored):
    reply = f'She said "{quote}"'
    for (start, end), wording in reversed(SUPPORT.restore_quotations(reply)):
        reply = reply[:start] + wording + reply[end:]
    assert reply == f'She said "{restored}"'


@given(st.lists(st.sampled_from(" ".join(RECORDS).split()), min_size=1, max_size=12).map(" ".join))
def test_a_reply_that_repeats_a_record_is_never_marked(text):
    assert marked(f"They wrote “{text}” today.", Support([text])) == []


@given(st.integers(10_000, 899_999))
def test_a_number_from_nowhere_is_always_marked(number):
    assert marked(f"It cost {number:,} in all.") == [f"{number:,}"]


@given(st.text())
def test_marks_are_separate_stretches_of_the_reply(reply):
    edges = [0, *(edge for span in SUPPORT.unsupported(reply) for edge in span), len(reply)]
    assert edges == sorted(edges)


@pytest.mark.parametrize("name", ["starter", "tuning"])
def test_ideal_answers_from_text_are_left_unmarked(name):
    tasks, ideals = (
        [json.loads(line) for line in (TASKS / name / file).read_text("utf-8").splitlines()]
        for file in ("tasks.jsonl", "ideal.jsonl")
    )
    checked = 0
    for task, ideal in zip(tasks, ideals, strict=True):
        if not ideal["queries"]:
            lines = [line for file in task["files"] for line in (TASKS / name / file).read_text("utf-8").splitlines()]
            total = task["expect"].get("number") if any(one["value"] for one in ideal["evidence"]) else ""
            support = Support([*lines, *(message["content"] for message in task["messages"])], str(total))
            assert marked(ideal["answer"], support) == [], task["id"]
            checked += 1
    assert checked > 10
