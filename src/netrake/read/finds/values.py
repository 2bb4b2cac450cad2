"""What a page holds for a download. The reader only marks what it sees; the engine decides by its mode."""

from enum import IntFlag

from msgspec import Struct


class Mark(IntFlag):
    # The page shows, plays, embeds or declares it, or its link has `download`: a file, whatever the address.
    EMBEDDED = 1
    # A thumbnail, placeholder, poster or smaller size of a file that is in the list. Never taken.
    SUPERSEDED = 2
    # A picture inside a link to a page, or to something of unknown kind, so it may stand for something larger.
    PREVIEW = 4
    # Linked or imported.
    STYLESHEET = 8
    # The next page of this listing.
    NEXT = 16
    # The first or the previous page of this listing.
    EARLIER = 32
    # One of the page's main set of pictures: the full picture, or the link to its own page.
    ITEM = 64
    # The best version of the picture or video that the page exists to show.
    SUBJECT = 128
    # An attachment, picture, video or link to a file in a post.
    IN_POST = 256
    # Another page of the same topic; `Find.number` says which.
    THREAD = 512
    # Any other link in a post.
    POSTED = 1024
    # Only CSS names it, and as a bullet, sprite, button or other part of the theme.
    ICON = 2048


class Find(Struct, array_like=True, gc=False):
    url: str  # absolute, with no fragment
    text: str  # link text or alt
    marks: int
    kind: str = ""  # pictures, video, audio or documents, where the markup tells
    number: int = 0  # of a THREAD page, from 1
    link: str = ""  # round a PREVIEW


class Finds(Struct, array_like=True):
    finds: list[Find]  # in page order, each address once
    forum: str = ""  # the software's name, if this is a thread of a known engine
    number: int = 1  # this page's number in its thread
    first: str | None = None  # the thread's first page, when this is a later one
