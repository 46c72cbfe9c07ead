"""The files of the page, which the server sends and the export copies."""

from importlib.resources import files
from pathlib import Path

STATIC = Path(__file__).parent / "static"

# Stated here because Windows' registry may call .js text/plain, which a browser will not run.
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def page_files() -> dict[str, Path]:
    """Each file, by its address from the page's folder."""
    parts = [path for path in STATIC.rglob("*") if path.suffix in MEDIA_TYPES]
    found = {path.relative_to(STATIC.parent).as_posix(): path for path in sorted(parts)}
    found["index.html"] = found.pop("static/index.html")
    found["plotly.min.js"] = Path(str(files("plotly") / "package_data" / "plotly.min.js"))
    return found
