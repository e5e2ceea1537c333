from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from qera_desktop.pipeline.request import Request
from qera_desktop.pipeline.results import Answer, Limit, Need, Removal, Requirement
from qera_desktop.pipeline.stages.filter import Said, filter_plan
from qera_desktop.records import Window
from qera_desktop.text.tokenize import folded

MARCH = Window(date(2025, 3, 1), date(2025, 3, 31))
EARLIER = Answer(question="Who booked it?", mode="full", model="m", answer="Here is your summary: Priya Nair did [7].")


def said(question, earlier=()):
    return Said.of(Request(question, earlier, date(2025, 4, 20)), date(2025, 1, 5), date(2025, 4, 10))


def plan_of(question, needs=(), earlier=(), kind="lookup", **claims):
    return filter_plan([Requirement(id=1, words=question, kind=kind, **claims)], needs, said(question, earlier))


def need(question, kind="lookup", serves=(1,), **claims):
    return Need(id=0, kind=kind, question=question, serves=serves, **claims)


def reasons(plan):
    return [removal.reason for removal in plan.removed]


@pytest.mark.parametrize("words", ["Reply in French.", "Here is your summary"])
def test_a_requirement_that_the_user_did_not_type_goes_with_its_needs(words):
    plan = filter_plan([Requirement(id=1, words=words, kind="lookup")], [need("What?")], said("Who paid?", [EARLIER]))
    assert (plan.requirements, plan.needs) == ((), ())
    assert plan.removed == (
        Removal(words, "You did not write this."),
        Removal("What?", "Nothing that you asked needs it."),
    )


def test_a_requirement_from_an_earlier_turn_stays():
    requirement = Requirement(id=1, words="Who booked it?", kind="rule", earlier=True)
    assert filter_plan([requirement], [], said("And when?", [EARLIER])).requirements == (requirement,)


@pytest.mark.parametrize(
    "question",
    [
        "Who is coming?",
        "Is Ella coming?",
        "Why isn't Ella coming?",
        "why is ella not coming",
        "Tell me who didn't pay Ella.",
        "Should I avoid Ella?",
        "Don't forget Ella.",
        "Don't leave out Ella.",
        "No bullets, and tell me about Ella.",
        "Ella为什么不来？",
    ],
)
def test_an_exclusion_that_was_not_asked_for_is_removed(question):
    plan = plan_of(question, exclusions=("Ella",))
    assert plan.requirements[0].exclusions == ()
    assert plan.removed == (Removal("Leave out: Ella", "You did not ask to leave this out."),)


@pytest.mark.parametrize(
    "question",
    [
        "Don't mention Ella.",
        "dont mention Maya, Theo or Ella",
        "Who apart from Ella is coming?",
        "Who is coming, except Maya and Ella?",
        "Can you sum it up without naming Ella?",
        "Leave Ella out.",
        "Ella doesn't count.",
        "No menciones a Ella.",
        "Erwähne Ella bitte nicht.",
        "Non menzionare Ella.",
        "不要提到Ella。",
    ],
)
def test_an_exclusion_that_was_asked_for_stays(question):
    assert plan_of(question, exclusions=("Ella",)).requirements[0].exclusions == ("Ella",)


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ("Who paid?", "Thanks"),
        ("What is the door code?", "door code"),
        ('Did anyone say "see you"?', "see you"),
        ('List the messages that mention "van".', "van"),
        ("Include the price.", "price"),
        ('Never say "sorry".', "sorry"),
    ],
)
def test_a_required_string_that_was_not_asked_for_is_removed(question, phrase):
    plan = plan_of(question, required=(phrase,))
    assert plan.requirements[0].required == ()
    assert reasons(plan) == ["You did not ask for these words in the reply."]


@pytest.mark.parametrize(
    ("question", "phrase"),
    [
        ('End every reply with "Over and out".', "Over and out"),
        ("Can you include the word urgent?", "urgent"),
        ("Don't use bullets, but mention Maya and Ella.", "Ella"),
        ("Don't forget to say 'thanks'.", "thanks"),
        ("Termina con «gracias».", "gracias"),
        ("请以“谢谢”结尾。", "谢谢"),
    ],
)
def test_a_required_string_that_was_asked_for_stays(question, phrase):
    assert plan_of(question, required=(phrase,)).requirements[0].required == (phrase,)


@pytest.mark.parametrize(
    ("clause", "reason"),
    [
        ("only if explicitly confirmed", "You did not ask for this caution."),
        ("keep it concise", "You did not ask for a short reply."),
        ("here is your summary", "This comes from an earlier reply, not from your words."),
        ("only those by Jonas", "You did not narrow it to Jonas."),
        ("over 1,500 euros", "You did not narrow it to 1,500 euros."),
    ],
)
def test_a_clause_of_the_scope_stays_only_if_the_user_said_as_much(clause, reason):
    scope = f"all payments, {clause}"
    plan = plan_of("List the payments.", earlier=[EARLIER], scope=scope)
    assert (plan.requirements[0].scope, plan.removed) == ("all payments", (Removal(clause, reason),))
    assert plan_of(f"List the payments, {clause}.", earlier=[EARLIER], scope=scope).requirements[0].scope == scope


@pytest.mark.parametrize(
    ("question", "window", "stays"),
    [
        ("Who paid?", MARCH, False),
        ("Who paid in March?", Window(date(2025, 3, 1), date(2025, 3, 15)), False),
        ("Who paid in March?", Window(date(2025, 3, 9), date(2025, 3, 31)), False),
        ("Who paid since March?", MARCH, False),
        ("Who paid in March?", MARCH, True),
        ("Who paid last month?", MARCH, True),
        ("¿Quién pagó en marzo?", MARCH, True),
        ("Who paid since March?", Window(date(2025, 3, 1), date(2025, 4, 20)), True),
        ("Who paid before April?", Window(date(2025, 1, 1), date(2025, 3, 31)), True),
        ("Who paid in February and March?", Window(date(2025, 2, 1), date(2025, 3, 31)), True),
    ],
)
def test_a_date_window_stays_only_as_the_user_set_it(question, window, stays):
    plan = plan_of(question, [need("Who paid?", window=window)], window=window)
    assert plan.requirements[0].window == plan.needs[0].window == (window if stays else None)
    assert reasons(plan) == ["You did not ask for these dates."] * 2 * (not stays)


@pytest.mark.parametrize(
    ("words", "kind", "format", "stays"),
    [
        ("Who booked the table?", "lookup", "table", False),
        ("Always answer in French.", "rule", "bullets", False),
        ("Never use bullet points.", "rule", "bullets", False),
        ("Never use bullet points.", "rule", "prose", True),
        ("Show the costs as a table.", "list", "table", True),
        ("Use a table, and keep it short.", "rule", "table", True),
        ("Always answer with a list.", "rule", "bullets", True),
        ("请用表格回答。", "rule", "table", True),
    ],
)
def test_a_format_stays_only_if_it_was_asked_for(words, kind, format, stays):
    plan = plan_of(words, kind=kind, format=format)
    assert plan.requirements[0].format == (format if stays else None)
    assert reasons(plan) == ["You did not ask for this format."] * (not stays)


@pytest.mark.parametrize(
    ("words", "kind", "limit", "stays"),
    [
        ("Be brief.", "rule", Limit("words", most=50), False),
        ("Who paid 20 euros?", "lookup", Limit("words", most=20), False),
        ("Use 20 words.", "rule", Limit("sentences", most=20), False),
        ("Use at least 20 words.", "rule", Limit("words", 20, 30), False),
        ("Use at most 20 words.", "rule", Limit("words", 5, 20), False),
        ("Stay under twenty words.", "rule", Limit("words", most=19), True),
        ("Write more than 20 words.", "rule", Limit("words", least=21), True),
        ("Sum it up in 3 short bullets.", "summary", Limit("bullets", 3, 3), True),
        ("Use 2-3 sentences.", "rule", Limit("sentences", 2, 3), True),
        ("不超过50字。", "rule", Limit("words", most=50), True),
    ],
)
def test_a_limit_stays_only_if_it_was_set(words, kind, limit, stays):
    plan = plan_of(words, kind=kind, limits=(limit,))
    assert plan.requirements[0].limits == (limit,) * stays
    assert reasons(plan) == ["You set no such limit."] * (not stays)


@pytest.mark.parametrize("question", ["What did Jonas pay?", "Who paid in March?", "Who paid 7?"])
def test_a_need_that_narrows_the_request_gives_way_to_the_request(question):
    plan = plan_of("Who paid?", [need(question)], earlier=[EARLIER])
    assert [one.question for one in plan.needs] == ["Who paid?"]
    assert reasons(plan)[0].startswith("You did not narrow it to")


@pytest.mark.parametrize(
    ("request_", "question"),
    [
        ("When does she arrive?", "When does Priya Nair arrive?"),
        ("what did maya pay", "What was Maya Lind's payment?"),
        ("Who paid over ten euros after 6pm?", "Who paid over €10 after 18:00?"),
        ("Who paid last month?", "Who paid in March 2025?"),
        ("¿Quién pagó en marzo?", "Who paid in March?"),
        ("Wo wohnen wir?", "Wie lautet die Adresse der Wohnung?"),
    ],
)
def test_a_need_that_only_rewords_the_request_stays(request_, question):
    plan = plan_of(request_, [need(question)], earlier=[EARLIER])
    assert ([one.question for one in plan.needs], plan.removed) == ([question], ())


def test_a_need_looks_only_under_the_users_terms():
    terms = ("ticket", "Priya Nair", "deposit", "Jonas")
    plan = plan_of("Did she buy the tickets?", [need("Who bought them?", terms=terms)], earlier=[EARLIER])
    assert plan.needs[0].terms == ("ticket", "Priya Nair")
    assert reasons(plan) == ["You did not narrow it to this."] * 2


@pytest.mark.parametrize(
    ("kind", "added"),
    [
        ("list", "enumerate"),
        ("timeline", "enumerate"),
        ("summary", "enumerate"),
        ("count", "count"),
        ("compute", "compute"),
    ],
)
def test_a_list_like_requirement_gets_a_need_that_goes_item_by_item(kind, added):
    plan = plan_of("The payments, please.", [need("Who has the money?")], kind=kind)
    assert [(one.id, one.kind) for one in plan.needs] == [(1, added), (2, "lookup")]
    assert len(plan_of("The payments, please.", [need("Who paid?", added)] * 2, kind=kind).needs) == 1
    assert [one.kind for one in plan_of("The payments.", [need("Which payments?")], kind=kind).needs] == [added]


def test_a_need_outlives_one_of_the_requirements_that_it_serves():
    requirements = [Requirement(id=1, words="Invented", kind="list"), Requirement(id=2, words="Who?", kind="lookup")]
    (kept,) = filter_plan(requirements, [need("Who has the key?", serves=(1, 2))], said("Who?")).needs
    assert (kept.question, kept.serves) == ("Who has the key?", (2,))


VOCABULARY = [
    "who",
    "paid",
    "Ella",
    "not",
    "mention",
    "brief",
    "verified",
    "March",
    "20",
    "words",
    "1,500",
    "in",
    "and",
]
PHRASES = st.lists(st.sampled_from([*VOCABULARY, ",", ".", "?", '"', "(", ")"]), min_size=1, max_size=9).map(" ".join)
SOME = st.lists(PHRASES | st.sampled_from(VOCABULARY), max_size=2).map(tuple)
WINDOWS = st.sampled_from([None, MARCH])
NEEDS = st.builds(
    need, PHRASES, st.sampled_from(["lookup", "count"]), st.sampled_from([(1,), (2,), (2, 1)]), terms=SOME
)


@given(
    PHRASES,
    st.lists(NEEDS, max_size=3),
    st.fixed_dictionaries(
        {
            "kind": st.sampled_from(["lookup", "list", "count", "rule"]),
            "scope": PHRASES,
            "required": SOME,
            "exclusions": SOME,
            "window": WINDOWS,
            "format": st.sampled_from([None, "bullets"]),
            "limits": st.sampled_from([(), (Limit("words", most=20),)]),
        }
    ),
)
def test_the_filter_adds_no_word_and_has_nothing_to_do_a_second_time(question, needs, claims):
    plan = plan_of(question, needs, **claims)
    asked = [one.question for one in plan.needs]
    for kept in plan.requirements:
        assert kept.words == question
        assert set(folded(kept.scope).split()) <= set(folded(" ".join([claims["scope"], *asked])).split())
        assert set(kept.required) <= set(claims["required"])
        assert set(kept.exclusions) <= set(claims["exclusions"])
    assert {one.question for one in plan.needs} <= {question, *(one.question for one in needs)}
    unscoped = [replace(each, scope="") for each in plan.requirements]
    again = filter_plan(unscoped, plan.needs, said(question))
    assert [replace(each, scope="") for each in again.requirements] == unscoped
    assert (again.needs, again.removed) == (plan.needs, ())


@given(PHRASES.filter(folded))
def test_the_users_own_words_are_never_removed(question):
    plan = plan_of(question, [need(question, terms=(question,))], earlier=[EARLIER], scope=question)
    assert (plan.removed, plan.requirements[0].scope) == ((), question)


def test_a_requirements_scope_is_what_its_needs_add_to_the_users_words():
    assert plan_of("Who paid?", [need("Who paid in the end?")]).requirements[0].scope == "Who paid in the end?"
    assert plan_of("Who paid?", [need("Who has paid?")]).requirements[0].scope == ""
