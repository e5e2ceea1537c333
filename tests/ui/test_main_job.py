import socket

import pytest
from ui.driving import highlighted, shown, text_of

from qera_desktop.ui.panel.evidence import Quote


@pytest.mark.real_model
def test_drop_a_chat_ask_and_click_a_quote_with_the_network_cut_off(start, tiny_model, cabin_chat, monkeypatch):
    def refuse(self, address):
        pytest.fail(f"the window connected to {address}")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket.socket, "connect_ex", refuse)
    user = start(model=tiny_model)
    user.add(cabin_chat)
    user.ask("What is the door code?", seconds=900)

    answer = user.turn.answer
    assert answer.checked, text_of(user.turn)
    assert {"read", "ask", "answer", "check"} <= {stage.name for stage in answer.stages}
    assert "Read all 147 messages" in text_of(user.turn)
    assert "Try-out model" in text_of(user.turn)

    quote = shown(user.window.panel, Quote)[0]
    user.click(quote)
    user.settle()
    view = user.window.reader.view
    assert view.isVisible()
    assert view.current in view.in_sight()
    assert view.rows.at(view.current).record.id == quote.evidence.record_id
    assert highlighted(view.message(view.current)) == quote.evidence.quote
