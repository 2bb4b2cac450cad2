"""The file half of a visit: a body is judged as early as it can be, and streamed to a partial name."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from netrake.engine.visits.messages import Downloading, Outcome, Purpose, Take, Visit
from netrake.fetch import heads
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed, Head
from netrake.fetch.local import LocalBody, media_type_of, path_of
from netrake.files.converters import Converters
from netrake.files.converting import Unreadable
from netrake.files.facts import Facts
from netrake.files.filters import Sieve
from netrake.files.names import name_for, renamed, safe_part
from netrake.files.partial import FIRST_BYTES, Partial
from netrake.files.sniff import ENOUGH_TO_SNIFF, dimensions, kind_by_ending, kind_of_type, sniff
from netrake.job.store import Taken
from netrake.read.document import Document
from netrake.read.signs import is_sign_in_form
from netrake.read.tdm import reserved_by, tdm_problem
from netrake.reasons import Problem
from netrake.scope.kinds import MAY_BE_DOCUMENT, ending_of

if TYPE_CHECKING:
    from netrake.fetch.answer import Answer

# Some sites send a page or a converted picture to one who prefers it, and ranges count packed bytes.
_AS_FILE = {"Accept": "*/*", "Accept-Encoding": "identity"}
WITH_TEXT = ("documents", "")  # the kinds of file that --markdown reads
_NEVER_EMPTY = ("pictures", "video", "audio", "documents", "archives")
_PLAIN_TEXT = (*MAY_BE_DOCUMENT, "csv", "tsv")
_MAY_HOLD_HTML = (*_PLAIN_TEXT, "xls", "doc")  # sites do send tables and letters as HTML under these


class Body(Protocol):
    @property
    def length(self) -> int | None: ...

    async def piece(self) -> bytes: ...


class Held:
    """A body that is in memory."""

    def __init__(self, body: bytes) -> None:
        self._body, self.length = body, len(body)

    async def piece(self) -> bytes:
        body, self._body = self._body, b""
        return body


class Taker:
    """A filter's refusal is raised as FetchFailed, with a reason to skip the file."""

    def __init__(self, downloading: Downloading, markdown: bool, respect_tdm: bool) -> None:
        self._downloading, self._markdown, self._respect_tdm = downloading, markdown, respect_tdm
        self._sieve, self._converters = Sieve(downloading.filters), Converters()

    def close(self) -> None:
        self._converters.close()

    @property
    def saves_pages(self) -> bool:
        return self._downloading.save_pages or self._sieve.wants("pages")

    async def prepare(self, visit: Visit) -> Partial | None:
        """Make the request one for a file, or for the rest of one."""
        if not (take := visit.take):
            return None
        partial, request = Partial(take.partial), visit.request
        own = _AS_FILE if visit.purpose is Purpose.FILE or take.kind or take.plain else {}
        request.headers = {**own, **(request.headers or {}), **await partial.recall()}
        return partial

    async def receive(self, visit: Visit, outcome: Outcome, answer: "Answer", partial: Partial, limit: int) -> None:
        assert visit.take
        head, url, had = answer.head, visit.request.url, partial.size
        if self._respect_tdm and (place := reserved_by(visit.reserved, head.headers.get("tdm-reservation", ""), None)):
            raise FetchFailed(tdm_problem(place))
        body: Body = answer
        size, is_again = answer.length, False
        if head.status == 416 or (head.status == 206 and not heads.is_whole_range(head)):
            if not partial.continues(head) or partial.head is None:
                partial.discard()
                raise FetchFailed(Problem("cut_off", "the site sent another part than was asked for", retryable=True))
            body, size, head = answer if head.status == 206 else Held(b""), partial.total(head), partial.head
        else:
            is_again = bool(had)  # a site that never continues a file would else be asked for ever
            await partial.begin(head)
            if _is_packed(head, url):
                try:
                    body = Held(decode(await answer.read(limit), head.coding, limit))
                except FetchFailed as failed:
                    outcome.ask_as_file = failed.problem.code == "too_large"
                    raise
                size = body.length
        try:
            outcome.file = await self._taken(visit.take, url, head, body, partial, size)
        finally:
            outcome.gained = partial.size - had if partial.head and not is_again else 0

    async def copy(self, visit: Visit, take: Take, outcome: Outcome) -> None:
        with closing(LocalBody(url := visit.request.url, visit.within)) as body:
            outcome.validators, outcome.same = body.validators, body.validators == visit.validators
            if not outcome.same:
                outcome.file = await self._taken(take, url, None, body, Partial(take.partial), body.length)

    async def save(self, take: Take, url: str, head: Head | None, body: bytes) -> Taken:
        """A file that was read whole in the belief that it was a page."""
        return await self._taken(take, url, head, Held(body), Partial(take.partial), len(body))

    async def save_page(self, take: Take, url: str, body: bytes) -> Taken | None:
        """A page that was read, if it is wanted as a file too."""
        if not self.saves_pages:
            return None
        name = name_for(url, None, "text/html", "html")
        facts = Facts(url, take.text, name, "pages", "text/html", len(body))
        if not self._downloading.save_pages and self._sieve.refusal(facts):
            return None
        taken = Taken(name, "pages", "text/html", len(body))
        if not self._downloading.list_only:
            with closing(Partial(take.partial)) as partial:
                await partial.add(body)
                taken.sha256 = await partial.finish()
        return taken

    async def _taken(
        self, take: Take, url: str, head: Head | None, body: Body, partial: Partial, size: int | None
    ) -> Taken:
        try:
            return await self._take(take, url, head, body, partial, size)
        except FetchFailed as failed:
            await partial.settle()
            if not (failed.problem.retryable and partial.head):
                partial.discard()
            raise
        finally:
            partial.close()

    async def _take(
        self, take: Take, url: str, head: Head | None, body: Body, partial: Partial, size: int | None
    ) -> Taken:
        media_type = heads.media_type(head) if head else media_type_of(url)
        pieces, start = [], partial.start
        while len(start) < ENOUGH_TO_SNIFF and (piece := await body.piece()):
            pieces.append(piece)
            start += piece[:FIRST_BYTES]
        sniffed = sniff(start)
        if head:
            _refuse_false_file(take, url, media_type, sniffed.kind, start)
        stated = kind_of_type(media_type)
        if head:
            name = name_for(url, head.headers.get("content-disposition"), media_type, sniffed.ending)
            name = renamed(name, take.stem)
        else:
            name = safe_part(path_of(url).name)
        kind = take.kind or (stated if stated != "pages" else "") or sniffed.kind or take.hint or stated
        kind = kind or kind_by_ending(media_type_of(name))
        facts = Facts(url, take.text, name, kind, media_type, size)
        self._judge(take, facts)

        while kind == "pictures" and not (found := dimensions(start)) and len(start) < FIRST_BYTES:
            before = len(start)
            while len(start) < 1.2 * before and (piece := await body.piece()):
                pieces.append(piece)
                start += piece[:FIRST_BYTES]
            if len(start) == before:
                break
        if kind == "pictures" and found:
            facts.width, facts.height = found
            self._judge(take, facts)
        taken = Taken(name, kind, media_type, size, facts.width, facts.height)
        if self._downloading.list_only:
            return taken

        if pieces or not partial.size:
            await partial.add(b"".join(pieces))
        while piece := await body.piece():
            await partial.add(piece)
        if size is not None and partial.size != size and head:
            raise FetchFailed(Problem("cut_off", f"{partial.size:,} of its {size:,} bytes came", retryable=True))
        if 0 < take.gone_size == partial.size:
            raise FetchFailed(Problem("gone", "the host sent its notice of a deleted file"))
        taken.size, taken.sha256 = partial.size, await partial.finish()
        if self._markdown and kind in WITH_TEXT:
            await read_text(taken, partial.path, self._converters)
        return taken

    def _judge(self, take: Take, facts: Facts) -> None:
        if not take.always and (refusal := self._sieve.refusal(facts, take.least)):
            raise FetchFailed(Problem(*refusal))


def _is_packed(head: Head, url: str) -> bool:
    """Some servers declare a .gz file's own packing as that of the answer. Browsers then keep it as it is."""
    own = "gzip" in head.coding.lower() and (ending_of(url) in ("gz", "tgz") or "gzip" in heads.media_type(head))
    return head.coding.lower() not in ("", "identity") and not own


def _refuse_false_file(take: Take, url: str, media_type: str, sniffed: str, start: bytes) -> None:
    due = take.kind or take.hint
    is_page = sniffed == "pages" or (
        media_type in heads.PAGE_TYPES and not sniffed and b"\0" not in start[:ENOUGH_TO_SNIFF]
    )
    if is_page and (media_type in heads.PAGE_TYPES or ending_of(url) not in _MAY_HOLD_HTML) and due != "pages":
        if due and is_sign_in_form(Document(start)):
            raise FetchFailed(Problem("sign_in_required", "a sign-in form came instead of the file"))
        if due:
            raise FetchFailed(Problem("not_a_file", f"a web page came where a file ({due}) was due"))
        if media_type in heads.PAGE_TYPES or not kind_of_type(media_type):
            raise FetchFailed(Problem("page", "it was asked for in case it was a file"))
    if not start and due in _NEVER_EMPTY and ending_of(url) not in _PLAIN_TEXT:
        raise FetchFailed(Problem("empty", "the answer has no content"))


async def read_text(taken: Taken, path: str, converters: Converters) -> None:
    from netrake.files.documents import read_document

    with Path(path).open("rb") as file:
        ending = sniff(file.read(FIRST_BYTES)).ending or ending_of(taken.name)
    try:
        if text := await read_document(Path(path), ending, converters):
            taken.title, taken.markdown = text.title, text.markdown
    except Unreadable as error:
        taken.note = f"its text could not be read: {error}"
