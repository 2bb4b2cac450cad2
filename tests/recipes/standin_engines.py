"""Search engines, each with the results `result(1)` to `result(6)`: three on a page, among advertisements."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from urllib.parse import quote, unquote

from server import Answer, redirect
from standin_parts import CHANGED, KEY, as_json

AD = "https://advert.example/"
CLOUDFLARE = Answer("<title>Just a moment...</title>", 403, {"cf-mitigated": "challenge"})


def result(number):
    return f"https://site{number}.example/grey%20heron?u={number}&q=%C3%A9"


def _rows(page):
    return [(result(n), f"Heron {n}", f"About heron {n}") for n in range(3 * page - 2, 3 * page + 1) if n <= 6]


@dataclass
class Engine:
    path: str
    words: str  # the name of its parameter
    paging: str  # such as "first=1,11,21": the parameter, and its value for each page
    draw: Callable  # from the rows, and whether a page follows
    blocked: Answer | str | None = None
    wants: Callable = lambda request: True
    method: str = "GET"

    def __call__(self, request):
        if request.path != self.path:
            return None
        if not self.wants(request):
            return as_json({}, 401)
        given = request.given
        if isinstance(given.get("query"), dict):
            given |= given["query"]
        words = given.get(self.words)
        if not words or request.method not in self.method:
            return Answer(status=400)
        troubles = {"blocked": self.blocked or CLOUDFLARE, "busy": Answer(status=429), "changed": CHANGED}
        name, _, marks = self.paging.partition("=")
        page = marks.split(",").index(str(given[name])) + 1 if name in given else 1
        rows = [] if words == "nothing" else _rows(page)
        return troubles.get(words) or self.draw(rows, f"{self.words}={quote(words)}" if rows and page == 1 else "")


def html(row, around="{rows}", more="", nothing="", wrap=str):
    def draw(rows, onward):
        items = "".join(row.format(url=wrap(url).replace("&", "&amp;"), title=t, text=s) for url, t, s in rows)
        page = around.format(rows=items) + (more.format(query=onward) if onward else "") + ("" if rows else nothing)
        return f"<!doctype html><title>Results</title><nav><a href='https://help.example/'>Help</a></nav>{page}"

    return draw


def data(path, names="url title description", extra=lambda more: {}):
    def draw(rows, onward):
        tree = [dict(zip(names.split(), row, strict=False)) for row in rows]
        for name in reversed(path.split()):
            tree = [tree] if name == "0" else {name: tree}
        return as_json(tree | extra(bool(onward)) if isinstance(tree, dict) else tree)

    return draw


def header(name, scheme=""):
    return lambda request: request.headers.get(name) == scheme + KEY


def after_home(engine, home):
    return lambda request: home if request.path == "/" and not request.query else engine(request)


def _yandex_api(rows, onward):
    docs = "".join(
        f"<doc><url>{url.replace('&', '&amp;')}</url><title>{title}</title>"
        f"<passages><passage>{text}</passage></passages></doc>"
        for url, title, text in rows
    )
    docs = docs or "<error code='15'>None</error>"
    xml = f"<yandexsearch><response>{docs}</response></yandexsearch>"
    return as_json({"rawData": base64.b64encode(xml.encode()).decode()})


def _qwant(rows, onward):
    web = [{"url": url, "title": title, "desc": text} for url, title, text in rows]
    groups = [{"type": "ads", "items": [{"url": AD}]}, {"type": "web", "items": web}] if web else []
    return as_json({"status": "success", "data": {"result": {"items": {"mainline": groups}}}})


def _mwmbl(rows, onward):
    parts = lambda text: [{"value": text[:3]}, {"value": text[3:]}]  # noqa: E731
    return as_json([{"url": url, "title": parts(title), "extract": parts(text)} for url, title, text in rows])


def _duckduckgo(rows, onward):
    link = "<div class='result web-result {}'><a class=result__a href='{}'>{}</a><a class=result__snippet>{}</a></div>"
    items = [link.format("", f"//duckduckgo.com/l/?uddg={quote(url, '')}&rut=1", *texts) for url, *texts in rows]
    items += [link.format("result--ad", AD, "", ""), link.format("", "https://duckduckgo.com/y.js?ad=1", "", "")]
    fields = {"q": unquote(onward[2:]), "s": "3", "vqd": "4-1"} if onward else {"q": "back", "s": "0"}
    hidden = "".join(f"<input type=hidden name={name} value='{escape(value)}'>" for name, value in fields.items())
    form = (
        f"<div class=nav-link><form><input type=submit value={'Next' if onward else 'Previous'}>{hidden}</form></div>"
    )
    return f"<div id=links>{''.join(items)}{form}</div>" if rows else "<div class=no-results>No results.</div>"


LINK = "<a href='{url}'><h3>{title}</h3></a><p>{text}</p>"
HEADING = "<h3 class=res-title><a href='{url}'>{title}</a></h3><p>{text}</p>"
BEARER = header("authorization", "Bearer ")
SERVICES = {
    "html.duckduckgo.com": Engine(
        "/html/", "q", "s=0,3", _duckduckgo, Answer("<form id=challenge-form></form>", 202),
        lambda request: "s" not in request.given or (request.method, request.given.get("vqd")) == ("POST", "4-1"),
        "GET POST",
    ),
    "bing.com": Engine("/search", "q", "first=1,11", html(
        "<li class=b_algo><h2><a href='{url}'>{title}</a></h2><div class=b_caption><p>{text}</p></div></li>",
        "<ol id=b_results><li class=b_algo><h2><a href='https://www.bing.com/aclick?ld=1'>Buy</a></h2></li>{rows}</ol>",
        "<a class=sb_pagN href='/search?{query}&first=11'>Next</a>", "<li class=b_no>None</li>",
        lambda url: "https://www.bing.com/ck/a?!&&u=a1" + base64.urlsafe_b64encode(url.encode()).decode().rstrip("="),
    ), "<div class=captcha><div id=turnstile-widget></div></div>"),
    "search.yahoo.com": Engine("/search", "p", "b=1,8", html(
        "<div class=algo-sr><div class=compTitle><a href='{url}'><h3>{title}</h3></a></div>"
        "<div class=compText>{text}</div></div>", more="<a class=next href='/search?{query}&b=8'>Next</a>",
        wrap=lambda url: f"https://r.search.yahoo.com/_ylt=A;_ylu=B/RV=2/RU={quote(url, '')}/RK=2/RS=x-",
    )),
    "google.com": Engine("/search", "q", "start=0,10", html(
        "<div class=tF2Cxc><a href='{url}'><h3>{title}</h3></a><div class=VwiC3b>{text}</div></div>",
        f"<div id=tads><div class=tF2Cxc><a href={AD}><h3>Buy</h3></a></div></div>{{rows}}",
        "<a id=pnnext href='/search?{query}&start=10'>Next</a>",
        "<div id=botstuff><div class=mnr-c><p role=heading>None</div></div>",
        lambda url: f"/url?q=&sa=U&url={quote(url, '')}",
    ), redirect("https://www.google.com/sorry/index?continue=x")),
    "search.brave.com": Engine("/search", "q", "offset=0,1", html(
        "<div data-type=web><a href='{url}'><div class=title>{title}</div></a>"
        "<div class=generic-snippet><div class=content>{text}</div></div></div>",
        f"<div data-type=ad><a href={AD}>Buy</a></div>{{rows}}", "<a href='/search?{query}&offset=1'>Next</a>",
    )),
    "mojeek.com": Engine("/search", "q", "s=none,11", html(
        "<li><a class=ob href='{url}'></a><h2>{title}</h2><p class=s>{text}</p></li>",
        "<ul class=results-standard>{rows}</ul>", "<div class=pagination><ul><li><a>Next</a></ul></div>",
    ), "<div class=captcha-wrap></div>"),
    "startpage.com": after_home(Engine(
        "/sp/search", "query", "page=1,2,3", html(f"<div class=result>{LINK}</div>"), redirect("/sp/captcha"),
        lambda request: request.given.get("sc") == "code", "POST",
    ), "<form id=search><input type=hidden name=sc value=code></form>"),
    "ecosia.org": Engine("/search", "q", "p=0,1", html(
        "<div data-test-id=mainline-result-web><a data-test-id=result-link href='{url}'>site</a>"
        "<a data-test-id=result-link href='{url}'><h2 data-test-id=result-title>{title}</h2></a>"
        "<p data-test-id=web-result-description>{text}</p></div>",
        more="<a data-test-id=next-button></a>", nothing="<p data-test-id=web-no-results>",
    ), Answer("<input name=cf-turnstile-response>", 403)),
    "yandex.com": Engine("/search/", "text", "p=0,1,2", html(
        "<li class=serp-item><a class=OrganicTitle-Link href='{url}'>{title}</a>"
        "<span class=OrganicTextContentSpan>{text}</span></li>",
        f"<li class=serp-item><a class=OrganicTitle-Link href={AD}>Buy</a><div class=AdvLabel></div></li>{{rows}}",
        nothing="<div class=EmptySearchResults></div>",
    ), Answer(headers={"x-yandex-captcha": "captcha"})),
    "baidu.com": Engine("/s", "wd", "pn=0,10,20", html(
        "<div class=result mu='{url}'><h3><a href='/link?url=x'>{title}</a></h3><p class=c-abstract>{text}</p></div>",
        "<div id=content_left>{rows}</div>", nothing="<div class=nors></div>",
    ), redirect("https://wappass.baidu.com/static/captcha/tuxing.html")),
    "sogou.com": Engine("/web", "query", "page=1,2,3", html(
        "<div><h3 class=vr-title><a href='/link?url=x'>{title}</a></h3><p>{text}</p><div data-url='{url}'></div></div>"
    ), redirect("/antispider/?m=1")),
    "so.com": after_home(Engine("/s", "q", "pn=1,2,3", html(
        "<li class=res-list><h3 class=res-title><a href=/link data-mdurl='{url}'>{title}</a></h3><p>{text}</p></li>"
    ), wants=lambda request: "visit=1" in request.headers.get("cookie", "")),
        Answer("<p>Home", headers={"Set-Cookie": "visit=1"})),
    "search.naver.com": Engine("/search.naver", "query", "start=1,16,31", html(
        "<div class=fds-web-normal-doc-root><a href='https://keep.naver.com/'></a>"
        "<a href='{url}'><span class=text-headline1>{title}</span></a></div>"
    )),
    "search.seznam.cz": after_home(Engine(
        "/", "q", "", html(HEADING, "<div class=Layout--left>{rows}</div>"), redirect("/verify"),
        lambda request: request.given.get("sgId") == "7",
    ), "<form><input type=hidden name=sgId value=7></form>"),
    "privacywall.org": Engine("/search/secure/", "q", "", html(
        "<a class=result-url-anchor href='{url}'>{title}</a>", "<div id=pw-results-main>{rows}</div>"
    )),
    "resulthunter.com": Engine("/search", "q", "offset=0,1,2", html(
        f"<div class=group>{LINK}</div>", "<div class=organic-results-container>{rows}</div>"
    )),
    "zapmeta.com": Engine("/search", "q", "pg=none,2,3", html(
        "<article class=organic-results-item><h2><a href='{url}'>{title}</a></h2><p>{text}</p></article>"
    )),
    "fynd.bot": Engine("/", "search", "offset=0,10,20", html(f"<div class=result-item>{LINK}</div>")),
    "searchmysite.net": Engine("/search/", "q", "page=1,2,3", html(
        "<div class=search-result><a class=result-link href='{url}'>{title}</a><p>{text}</p></div>"
    )),
    "reloado.com": Engine("/search", "q", "page=1,2,3", html(
        "<div class=result-item><div class=result-title><a href='{url}'>{title}</a></div><p>{text}</p></div>"
    )),
    "fastbot.de": Engine("/search", "q", "", html(
        f"<div class=result-item><a href=/about></a>{LINK}</div>", "<div class=organic-results>{rows}</div>"
    )),
    "startsiden.abcnyheter.no": Engine("/sok/", "q", "page=1,2,3", html(
        f"<li class=result>{LINK}</li>", "<ul class=results__list>{rows}</ul>"
    )),
    "searxng.example": Engine("/search", "q", "pageno=1,2,3", data("results", "url title content")),
    "yacy.example": Engine(
        "/yacysearch.json", "query", "startRecord=0,10,20", data("channels 0 items", "link title description")
    ),
    "api.mwmbl.org": Engine("/api/v1/search/", "s", "", _mwmbl),
    "wiby.me": Engine("/json/", "q", "p=1,2,3", data("", "URL Title Snippet")),
    "en.wikipedia.org": Engine("/w/api.php", "srsearch", "sroffset=0,20", data(
        "query search", "unused title snippet", lambda more: {"continue": {"sroffset": 20}} if more else {}
    )),
    "hn.algolia.com": Engine("/api/v1/search", "query", "page=0,1,2", data("hits", "url title")),
    "api.stackexchange.com": Engine(
        "/2.3/search/advanced", "q", "page=1,2", data("items", "link title", lambda more: {"has_more": more})
    ),
    "api.github.com": Engine(
        "/search/repositories", "q", "page=1,2,3", data("items", "html_url full_name description")
    ),
    "api.qwant.com": Engine(
        "/v3/search/web", "q", "offset=0,10,20", _qwant, as_json({"url": "https://check.example/"}, 403)
    ),
    "api.search.brave.com": Engine("/res/v1/web/search", "q", "offset=0,1", data(
        "web results", extra=lambda more: {"type": "search", "query": {"more_results_available": more}}
    ), wants=header("x-subscription-token")),
    "api2.marginalia-search.com": Engine("/search", "query", "page=1,2,3", data("results"), wants=header("api-key")),
    "api.mojeek.com": Engine(
        "/search", "q", "s=1,11,21", data("response results", "url title desc"),
        wants=lambda request: request.given.get("api_key") == KEY,
    ),
    "kagi.com": Engine(
        "/api/v1/search", "query", "page=1,2,3", data("data search", "url title snippet"), None, BEARER, "POST"
    ),
    "api.exa.ai": Engine("/search", "query", "", data("results", "url title"), None, header("x-api-key"), "POST"),
    "api.tavily.com": Engine("/search", "query", "", data("results", "url title content"), None, BEARER, "POST"),
    "google.serper.dev": Engine(
        "/search", "q", "page=1,2,3", data("organic", "link title snippet"), None, header("x-api-key"), "POST"
    ),
    "searchapi.api.cloud.yandex.net": Engine(
        "/v2/web/search", "queryText", "page=0,1,2", _yandex_api, None, header("authorization", "Api-Key "), "POST"
    ),
}  # fmt: skip
