"""What each sign counts for, as the logarithm of the odds that it gives a record."""

CHOSEN = {"phrases": 0.5, "length": 0.25, "notice": -1.5, "named people's source": 2.0, "opens a sitting": 0.9}
"""For what the tuning chats cannot teach: they have no notices and hardly a short message, and open with the news."""

FITTED = {
    "words": 2.34,
    "dense words": 2.42,
    "answers the words": 3.15,
    "echoes the question": 1.28,
    "line before": 1.0,
    "two lines before": 1.67,
    "line after": 0.7,
    "two lines after": 0.44,
    "nearby": 2.1,
    "sitting": 1.24,
    "named sender": 1.07,
    "first named sender": 1.44,
    "named days": 2.02,
    "the named day": 1.08,
    "near those days": 3.22,
    "soon after them": 1.1,
    "asks": -0.22,
    "answers": 0.24,
    "second in a sitting": 0.2,
    "tells when": 2.34,
    "tells of other days": 1.02,
    "tells a name": 1.66,
    "tells a number": 0.86,
    "ends in a statement": 0.41,
    "meaning": 0.06,
    "meaning of missing words": 0.63,
    "meaning nearby": 0.24,
}
"""As printed by benchmarks/search_weights.py."""
