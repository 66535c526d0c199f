"""Folded text as words, and the cues among them. A Japanese word is one character. The cues are in words.*.toml."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

TURN, STOP = "|", "."
# "We'll" and "we're" keep their apostrophes, or they would be other words.
_WORD = re.compile(r"we'(?:ll|re)\b|(?:dr|[ap]\.m)\.|[a-z][a-z0-9']*|\d+|[^\W_]|[\n.,?!;。、…—]")
_SAME_AS = {"\n": TURN, "、": ",", "…": ",", "—": ",", "。": STOP, "!": STOP, ";": STOP}


def split(text: str) -> list[str]:
    return list(map(_plain, _WORD.findall(text)))


def find_cues(words: list[str]) -> list[str]:
    """For each word, the name of the list that it is in. An entry of several words gives "+" after its first."""
    entries, endings = word_lists()
    cues: list[str] = []
    while (start := len(cues)) < len(words):
        cue, length, said = "", 1, ""
        for end in range(start, len(words)):
            said += words[end] + " "
            if said not in entries:
                break
            if entries[said]:
                cue, length = entries[said], end + 1 - start
        if not cue and len(words[start]) > 6:
            cue = next((name for ending, name in endings if words[start].endswith(ending)), "")
        cues += [cue, *"+" * (length - 1)]
    return cues


@lru_cache(8192)
def _plain(word: str) -> str:
    """Speech recognition may leave apostrophes out, and a plural or a possessive is the same cue."""
    if word in _SAME_AS:
        return _SAME_AS[word]
    if word.isdecimal():
        return "0"
    if len(word) < 3 or word in ("we'll", "we're"):
        return word
    word = word.replace("'", "").replace(".", "")
    return word.removesuffix("s") if len(word) > 3 else word


@cache
def word_lists() -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Each entry with its list's name, each beginning of an entry with none, and the endings such as "*ology"."""
    entries: dict[str, str] = {}
    endings = []
    for language in ("en", "ja"):
        for name, listed in tomllib.loads((files(__package__) / f"words.{language}.toml").read_text("utf-8")).items():
            for entry in map(str.strip, listed.split(",")):
                if entry.startswith("*"):
                    endings.append((entry[1:], name))
                    continue
                said = ""
                for word in split(entry):
                    said += word + " "
                    entries.setdefault(said, "")
                entries[said] = name
    return entries, endings
