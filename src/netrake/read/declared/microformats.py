"""Microformats 2, and the older class names under their microformats 2 equivalents."""

from turbohtml import Element

from netrake.read.classes import classes_of
from netrake.read.declared.items import VALUE_ATTRIBUTES, Item, Leaf, Node, leaf
from netrake.read.document import Document
from netrake.read.patterns import pattern


def _classic(words: str) -> dict[str, str]:
    """`fn=p-name p-org` says that the class `fn` means `p-name` and the class `org` means `p-org`."""
    return {
        word.partition("=")[0] if "=" in word else word.partition("-")[2]: word.split("=")[-1] for word in words.split()
    }


_ADDRESS = "p-street-address p-locality p-region p-postal-code p-country-name"
_THING = "fn=p-name u-photo u-url"
_CLASSIC = {
    "hentry": (
        "h-entry",
        _classic("entry-title=p-name entry-summary=p-summary entry-content=e-content dt-published dt-updated p-author"),
    ),
    "vcard": ("h-card", _classic(f"{_THING} p-org p-tel p-nickname p-note title=p-job-title {_ADDRESS}")),
    "vevent": ("h-event", _classic("summary=p-name dtstart=dt-start dtend=dt-end p-location p-description u-url")),
    "hproduct": ("h-product", _classic(f"{_THING} p-brand p-price p-description p-category p-identifier")),
    "hreview": ("h-review", _classic("summary=p-name p-item reviewer=p-author dtreviewed=dt-published p-rating")),
    "hrecipe": ("h-recipe", _classic(f"{_THING} p-ingredient p-yield e-instructions p-author dt-published p-summary")),
}
# Style sheets use h- for heights, as in h-full, so only the published vocabularies count.
_VOCABULARIES = "entry|card|event|product|review-aggregate|review|recipe|feed|cite|adr|geo|item|resume"
# One pattern for each first letter, as `re` skips quickly to a plain character. Each must start and end a class name.
_ROOTS = [
    pattern(rf"{letter}(?<![^\s\0]{letter})(?:{rest})(?![^\s\0])")
    for letter, rest in (("h", f"-(?:{_VOCABULARIES})|entry|product|review|recipe"), ("v", "card|event"))
]
_PROPERTY = pattern(r"(?:p|u|dt|e)-[a-z]{3,}(?:-[a-z]+)*")


def read_microformats(document: Document) -> list[Item]:
    classes = classes_of(document)
    if not classes.text:
        return []
    present = {name for roots in _ROOTS for name in roots.findall(classes.text)}
    if not present:
        return []
    known = present.union(*(_CLASSIC[name][1] for name in present if name in _CLASSIC))
    values = {value for value in classes.distinct if not known.isdisjoint(value.split())}
    if not present <= _CLASSIC.keys():
        values |= classes.containing(("p-", "u-", "dt-", "e-"))
    root_selector = ",".join(f".{name}" for name in present)
    roots: dict[Element | None, tuple[Node, dict[str, str] | None]] = {}
    items = []
    for position in classes.positions(values):
        element, names = classes.elements[position], classes.values[position].split()
        owner = parent.closest(root_selector) if roots and isinstance(parent := element.parent, Element) else None
        holder, meanings = roots.get(owner, ({}, {}))
        if meanings is None:
            properties = [name for name in names if _PROPERTY.fullmatch(name)]
        else:
            properties = [meanings[name] for name in names if name in meanings]
        node = None
        if kinds := [name for name in names if name in present]:
            modern = [name for name in kinds if name not in _CLASSIC]
            node = {"@type": modern or [_CLASSIC[kinds[0]][0]]}
            roots[element] = node, None if modern else _CLASSIC[kinds[0]][1]
            if not properties:
                items.append(Item("microformats", node, element, node["@type"]))
        for name in properties:
            prefix, _, name = name.partition("-")
            holder.setdefault(name, []).append(node or _value(element, prefix))
    for root, (node, _) in roots.items():
        if root:
            _imply(root, node)
    return [item for item in items if len(item.node) > 1]


def _value(element: Element, prefix: str) -> Leaf:
    if prefix == "u":
        return leaf(element, VALUE_ATTRIBUTES.get(element.tag))
    if prefix != "e" and (part := element.select_one(".value-title[title]")):
        return Leaf(part, "title")
    attribute = {"abbr": "title", "img": "alt", "data": "value", "meta": "content"}.get(element.tag)
    return leaf(element, "datetime" if prefix == "dt" else None, attribute)


def _imply(element: Element, node: Node) -> None:
    """A card with no properties, as in `<a class="h-card" href="/ann">Ann</a>`, is its own name and address."""
    if len(node) == 1 and node["@type"] != ["h-entry"] and node["@type"] != ["h-feed"]:
        node["name"] = [_value(element, "p")]
        if element.attr("href"):
            node["url"] = [Leaf(element, "href")]
