"""The stages of an answer, one module or package each. run.py has their order."""
