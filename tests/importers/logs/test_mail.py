from base64 import b64encode

import pytest
from log_samples import WITH_ATTACHMENT, mail, mbox, utc
from scratch_library import write, zipped

from qera_desktop.importers import import_paths
from qera_desktop.importers.chats import mail as mail_format

QUESTION = mail("q", "Shall we paint it?")
HISTORIES = [
    "\nOn Tue, 5 Mar 2024 at 10:00, Ana Roe <ana@example.com>\nwrote:\n\n> Shall we paint it?\n>",
    "\n-----Ursprüngliche Nachricht-----\nVon: Ana Roe\nGesendet: Dienstag, 5. März 2024 10:00\nAn: Ben\n"
    "Betreff: Shed\n\nShall we paint it?",
]


def answer(body, headers=""):
    return mail("a", body, "AW: Re: Shed", 6, "Ode, Ben <ben@example.com>", f"In-Reply-To: <q@example.com>\n{headers}")


@pytest.mark.parametrize("history", HISTORIES)
def test_a_reply_joins_its_thread_across_files_without_repeating_it(read, history):
    files = {"Inbox": mbox(answer(f"Yes, red.\n{history}"), mail("x", "Hi", "Other")), "Sent": mbox(QUESTION, QUESTION)}
    question, reply, other = read("mail.zip", zipped(files))
    assert (question.text, question.time) == ("Shed\n\nShall we paint it?", utc(2024, 3, 5, 9))
    assert (reply.text, reply.sender, reply.reply_to) == ("Yes, red.", "Ode, Ben", question.id)
    assert [record.thread for record in (question, reply, other)] == ["Shed", "Shed", "Other"]


def test_quoted_history_stays_where_it_is_the_only_copy(read):
    assert "Shall we paint it?" in read("a.eml", answer(f"Yes, red.\n{HISTORIES[0]}"))[0].text


def test_answers_between_quotes_keep_their_quotes(read):
    body = "> Shall we paint it?\nYes.\n> When?\nFriday."
    assert read("a.mbox", mbox(QUESTION, answer(body)))[1].text == body


def test_an_html_only_reply_is_text(read):
    body = "<style>p{}</style><p>Yes,\n<b>red</b> &amp; blue.</p>Ben<blockquote>Shall we<br>paint it?</blockquote>"
    assert read("a.mbox", mbox(QUESTION, answer(body, "Content-Type: text/html\n")))[1].text == "Yes, red & blue.\nBen"


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_attachments_are_named_and_the_text_is_there_once(read, line_end):
    [record] = read("plan.eml", WITH_ATTACHMENT.replace("\n", line_end))
    assert (record.text, record.fields["attachments"]) == ("Shed\n\nHere is the plan. Grüße", ["Pläne.pdf"])


@pytest.mark.parametrize(
    ("label", "codec", "words"),
    [
        ("ISO-2022-JP", "iso2022_jp", "こんにちは"),
        ("Shift_JIS", "cp932", "①の件"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-8859-1", "cp1252", "“5 €”"),
        ("no-such-set", "utf-8", "Grüße"),
    ],
)
def test_old_character_sets(read, label, codec, words):
    word = f"=?{label}?B?{b64encode(words.encode(codec)).decode()}?="
    text = mail(
        "a", "BODY", word, sender=f"{word} <a@example.com>", headers=f"Content-Type: text/plain; charset={label}\n"
    )
    [record] = read("a.eml", text.encode().replace(b"BODY", words.encode(codec)))
    assert (record.sender, record.text) == (words, f"{words}\n\n{words}")


@pytest.mark.parametrize(
    ("date", "time"),
    [
        ("Date: Tue, 5 Mar 2024\n 10:30:00 -0500 (EST)\n", utc(2024, 3, 5, 15, 30)),
        ("Date: 5 Mar 2024 10:30 -0000\n", utc(2024, 3, 5, 10, 30)),
        ("Date: soon\n", utc(2024, 3, 5, 9)),
        ("", utc(2024, 3, 5, 9)),
    ],
)
def test_a_missing_date_comes_from_the_separator_line(read, date, time):
    [record] = read("chat.mbox", mbox(f"From: Sunniva Röe <s@example.com>\n{date}\nRunning late\n"))
    assert (record.time, record.sender, record.text) == (time, "Sunniva Röe", "Running late")


@pytest.mark.parametrize("chunk", [150, 333, 100_000])
def test_only_real_separators_divide_a_mailbox(read, monkeypatch, chunk):
    monkeypatch.setattr(mail_format, "_CHUNK", chunk)
    body = "Hi\n\nFrom 10:00 on we paint.\n>From then on we rest."
    records = read("a.mbox", mbox(*(mail(n, body) for n in range(20))))
    assert [record.text for record in records] == ["Shed\n\n" + body.replace(">", "")] * 20


def test_mails_dropped_together_are_one_source_and_a_later_mailbox_adds_the_rest(drop, library, tmp_path):
    import_paths(library, [write(tmp_path / "q.eml", QUESTION), write(tmp_path / "a.eml", answer("Yes"))])
    [imported] = drop("all.mbox", mbox(QUESTION, answer("Yes"), mail("n", "New", day=9))).imported
    assert (imported.added, imported.already_there, len(library.sources())) == (1, 2, 1)


def test_a_mail_forwarded_as_an_attachment_can_be_searched(read):
    [record] = read("f.eml", mail("f", QUESTION, "Fwd: Shed", headers="Content-Type: message/rfc822\n"))
    assert record.text == "Fwd: Shed\n\n[Enclosed mail from Ana Roe <ana@example.com>: Shed]\n\nShall we paint it?"


def test_a_memo_is_no_mail(drop):
    assert (
        drop("memo.txt", "From: Ana\nTo: Ben\nDate: Monday\n\nThe roof leaks.\n").imported[0].source.format != "email"
    )


QUESTIONS = mail("q", "Hello Ben, two things.\nShall we say yes or no to the red paint?\nWhich day?\nYes to the brush.")
OUTLOOK = "From: Ana Roe\nSent: Tuesday, March 5, 2024 10:00 AM\nTo: Ben\nCc: Cy\nSubject: Shed\n\n"
WROTE = "On 5 Mar 2024, at 10:00, Ana Roe wrote:\n"


@pytest.mark.parametrize(
    ("below", "kept"),
    [
        (f"{OUTLOOK}Hello Ben, two things.\nWhich day? FRIDAY", "Which day? FRIDAY"),
        (f"{OUTLOOK}Hello Ben, two things.\nShall we say yes or no to the red paint?\nYes", "red paint?\nYes"),
        (f"{WROTE}> Shall we say yes or no to the red paint? 👍", "👍"),
        ("The shop wrote this:\n\n> We are closed in May.", "The shop wrote this:\n\n> We are closed in May."),
        ("The plan for 2024 is:\n\n> Hello Ben, two things.", "The plan for 2024 is:"),
    ],
)
def test_a_reply_keeps_every_word_that_the_earlier_mail_lacks(read, below, kept):
    assert read("a.mbox", mbox(answer(f"See below.\n\n{below}"), QUESTIONS))[1].text.endswith(kept)


@pytest.mark.parametrize(
    "history",
    [
        f"{OUTLOOK}Hello Ben<mailto:ben@example.com>, two things.\n\nShall we say yes or no to the red paint?",
        f"{WROTE}> Hello Ben, two things. Shall we say yes or\n> no to the red\n> paint?\n>\n> Which day?",
        f"{WROTE}> Shall we say yes or no to the red paint?",
    ],
)
def test_history_goes_however_it_was_wrapped_or_trimmed_and_a_longer_copy_is_not_added_to(drop, read, history):
    assert read("a.mbox", mbox(QUESTIONS, answer(f"Yes.\n\n{history}")))[1].text == "Yes."
    [whole] = read("a.eml", answer(f"Yes.\n\n{history}"))[1:]
    assert read("a.mbox", mbox(QUESTIONS, answer(f"Yes.\n\n{history}")))[1].text == whole.text


def test_namesakes_are_numbered_by_their_first_mail_and_a_firm_is_one_sender(read):
    senders = ["Alex <alex@b.example>", "Alex <ALEX+shop@a.example>", "Alex <alex@a.example>"]
    senders += ["Big Shop <orders@big-shop.example>", "Big Shop <news@mail.bigshop.example>"]
    records = read("a.mbox", mbox(*(mail(n, "Hi", str(n), 9 - n, sender) for n, sender in enumerate(senders))))
    assert [record.sender for record in records] == ["Alex (2)", "Alex", "Alex", "Big Shop", "Big Shop"]


@pytest.mark.parametrize(
    ("name", "headers", "is_draft"),
    [
        ("All", "X-Gmail-Labels: Archived,Drafts\n", True),
        ("All", "X-Gmail-Labels: =?UTF-8?Q?Entw=C3=BCrfe?=\n", True),
        ("All", "X-Unsent: 1\n", True),
        ("Drafts", "", True),
        ("All", "X-Gmail-Labels: Sent,Contract drafts\n", False),
        ("Drafts", "Received: by example.com; 5 Mar 2024 10:00:00 +0100\n", False),
    ],
)
def test_a_draft_is_listed_and_not_counted(drop, name, headers, is_draft):
    [imported] = drop("m.zip", zipped({"Inbox": mbox(QUESTION), name: mbox(mail("d", "Hm", headers=headers))})).imported
    assert (imported.added, [skip.reason for skip in imported.skipped]) == (
        2 - is_draft,
        ["It is a draft."] if is_draft else [],
    )
