"""The report of a table's PCA: a folder with a page, and a summary for the terminal."""
