"""Sets `code` in a page's sentences as code. The terminal and the starter keep the backticks."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace

from lab.report.page import Section


class _Sentence(str):
    def __html__(self) -> str:
        # The template trusts this result, and a sentence can quote a student: so escape first.
        return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(self))


def with_code(sections: Sequence[Section]) -> list[Section]:
    return [
        replace(each, text=[*map(_Sentence, each.text)], bullets=[*map(_Sentence, each.bullets)])
        for each in sections
    ]
