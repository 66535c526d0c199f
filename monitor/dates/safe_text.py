"""Whether a name or a short field is safe to show. Characters are denied, since an allow-list refuses real names."""

import re
import unicodedata

from monitor.errors import InputError

_DENIED = re.compile(
    r"(?P<line_break>[\n\v\f\r\x85\u2028\u2029])"
    r"|(?P<control_character>[\x00-\x1f\x7f-\x9f])"
    r"|(?P<bidirectional_control>[\u202a-\u202e\u2066-\u2069])"
    r"|(?P<angle_bracket>[<>])"
    r"|(?P<lone_surrogate>[\ud800-\udfff])"
)


class UnsafeTextError(InputError, ValueError):
    """A field holds a denied character. The message names the character and never quotes the field."""


def check_text(value: str) -> str:
    """Return the value unchanged, or raise `UnsafeTextError` for its first denied character."""
    found = _DENIED.search(value)
    if found is None:
        return value
    code_point = f"U+{ord(found[0]):04X} {unicodedata.name(found[0], '')}".rstrip()
    kind = str(found.lastgroup).replace("_", " ")
    raise UnsafeTextError(f"Character {found.start() + 1} is not allowed: {code_point} ({kind}).", "Remove it.")
