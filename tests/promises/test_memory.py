import gc

import psutil
from promises.inspecting import chat
from PySide6.QtCore import QObject
from scratch_library import write
from scripted import Scripted


class Forgetful(Scripted):
    def decide(self, prompt, options):
        self.prompts.clear()
        return super().decide(prompt, options)


def test_200_questions_in_one_window_leave_memory_level(start, tmp_path):
    user = start(model=Forgetful({"answer": "It has number3 [4]."}))
    user.add(write(tmp_path / "chat.txt", chat(["Ana", "Bo"], "door", range(9))))

    def after(questions):
        for number in range(questions):
            if number % 50 == 0:
                user.keys("Ctrl+N")
            user.ask("Door?")
        assert user.turn.answer.evidence
        widgets = len(user.window.findChildren(QObject))
        gc.collect()
        return psutil.Process().memory_info().rss, len(gc.get_objects()), widgets

    early, late = after(50), after(150)
    assert sum(len(user.assistant.answers(each.id)) for each in user.assistant.conversations.all()) == 200
    resident, objects, widgets = (then - first for first, then in zip(early, late, strict=True))
    assert resident < 10e6
    assert objects < 600
    assert widgets < 20
