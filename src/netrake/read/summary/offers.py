"""Price, currency and availability, all taken from one offer so that they belong together."""

from itertools import takewhile

from netrake.read.declared.items import Graph, Item, Node, short_name
from netrake.read.patterns import pattern
from netrake.read.stock import stock_state
from netrake.read.summary.claims import Claim, claims_at, nodes_at
from netrake.read.summary.subject import first_text
from netrake.read.wording import fold

_STATES = (
    "InStock OutOfStock SoldOut PreOrder PreSale BackOrder Discontinued LimitedAvailability InStoreOnly OnlineOnly "
    "MadeToOrder Reserved"
)
_AVAILABILITY = {state.lower(): state for state in _STATES.split()} | {
    "available": "InStock",
    "availablefororder": "InStock",
    "oos": "OutOfStock",
    "unavailable": "OutOfStock",
    "notavailable": "OutOfStock",
}
_GONE = ("OutOfStock", "SoldOut", "Discontinued")
_FORMER_PRICE = pattern("ListPrice|Strikethrough|MSRP|SRP")


def normalise_availability(text: str) -> str | None:
    return _AVAILABILITY.get(fold(short_name(text[:100].strip()))) or stock_state(text[:100])


def offer_claims(graph: Graph, subjects: list[Item], url: str) -> dict[str, list[Claim]]:
    claims: dict[str, list[Claim]] = {}
    for item in subjects:
        if not (offers := _offers(graph, item.node)):
            continue
        prefix, offer = min(offers, key=lambda pair: _rank(graph, pair[1], url))
        holders = [(prefix, offer)] + [
            (prefix + "priceSpecification.", detail)
            for detail in nodes_at(graph, offer, "priceSpecification")
            if not _FORMER_PRICE.search(first_text(graph, detail, "priceType"))
        ]
        for key, names in (
            ("price", ("price", "lowPrice", "lowprice")),
            ("currency", ("priceCurrency", "pricecurrency", "currency")),
        ):
            for start, holder in holders:
                for name in names:
                    claims.setdefault(key, []).extend(claims_at(graph, item, holder, start + name))
        for wants_address in (True, False):
            claims.setdefault("availability", []).extend(
                claims_at(graph, item, offer, prefix + "availability", wants_address)
            )
    return claims


def best_variant_first(graph: Graph, subjects: list[Item], url: str) -> list[Item]:
    """Some shops declare each size or colour as a product of its own."""
    variants = list(
        takewhile(lambda item: (item.source, item.types) == (subjects[0].source, subjects[0].types), subjects)
    )
    if len(variants) < 2:
        return subjects

    def rank(item: Item) -> tuple[bool, bool]:
        return min((_rank(graph, offer, url) for _, offer in _offers(graph, item.node)), default=(True, False))

    return sorted(variants, key=rank) + subjects[len(variants) :]


def _offers(graph: Graph, node: Node) -> list[tuple[str, Node]]:
    offers = [("offers.", offer) for offer in nodes_at(graph, node, "offers")]
    if offers and "price" not in offers[0][1] and "lowPrice" not in offers[0][1]:
        offers = [("offers.offers.", offer) for offer in nodes_at(graph, offers[0][1], "offers")] or offers
    if not offers:
        variants = nodes_at(graph, node, "hasVariant")
        offers = [
            ("hasVariant.offers.", offer) for variant in variants for offer in nodes_at(graph, variant, "offers")[:1]
        ]
    return offers or ([("", node)] if "price" in node or "availability" in node else [])


def _rank(graph: Graph, offer: Node, url: str) -> tuple[bool, bool]:
    """The variant that the address selects comes first, then one that can be bought."""
    query = url.partition("?")[2]
    selected = bool(query) and first_text(graph, offer, "url").partition("?")[2] == query
    return not selected, normalise_availability(first_text(graph, offer, "availability")) in _GONE
