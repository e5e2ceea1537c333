"""What each sign counts for, as the logarithm of the odds that it gives a record.

The weights are round because the task sets are too small to tell finer ones apart. Check a change with
benchmarks/search_recall.py on the sets that are not held out. Never go by LoCoMo: its licence bars commercial use.
"""

WEIGHTS = {
    # BM25, with a floor under it so that a long record with a word still stands above those around it.
    "dense words": 1.0,
    "words": 0.5,
    "phrases": 0.25,
    # These add up, so a word counts for less the further from the record it stands.
    "answers the words": 0.5,
    "line beside": 0.25,
    "nearby": 0.5,
    "sitting": 0.25,
    # A date rules out most records. A name rules out fewer, as others write about that person too.
    "named days": 1.0,
    "named sender": 0.5,
    "named people's source": 0.5,
    # News tends to open a sitting, and is seldom a word or two, or a notice.
    "opens a sitting": 0.25,
    "shortness": -0.1,
    "notice": -0.5,
    # For each standard deviation: a likeness far beyond chance counts about as much as holding the words.
    "meaning": 0.2,
}
