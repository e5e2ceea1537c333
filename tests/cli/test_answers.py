from msgspec.structs import replace
from whole_answer import ANSWER

from qera_desktop.cli.answers import answer_lines
from qera_desktop.pipeline.results import Coverage


def test_an_answer_comes_with_all_that_checks_it():
    assert "\n".join(answer_lines(ANSWER)).splitlines() == [
        "**£130.50** in all [1], says Zed.",
        "",
        "! Not found in the sources, so do not rely on it: “Zed”",
        "! Could not be verified: “says Zed”",
        "! Worked out from the model's reading: 19:00 becomes 19:30 (30 minutes later).",
        "! One source has no dates.",
        "",
        "Evidence",
        "  [1] Ben, 2026-03-22 16:30, Plot 14, #26 · Value: 72.50 · May have changed: see quote 3",
        "      “paid £72.50",
        "      [2] Ana”",
        "",
        "Tallies",
        "  Sum of 2 payments: 130.50 GBP",
        "      Ben: 72.50 GBP",
        "      Note: 1 cell is empty.",
        "",
        "Requirements",
        "  Not met · Compute: “What did we pay”",
        "      One is missing",
        "",
        "Removed: your words do not ask for it",
        "  in euros · not the user's words",
        "",
        "Repairs",
        "  Rejected: the draft was kept · 999 is in no source",
        "      Before: £120",
        "      After: £999",
        "",
        "Not verified · Read 59 of 1,200 records · Some-4B",
    ]


def test_an_unchecked_answer_of_the_try_out_model_says_both_and_how_to_do_better():
    *_, standing, advice = answer_lines(replace(ANSWER, model="tiny", checked=False))
    assert standing.startswith("Not checked")
    assert standing.endswith("Try-out model: weak answers")
    assert advice.endswith("qera models get")


def test_a_partly_read_answer_offers_the_rest_with_its_time():
    *_, offer = answer_lines(replace(ANSWER, coverage=Coverage(59, 1200, "gathered", seconds_for_the_rest=250)))
    assert offer == "To read everything (about 4 minutes), ask again with --thorough"
