"""Raised digits, which plain text would join to their number: 10<sup>6</sup> is not 106, nor $19<sup>99</sup> $1999."""

import re

from turbohtml import Element

_POWER = re.compile(r"[-−+]?(?:[0-9]{1,4}|n)")
_RAISED = str.maketrans("0123456789-−+n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺ⁿ")


def raised(text: str) -> str:
    """The text of a `sup` in Unicode's raised signs, if it is a number."""
    return text.translate(_RAISED) if _POWER.fullmatch(text.strip()) else text


def with_cents(text: str, element: Element) -> str:
    """An element's text, which is a price, with a mark before the cents that only its markup sets apart."""
    cents = element.select_one("sup, [class*=cents i], [class*=fraction i], [class*=decimal i]")
    if cents and len(digits := cents.text.strip()) == 2 and digits.isdecimal():
        mark = "," if re.search(r"\d\.\d{3}", text) else "."  # as in 1.299,90
        return re.sub(rf"(?<=\d) ?{digits}(?=\D*$)", mark + digits, text)
    return text
