"""From columns to rows of named fields: the template's own words are dropped, and each column gets one name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from netrake.read.rows.columns import Column
from netrake.read.rows.markup import DATE, PRICE
from netrake.read.rows.names import slug, unique

_MOST_COLUMNS = 60
_LEADS = ("title", "author")
_WORDLESS = re.compile(r"[\s|•·,./()»›–—:#\u200b-\u200d-]*")
# Every row of one page may have the same brand or the same stock, and it is still data.
_MAY_BE_CONSTANT = {"author", "availability", "brand", "category", "company", "location", "rank", "tags", "badge"}


def named_rows(columns: Iterable[Column]) -> list[dict[str, str]]:
    """The fields of each row that has any."""
    filled = [column for column in columns if column.values]
    count = len({row for column in filled for row in column.values})
    texts = list(_data([column for column in filled if column.kind == "text"]))
    _name_leading(texts, count)

    table = _Table()
    # The plain name goes to a column that most rows have and, for a title or an author, to the link.
    for text in sorted(
        texts, key=lambda c: (len(c.values) < count / 2, c.remnant, not (c.linked and c.name in _LEADS))
    ):
        table.add(text, text.name, text.own)
    for image in sorted((column for column in filled if column.kind == "image"), key=lambda c: -len(c.values)):
        table.add(image, "avatar" if image.name == "avatar" else "image")
    for link, name in _link_names([column for column in filled if column.kind == "url"], table.names):
        table.add(link, name)

    rows: dict[int, dict[str, str]] = defaultdict(dict)
    for name in dict.fromkeys(table.names[column] for column in filled if column in table.names):
        for row, value in table.values[name].items():
            rows[row][name] = value
    return [rows[row] for row in sorted(rows)]


class _Table:
    def __init__(self) -> None:
        self.values: dict[str, dict[int, str]] = {}
        self.names: dict[Column, str] = {}

    def add(self, column: Column, *wishes: str) -> None:
        # The picture and the title lead to the same page, or a layout for small screens repeats a part.
        repeats = not column.labelled and any(column.values.items() <= v.items() for v in self.values.values())
        if repeats or len(self.values) >= _MOST_COLUMNS:
            return
        # Variants of one part, such as a name with and without a link, never meet in a row and share a column.
        taken = {name for name, values in self.values.items() if not values.keys().isdisjoint(column.values)}
        names = [wish for wish in wishes if wish] or ["detail"]
        name = self.names[column] = next((name for name in names if name not in taken), unique(names[0], taken))
        self.values.setdefault(name, {}).update(column.values)


def _data(texts: list[Column]) -> Iterator[Column]:
    """The columns that differ from row to row, or are data all the same. A label names the column after it."""
    label = ""
    for column in texts:
        values = column.values.values()
        sample = next(iter(values))
        constant = len(values) > 1 and all(value == sample for value in values)
        if constant and len(sample) < 30 and sample.endswith(":"):
            label = slug(sample)
        elif (label or not constant or _is_data_though_constant(column, sample)) and not all(
            map(_WORDLESS.fullmatch, values)
        ):
            _name_by_values(column, label)
            label = ""
            yield column


def _link_names(links: list[Column], names: dict[Column, str]) -> list[tuple[Column, str]]:
    """A link is named after its text. `url` is the title's, or else the likeliest address of the row itself."""
    ranked = []
    for link in links:
        distinct = len(set(link.values.values()))
        text = names.get(link.link_text, "") if link.link_text else link.name
        if text in ("title", "name"):
            ranked.append((0, link, "url"))
        elif text == "author" or link.name == "avatar":
            ranked.append((1 if text == "author" else 2, link, "author_url"))
        elif distinct == 1 < len(link.values):
            continue
        elif link.link_text is None:
            ranked.append((3 if distinct == len(link.values) else 4, link, "url"))
        else:
            ranked.append((5, link, f"{text}_url") if text else (6, link, "url"))
    ranked.sort(key=lambda entry: entry[0])
    # Links such as Reply or Read more count only where the row has no better address.
    first_url = next((link for _, link, name in ranked if name == "url"), None)
    first_author = next((link for _, link, name in ranked if name == "author_url"), None)
    return [(link, name) for rank, link, name in ranked if link in (first_url, first_author) or rank in (0, 3, 5)]


def _is_data_though_constant(column: Column, value: str) -> bool:
    if column.labelled:
        return True
    return not column.remnant and (column.name in _MAY_BE_CONSTANT or any(map(str.isdigit, value)))


def _name_by_values(column: Column, label: str) -> None:
    """The values correct the markup: a date has digits, and `SKU: 123` in every row is labelled."""
    values = list(column.values.values())[:10]
    shared = re.match(r"([^\W\d][\w .]{1,20}): ", values[0]) if len(values) > 2 else None
    if shared and column.name != "title" and all(value.startswith(shared[0]) for value in values):
        column.values = {row: value.removeprefix(shared[0]) for row, value in column.values.items()}
        label = slug(shared[1])
    if label:
        column.name, column.labelled = label, True
    if column.labelled:
        return
    if column.name in ("date", "price", "old_price") and not any(re.search(r"\d", value) for value in values):
        column.name = ""
    if column.name != "old_price" and all(map(PRICE.fullmatch, values)):
        column.name = "price"
    elif column.name in ("", "author") and all(len(value) < 40 and DATE.search(value) for value in values):
        column.name = "date"


def _name_leading(columns: list[Column], count: int) -> None:
    """Where the markup does not say, the longest text is `text` and the longest link is `title`."""
    texts = [c for c in columns if not c.labelled and len(c.values) > count / 2]
    names = {column.name for column in texts}
    sizes = {column: sum(map(len, column.values.values())) / count for column in texts}
    texts.sort(key=lambda column: -sizes[column])
    unnamed = [column for column in texts if not column.name]
    if not names & {"title", "name", "author"} and (
        link := next((c for c in unnamed if c.linked and sizes[c] > 5), None)
    ):
        link.name = "title"
    if texts and texts[0].name in ("", "text", "comments") and sizes[texts[0]] > 40:
        for column in columns:
            column.name = "text" if column is texts[0] else "" if column.name == "text" else column.name
