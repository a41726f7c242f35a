"""An evaluation's report, charts and tables of turns."""
