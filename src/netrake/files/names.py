"""The names that files are saved under. Each is safe on Linux, macOS and Windows."""

import re
from unicodedata import normalize
from urllib.parse import unquote

from netrake.files.sniff import stated
from netrake.read.plain import guess_encoding
from netrake.scope.address import normal_form, split
from netrake.scope.kinds import FILE_KINDS, LOCAL_PAGE_ENDINGS, PAGE_ENDINGS, ending_of, size_asked

LONGEST_NAME = 240  # bytes; disks take 255, and the rest is room for a temporary suffix
# macOS takes 1,024 bytes for a whole path, the job's own folder included.
_LONGEST_FOLDER, _LONGEST_FOLDERS, _MOST_FOLDERS = 120, 400, 20
_LONGEST_QUERY = 60
_LONGEST_HEADER = 4000  # the parser takes quadratic time over quoted semicolons

_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufffe\uffff]")
_FORBIDDEN = re.compile('[<>:"/\\\\|?*\ud800-\udfff]')
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_HALF_CHARACTER = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|clock\$|(?:com|lpt)[0-9¹²³])\s*(?:\.|$)", re.IGNORECASE)
_PLAIN = re.compile(r"[\w-][\w .,()&+-]{0,118}\w", re.ASCII)
_ENDING = re.compile(r"(?=\d*[a-z])[a-z\d]{1,10}", re.ASCII | re.IGNORECASE)

# Formats whose first bytes leave no doubt, with the other endings that are right for them.
_ALSO_RIGHT = {
    "jpg": {"jpeg", "jpe", "jfif", "mpo"},
    "png": {"apng"},
    "tif": {"tiff", "dng", "nef", "arw", "pef"},
    "heic": {"heif"},
    "pdf": {"ai"},
    "html": LOCAL_PAGE_ENDINGS,
}
_PICTURE_ENDINGS = {"jpx", "jxr", "cr2", "xcf"} | {ending for ending, kind in FILE_KINDS.items() if kind == "pictures"}


def name_for(url: str, disposition: str | None, media_type: str, ending: str) -> str:
    """The name for a file. `ending` is what its first bytes showed, if anything.

    >>> name_for("https://example.com/attachment.php?id=3", None, "image/png", "jpg")
    'attachment-id-3.jpg'
    """
    path, _, query = split(url)[2].partition("?")
    if url.startswith("file:"):
        return safe_part(_unescaped(path.rpartition("/")[2]))

    said = stated(media_type)
    right = ending or said.ending
    is_page = right == "html"
    size = size_asked(query) if query and ending_of(path) in PAGE_ENDINGS else ""
    if disposition and (name := _web_part(_advised(disposition))) != "_":
        query = ""
    else:
        last = (path if is_page else path.rstrip("/")).rpartition("/")[2].partition(";jsessionid=")[0]
        name = _web_part(_unescaped(last)) if last else "index" if is_page else "file"
    stem, own = _parted(name)

    # A script's name says nothing of the file that it serves, and its query does.
    if query and (is_page or not own or own.lower() in PAGE_ENDINGS):
        query = normal_form("?" + query)[1:]
        if not is_page and (named := _named_in(query)):
            stem, own = _parted(named)
        else:
            words = re.findall(r"\w+", _unescaped(query))
            stem, own, size = "-".join([stem, *words])[: len(stem) + _LONGEST_QUERY], own if is_page else "", ""

    is_picture = ending in _PICTURE_ENDINGS if ending else said.kind == "pictures"
    if own and _fits(own.lower(), right, bool(ending), is_picture, said.ending):
        right = own
    elif own and own.lower() not in FILE_KINDS and own.lower() not in PAGE_ENDINGS:
        stem = f"{stem}.{own}"  # it was part of the name, as in /people/ann.smith
    if is_picture and size:  # so that the plain name is left for the original
        stem = f"{stem}-{size}"
    if is_picture and not right:
        right = "picture"
    return safe_part(f"{stem}.{right}" if right else stem)


def _fits(own: str, right: str, sniffed: bool, is_picture: bool, said: str) -> bool:
    """Whether a name may keep its ending."""
    if own == right or own in _ALSO_RIGHT.get(right, ()):
        return True
    if is_picture:
        return not sniffed and own in _PICTURE_ENDINGS
    if right == "html":  # Markdown and templates may well start with a tag
        return said == "txt" and own not in FILE_KINDS
    if right == "pdf":
        return not sniffed and FILE_KINDS.get(own) == "documents"
    # Zip, MP4 and the like hold many formats, so the site's ending says more than the bytes do.
    return own not in PAGE_ENDINGS or right in ("", "txt")


def _advised(disposition: str) -> str:
    """The name in a Content-Disposition header (RFC 6266), without any folders."""
    # Unlike aiohttp's parser, this one takes the unquoted spaces that sites send and browsers accept.
    from email.message import Message
    from email.utils import collapse_rfc2231_value

    message = Message()
    message["field"] = "attachment; " + disposition[:_LONGEST_HEADER]
    try:
        names = [value for key, value in message.get_params([], "field") if key.lower() == "filename"]
        extended = [collapse_rfc2231_value(name) for name in names if isinstance(name, tuple)]
        plain = [name for name in names if isinstance(name, str)]
    except (ValueError, TypeError):  # a broken charset or numbering; the header is only advice
        return ""
    return _last_part(next(filter(None, extended + plain), ""))


def _named_in(query: str) -> str | None:
    """The file that a query such as `path=2024/plan.pdf` asks for."""
    for pair in query.split("&"):
        name = _web_part(_last_part(_unescaped(pair.rpartition("=")[2])))
        if _parted(name)[1].lower() in FILE_KINDS:
            return name
    return None


def folders_for(url: str) -> list[str]:
    """The host, then the folders of the address, as many as keep the whole path within what disks take."""
    _, host, rest = split(url)
    folders: list[str] = []
    room = _LONGEST_FOLDERS
    parts = [part for part in (host, *rest.partition("?")[0].split("/")[:-1]) if part]
    for part in parts[:_MOST_FOLDERS]:
        folder = _fitted(_web_part(_unescaped(part)), "", _LONGEST_FOLDER)
        room -= len(folder.encode()) + 1
        if room < 0:
            break
        folders.append(folder)
    return folders


def safe_part(text: str) -> str:
    """One file or folder name that every disk takes, and that reads as what it is."""
    if not _PLAIN.fullmatch(text):
        text = normalize("NFC", _FORBIDDEN.sub("_", _UNSEEN.sub("", _repaired(text))))
        text = _fitted(text.strip(), "", LONGEST_NAME)
    return _fitted("_" + text, "", LONGEST_NAME) if _DEVICE.match(text) else text


def renamed(name: str, stem: str) -> str:
    """A file's name with another stem, if there is one."""
    ending = _parted(name)[1]
    return _web_part(f"{stem}.{ending}" if ending else stem) if stem else name


def numbered(name: str, n: int) -> str:
    """The name for the n-th file that wants `name`: `plan.pdf`, `plan-2.pdf`, `plan-3.pdf`."""
    return name if n < 2 else _fitted(name, f"-{n}", LONGEST_NAME)


def fold(path: str) -> str:
    """What two paths share if some disk takes them as one."""
    if path.isascii():
        return path.lower()
    # Windows compares in upper case, which joins the dotless i to i. Older Mac disks pass over the joiners.
    path = path.replace("\u200c", "").replace("\u200d", "")
    return normalize("NFC", normalize("NFD", path).casefold().upper().casefold())


def _web_part(text: str) -> str:
    """A site may not plant hidden files, such as `.git/config` or `.htaccess`."""
    part = safe_part(text)
    return "_" + part[1:] if part[0] in ".~" else part


def _parted(name: str) -> tuple[str, str]:
    """A name's stem and ending. The 5 of `report-1.5` is no ending."""
    stem, _, ending = name.rpartition(".")
    return (stem, ending) if stem and _ENDING.fullmatch(ending) else (name, "")


def _fitted(name: str, mark: str, longest: int) -> str:
    """`name` with `mark` before its ending, cut to `longest` bytes and ending in no dot or space."""
    stem, ending = _parted(_trimmed(name))
    tail = f"{mark}.{ending}" if ending else mark
    if ending and stem.lower().endswith(".tar"):
        stem, tail = stem[:-4], f"{mark}{stem[-4:]}.{ending}"
    return _trimmed(stem.encode()[: longest - len(tail)].decode(errors="ignore") + tail) or "_"


def _trimmed(name: str) -> str:
    while name != (name := name.rstrip().rstrip(".")):
        pass
    return name


def _last_part(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _unescaped(text: str) -> str:
    return _repaired(unquote(text, errors="surrogateescape")) if "%" in text else text


def _repaired(text: str) -> str:
    """Bytes that are not UTF-8 arrive as surrogates. Old sites and disks name files in their local encoding."""
    if not _STRAY_BYTE.search(text):
        return text
    raw = _HALF_CHARACTER.sub("_", text).encode(errors="surrogateescape")
    return raw.decode(guess_encoding(raw).codec or "utf-8", "replace")
