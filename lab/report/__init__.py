"""How results leave the lab: figure style, CSV, HTML, the terminal and the results folder."""
