"""The tables that the statistics and the report read."""
