"""Why an address was not read: the one list of codes, each with its meaning and the way out."""

from typing import NamedTuple

from msgspec import Struct


class Problem(Struct, frozen=True, gc=False):
    """The `error` of a page record."""

    code: str
    message: str
    retryable: bool = False


class Reason(NamedTuple):
    meaning: str
    way_out: str = ""


SKIPS = {
    "scope": Reason("on the same site, outside the scope", "widen --scope, or add --also PATTERN"),
    "depth": Reason("more links from the start than --depth allows", "raise --depth"),
    "folder_depth": Reason("in a deeper folder than --folder-depth allows", "raise --folder-depth"),
    "external": Reason("on another site", "--external follow visits other sites"),
    "external_hops": Reason("more sites away than --external-hops allows", "raise --external-hops"),
    "external_depth": Reason("further into another site than --external-depth allows", "raise --external-depth"),
    "external_only": Reason("on another site that no --external-only pattern matches", "add an --external-only"),
    "base_url_only": Reason("its site's home page was taken instead", "leave out --base-url-only"),
    "excluded": Reason("matched by an --exclude pattern", "leave out that --exclude"),
    "only": Reason("matched by no --only pattern", "add an --only PATTERN"),
    "file": Reason("a picture or other file, not a page", "--check-links tests whether it is there"),
    "nofollow": Reason("linked only from pages marked nofollow", "on your own site, use --ignore-robots"),
    "trap": Reason("part of an endless run of addresses", "--ignore-traps follows them; set --max-pages too"),
    "sign_out": Reason("it would end the sign-in that you gave", "name it as a source to ask for it"),
    "no_sitemap": Reason("a sitemap was looked for there, and none came", "give the sitemap's address as a source"),
    "unreached": Reason("the job's present settings no longer lead to it", "resume with the earlier settings"),
    "refused_by_robots": Reason("closed by robots.txt", "on your own site, use --ignore-robots"),
    "refused_address": Reason("a local or private address that you did not name", "--allow-private permits it"),
}

FAILURES = {
    "http_error": Reason("the site answered with an error status"),
    "likely_missing": Reason('answered 200, but the page says "not found"'),
    "blocked": Reason("a check for humans came instead of the page", "ask the site's owner for access"),
    "sign_in_required": Reason("the site asks for a sign-in", "give yours with --cookies FILE or --header"),
    "rate_limited": Reason("the site kept asking us to slow down", "raise --delay"),
    "too_many_redirects": Reason("its redirects never end"),
    "bad_redirect": Reason("it redirects to something that is not a web address"),
    "robots_unreachable": Reason("robots.txt gave an error, which closes the site while it lasts", "try again later"),
    "tdm_reserved": Reason("the site reserves its text and data mining rights", "ask its owner for a licence"),
    "name_not_found": Reason("the name does not resolve", "check its spelling and your network"),
    "connection_failed": Reason("no connection could be made, or it was dropped"),
    "proxy_failed": Reason("the proxy could not be reached, or refused", "check --proxy and the proxy variables"),
    "certificate": Reason("the certificate cannot be trusted", "name its issuer with --ca-file, or use --insecure"),
    "timeout": Reason("no whole answer came in time", "raise --timeout"),
    "cut_off": Reason("the answer ended early"),
    "bad_answer": Reason("the answer is not valid HTTP, or cannot be unpacked"),
    "too_large": Reason("the page is past the size limit", "raise --max-page-size"),
    "unreadable": Reason("the file or page could not be read"),
    "bad_address": Reason("the line holds no usable address"),
}

REASONS = SKIPS | FAILURES
