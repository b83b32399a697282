"""Users' text, shown as text by elements that read Markdown."""

import re
import string

_ESCAPES = {ord(mark): f"\\{mark}" for mark in string.punctuation} | {ord("\n"): " ", ord("\r"): " "}
# Links, emoji, icons and arrows are found after backslashes are resolved. An invisible joiner breaks them.
_MAGIC = re.compile(r"(?<=:)(?=\S)(?!\d\d\b(?!:))|(?<=www)(?=\.)|(?<=@)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def literal(text: object) -> str:
    """Markdown that renders as `text`, on one line. Use it in every label, caption, metric and message."""
    return _MAGIC.sub("\u2060", str(text).strip()).translate(_ESCAPES)
