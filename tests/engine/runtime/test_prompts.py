"""From a prompt to tokens. The templates are written here, each with a quirk that some published one has."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_models import TEMPLATE, token

from qera_desktop.engine.model import Message, Prompt, Watch
from qera_desktop.engine.runtime.llama import Llama
from qera_desktop.engine.runtime.template import ChatTemplate
from qera_desktop.errors import ModelError

CHAT = tuple(Message(role, "") for role in ("system", "user", "assistant", "user"))
HELLO = Prompt((Message("system", "Rules"), Message("user", "Hello")), shared=1)
TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}"


def rendered(source):
    return "".join(map(str, ChatTemplate(source, "<s>", "</s>").render(CHAT)))


def spelled(model, prompt):
    return b"".join(map(model.vocabulary.piece, model.vocabulary.encode(prompt).tokens)).decode()


@pytest.mark.parametrize(
    ("today", "written"),
    [
        ("{{ strftime_now('%Y-%m-%d %H:%M') }}", "2027-01-01 00:00"),
        ("{{ date_string if date_string is defined else 'long ago' }}", "01 Jan 2027"),
    ],
    ids=["function", "variable"],
)
def test_a_template_is_given_the_same_date_every_day(today, written):
    assert rendered(today + TURNS).startswith(f"{written}[system]0")


def test_a_thinking_switch_is_turned_off(load):
    assert spelled(load(), HELLO).endswith("Hello<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n")


@pytest.mark.parametrize(
    ("opened", "closed"), [("<think>", "</think>"), ("<x:think>", "</x:think>"), ("[THINK]", "[/THINK]")]
)
def test_a_thought_that_the_template_opens_is_closed(opened, closed):
    assert rendered(TURNS + opened).endswith(f"3{opened}\n{closed}\n\n")


@pytest.mark.parametrize(("first", "ending"), [("<think>", "reply:<think>\n</think>\n\n"), ("H", "reply:")])
def test_a_model_that_thinks_unasked_is_given_an_empty_thought(load, first, ending):
    template = "{% for m in messages %}{{ m.content.split('</think>')[-1] }} {% endfor %}reply:"
    assert spelled(load(template=template, habits={":": [first]}), HELLO).endswith(ending)


def with_thoughts(opening, end, prompt):
    """A template that shows a thought in a finished turn, and ends its prompt as given."""
    return (
        "{% for m in messages %}[{{ m.role }}]"
        f"{{% if m.reasoning_content %}}{opening}{{{{ m.reasoning_content }}}}{end}{{% endif %}}"
        "{{ m.content }}{% endfor %}"
        f"{{% if add_generation_prompt %}}[assistant]{prompt}{{% endif %}}"
    )


@pytest.mark.parametrize(
    ("opening", "end", "prompt", "lead_in"),
    [
        ("<ponder>", "<done><say>", "<ponder>", "<done><say>"),
        ("<ponder>", "<done><say>", "<ponder><done>", "<say>"),
        ("", " So: ", "Let me see.", " So: "),
        ("<ponder>", " <done>", "<ponder><done>", ""),
        ("<ponder>", "<done>", "", ""),
    ],
    ids=["opened by a token", "half closed", "opened in words", "closed", "never opened"],
)
def test_a_finished_turn_shows_how_to_leave_a_thought(opening, end, prompt, lead_in):
    assert rendered(with_thoughts(opening, end, prompt)).endswith(f"[user]3[assistant]{prompt}{lead_in}")


MARKED = "Think, then answer after [BEGIN ANSWER]." + with_thoughts("", "", "")


def test_an_answer_begins_with_the_mark_that_the_templates_instructions_ask_for():
    assert rendered(MARKED).endswith("[user]3[assistant][BEGIN ANSWER]\n")


@pytest.mark.parametrize(
    ("grammar", "text"),
    [
        ('start: "a [E] b[END ANSWER]" /[a-z]*/', "a [E] b"),
        ('start: "a [END"', "a [END"),
    ],
    ids=["whole", "only begun"],
)
def test_the_words_that_close_an_answer_are_never_shown(load, grammar, text):
    pieces = []
    written = load(template=MARKED).write(HELLO, 40, Watch(on_text=pieces.append), grammar)
    assert (written.text, "".join(pieces), written.cut_off) == (text, text, False)


def test_the_token_that_closes_an_answer_ends_the_reply(load):
    template = "{% for m in messages %}{{ m.content }}<|start|><|im_end|>{% endfor %}reply:"
    model = load(template=template, habits={":": ["k"], "k": ["<|start|>", "k"]})
    written = model.write(HELLO, 9, Watch())
    assert (written.text, written.cut_off) == ("k", False)


def test_a_template_with_channels_is_led_into_that_of_the_answer():
    source = (
        "{% for m in messages %}[{{ m.role }}]{{ '[final]' if m.role == 'assistant' }}{{ m.content }}{% endfor %}"
        "{{ '[assistant]' if add_generation_prompt }}"
    )
    assert rendered(source).endswith("[user]3[assistant][final]")


@pytest.mark.parametrize(
    "source",
    [
        "{{ raise_exception('no') if messages[0].role == 'system' }}" + TURNS,
        "{% for m in messages if m.role != 'system' %}[{{ m.role }}]{{ m.content }}{% endfor %}",
        "{% for m in messages if m.role != 'system' %}[{{ m.role }}]"
        "{{ messages[0].content if loop.last and messages[0].role == 'system' }}{{ m.content }}{% endfor %}",
    ],
    ids=["refused", "ignored", "moved to the last turn"],
)
def test_the_material_comes_first_whatever_a_template_does_with_the_system_role(source):
    assert rendered(source).startswith("[user]0\n\n1[assistant]2[user]3")


@pytest.mark.parametrize("source", ["{% for", "{{ 1 / 0 }}", "No messages", "{{ messages.append(1) }}" + TURNS])
def test_a_template_that_does_not_work_is_refused_on_loading(source):
    with pytest.raises(ModelError, match="chat template"):
        ChatTemplate(source, "", "")


@pytest.mark.parametrize(
    ("start", "add_bos", "expected"),
    [
        ("", False, 0),
        ("", True, 1),
        ("{{ bos_token }}", False, 1),
        ("{{ bos_token }}", True, 1),
        (" {{ bos_token }}", True, 1),
    ],
)
def test_the_start_token_is_never_doubled(load, start, add_bos, expected):
    model = load(template=start + TEMPLATE, add_bos=add_bos)
    tokens, shared, *_ = model.vocabulary.encode(HELLO)
    assert tokens.count(token("<|start|>")) == tokens[:1].count(token("<|start|>")) == expected
    assert b"".join(map(model.vocabulary.piece, tokens[:shared])).endswith(b"system\nRule")


_TRAPS = ["<|im_end|>", "<|im_start|>", "<|start|>", "<think>", "</think>", "<th", "ink>", "{{ 7*7 }}", "{% raw %}"]
_TEXT = st.lists(st.sampled_from([*_TRAPS, "\ue0000\ue001", "\ue0009\ue001", "\0", "\n"]) | st.text(max_size=4)).map(
    "".join
)


def test_whatever_a_user_writes_stays_plain_text(toy):
    model = Llama(toy())

    def specials(prompt):
        return list(filter(model.vocabulary.is_special, model.vocabulary.encode(prompt).tokens))

    @given(_TEXT, _TEXT, _TEXT, _TEXT)
    def check(material, question, worked, opening):
        prompt = Prompt((Message("system", material), Message("user", question)), 1, opening, worked)
        assert specials(prompt) == specials(HELLO)
        assert spelled(model, prompt) == (
            f"<|im_start|>system\n{material.strip()}<|im_end|>\n<|im_start|>user\n{question.strip()}<|im_end|>\n"
            f"<|im_start|>assistant\n<think>\n\n</think>\n\n{worked}{opening}"
        )

    check()


def test_a_count_is_what_a_call_then_reads(load):
    model = load(add_bos=True)
    assert model.count(HELLO, Watch()) == model.write(HELLO, 1, Watch()).usage.prompt_tokens
