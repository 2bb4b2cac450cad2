"""`search`: the engines' fused ranking for some words, with no result visited."""

from typing import Unpack

from netrake.engine.asking import ask_engines
from netrake.engine.blocking import completed
from netrake.engine.sending.memory import SiteMemory
from netrake.keywords import SearchKeywords
from netrake.recipes.ranking import Ranking


def search(words: str, *, memory: SiteMemory | None = None, **settings: Unpack[SearchKeywords]) -> Ranking:
    """Ask the engines side by side. The keywords are the command's flags. Raises NothingRead if none answers."""
    return completed(search_async(words, memory=memory, **settings))


async def search_async(words: str, *, memory: SiteMemory | None = None, **settings: Unpack[SearchKeywords]) -> Ranking:
    """`search`, to be awaited."""
    ranking = await ask_engines(words, settings, memory)
    ranking.require_answer()
    return ranking
