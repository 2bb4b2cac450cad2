"""Where each key of the summary may be declared, in order of trust."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from turbohtml import Element

from netrake.read.declared.items import Graph, Item, Leaf, Node, Number
from netrake.read.declared.tags import source_of
from netrake.read.document import Document

_MOST_VALUES = 50

_PROPERTIES = {
    "title": "headline name title",
    "description": "description summary",
    "url": "url",
    "image": "image photo thumbnailUrl primaryImageOfPage",
    "author": "author creator",
    "published": "datePublished datePosted published dateCreated uploadDate",
    "modified": "dateModified updated",
    "language": "inLanguage",
    "publisher": "publisher",
    "brand": "brand manufacturer",
    "sku": "sku offers.sku productID",
    "gtin": "gtin gtin13 gtin12 gtin14 gtin8 isbn offers.gtin offers.gtin13 offers.gtin12",
    "mpn": "mpn offers.mpn",
    "rating": "aggregateRating.ratingValue reviewRating.ratingValue",
}
_PATHS = {key: [(path, *path.partition(".")[::2]) for path in paths.split()] for key, paths in _PROPERTIES.items()}
_TAGS = {
    "title": "citation_title og:title twitter:title dc.title dcterms.title",
    "description": "og:description description twitter:description dc.description dcterms.description dcterms.abstract",
    "url": "og:url twitter:url",
    "image": "og:image og:image:secure_url og:image:url twitter:image twitter:image:src",
    "author": "citation_author author article:author og:article:author dc.creator dcterms.creator parsely-author "
    "sailthru.author byl",
    "published": "article:published_time og:article:published_time og:published_time citation_publication_date "
    "citation_date citation_online_date dcterms.issued dc.date.issued dcterms.created dc.date.created dc.date "
    "dcterms.date parsely-pub-date sailthru.date article:published datepublished pubdate publishdate publish-date "
    "publish_date published-date published_date published_time publication_date date",
    "modified": "article:modified_time og:article:modified_time og:updated_time dcterms.modified dc.date.modified "
    "datemodified last-modified",
    "language": "content-language og:locale dc.language dcterms.language citation_language language",
    "site_name": "og:site_name application-name",
    "publisher": "citation_publisher dc.publisher dcterms.publisher publisher",
    "type": "og:type dc.type dcterms.type",
    "price": "product:sale_price:amount product:price:amount og:price:amount og:product:price:amount",
    "currency": "product:price:currency og:price:currency product:sale_price:currency og:product:price:currency",
    "availability": "product:availability og:availability og:product:availability",
    "brand": "product:brand og:brand",
    "sku": "product:retailer_item_id product:sku product:retailer_part_no",
    "gtin": "product:gtin product:ean product:upc product:isbn book:isbn citation_isbn",
    "mpn": "product:mfr_part_no",
}
_TAG_RANKS = {name: (key, rank) for key, names in _TAGS.items() for rank, name in enumerate(names.split())}
_ADDRESS_PROPERTIES = ("url", "contentUrl", "@id")


class Claim(NamedTuple):
    """A declared value before it is normalised."""

    text: str
    source: str
    key: str
    element: Element


def tag_claims(document: Document) -> dict[str, list[Claim]]:
    """The meta tags that speak to each key."""
    ranked = [
        (_TAG_RANKS[name], at) for at, (name, content, _) in enumerate(document.metas) if content and name in _TAG_RANKS
    ]
    claims: dict[str, list[Claim]] = {}
    for (key, _), at in sorted(ranked):
        name, content, element = document.metas[at]
        claims.setdefault(key, []).append(Claim(content, source_of(name), name, element))
    return claims


def item_claims(graph: Graph, subjects: list[Item], key: str) -> Iterator[Claim]:
    wants_address = key in ("url", "image")
    for item in subjects:
        for path, first, second in _PATHS.get(key, ()):
            if first not in item.node:
                continue
            if not second:
                yield from claims_at(graph, item, item.node, path, wants_address)
            else:
                for inner in nodes_at(graph, item.node, first):
                    yield from claims_at(graph, item, inner, path, wants_address)


def nodes_at(graph: Graph, node: Node, name: str) -> list[Node]:
    return [value for value in graph.values(node, name)[:_MOST_VALUES] if isinstance(value, dict)]


def claims_at(graph: Graph, item: Item, node: Node, path: str, wants_address: bool = False) -> Iterator[Claim]:
    """The values of the last property in `path`. A nested item stands for its name or its address."""
    for value in graph.values(node, path.rpartition(".")[2])[:_MOST_VALUES]:
        key = path
        if isinstance(value, dict):
            name = next(
                (name for name in (_ADDRESS_PROPERTIES if wants_address else ("name",)) if value.get(name)), None
            )
            if name:
                key, value = f"{path}.{name}", next(iter(graph.values(value, name)), None)
            else:
                value = " ".join(
                    _text(part, False) for name in ("givenName", "familyName") for part in graph.values(value, name)[:1]
                )
        if text := _text(value, wants_address):
            yield Claim(text, item.source, key, value.element if isinstance(value, Leaf) else item.element)


def _text(value: Any, wants_address: bool) -> str:
    if isinstance(value, Leaf):
        # By the standard <a itemprop="author"> gives its address, but its text is what is meant.
        return (Leaf(value.element) if value.attribute == "href" and not wants_address else value).read()
    if type(value) is int:
        return Number(value)
    return value if isinstance(value, str) else ""
