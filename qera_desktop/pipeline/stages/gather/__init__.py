"""Finds the records that each need turns on."""
