"""Find and replace in a file's bytes, so that everything around the target stays as it was."""

import re


def find_lines(content: bytes, find: str) -> list[int]:
    """The line on which each occurrence starts, overlapping ones too."""
    lines, line, counted_to = [], 1, 0
    for match in re.finditer(b"(?=" + _pattern(find) + b")", content):
        line += content.count(b"\n", counted_to, match.start())
        counted_to = match.start()
        lines.append(line)
    return lines


def replaced(content: bytes, find: str, replacement: str) -> bytes:
    new = replacement.encode()
    if b"\r\n" in content and "\r" not in find + replacement:
        new = new.replace(b"\n", b"\r\n")
    return re.sub(_pattern(find), lambda _: new, content, count=1)


def _pattern(find: str) -> bytes:
    """A line break in `find` matches either kind, and a CRLF only as a whole."""
    return rb"(?:\r\n|(?<!\r)\n)".join(re.escape(line.encode()) for line in re.split(r"\r?\n", find))
