"""One file a view: a result in, a table and a figure out."""
