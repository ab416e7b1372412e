"""Results and problems as translated sentences, tables and plot data."""
