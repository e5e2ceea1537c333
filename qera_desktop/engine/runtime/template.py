"""Renders a GGUF's own chat template, with thinking off, and keeps the template's text apart from the messages'."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import NoReturn

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from qera_desktop.engine.model import Message
from qera_desktop.errors import ModelError

# The template sees these in place of the messages, so nothing that a user wrote can steer it.
_SLOT = re.compile("\ue000(\\d+)\ue001")
_OPEN_THOUGHT = re.compile(r"(<[\w:]*think[\w:]*>|\[THINK\])\s*$")
_CLOSED_THOUGHT = re.compile(r"</[\w:]*think[\w:]*>|\[/THINK\]")
# Where templates look for the thought that came before an answer.
_THOUGHT_FIELDS = ("reasoning_content", "reasoning", "thinking")
_THOUGHT = "\ue002"
_ANSWER_MARK = re.compile(r"\[BEGIN ((?:FINAL )?(?:RESPONSE|ANSWER))\]")
_FIRST_TOKEN = re.compile(r"\s*(<[^<>]+>)")
# Templates write "today" before the material, where the real date would make every snapshot stale overnight. The real
# one follows the material. This one is later than the models' training and than most records, so neither seems to lie
# in the future. Changing it has every source read again.
_TODAY = datetime(2027, 1, 1)

_Turn = dict[str, str]


def _refuse(reason: str) -> NoReturn:
    raise jinja2.TemplateError(reason)


def _turn(role: str, index: int) -> _Turn:
    return {"role": role, "content": f"\ue000{index}\ue001"}


def _with_thought_closed(text: str) -> str:
    thought = _OPEN_THOUGHT.search(text)
    return f"{text}\n{thought[1][0]}/{thought[1][1:]}\n\n" if thought else text


class ChatTemplate:
    def __init__(self, source: str, bos: str, eos: str) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.globals.update(
            bos_token=bos,
            eos_token=eos,
            raise_exception=_refuse,
            strftime_now=_TODAY.strftime,
            date_string=f"{_TODAY:%d %b %Y}",
            enable_thinking=False,
            thinking=False,
            thinking_budget=0,
        )
        try:
            # `generation` blocks only mark spans for training.
            self._template = environment.from_string(re.sub(r"\{%-?\s*(end)?generation\s*-?%\}", "", source))
        except jinja2.TemplateError as error:
            raise ModelError(f"This model's chat template cannot be read ({error}). Choose another model.") from error
        self._bos = bos
        asked = self._conversation([_turn("user", 0)])
        before, after = self._around_answer({})
        self._lead_in = self._find_lead_in(asked, before)
        self.closing_token = token[1] if (token := _FIRST_TOKEN.match(after)) else ""
        """The special token that follows an answer. Some models write it before the one that ends their turn."""
        self.closing_words = f"[END {mark[1]}]" if (mark := _ANSWER_MARK.search(self._lead_in)) else ""
        """What the model may write after its answer in plain text."""
        self.may_think = bool(_CLOSED_THOUGHT.search(source)) and not _CLOSED_THOUGHT.search(
            _SLOT.split(asked)[-1] + self._lead_in
        )
        """Whether the template knows of thoughts and leaves the model free to begin one."""

    def render(self, messages: Sequence[Message]) -> list[str | int]:
        """The template's own text, with the index of each message standing where its text belongs."""
        text = self._conversation([_turn(message.role, i) for i, message in enumerate(messages)]) + self._lead_in
        return [int(part) if i % 2 else part for i, part in enumerate(_SLOT.split(text))]

    def skip_thought(self, first_piece: str) -> None:
        """If the model begins its replies by opening a thought, puts an empty one before each of them."""
        if _OPEN_THOUGHT.match(first_piece):
            self._lead_in += _with_thought_closed(first_piece)

    def _find_lead_in(self, asked: str, answered: str) -> str:
        """What must follow the template's prompt for the next token to belong to the answer itself."""
        if _OPEN_THOUGHT.search(asked):
            return _with_thought_closed(asked).removeprefix(asked)
        # Some prompts stop short of naming a channel. A finished turn shows how the answer's channel is opened.
        if answered.startswith(asked) and (channel := answered.removeprefix(asked)).strip():
            return channel
        if end := self._end_of_open_thought(asked):
            return end
        # Others only tell the model, in their instructions, how to mark where its thinking stops.
        return f"{mark[0]}\n" if (mark := _ANSWER_MARK.search(asked)) else ""

    def _end_of_open_thought(self, asked: str) -> str:
        """If the prompt stops inside a thought, however that is marked, what stands between thought and answer."""
        before, _ = self._around_answer(dict.fromkeys(_THOUGHT_FIELDS, _THOUGHT))
        opening, thought, end = before.partition(_THOUGHT)
        if not thought or not asked.startswith(opening):
            return ""
        inside = asked.removeprefix(opening)
        if end.startswith(inside):
            return end.removeprefix(inside)
        return "" if end.strip() in inside else end

    def _around_answer(self, thoughts: _Turn) -> tuple[str, str]:
        """The text before and after the answer, in a finished exchange."""
        reply = _turn("assistant", 1) | thoughts
        finished = self._try([_turn("user", 0), reply], add_generation_prompt=False) or ""
        before, _, after = finished.partition(reply["content"])
        return before, after

    def _conversation(self, turns: list[_Turn]) -> str:
        text = self._try(turns)
        if text is None and len(turns) > 1 and turns[0]["role"] == "system":
            # Some templates refuse or ignore the system role, and some move it to the last turn.
            first = {"role": "user", "content": f"{turns[0]['content']}\n\n{turns[1]['content']}"}
            text = self._try([first, *turns[2:]])
        if text is None:
            raise ModelError("This model's chat template cannot hold a conversation. Choose another model.")
        # After stray white space, the start token would be added a second time.
        return text.lstrip() if self._bos and text.lstrip().startswith(self._bos) else text

    def _try(self, turns: list[_Turn], add_generation_prompt: bool = True) -> str | None:
        """None unless the text holds every message once, in order."""
        try:
            text = self._template.render(messages=turns, add_generation_prompt=add_generation_prompt)
        except Exception:  # A template is somebody else's program, and may fail in any way.
            return None
        return text if _SLOT.findall(text) == _SLOT.findall("".join(turn["content"] for turn in turns)) else None
