"""What each sign counts for, as the logarithm of the odds that it gives a record."""

CHOSEN = {"phrases": 0.2, "shortness": -0.4, "notice": -1.5, "named people's source": 2.0, "opens a sitting": 0.9}
"""For what the tuning chats cannot teach: they have no notices and hardly a short message, and open with the news."""

FITTED = {
    "words": 2.52,
    "dense words": 2.2,
    "answers the words": 3.15,
    "echoes the question": 1.26,
    "line before": 0.99,
    "two lines before": 1.65,
    "line after": 0.69,
    "two lines after": 0.46,
    "nearby": 2.09,
    "sitting": 1.25,
    "named sender": 1.06,
    "first named sender": 1.45,
    "named days": 2.04,
    "the named day": 1.09,
    "near those days": 3.21,
    "soon after them": 1.06,
    "asks": -0.24,
    "answers": 0.23,
    "second in a sitting": 0.22,
    "tells when": 2.28,
    "tells of other days": 0.5,
    "tells news, in other words": 1.18,
    "tells of oneself": 0.31,
    "tells a name": 1.65,
    "tells a number": 0.87,
    "ends in a statement": 0.35,
    "meaning": 0.06,
    "meaning of missing words": 0.63,
    "meaning nearby": 0.24,
}
"""As printed by benchmarks/search_weights.py."""
