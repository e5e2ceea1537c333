import unicodedata
from threading import Event

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qera_desktop.library.index import build, lexicon
from qera_desktop.library.index.normalize import fold, word_spans, words
from qera_desktop.library.index.words import LONGEST_WORD, OFFSET_BITS, WordIndex, editions
from qera_desktop.library.ingest.commit import import_transaction
from qera_desktop.library.ingest.staging import NewRecord, NewSource

# The query, a message that holds it, and the part of that message which is marked.
SCRIPTS = [
    ("CAFE", "The café is shut", "café"),
    ("cre\u0300me", "some crème for me", "crème"),
    ("strasse", "Die Straße ist gesperrt", "Straße"),
    ("lodz", "Jadę do Łódź jutro", "Łódź"),
    ("ISTANBUL", "Yarın İstanbul yolcusu", "İstanbul"),
    ("soren", "ask Søren", "Søren"),
    ("ΟΔΟΣ", "η οδός είναι κλειστή", "οδός"),
    ("елка", "Ёлка стоит в углу", "Ёлка"),
    ("книга", "я купила книгу", "книгу"),
    ("مدرسة", "ذهبت إلى المَدْرَسَة", "المَدْرَسَة"),
    ("احمد", "قال أحمد نعم", "أحمد"),
    ("שלום", "אמר שָׁלוֹם לכולם", "שָׁלוֹם"),
    ("किताब", "मेरी किताब कहाँ है", "किताब"),
    ("wifi", "the ＷｉＦｉ is down", "ＷｉＦｉ"),
    ("2468", "الرمز ٢٤٦٨", "٢٤٦٨"),
    ("北京", "我明天去北京开会", "北京"),
    ("猫", "她养了一只猫在家", "猫"),
    ("ラーメン", "昨日ラーメンを食べた", "ラーメン"),
    ("パスポート", "ﾊﾟｽﾎﾟｰﾄを忘れた", "ﾊﾟｽﾎﾟｰﾄ"),
    ("iphone", "新しいiPhoneです", "iPhone"),
    ("서울", "내일 서울로 가요", "서울"),
    ("부산에서", "부산은 멀어요", "부산"),
    ("แมว", "ฉันรักแมวมาก", "แมว"),
    ("ភ្នំពេញ", "ខ្ញុំទៅភ្នំពេញថ្ងៃនេះ", "ភ្នំពេញ"),
    ("ວຽງຈັນ", "ຂ້ອຍໄປວຽງຈັນມື້ນີ້", "ວຽງຈັນ"),
    ("🎂", "for you🎂🎉", "🎂"),
    ("👍", "fine 👍🏽", "👍🏽"),
    ("🇵🇹", "off to 🇵🇱🇵🇹", "🇵🇹"),
    ("buy", "we bought it", "bought"),
    ("hope", "hoping so", "hoping"),
    ("Zahnarzt", "mein Zahnarzttermin", "Zahnarzttermin"),
    ("perra", "tengo un perro", "perro"),
]


@pytest.mark.parametrize(("query", "message", "marked"), SCRIPTS)
def test_a_word_is_found_and_marked_however_it_is_written(chat, search, query, message, marked):
    chat(*(f"{'Ana' if n % 2 else 'Bo'}: {text}" for n, (_, text, _) in enumerate(SCRIPTS)))
    best = search.hits(query)[0]
    assert best.record.text == message
    assert [message[start:end] for start, end in best.matched] == [marked]


def test_an_unspaced_word_comes_before_its_scattered_letters(chat, texts):
    chat("Ana: 京都的东边", "20/01/2025", "Bo: 我们下个星期一起去东京看朋友吧", "25/01/2025", "Ana: 北京东站")
    assert texts("东京")[0] == "我们下个星期一起去东京看朋友吧"


def test_the_end_of_a_very_long_message_belongs_to_it(chat, search):
    chat(f"Ana: {'la ' * 5000}finale", "20/01/2025", "Bo: ok", "Ana: good")
    assert [hit.record.sender for hit in search.hits("finale")] == ["Ana"]


def test_only_while_typing_may_the_last_word_be_unfinished(chat, texts):
    chat("Ana: the passport is ready", "20/01/2025", "Bo: I was running")
    assert texts("pas") == texts("pas ", typing=True) == []
    assert texts("the pas", typing=True)[0] == "the passport is ready"
    assert texts("RUNNI", typing=True) == ["I was running"]


@given(st.text())
def test_case_and_composition_do_not_matter(text):
    assert words(text) == words(text.lower()) == words(unicodedata.normalize("NFC", text))


@given(st.text("aeiouncαεηеи ", max_size=20), st.sampled_from("\u0300\u0301\u0303\u0308"))
def test_accents_do_not_matter(text, accent):
    assert fold(unicodedata.normalize("NFC", accent.join(text.upper()))) == fold(text)


@given(st.text())
def test_spans_name_the_same_words(text):
    assert [word for word, _, _ in word_spans(text)] == words(text)
    assert all(0 <= start < end <= len(text) for _, start, end in word_spans(text))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(st.lists(st.text() | st.text("ab é猫ก\0.,") | st.integers(6, 18).map("a".__mul__), min_size=1, max_size=60))
def test_the_index_holds_each_word_at_its_place(library, monkeypatch, messages):
    monkeypatch.setattr(lexicon, "_TABLE_BITS", 2)
    monkeypatch.setattr(build, "_BATCH_BYTES", 100)
    monkeypatch.setattr(build, "_PART_WORDS", 20)
    with import_transaction(library, Event()) as taking:
        taking.add(NewSource("n", "test", "chat", map(NewRecord, messages), identity=str(len(library.sources()))))
        [stored] = taking.commit(assumed=False)
    index, expected = WordIndex(library.db, editions(library.db, [stored.source.id])), {}
    for slot, message in enumerate(messages):
        for offset, word in enumerate(words(message)):
            expected.setdefault(word[:LONGEST_WORD], []).append(slot << OFFSET_BITS | offset)
    found = index.words_from(library.db, "", LONGEST_WORD, -1)
    assert {word: index.places(library.db, [word]).tolist() for word in found} == expected
