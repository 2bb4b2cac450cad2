"""What shops say about stock, as schema.org's names."""

from netrake.read.patterns import pattern

# Refusals come first, as most of them hold the words for being in stock.
_PHRASES = {
    "OutOfStock": r"out of stock|sold out|not in stock|unavailable|no longer available|not available|ausverkauft"
    r"|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig)|vergriffen|rupture de stock|épuisé|indisponible"
    r"|(?:non|no|plus) disponib|agotado|sin stock|esgotado|indisponível|esaurito|uitverkocht"
    r"|niet (?:op voorraad|leverbaar)|niedostępny|brak w magazynie|vyprodáno|není skladem|slutsåld|slut i lager"
    r"|stoc epuizat|tükendi|stokta yok|нет в наличии|немає в наявності|在庫切れ|売り切れ|품절|缺货|缺貨|售完|售罄",
    "PreOrder": r"pre-?order|vorbestell|précommande|preventa|предзаказ",
    "InStock": r"in stock|auf lager|lieferbar|vorrätig|sofort verfügbar|en stock|disponible|disponibile"
    r"|disponibilità immediata|em estoque|disponível|op voorraad|w magazynie|skladem|i lager|på lager|[iî]n stoc"
    r"|stokta|в наличии|в наявності|在庫あり|有货|有貨",
}
_STATES = [(state, pattern(phrases)) for state, phrases in _PHRASES.items()]


def stock_state(text: str) -> str | None:
    text = text.lower()
    return next((state for state, phrases in _STATES if phrases.search(text)), None)
