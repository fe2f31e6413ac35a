"""Labelled texts as a store: the rows of a CSV or TSV file, or folders of plain text files."""
