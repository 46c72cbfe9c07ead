"""Where data comes from: generators, bundled sets and the table reader."""
