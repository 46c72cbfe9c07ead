"""Text for an output that cannot encode every symbol, such as a redirected one on Windows."""

import codecs
import sys
import unicodedata

SPELL_OUT = "pca-lab-spell-out"  # an `errors=` handler
_SYMBOLS = {
    "−": "-",
    "≤": "<=",
    "≥": ">=",
    "≈": "~",
    "→": "->",
    "‖": "|",
    "√": "sqrt",
    "λ": "lambda",
}


def printable(text: str) -> str:
    """The text in a form that `print` can write, wherever its output goes."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, SPELL_OUT).decode(encoding)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    symbol = error.object[error.start]
    plain = _SYMBOLS.get(symbol) or unicodedata.normalize("NFKC", symbol)  # ₁ becomes 1
    return plain.encode("ascii", "backslashreplace").decode(), error.start + 1


codecs.register_error(SPELL_OUT, _spell_out)
