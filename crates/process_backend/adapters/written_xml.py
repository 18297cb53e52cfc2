"""XML that is edited as a tree, and keeps every character that no edit touches.

A real parser would refuse what some importers forgive, and a writer would mend what they do not.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from html import escape, unescape
from xml.etree.ElementTree import Element, SubElement, tostring

_QUOTED = "\"[^\"]*\"|'[^']*'"
_MARKUP = re.compile(
    r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>"
    rf"|<!(?:{_QUOTED}|[^\[>\"'])*[\[>]"  # A DOCTYPE, or a declaration in one.
    rf"|(?P<end></[^>]*>)|<(?P<tag>[^\s/>]+)(?:{_QUOTED}|[^>\"'])*>",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"(?P<name>[^\s=]+)\s*=\s*(?P<value>{_QUOTED})")
_REFERENCE = re.compile(r"&(?:#x?[0-9a-fA-F]+|amp|lt|gt|quot|apos);")


@dataclass
class _Written:
    """An element as it was read. Its content lies from `opened` to `closing`."""

    start: int
    opened: int
    closing: int
    end: int
    attributes: dict[str, str]
    children: list[Element] = field(default_factory=list)
    text: str | None = None


class WrittenXml:
    """Edit attributes and leaves' text, and remove or append elements. Lines keep their numbers."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._document = Element("document")
        self._written = {self._document: _Written(0, 0, len(text), len(text), {})}
        unclosed = [self._document]
        for markup in _MARKUP.finditer(text):
            start, end = markup.span()
            if markup["end"]:
                closed = unclosed.pop()
                written = self._written[closed]
                written.closing, written.end = start, end
                if not written.children:
                    closed.text = written.text = _content(text[written.opened : start])
            elif markup["tag"]:
                attributes = {it["name"]: _value(it) for it in _ATTRIBUTE.finditer(markup[0])}
                element = SubElement(unclosed[-1], markup["tag"], attributes)
                self._written[element] = _Written(start, end, end, end, attributes)
                self._written[unclosed[-1]].children.append(element)
                if not markup[0].endswith("/>"):
                    unclosed.append(element)
        self.root = self._document[0]

    def text(self) -> str:
        return self._spell(self._document)

    def _spell(self, element: Element) -> str:
        text, written, kept = self._text, self._written[element], set(element)
        tag = text[written.start : written.opened]
        if element.attrib != written.attributes:
            tag = _with_attributes(tag, element.attrib)
        content, done = [], written.opened
        for child in written.children:
            start, end = self._written[child].start, self._written[child].end
            spelled = self._spell(child) if child in kept else "\n" * text.count("\n", start, end)
            content += [text[done:start], spelled]
            done = end
        added = "".join(
            tostring(it, encoding="unicode") for it in element if it not in self._written
        )
        rest, end_tag = text[done : written.closing], text[written.closing : written.end]
        if element.text != written.text:
            rest = escape(element.text or "", quote=False) + "\n" * rest.count("\n")
        if (added or rest) and tag.endswith("/>"):
            return f"{tag[:-2]}>{rest}{added}</{element.tag}>"
        return "".join([tag, *content, rest, added, end_tag])


def _content(written: str) -> str:
    """Without comments, and without the space around it."""
    parts = re.split(r"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", written, flags=re.DOTALL)
    parts[::2] = map(_unescaped, parts[::2])
    return "".join(filter(None, parts)).strip()


def _unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda reference: unescape(reference[0]), text)


def _value(attribute: re.Match[str]) -> str:
    return _unescaped(re.sub(r"\r\n|[\t\r\n]", " ", attribute["value"][1:-1]))


def _with_attributes(tag: str, attributes: dict[str, str]) -> str:
    left = dict(attributes)

    def respell(attribute: re.Match[str]) -> str:
        value = left.pop(attribute["name"], None)
        if value is None:
            return "\n" * attribute[0].count("\n")
        same = value == _value(attribute)
        return attribute[0] if same else f'{attribute["name"]}="{escape(value)}"'

    tag = _ATTRIBUTE.sub(respell, tag)
    end = len(tag) - (2 if tag.endswith("/>") else 1)
    return tag[:end] + "".join(f' {name}="{escape(it)}"' for name, it in left.items()) + tag[end:]
