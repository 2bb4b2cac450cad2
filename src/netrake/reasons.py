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
    "file": Reason("a picture or other file, not a page", "`netrake download` takes it; --check-links tests it"),
    "checked": Reason("not a page to follow, so only its status was asked for"),
    "nofollow": Reason("linked only from pages marked nofollow", "on your own site, use --ignore-robots"),
    "trap": Reason(
        "another view of a page, or part of an endless run", "--ignore-traps follows them; set --max-pages too"
    ),
    "sign_out": Reason("it would end the sign-in that you gave", "name it as a source to ask for it"),
    "sign_in_form": Reason("a sign-in form, or a step on the way to one", "name it as a source to read it"),
    "no_sitemap": Reason("a sitemap was looked for there, and none came", "give the sitemap's address as a source"),
    "unreached": Reason("the job's present settings no longer lead to it", "resume with the earlier settings"),
    "mode": Reason("not part of the page, gallery or thread", "--mode site follows every link"),
    "thumbnail": Reason("a small version or placeholder of another file"),
    "icon": Reason("an icon, bullet or sprite that only CSS names", "--icons takes them"),
    "listing_pages": Reason("a later page of a listing than --listing-pages allows", "raise --listing-pages"),
    "follow_rule": Reason("a link that your rules do not follow", "change --follow-when or --no-follow-when"),
    "type": Reason("a kind of file that was not asked for", "add its kind to --types"),
    "name": Reason("a file whose name no --name matches", "add a --name"),
    "too_small": Reason("a smaller file than the least size", "lower --min-size"),
    "too_big": Reason("a larger file than --max-size", "raise --max-size"),
    "dimensions": Reason("a picture that is too narrow or too low", "lower --min-width or --min-height"),
    "keep_rule": Reason("a file that your rule refuses", "leave out that --no-keep-when"),
    "page": Reason("it might have been a file, but is a page beyond the job's reach", "widen --scope or --depth"),
    "stylesheet": Reason("a stylesheet that could not be read"),
    "link": Reason("a symbolic link that is not followed", "name what it leads to as a source"),
    "refused_by_robots": Reason("closed by robots.txt", "on your own site, use --ignore-robots"),
    "refused_address": Reason("a local or private address that you did not name", "--allow-private permits it"),
}

FAILURES = {
    "http_error": Reason("the site answered with an error status"),
    "likely_missing": Reason('answered 200, but the page says "not found"'),
    "empty": Reason("the answer or file holds nothing, or only white space"),
    "not_a_file": Reason("a web page, or nothing, came where a file was due"),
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
    "gone": Reason("it is missing, deleted or private"),
    "recipe_found_nothing": Reason("a recipe's step found nothing", "see what it got with `netrake recipe try JOB`"),
    "recipe_error": Reason("a recipe's step met an error", "see what it got with `netrake recipe try JOB`"),
    "needs_you": Reason("a recipe needs your consent, a key or a browser", "give it, and resume with --retry-failed"),
    "bad_address": Reason("the line holds no usable address"),
}

FILTERED = ("type", "name", "too_small", "too_big", "dimensions", "keep_rule")
REASONS = SKIPS | FAILURES
