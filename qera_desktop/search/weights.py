"""What each sign counts for, as the logarithm of the odds that it gives a record."""

CHOSEN = {"phrases": 0.5, "length": 0.25, "notice": -1.5, "named people's source": 2.0, "opens a sitting": 0.9}
"""For what the tuning chats cannot teach: they have no notices and hardly a short message, and open with the news."""

FITTED = {
    "words": 2.3,
    "dense words": 2.4,
    "answers the words": 3.2,
    "echoes the question": 1.3,
    "line before": 1.0,
    "two lines before": 1.7,
    "line after": 0.7,
    "two lines after": 0.4,
    "nearby": 2.1,
    "sitting": 1.2,
    "named sender": 1.1,
    "first named sender": 1.4,
    "named days": 2.0,
    "the named day": 1.1,
    "near those days": 3.2,
    "soon after them": 1.1,
    "asks": -0.2,
    "answers": 0.2,
    "second in a sitting": 0.2,
    "tells when": 2.3,
    "tells of other days": 1.0,
    "tells a name": 1.7,
    "tells a number": 0.9,
    "ends in a statement": 0.4,
}
"""As printed by benchmarks/search_weights.py."""
