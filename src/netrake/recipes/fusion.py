"""Several engines' rankings become one."""

from collections.abc import Iterable, Mapping

from msgspec import Struct

from netrake.recipes.calls import Result
from netrake.scope.address import normal_form

# Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009), with their constant.
_DAMPING = 60


class Hit(Struct, frozen=True):
    url: str
    rank: int  # from 1
    engines: list[str]  # the one that ranks it highest comes first
    ranks: dict[str, int]  # its place with each of them
    title: str
    snippet: str


def distinct(results: Iterable[Result]) -> dict[str, Result]:
    """The first result for each page, by what the spellings of its address share."""
    first: dict[str, Result] = {}
    for result in results:
        path, _, query = normal_form(result.url).partition("://")[2].removeprefix("www.").partition("?")
        first.setdefault(f"{path.removesuffix('/')}?{query}", result)
    return first


def fuse(rankings: Mapping[str, Iterable[Result]], limit: int | None = None) -> list[Hit]:
    """Each engine's results come in its own order, page after page. The order of the engines does not matter."""
    pages: dict[str, list[tuple[int, str, Result]]] = {}
    for engine, results in rankings.items():
        for rank, (page, result) in enumerate(distinct(results).items(), 1):
            pages.setdefault(page, []).append((rank, engine, result))
    votes = [sorted(each, key=lambda vote: vote[:2]) for each in pages.values()]
    votes.sort(key=lambda each: (-sum(1 / (_DAMPING + rank) for rank, _, _ in each), each[0][:2]))
    return [_hit(rank, each) for rank, each in enumerate(votes[:limit], 1)]


def _hit(rank: int, votes: list[tuple[int, str, Result]]) -> Hit:
    results = [result for _, _, result in votes]
    return Hit(
        url=next((each.url for each in results if each.url.startswith("https:")), results[0].url),
        rank=rank,
        engines=[engine for _, engine, _ in votes],
        ranks={engine: place for place, engine, _ in votes},
        title=next((each.title for each in results if each.title), ""),
        snippet=next((each.snippet for each in results if each.snippet), ""),
    )
