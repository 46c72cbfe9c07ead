"""The explorer page and the HTTP API. They need the extra `explore`."""
