"""The JSON documents of rich-text editors, as HTML. Keys, time stamps and all else that no reader sees are left out."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from typing import Any

Node = dict[str, Any]

# Node types of ProseMirror, TipTap and Lexical, in lower case and without "_" or "-".
_TAGS = {
    "bulletlist": "ul",
    "tasklist": "ul",
    "orderedlist": "ol",
    "listitem": "li",
    "taskitem": "li",
    "blockquote": "blockquote",
    "quote": "blockquote",
    "codeblock": "pre",
    "code": "pre",
    "horizontalrule": "hr",
    "table": "table",
    "tablerow": "tr",
    "tablecell": "td",
    "tableheader": "td",
    **dict.fromkeys(("link", "autolink", "mark", "overflow", "image", "mention", "emoji"), "span"),
}
_MARKS = {"bold": "b", "strong": "b", "strike": "s", "strikethrough": "s"}
_MARKS |= {"superscript": "sup", "super": "sup", "subscript": "sub", "sub": "sub"}
_LEXICAL_FORMATS = {1: "bold", 4: "strike", 32: "subscript", 64: "superscript"}
_DRAFT_HEADERS = ("header-one", "header-two", "header-three", "header-four", "header-five", "header-six")
_MOST_STYLE_WORK = 5_000_000


def editor_html(value: Any) -> str | None:
    """None if the value is no editor's document. One that is misshapen raises a TypeError or its like."""
    if isinstance(value, list):
        return _quill(value) if value and all(isinstance(op, dict) and "insert" in op for op in value) else None
    if not isinstance(value, dict):
        return None
    if value.get("type") == "doc" and isinstance(value.get("content", []), list):
        return _tree(value)
    if isinstance(root := value.get("root"), dict) and root.get("type") == "root":
        return _tree(root)
    if value.keys() == {"editorState"} or value.keys() >= {"editorState", "lastSaved"}:
        return editor_html(value["editorState"])
    if value.keys() == {"ops"}:
        return editor_html(value["ops"]) if value["ops"] else "<p></p>"
    if isinstance(blocks := value.get("blocks"), list):
        if "entityMap" in value:
            return "".join(map(_draft_block, blocks)) or "<p></p>"
        if value.keys() <= {"time", "blocks", "version"} and all(isinstance(b, dict) and "data" in b for b in blocks):
            return "".join(_editorjs_block(block["type"], block["data"]) for block in blocks) or "<p></p>"
    return None


def _text(text: str, marks: Any = ()) -> str:
    html = escape(text, quote=False) if "&" in text or "<" in text or ">" in text else text
    if "\n" in html:
        html = html.replace("\n", "<br>")
    if marks:
        for tag in sorted({_MARKS[mark] for mark in marks if mark in _MARKS}):
            html = f"<{tag}>{html}</{tag}>"
    return html


def _tree(node: Node) -> str:
    """ProseMirror (which TipTap is built on) and Lexical."""
    if isinstance(text := node.get("text"), str):
        if "marks" in node:
            return _text(text, [mark["type"] for mark in node["marks"] or ()])
        if bits := node.get("format"):
            return _text(text, [mark for bit, mark in _LEXICAL_FORMATS.items() if int(bits) & bit])
        return _text(text)
    children = node.get("content") or node.get("children") or []
    inner = _tree(children[0]) if len(children) == 1 else "".join(map(_tree, children))
    if node["type"] == "paragraph":
        return f"<p>{inner}</p>"
    kind, attributes = node["type"].lower().replace("_", "").replace("-", ""), node.get("attrs") or node
    if kind in ("hardbreak", "linebreak"):
        return "<br>"
    tag = _TAGS.get(kind, "p" if kind == "paragraph" else "div")
    if kind in ("heading", "list"):
        tag = escape(node.get("tag") or f"h{attributes.get('level', 1)}")
    elif not inner and kind != "paragraph":
        # A mention or a date chip has no children, and shows one of its attributes.
        shown = next(filter(None, map(attributes.get, ("label", "text", "value", "date", "name"))), "")
        tag, inner = ("span", _text(str(shown))) if shown and tag != "li" else (tag, "")
    if tag == "ol":
        return f'<ol start="{int(attributes.get("start") or attributes.get("order") or 1)}">{inner}</ol>'
    return f"<{tag}>{_checkbox(attributes.get('checked'), tag == 'li')}{inner}</{tag}>"


def _checkbox(checked: object, applies: bool = True) -> str:
    return "" if checked is None or not applies else f"<input type=checkbox{' checked' * bool(checked)}>"


def _item(inner: str, ordered: bool, depth: Any) -> str:
    """A list item at any depth, as Quill writes one."""
    tag = "ol" if ordered else "ul"
    return f'<{tag}><li class="ql-indent-{int(depth or 0)}">{inner}</li></{tag}>'


def _quill(ops: list[Node]) -> str:
    """A line's format is on the line break that ends it."""
    blocks: list[str] = []
    line: list[str] = []
    for op in [*ops, {"insert": "\n"}]:
        formats, insert = op.get("attributes") or {}, op["insert"]
        if not isinstance(insert, str):
            embed = next(iter(insert.values()), None)
            insert = str(embed.get("value", "")) if isinstance(embed, dict) else ""
        marks = [formats.get("script"), *(name for name, is_set in formats.items() if is_set)]
        for number, text in enumerate(insert.split("\n")):
            if number:
                blocks.append(_quill_block("".join(line), formats))
                line = []
            if text:
                line.append(_text(text, marks))
    return "".join(blocks)


def _quill_block(inner: str, formats: Node) -> str:
    if kind := formats.get("list"):
        box = _checkbox(kind == "checked", kind in ("checked", "unchecked"))
        return _item(box + inner, kind == "ordered", formats.get("indent"))
    tag = f"h{int(formats['header'])}" if formats.get("header") else "blockquote" if formats.get("blockquote") else "p"
    return f"<{tag}>{inner}</{tag}>"


def _draft_block(block: Node) -> str:
    text, kind = block["text"], block.get("type", "")
    ranges = [each for each in block.get("inlineStyleRanges") or () if each["style"].lower() in _MARKS]
    if len(ranges) * len(text) > _MOST_STYLE_WORK:
        raise ValueError("more styles than any editor writes")
    inner = "".join(_styled(text, ranges)) if ranges else _text(text)
    if kind.endswith("list-item"):
        return _item(inner, kind.startswith("ordered"), block.get("depth"))
    tag = f"h{_DRAFT_HEADERS.index(kind) + 1}" if kind in _DRAFT_HEADERS else kind if kind == "blockquote" else "p"
    return f"<{tag}>{inner}</{tag}>"


def _styled(text: str, ranges: list[Node]) -> Iterator[str]:
    styles: list[frozenset[str]] = [frozenset()] * len(text)
    for each in ranges:
        span, style = slice(int(each["offset"]), int(each["offset"]) + int(each["length"])), {each["style"].lower()}
        styles[span] = [others | style for others in styles[span]]
    for marks, characters in groupby(zip(styles, text, strict=True), lambda pair: pair[0]):
        yield _text("".join(character for _, character in characters), marks)


def _editorjs_block(kind: str, data: Node) -> str:
    """Its texts are HTML already."""
    if kind == "header":
        return f"<h{int(data.get('level', 2))}>{data['text']}</h{int(data.get('level', 2))}>"
    if "items" in data:
        return _editorjs_list(data["items"], "checklist" if kind == "checklist" else data.get("style"))
    if kind == "table":
        rows = ("".join(f"<td>{cell}</td>" for cell in row) for row in data["content"])
        return f"<table><tr>{'</tr><tr>'.join(rows)}</tr></table>"
    if kind == "code":
        return f"<p>{_text(data['code'])}</p>"
    texts = (data.get(name) for name in ("title", "text", "message", "caption", "html"))
    return "<hr>" if kind == "delimiter" else "".join(f"<p>{text}</p>" for text in texts if text)


def _editorjs_list(items: list[Any], style: str | None) -> str:
    def inner(item: Any) -> str:
        if isinstance(item, str):
            return item
        box = _checkbox(bool((item.get("meta") or item).get("checked")), style == "checklist")
        below = _editorjs_list(item["items"], style) if item.get("items") else ""
        return f"{box}{item.get('content') or item.get('text') or ''}{below}"

    tag = "ol" if style == "ordered" else "ul"
    return f"<{tag}>{''.join(f'<li>{inner(item)}</li>' for item in items)}</{tag}>"
