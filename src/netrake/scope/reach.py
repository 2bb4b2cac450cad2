"""The rules under "Where a job may go": a link and the way to its page in, a way onward or a refusal out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from netrake.scope import traps
from netrake.scope.address import name_of, normal_form, origin_of, site_of, split
from netrake.scope.kinds import FILE_KINDS, PAGE_ENDINGS, ending_of, is_file
from netrake.scope.patterns import Patterns
from netrake.scope.ways import Area, Role, Way, Zone
from netrake.settings import Settings, limit

DOWNLOAD_DEPTH = 3

_SIGN_OUT = re.compile(r"[/=](?:log|sign)[-_]?(?:out|off)(?:$|[/?&.])", re.IGNORECASE)


class Refusal(NamedTuple):
    reason: str
    detail: str = ""  # the pattern or trap that decided, or the flags that would take the address


class Reach:
    def __init__(self, settings: Settings, signed_in: bool = False) -> None:
        self.settings, self.signed_in = settings, signed_in
        self.also, self.only, self.exclude, self.external_only = (
            Patterns(patterns, settings.ignore_case)
            for patterns in (settings.also, settings.only, settings.exclude, settings.external_only)
        )
        self.has_narrowed = False
        self.scope = settings.scope or "folder"
        if settings.folder_depth is not None and self.scope != "domain":
            self.scope = "host"
        self.follows_outside = settings.external == "follow"
        self._one_depth = settings.external_depth == "rest"  # --depth counts on through other sites
        self.lists_alone = (settings.depth, settings.scope, settings.folder_depth, settings.mode) == (None,) * 4
        self.depth = settings.depth
        if settings.download and settings.depth is None and settings.folder_depth is None:
            self.depth = DOWNLOAD_DEPTH

    def key(self, url: str) -> str:
        return normal_form(url, self.settings.ignore_case)

    def start(self, url: str) -> str:
        """Where a root is entered."""
        at_home = self.settings.folder_depth is not None or (self.settings.base_url_only and not self.follows_outside)
        return origin_of(url) + "/" if at_home and not url.startswith("file:") else url

    def root_way(self, url: str, root: str, listed: bool, opens: int) -> Way:
        depth = 0 if listed and self.lists_alone else self.depth
        whole_host = self.scope == "folder" and split(url)[2] == "/"  # a bare host is never narrowed by a redirect
        area = Area("host" if whole_host else self.scope)
        return Way(Zone(Role.ROOT, area, depth if isinstance(depth, int) else None, 0, opens), root)

    def landed(self, way: Way, url: str) -> Way:
        """A root's way once its redirects have ended at `url`."""
        area = self._area(url, way.zone.area.kind)
        return replace(way, zone=replace(way.zone, role=Role.PAGE, area=area))

    def excluded(self, url: str) -> Refusal | None:
        pattern = self.exclude.match(url) if self.exclude else None
        return Refusal("excluded", pattern) if pattern else None

    def exclude_from_now(self, patterns: Sequence[str]) -> None:
        """In mid-run, so the queue may hold addresses that these cover."""
        self.exclude, self.has_narrowed = Patterns(patterns, self.settings.ignore_case), True

    def ends_sign_in(self, url: str) -> bool:
        return self.signed_in and bool(_SIGN_OUT.search(split(url)[2]))

    def follow(self, onward: Way, url: str, key: str, may_hop: bool = True) -> Way | Refusal:
        """Judge a link. `onward` is the way to its page with the link's step added, if it costs one."""
        if refusal := self.excluded(url):
            return refusal
        zone = onward.zone
        _, host, rest = split(key)
        host = host.removeprefix("www.")
        way = onward
        too_deep = zone.most_steps is not None and way.steps > zone.most_steps
        limited_by = "external_depth" if zone.hops and not self._one_depth else "depth"
        needed = way.depth if self._one_depth else way.steps
        deeper = f" --{limited_by.replace('_', '-')} {needed}" if too_deep else ""
        if _covers(zone.area, host, rest) or (self.also and not zone.hops and self.also.match(url)):
            if too_deep:
                refusal = Refusal(limited_by, deeper.strip())
            elif self.only and not zone.hops and not self.only.match(url):
                refusal = Refusal("only")
            elif (
                self.settings.folder_depth
                and host
                and (levels := rest.partition("?")[0].count("/")) > self.settings.folder_depth
            ):
                refusal = Refusal("folder_depth", f"--folder-depth {levels}")
            elif zone.area.kind == "tree" and (level := rest[len(zone.area.path) + 1 :].count("/")) > limit(self.depth):
                refusal = Refusal("depth", f"--depth {level}")
        elif host == zone.area.host or not host:
            refusal = Refusal("scope", "--scope host" + deeper if host else "")
        elif not (self.follows_outside and may_hop):
            same_site = site_of(host) == site_of(zone.area.host) and name_of(host) != name_of(zone.area.host)
            refusal = Refusal("scope", "--scope domain" + deeper) if same_site else Refusal("external")
        elif zone.hops >= limit(self.settings.external_hops):
            refusal = Refusal("external_hops")
        elif self.external_only and not self.external_only.match(url):
            refusal = Refusal("external_only")
        elif self._one_depth and self._steps_left(way) < 0:
            refusal = Refusal("depth", f"--depth {way.depth}")
        else:
            # With no limit the count does not matter, and equal zones share their work.
            hops = 1 if self.settings.external_hops == "unlimited" else zone.hops + 1
            way = self._outside(onward, url, hops)

        if is_file(url) and (refusal is None or refusal.reason != "external"):
            return Refusal("file")
        if refusal:
            return refusal
        if self.ends_sign_in(url):
            return Refusal("sign_out")
        trap = None if self.settings.ignore_traps else traps.in_address(rest)
        return Refusal("trap", trap) if trap else way

    def redirect(self, way: Way, url: str, key: str) -> Way | Refusal:
        """Judge a redirect. It costs no step; a root or the door of an outside site takes its area along."""
        zone = way.zone
        if zone.role is Role.PAGE and zone.hops and not way.steps:
            if self.external_only and not self.external_only.match(url):
                return Refusal("external_only")
            way = self._outside(way, url, zone.hops)
        elif zone.role is Role.PAGE:
            return self.follow(way, url, key)
        return self.excluded(url) or (Refusal("file") if zone.role <= Role.ROOT and is_file(url) else way)

    def _outside(self, way: Way, url: str, hops: int) -> Way:
        most = self._steps_left(way) if self._one_depth else self.settings.external_depth
        area = self._area(url, "domain" if self.scope == "domain" else "host")
        zone = Zone(Role.PAGE, area, most if isinstance(most, int) else None, hops, way.zone.opens)
        return Way(zone, way.root, way.depth)

    def _steps_left(self, way: Way) -> float:
        """A local folder's zone has no limit of its own."""
        return limit(self.depth) - way.depth if way.zone.most_steps is None else way.zone.most_steps - way.steps

    def _area(self, url: str, kind: str) -> Area:
        _, host, rest = split(self.key(url))
        host = host.removeprefix("www.")
        if not host and kind in ("host", "domain"):
            kind = "folder"  # a local page never opens the whole disk
        if kind == "domain":
            return Area(kind, site_of(host))
        if kind == "folder":
            path = rest.partition("#")[0].partition("?")[0]
            ending = ending_of(path)
            if ending in PAGE_ENDINGS or ending in FILE_KINDS or ending == "xml" or not host:
                path = path.rpartition("/")[0]
            if path := path.rstrip("/"):
                return Area(kind, host, path)
            return Area("host" if host else kind, host)
        return Area(kind, host, rest if kind == "page" else "")


def _covers(area: Area, host: str, rest: str) -> bool:
    if area.kind == "domain":
        return site_of(host) == area.host
    if host != area.host:
        return False
    if area.kind in ("folder", "tree"):
        return rest.startswith(area.path) and rest[len(area.path) : len(area.path) + 1] in "/?#"
    return area.kind == "host" or rest == area.path
