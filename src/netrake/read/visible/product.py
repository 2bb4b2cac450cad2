"""The price, code and stock of the one product that a page offers, from what it shows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from turbohtml import Element

from netrake.read.document import squash
from netrake.read.patterns import pattern
from netrake.read.prices import find_currency, normalise_price, shows_currency
from netrake.read.raised import with_cents
from netrake.read.regions import names_of
from netrake.read.stock import stock_state
from netrake.read.values import Value
from netrake.read.visible.page import ClassWords, Line, Page, guess, holder
from netrake.read.wording import shown_text

_NEAR = 400
_PRICE_CLASSES = ClassWords(("price",), ("preis", "prix", "preci", "prezz", "preco", "prijs"), _NEAR)
_STOCK_CLASSES = ClassWords(("stock", "availab", "sold"), reach=_NEAR)
_NOT_THE_PRICE = pattern(
    r"(?<![bh])old|was(?![a-z])|strike|through|compare|before|previous|original|list[-_]?price|rrp|msrp|uvp|saving|save"
    r"|ship|deliver|unit[-_]?price|per[-_]?unit|instal|month|filter|range|total|basket|coupon|crossed|pricing"
)
_OTHER_AMOUNT = pattern(
    r"\b(?:save|was|rrp|msrp|uvp|statt|off|shipping|delivery|versand|livraison|over|under|orders?|list price"
    r"|[mb]illion)\b|%|\d[kmb]\b",
    re.IGNORECASE,
)
_HIDDEN = 'del, s, strike, [hidden], [style*="display:none"], [style*="display: none"], [style*=line-through]'
_CODE_LABEL = pattern(
    r"\b(?:sku|asin|(?:item|product|article|stock|part|catalog(?:ue)?|style|listing|post|ad) ?(?:code|number|no|id|#)"
    r"|art(?:ikel)?\.?[- ]?(?:nummer|nr)|bestell-?(?:nummer|nr)"
    r"|r[ée]f(?:[ée]rence|erencia|erência)?(?: (?:interne|produit|article))?"
    r"|(?:c[óo]digo|codice|c[óo]d)\.?(?: (?:d[eou]l? )?(?:produ|prodott|artic)\w+)?|kod produktu|ürün kodu"
    r"|(?:vare|artikel|produkt|bestel)-?(?:nummer|nr|code)|tuote(?:numero|koodi)|cikkszám|kód(?: (?:produktu|zboží))?"
    r"|nr (?:katalogowy|produktu|artykułu)|stok kodu|šifra(?: artikla| proizvoda)?|κωδικός(?: προϊόντος)?|mã sản phẩm"
    r"|item(?=\s*[:#])|артикул|код(?: товара)?|商品編號|商品编号|商品番号|商品コード|品番|貨號|货号|상품번호|상품코드)"
    r"[\s.:：#°º\u200e\u200f–-]*+$",
    re.IGNORECASE,
)
_CODE = pattern(r"(?<![\w./-])(?=[\w./-]{0,30}\d)[A-Za-z\d][\w./-]{1,38}[A-Za-z\d](?![\w%])", re.ASCII)
_CODE_ATTRIBUTES = ("data-sku", "data-product-sku", "data-product-id", "data-productid", "data-pid", "data-itemid")
_CODE_ELEMENTS = "[itemprop=sku], .sku, .product-sku, .product-code, input[name=sku]"
_CODE_PARAMETER = pattern(r"[?&](?:sku|(?:sku|product|item)_?id)=([\w.-]{3,40})(?=[&#]|$)", re.IGNORECASE | re.ASCII)
_MEASURE = pattern(r"\d[a-z]{0,2}x\d|^\d+(?:[cm]m|ml|k?g|[gt]b|mah|w|pcs|pack)$", re.IGNORECASE)
_ADDRESS_PARTS = pattern(r"[A-Za-z\d]{5,20}")
_DIGIT = pattern(r"\d")
_NOT_FOR_SALE = ("Article", "Posting", "CollectionPage", "SearchResultsPage", "product.group")
_DEEP = 2000  # nodes; a product's code often stands in a table far below its heading


def is_product(page: Page) -> bool:
    return page.kind.lower().endswith(("product", "productgroup"))


def guess_product(page: Page, wanted: frozenset[str]) -> dict[str, Value]:
    declared = page.summary.get("price")
    if page.kind.endswith(_NOT_FOR_SALE) and not declared:
        return {}
    marked = [element for _, element in page.marked(_PRICE_CLASSES, 10)]
    found = _price(page, marked) if "currency" in wanted or not declared else {}
    if declared and found and float(found["price"].value) != float(declared.value):
        found = {}  # the currency of some other amount
    is_offer = bool(declared or found) or is_product(page)
    if "availability" in wanted and (is_offer or marked) and (stock := _stock(page)):
        found["availability"], is_offer = stock, True
    if "sku" in wanted and (is_offer or marked) and (code := _code(page, is_offer)):
        found["sku"] = code
    return {key: value for key, value in found.items() if key in wanted}


def _price(page: Page, marked: list[Element]) -> dict[str, Value]:
    lines = [] if page.kind == "article" else page.nearby()[0][:30]
    shown = (
        holder(node)
        for at, (text, node) in enumerate(lines)
        if len(text) < 30 and _DIGIT.search(text) and shows_currency(_with_signs(lines, at))
    )
    for element in chain(marked, filter(None, shown)):
        if len(text := element.text) > 1000 or not _DIGIT.search(text) or element.select_one(_HIDDEN):
            continue
        around = text = with_cents(shown_text(element), element)
        if element.parent and not any(map(str.isalpha, text)) and not shows_currency(text):
            around = squash(element.parent.text[:200])
        if len(around) > 40 or not shows_currency(around) or _OTHER_AMOUNT.search(text):
            continue
        if _is_other_price(page, element):
            continue
        currency = find_currency(around, page.language)
        price = normalise_price(text, page.language, currency or "", shown=True)
        if not price and (stated := element.select_one("[content]")):  # the same amount, written for machines
            price = normalise_price(stated.attr("content") or "")
        if price and float(price):
            return {"price": guess(price, element)} | ({"currency": guess(currency, element)} if currency else {})
    return {}


def _with_signs(lines: list[Line], at: int) -> str:
    """A line and what touches it, as a currency sign often has an element of its own, before or after the amount."""
    before = lines[at - 1][0][-1:] if at else ""
    after = lines[at + 1][0] if at + 1 < len(lines) else ""
    return f"{before}{lines[at][0]} {after if len(after) <= 3 else ''}"


def _is_other_price(page: Page, element: Element) -> bool:
    parts = (element, element.parent)
    names = [names_of(part) for part in parts if isinstance(part, Element) and not page.regions.holds_heading(part)]
    return bool(_NOT_THE_PRICE.search(" ".join(names))) or _is_elsewhere(page, element)


def _is_elsewhere(page: Page, element: Element) -> bool:
    """Whether it is hidden, or belongs to another product, which is shown as a card that links to it."""
    for box in islice(chain([element], element.ancestors), 6):
        if not isinstance(box, Element) or page.regions.holds_heading(box):
            break
        if box.matches("a[href]:not([href^='#'])"):
            return True
        if box.select_one("a[href] img, h2 a, h3 a, h4 a, a h2, a h3") and len(squash(box.text[:5000])) < 400:
            return True
    return bool(element.closest(_HIDDEN)) or page.regions.is_aside(element)


def _stock(page: Page) -> Value | None:
    marked = [element for _, element in page.marked(_STOCK_CLASSES, 4)]
    shown = (holder(node) for text, node in page.nearby()[0] if 2 <= len(text) < 40 and stock_state(text))
    for element in chain(page.document.tree.select("div#availability")[:1], marked, filter(None, shown)):
        text = shown_text(element)
        # A label or link that says "In stock" is a filter, and one that says "Sold out" is one size of many.
        state = stock_state(text[:40]) if len(text) < 200 and not element.closest("label, a") else None
        if state and not _is_elsewhere(page, element):
            return guess(state, element)
    return None


def _code(page: Page, is_offer: bool) -> Value | None:
    address = page.document.url.partition("//")[2].partition("/")[2]
    in_address = set(_numbered_parts(address, digits=2))
    code = _code_in_form(page, in_address) or _labelled_code(page, in_address, bool(in_address) or is_product(page))
    if code or not is_offer:
        return code
    return _code_in_element(page) or _code_in_attribute(page) or _code_in_address(page, address)


def _numbered_parts(address: str, digits: int) -> list[str]:
    parts = _ADDRESS_PARTS.findall(address)
    return [part for part in parts if len(_DIGIT.findall(part)) >= digits and not _MEASURE.search(part)]


def _code_in_form(page: Page, in_address: set[str]) -> Value | None:
    """A code that both the address and the order form hold is surely this product's."""
    for field in page.document.tree.select("input[type=hidden][value]") if in_address else ():
        if (value := field.attr("value")) in in_address:
            return guess(value, field)
    return None


def _labelled_code(page: Page, in_address: set[str], deep: bool) -> Value | None:
    after, before = page.nearby()
    codes = _labelled_codes(chain(before, page.lines_after(_DEEP) if deep else after), in_address)
    return next((guess(code, element) for code, element in islice(codes, 5) if not _is_elsewhere(page, element)), None)


def _labelled_codes(lines: Iterable[Line], in_address: set[str]) -> Iterator[tuple[str, Element]]:
    """Codes after a known label, or after any label if the address holds them too."""
    previous = ""
    for text, node in lines:
        if len(text) < 80 and _DIGIT.search(text):
            for code in _CODE.finditer(text):
                label = f"{previous} {text[: code.start()]}".rstrip()[-40:]
                labelled = (code[0] in in_address and label.endswith((":", "："))) or _CODE_LABEL.search(label)
                if labelled and (element := holder(node)):
                    yield code[0], element
        previous = text


def _code_in_element(page: Page) -> Value | None:
    for element in page.document.tree.select(_CODE_ELEMENTS)[:3]:
        value = element.attr("content") or element.attr("value") or element.text.strip()
        if _CODE.fullmatch(value) and not _is_elsewhere(page, element):
            return guess(value, element)
    return None


def _code_in_address(page: Page, address: str) -> Value | None:
    if named := _CODE_PARAMETER.search(address):
        return Value(named[1])
    codes = _numbered_parts(address.partition("?")[0].rstrip("/").rpartition("/")[2], digits=5)
    # Categories have numbers too, so the page must declare a product or name its picture by the same number.
    image = page.summary["image"].value if "image" in page.summary else ""
    return Value(codes[-1]) if codes and (is_product(page) or codes[-1] in image) else None


def _code_in_attribute(page: Page) -> Value | None:
    for element in page.document.tree.select(",".join(f"[{name}]" for name in _CODE_ATTRIBUTES))[:3]:
        value = next(filter(None, map(element.attr, _CODE_ATTRIBUTES)), "")
        if _CODE.fullmatch(value) and not _is_elsewhere(page, element):
            return guess(value, element)
    return None
