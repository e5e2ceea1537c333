"""Exact counts and totals over every record in scope."""

from qera_desktop.library.tallies.describe import describe_filter, describe_window, format_figure
from qera_desktop.library.tallies.run import run_query, tally_record_ids

__all__ = ["describe_filter", "describe_window", "format_figure", "run_query", "tally_record_ids"]
