"""What the ending of an address says about what is there."""

import re

LOCAL_PAGE_ENDINGS = frozenset("html htm xhtml xht shtml".split())
PAGE_ENDINGS = LOCAL_PAGE_ENDINGS | set("php php3 phtml asp aspx jsp jsf cfm cgi pl do action".split())

# Endings that pages have too (.js as in /wiki/Node.js, .org, .txt, .md) are left to the site's answer.
MAY_BE_DOCUMENT = frozenset({"txt", "md", "rst", "tex"})
FILE_KINDS = {
    ending: kind
    for kind, endings in {
        "pictures": "jpg jpeg jpe jfif apng dng nef cr2 png gif webp avif svg svgz bmp ico tif tiff heic heif jxl psd",
        "video": "mp4 m4v webm mkv mov avi wmv flv mpg mpeg ogv 3gp m3u8 swf",
        "audio": "mp3 m4a aac ogg oga opus wav flac wma mid aiff amr",
        "documents": "pdf doc docx xls xlsx ppt pptx odt ods odp rtf epub mobi djvu eps csv tsv ics vcf",
        "archives": "zip rar 7z cab lz4 tar gz tgz bz2 xz zst iso dmg exe msi apk deb rpm jar whl bin torrent",
        "other": "css woff woff2 ttf otf eot wasm",
    }.items()
    for ending in endings.split()
}
_NAMESPACE = re.compile(r"(?<!\d):")  # and not a time of day
_SIDE = re.compile(r"(?:^|&)(?:w|h|width|height)=(\d{1,5})(?![^&])")


def ending_of(url: str) -> str:
    """The extension of the last part of the path, in lower case."""
    _, dot, ending = url.partition("?")[0].rpartition("/")[2].rpartition(".")
    return ending.lower() if dot else ""


def kind_of(url: str) -> str:
    """The kind of file that the address alone shows, if any. A wiki's /File:Map.png is a page about the picture."""
    kind = FILE_KINDS.get(ending_of(url), "")
    return kind if kind and not _NAMESPACE.search(url.partition("?")[0].rpartition("/")[2]) else ""


def size_asked(query: str) -> str:
    """The size that a query asks a picture to be scaled to, such as 90x60; empty if none."""
    return "x".join(_SIDE.findall(query)[:2])


def is_file(url: str) -> bool:
    """Whether the address alone shows that it is no page."""
    if url.startswith("file:"):
        return ending_of(url) not in ("", *LOCAL_PAGE_ENDINGS)
    return bool(kind_of(url))
