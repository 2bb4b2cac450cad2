"""Which declared items describe the page itself, and not the site, a comment or something it links to."""

from netrake.read.declared import Declared
from netrake.read.declared.items import Graph, Item, Leaf, Node, types_of
from netrake.read.document import Document
from netrake.read.regions import Regions
from netrake.read.titles import titles_of
from netrake.read.wording import encodable, fold, plain

_MOST_ITEMS = 200
_MOST_SUBJECTS = 20
_FURNITURE = {
    "WebSite", "Website", "Blog", "BreadcrumbList", "Breadcrumb", "ListItem", "ItemList", "SiteNavigationElement",
    "WPHeader", "WPFooter", "WPSideBar", "WPAdBlock", "SearchAction", "Comment", "UserComments", "Answer",
    "ImageObject", "Image", "PostalAddress", "ContactPoint", "Rating", "AggregateRating", "Brand", "Table",
    "h-card", "h-feed", "h-cite", "h-adr", "h-geo",
}  # fmt: skip
_PRODUCTS = {"Product", "ProductGroup", "ProductModel", "IndividualProduct", "Vehicle", "Car", "h-product"}
_WORKS = {
    "Recipe",
    "Event",
    "Book",
    "Movie",
    "Course",
    "Question",
    "Report",
    "Dataset",
    "CreativeWork",
    "Offer",
    "h-entry",
    "h-recipe",
    "h-event",
}
_PAGE_KINDS = ("product", "article", "work", "other", "page")  # in order of precedence


def kind_of(types: list[str]) -> str | None:
    if not _PRODUCTS.isdisjoint(types) or "product" in types:
        return "product"
    for name in types:
        if name.endswith(("Article", "Posting", "article")):
            return "article"
        if name in _WORKS or name.endswith("Event"):
            return "work"
        if name.lower().endswith("page"):
            return "page"
    return "other" if types and _FURNITURE.isdisjoint(types) else None


def first_text(graph: Graph, node: Node, *names: str) -> str:
    for name in names:
        if name in node:
            for value in graph.values(node, name):
                if isinstance(value, Leaf):
                    return (
                        Leaf(value.element).read()
                        if value.attribute == "href" and name in ("name", "headline")
                        else value.read()
                    )
                if isinstance(value, str | int):
                    return plain(str(value))
    return ""


def find_subjects(document: Document, declared: Declared, canonical: str) -> list[Item]:
    """The page's subject as each format describes it, the best first, then the items for the page as a whole."""
    titles, graph = titles_of(document), declared.graph
    regions = Regions(titles.heading)
    here = {_path(address) for address in (document.url, canonical) if address}
    candidates = _candidates(declared)
    rivals: dict[tuple[str, str], set[str]] = {}
    judged = []
    for item, kind, is_main in candidates:
        name = first_text(graph, item.node, "headline", "name")
        address = first_text(graph, item.node, "url")
        if address and "//" not in address:
            address = document.absolute(encodable(address)) or ""
        path = _path(address) if address and here else None
        holds_heading = regions.holds_heading(item.element)
        named = bool(name) and titles.names_page(name)
        if kind == "other" and not is_main and not (named and not titles.is_site_name(fold(name)) and path != ""):
            continue  # most pages declare the business behind the site
        evidence = 2 * named + (path in here) + holds_heading + is_main
        if (
            not evidence
            and kind != "page"
            and ((path and name) or (item.source != "jsonld" and regions.is_aside(item.element)))
        ):
            continue
        rivals.setdefault((item.source, kind), set()).add(name or str(id(item)))
        judged.append((evidence, item, kind, name))

    best: dict[str, int] = {}
    for evidence, _, kind, _ in judged:
        best[kind] = max(best.get(kind, 0), evidence)
    kept = []
    for evidence, item, kind, name in judged:
        alone = len(rivals[item.source, kind]) == 1
        if evidence:
            fits = alone or evidence == best[kind] or kind == "page"
        elif kind in ("article", "page"):  # headlines are often reworded, and a thread's first post opens it
            fits = alone or kind == "page" or (item.types[0] == "DiscussionForumPosting" and not best[kind])
        else:
            fits = alone and not (name and any(score > 1 for other, score in best.items() if other != "page"))
        if fits:
            kept.append(
                (
                    (kind in ("other", "page"), item.source == "microformats", evidence < 2, _PAGE_KINDS.index(kind)),
                    item,
                )
            )
    kept.sort(key=lambda pair: pair[0])
    return [item for _, item in kept[:_MOST_SUBJECTS]]


def _candidates(declared: Declared) -> list[tuple[Item, str, bool]]:
    found = []
    for item in declared.items[:_MOST_ITEMS]:
        if kind := kind_of(item.types):
            found.append((item, kind, False))
        if kind == "page" or "Blog" in item.types:
            for name in ("mainEntity", "blogPost"):
                inner = declared.graph.values(item.node, name)
                if len(inner) == 1 and isinstance(inner[0], dict) and "FAQPage" not in item.types:
                    types = types_of(inner[0])
                    if inner_kind := kind_of(types):
                        found.append((Item(item.source, inner[0], item.element, types), inner_kind, True))
    return found


def _path(address: str) -> str:
    """An address without its host, so that a mirror or a saved copy still recognises itself."""
    return address.partition("#")[0].partition("//")[2].partition("/")[2].partition("?")[0].rstrip("/")
