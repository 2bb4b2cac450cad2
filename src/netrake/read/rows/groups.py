"""Finding the elements that repeat, and telling a page's listing from its menus and its layout.

Elements belong together when the same tags and classes lead to them from the body, so the cards of a grid are one group
however many lines they are wrapped in. A group scores by its share of the page's text, times how much it looks like
records: many rows, built alike, each with several parts that differ from row to row.
"""

import math
import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.fields.content import UNSHOWN, text_pieces
from netrake.read.rows.likeness import likeness, shape_of
from netrake.read.rows.markup import LEADERS, child_elements, kind_of, parts_of
from netrake.read.rows.tables import headers_of

_CHROME = (
    "nav,footer,aside,select,svg,template,dialog,button,pre,thead,body > header,"
    "[role=navigation],[role=contentinfo],[role=banner],[role=menu],[role=menubar],[role=dialog],[role=complementary]"
)
_MENU = re.compile(
    r"(?:^|[-_ ])(?:(?:mega|sub|main|drop)?(?:menu|nav)|navbar|navigation|footer|header|breadcrumbs?|dropdown|drawer"
    r"|modal|cookies?|related|similar|recommend\w*|toc|navbox|(?P<beside>sidebar|paginat\w*|facets?|filters?))"
    r"(?:$|[-_ ])"
)
# Shops also name the wrapper of their results after what stands beside them, so those words raise less doubt.
_BESIDE, _IN_MENU = 1, 2
_NEVER_ROWS = frozenset(
    {"p", "ul", "ol", "tbody", "b", "i", "em", "strong", "label", "code", "blockquote", "th", "dd", "picture", "h1"}
    | {"fieldset"}
)

_SAMPLE = 5  # rows looked at in each group
_GROUPS = 10  # groups looked at on each page
_LEAST_SCORE = 0.2


class Group(NamedTuple):
    """Elements that repeat."""

    rows: list[Element]
    headers: list[str]  # of a table's columns, or empty
    share: float  # of the text outside menus and footers
    score: float


class Outline:
    """A page's elements, sorted by the path of tags and classes that leads to them."""

    def __init__(self, document: Document) -> None:
        self.body = document.tree.select_one("body") or document.tree
        self._path_of: dict[object, int] = {self.body: 0}
        self._members: list[list[Element]] = [[]]  # by path
        self._above = [0]  # the path of each path's parent
        self._doubt = [0]  # of each path, from the classes on the way to it
        self._chrome: list[Element] = []
        main = self.body.select_one("main h1") or self.body.select_one("main,h1")
        self._around_main = {main, *main.ancestors} if main else set()
        self._walk()

    def main_group(self) -> Group | None:
        """The page's listing, if it has one."""
        groups = self.groups()
        if not groups or groups[0].score < _LEAST_SCORE:
            return None
        best = groups[0]
        for group in groups[1:]:
            if _fills(group, best):
                best = group
        return best if best.headers else best._replace(rows=self._with_strays(_widened(best.rows)))

    def groups(self) -> list[Group]:
        """The largest groups outside the page's menus and footers, best first."""
        whole = max(1, self._content_size())
        sized = []
        for path, rows in enumerate(self._members):
            if len(rows) > 1 and rows[0].tag not in _NEVER_ROWS and not self._is_wrapped(path):
                few = _sample(rows, 3)
                size = sum(size_of(part) for row in few for part in parts_of(row)) * len(rows) / len(few)
                sized.append((math.sqrt(min(1.0, size / whole)) * _plenty(rows), path))
        sized.sort(key=lambda entry: -entry[0] * (1.0, 0.7, 0.4)[self._doubt[entry[1]]])
        groups: list[Group] = []
        for most, path in sized[:_GROUPS]:
            best = max((group.score for group in groups), default=0.0)
            small_table = best < _LEAST_SCORE and self._members[path][0].tag == "tr"
            if small_table or most >= 0.7 * max(best, _LEAST_SCORE):
                groups.append(self._scored(path, whole))
        return sorted(groups, key=lambda group: -group.score)

    def is_content(self, element: Element) -> bool:
        """Whether nothing on the way to it suggests a menu."""
        path = self._path_of.get(element.parent)
        return path is not None and not self._doubt[path] and not _read_classes(element.attr("class"))[1]

    def place_of(self, element: Element, passed: frozenset[str]) -> int:
        """The path to what holds a piece of content, where elements with the `passed` tags do not count."""
        path = self._path_of[element.parent]
        while path and self._members[path][0].tag in passed:
            path = self._above[path]
        return path

    def size_outside_menus(self) -> int:
        outermost = (path for path, above in enumerate(self._above) if self._doubt[path] and not self._doubt[above])
        return self._content_size() - sum(self._own_size(each) for path in outermost for each in self._members[path])

    def _own_size(self, element: Element) -> int:
        """Less what `_content_size` has left out already."""
        return size_of(element) - sum(
            size_of(each) for each in element.select(_CHROME + ",script,style") if each.parent in self._path_of
        )

    def _walk(self) -> None:
        paths: dict[tuple[int, str, str, int], int] = {}
        path_of, members = self._path_of, self._members
        marked = set(self.body.select(_CHROME))
        around_main = self._around_main  # themes also put words such as `sidebar` on what wraps the content
        for element in self.body.select(":has(> *), dt"):
            above = path_of.get(element.parent)
            if above is None:
                continue
            if element in marked and not (element in around_main and element.select_one("main,article")):
                self._chrome.append(element)
                continue
            tag, (kind, doubt) = element.tag, _read_classes(element.attr("class"))
            if tag == "tbody" and len(element) > 6:
                kind = str(len(members))  # two long tables hold different things, however alike they are built
            if identifier := element.attr("id"):
                doubt = doubt or _read_classes(identifier)[1]
            if doubt or tag == "header":
                doubt = 0 if element in around_main else doubt or _IN_MENU
            path = paths.get((above, tag, kind, doubt))
            if path is None:
                path = paths[above, tag, kind, doubt] = len(members)
                members.append([])
                self._above.append(above)
                self._doubt.append(max(self._doubt[above], doubt))
            path_of[element] = path
            members[path].append(element)

    def _content_size(self) -> int:
        # Most of a page's script, often most of the page, stands right in the body and is never copied out.
        skipped = set(self._chrome)
        parts = [part for part in child_elements(self.body) if part.tag not in UNSHOWN and part not in skipped]
        code = (e for part in parts for e in part.iter_elements(("script", "style")) if e.parent in self._path_of)
        chrome = (element for element in self._chrome if element.parent is not self.body)
        return sum(map(size_of, parts)) - sum(map(size_of, chrome)) - sum(map(size_of, code))

    def _is_wrapped(self, path: int) -> bool:
        """Whether each of these sits alone in an element of its own. Then that one is the row, with all its parts."""
        rows, around = self._members[path], self._members[self._above[path]]
        if len(rows) != len(around) or around[0].tag in _NEVER_ROWS:
            return False
        return rows[0].parent is around[0] and rows[-1].parent is around[-1]

    def _scored(self, path: int, whole: int) -> Group:
        rows = self._members[path]
        sample = _sample(rows, _SAMPLE)
        texts = [[piece for part in parts_of(row) for piece in text_pieces(part)] for row in sample]
        share = min(1.0, sum(sum(map(len, pieces)) for pieces in texts) * len(rows) / len(sample) / whole)
        headers = headers_of(rows[0]) if rows[0].tag == "tr" else []
        alike = 1.0 if headers else likeness(sample, texts)
        score = math.sqrt(share) * _plenty(rows) * alike
        if alike < 0.7 and not self._around_main.isdisjoint(rows):
            score *= 0.4  # the bands of a page builder, one of which has the page's heading
        if headers and len(rows) > 2:
            score = max(score, _LEAST_SCORE)  # headers say that it is data, however little of the page it takes
        if doubt := self._doubt[path]:
            # A menu neither takes so much of the page nor is made of records.
            score *= 0.8 if alike > 0.65 and share > (0.15 if doubt == _BESIDE else 0.5) else 0.15
        return Group(rows, headers, share, score)

    def _with_strays(self, rows: list[Element]) -> list[Element]:
        """Adds the rows that stand elsewhere, such as an opening post or nested replies, in page order."""
        tag, kind = rows[0].tag, kind_of(rows[0].attr("class"))
        if not kind or tag in LEADERS:
            return rows
        known, doubt = set(rows), self._doubt[self._path_of[rows[0]]]
        shapes = [shape_of(row) for row in _sample(rows, _SAMPLE)]

        def is_stray(element: Element) -> bool:
            path = self._path_of.get(element)
            if path is None or kind_of(element.attr("class")) != kind or self._doubt[path] > doubt:
                return False
            shape = shape_of(element)
            alike = len(shape) > 5 and any(len(shape & other) > 0.75 * len(shape | other) for other in shapes)
            # What only wraps a row, or is wrapped by one, begins with the same words.
            return alike and not any(
                isinstance(near, Element) and near in known and _opening(near) == _opening(element)
                for near in (*element.ancestors, *islice(element.iter_elements(tag), 20))
            )

        return [element for element in self.body.iter_elements(tag) if element in known or is_stray(element)]


def _widened(rows: list[Element]) -> list[Element]:
    """The outermost elements that hold one row each, so that a post has its author whichever part scored best."""
    while True:
        parents = [parent for parent in dict.fromkeys(row.parent for row in rows) if isinstance(parent, Element)]
        if len(parents) < len(rows) or len({parent.tag for parent in parents}) > 1:
            return rows
        if sum(map(size_of, _sample(parents, 3))) > 4 * sum(map(size_of, _sample(rows, 3))):
            return rows
        rows = parents


def _fills(inner: Group, outer: Group) -> bool:
    """Whether the outer rows are only sections or lines of a grid, made up of the inner ones."""
    if len(inner.rows) < 2 * len(outer.rows) or inner.score < 0.75 * outer.score or inner.share < 0.75 * outer.share:
        return False
    return not outer.headers and not set(outer.rows).isdisjoint(inner.rows[0].ancestors)


@lru_cache(maxsize=8192)
def _read_classes(classes: str | None) -> tuple[str, int]:
    """The element's kind, and how strongly its classes suggest a menu."""
    found = _MENU.search(" ".join(classes[:200].lower().split()[:3])) if classes else None
    return kind_of(classes), 0 if found is None else _BESIDE if found["beside"] else _IN_MENU


def _sample(rows: list[Element], count: int) -> list[Element]:
    return rows[:: math.ceil(len(rows) / count)]


def _opening(element: Element) -> list[str]:
    return list(islice(element.stripped_strings, 6))


def size_of(element: Element) -> int:
    return sum(map(len, element.stripped_strings))


def _plenty(rows: list[Element]) -> float:
    """Two of a kind may be layout, unless they are dated posts; a dozen are a listing."""
    dated = len(rows) < 4 and all(len(row.select("time")) in (1, 2, 3) for row in rows)
    return 1 - 1.3 / (len(rows) + 1.5 * dated)
