"""From a question to a checked answer. run.py has the stages in their order."""
