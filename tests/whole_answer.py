"""An answer with something in every part that the command line prints."""

from datetime import datetime
from decimal import Decimal

from qera_desktop.library.tallies.query import Group, Tally
from qera_desktop.pipeline.results import Answer, Coverage, Evidence, Removal, Repair, Requirement

ANSWER = Answer(
    question="What did we pay?",
    mode="full",
    model="Some-4B",
    answer="**£130.50** in all [1], says Zed.",
    checked=True,
    notices=("One source has no dates.",),
    unsupported=("Zed",),
    doubtful=("says Zed",),
    worked_out=("19:00 becomes 19:30 (30 minutes later)",),
    requirements=(Requirement(id=1, words="What did we pay", kind="compute", status="not_met", note="One is missing"),),
    removed=(Removal("in euros", "not the user's words"),),
    evidence=(
        Evidence(
            number=1,
            need=1,
            record_id=26,
            source_id=1,
            source="Plot 14",
            sender="Ben",
            time=datetime(2026, 3, 22, 16, 30),
            quote="paid £72.50\n[2] Ana",
            start=0,
            end=19,
            value=Decimal("72.50"),
            replaced_by=3,
        ),
    ),
    tallies=(
        Tally(
            description="Sum of 2 payments",
            value=130.5,
            figure="130.50 GBP",
            rows=2,
            groups=(Group("Ben", Decimal("72.50"), "72.50 GBP", 1),),
            notes=("1 cell is empty.",),
        ),
    ),
    repairs=(Repair(before="£120", after="£999", accepted=False, reason="999 is in no source"),),
    coverage=Coverage(59, 1200),
)
