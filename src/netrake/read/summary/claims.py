"""Where each key of the summary may be declared, in order of trust."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from turbohtml import Element

from netrake.read.declared.items import Graph, Item, Leaf, Node, Number
from netrake.read.declared.tags import source_of
from netrake.read.document import Document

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
    "sku": "sku offers.sku productID productId productGroupID",
    "gtin": "gtin gtin13 gtin12 gtin14 gtin8 isbn offers.gtin offers.gtin13 offers.gtin12",
    "mpn": "mpn offers.mpn",
    "rating": "aggregateRating.ratingValue reviewRating.ratingValue",
}
_PATHS = {key: [(path, *path.partition(".")[::2]) for path in paths.split()] for key, paths in _PROPERTIES.items()}
_KEYS_OF = {
    name: [key for key, paths in _PATHS.items() if any(first == name for _, first, _ in paths)]
    for name in {first for paths in _PATHS.values() for _, first, _ in paths}
}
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
    "publish_date published-date published_date published_time publication_date "
    "article:published_date article.published og:pubdate og:publish_date prism.publicationdate dc.date.publication "
    "cxenseparse:recs:publishtime originalpublicationdate date_published publisheddate published_at publish_time "
    "publishtime published_on pub_date dc.created date",
    "modified": "article:modified_time og:article:modified_time og:updated_time dcterms.modified dc.date.modified "
    "datemodified last-modified",
    "language": "content-language og:locale dc.language dcterms.language citation_language language",
    "site_name": "og:site_name application-name",
    "publisher": "citation_publisher dc.publisher dcterms.publisher publisher",
    "type": "og:type dc.type dcterms.type",
    "price": "product:sale_price:amount product:price:amount og:price:amount og:product:price:amount "
    "product:price og:price",
    "currency": "product:price:currency og:price:currency product:sale_price:currency og:product:price:currency",
    "availability": "product:availability og:availability og:product:availability",
    "brand": "product:brand og:brand",
    "sku": "product:retailer_item_id product:sku product:retailer_part_no",
    "gtin": "product:gtin product:ean product:upc product:isbn book:isbn citation_isbn",
    "mpn": "product:mfr_part_no",
}
_TAG_RANKS = {name: (key, rank) for key, names in _TAGS.items() for rank, name in enumerate(names.split())}
_TIME = "time[datetime]"
_ADDRESS_PROPERTIES = ("url", "contentUrl", "@id")


class Claim(Struct, gc=False):
    """A declared value before it is normalised."""

    text: str
    source: str
    key: str
    element: Element
    where: str = ""  # a selector, if one is known without asking the tree, which first has to index its ids


def tag_claims(document: Document) -> dict[str, list[Claim]]:
    """The meta tags that speak to each key."""
    claims: dict[str, list[Claim]] = {}
    tags = [tag for tag in document.metas if tag[0] in _TAG_RANKS and tag[1]]
    for name, content, element in sorted(tags, key=lambda tag: _TAG_RANKS[tag[0]][1]):
        attribute = "property" if element.attr("property") == name else "name" if element.attr("name") == name else ""
        claim = Claim(content, source_of(name), name, element, attribute and f'meta[{attribute}="{name}"]')
        rivals = claims.setdefault(_TAG_RANKS[name][0], [])
        if rivals and rivals[-1].key == name:
            claim.where = ""  # the selector would find the tag before it
        rivals.append(claim)
    return claims


def time_claims(document: Document) -> Iterator[Claim]:
    if element := document.tree.select_one(_TIME):
        yield Claim(element.attr("datetime") or "", "html", "datetime", element, _TIME)


def item_keys(subjects: list[Item]) -> set[str]:
    """The keys that these items may have something to say about."""
    return {key for item in subjects for name in item.node.keys() & _KEYS_OF.keys() for key in _KEYS_OF[name]}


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
    return [value for value in graph.values(node, name) if isinstance(value, dict)]


def claims_at(graph: Graph, item: Item, node: Node, path: str, wants_address: bool = False) -> Iterator[Claim]:
    """The values of the last property in `path`. A nested item stands for its name or its address."""
    for value in graph.values(node, path.rpartition(".")[2]):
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
