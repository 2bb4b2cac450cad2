import pytest

from netrake.read.dates import normalise_date
from netrake.read.prices import find_currency, normalise_price


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("2024-03-05", "", "2024-03-05"),
        ("20240305", "", "2024-03-05"),
        ("2024-03-05T10:20:30.123Z", "", "2024-03-05T10:20:30+00:00"),
        ("2024-03-05 10:20:30 -0500", "", "2024-03-05T10:20:30-05:00"),
        ("Tue, 05 Mar 2024 10:20:30 GMT", "", "2024-03-05T10:20:30+00:00"),
        ("Tue Mar 05 10:20:30 UTC 2024", "", "2024-03-05T10:20:30+00:00"),
        ("1709634030", "", "2024-03-05T10:20:30+00:00"),
        ("March 5th, 2024 at 2:05 pm", "en", "2024-03-05T14:05:00"),
        ("5. März 2024, 14:05 Uhr", "de", "2024-03-05T14:05:00"),
        ("1er février 2024", "en-US", "2024-02-01"),
        ("5 de marzo de 2024", "", "2024-03-05"),
        ("5 марта 2024 г.", "ru", "2024-03-05"),
        ("5 listopada 2024", "pl", "2024-11-05"),
        ("5. listopada 2024.", "hr", "2024-10-05"),
        ("2024. március 5.", "hu", "2024-03-05"),
        ("5 मार्च 2024", "hi", "2024-03-05"),
        ("٥ مارس ٢٠٢٤", "ar", "2024-03-05"),
        ("2024年3月5日", "", "2024-03-05"),
        ("05.03.2024", "", "2024-03-05"),
        ("05/03/2024", "fr", "2024-03-05"),
        ("25/03/2024", "en", "2024-03-25"),
        ("03/25/2024", "", "2024-03-25"),
    ],
)
def test_a_date_becomes_iso_8601(text, language, expected):
    assert normalise_date(text, language) == expected


@pytest.mark.parametrize(
    "text",
    [
        "05/03/2024",
        "March 2024",
        "yesterday",
        "2024-02-30",
        "0001-01-01T00:00:00",
        "2999-12-31",
        "1970-01-01",
        "3.1.12",
        "",
    ],
)
def test_an_ambiguous_partial_or_impossible_date_is_left_out(text):
    assert normalise_date(text, "en-US") is None


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("19.90", "de", "19.90"),
        ("19,90", "", "19.90"),
        ("$1,299.00", "", "1299.00"),
        ("1.299,00 €", "", "1299.00"),
        ("1\u202f299,50 zł", "", "1299.50"),
        ("CHF 1'299.–", "", "1299"),
        ("₹1,23,456.50", "", "123456.50"),
        ("Rs.499", "", "499"),
        ("19€90", "", "19.90"),
        ("$.99", "", "0.99"),
        ("1.234.567", "", "1234567"),
        ("1,299", "en", "1299"),
        ("$1,299", "", "1299"),
        ("1.299 €", "de", "1299"),
        ("Rp 15.000", "", "15000"),
        ("KWD 1.250", "", "1.250"),
        ("١٢٫٥٠", "ar", "12.50"),
    ],
)
def test_a_price_becomes_a_plain_decimal(text, language, expected):
    assert normalise_price(text, language) == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [("1,299", ""), ("1.299", ""), ("1.299", "de"), ("1,799 €", "de"), ("$10 - $20", "en"), ("-5", ""), ("1,2,3", "")],
)
def test_an_ambiguous_price_is_left_out(text, language):
    assert normalise_price(text, language) is None


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [("5 €", "", "EUR"), ("R$ 5", "", "BRL"), ("$5", "en-CA", "CAD"), ("$5", "en", None), ("$5", "de-DE", None)],
)
def test_a_shared_sign_needs_a_country_to_name_a_currency(text, language, expected):
    assert find_currency(text, language) == expected
