import re

import pytest
from apps import SCRIPT, app, text
from server import Answer, Site, redirect

from netrake.fetch.browser import tab
from netrake.fetch.cookies import SiteCookies
from netrake.read.document import Document

ROWS = """const row = i => `<p style='height:100px;margin:0'>row ${i}</p>`;
    const range = (a, n) => [...Array(n).keys()].map(i => a + i);"""


def rows(rendered):
    return [int(number) for number in re.findall(r"row (\d+)", text(rendered))]


@pytest.mark.parametrize(
    "script",
    [
        "fetch('/slow').then(r => r.text()).then(t => setTimeout(() => out.textContent = t, 100))",
        "setTimeout(() => out.textContent = 'Drawn', 700)",
        "let n = 0, id = setInterval(() => { if (++n == 3) { out.textContent = 'Drawn'; clearInterval(id) } }, 100)",
        "import('/module.js')",
        "new Worker('/worker.js').onmessage = e => out.textContent = e.data",
        "new EventSource('/events').onmessage = e => out.textContent = e.data",
        "alert(); confirm(); open('/pop-up'); history.back(); onbeforeunload = () => 1; out.textContent = 'Drawn'",
        "const picture = new Image(); picture.onload = () => out.textContent = 'Drawn'; picture.src = '/a.png'",
        "const picture = new Image(); picture.src = '/a.png'; picture.decode().then(() => out.textContent = 'Drawn')",
        "out.innerHTML = '<img src=/a.png>'; out.firstChild.onload = () => out.textContent = 'Drawn'",
        "out.innerHTML = 'Drawn<img src=/a.png>'; out.lastChild.onerror = () => out.textContent = 'Broken'",
        "fetch('/echo', {method: 'POST', body: 'Drawn'}).then(r => r.text()).then(t => out.textContent = t)",
        "fetch('/moved').then(r => r.text()).then(t => out.textContent = t)",
        "out.textContent = 'awn'; out.attachShadow({mode: 'open'}).innerHTML = 'Dr<slot></slot>'",
    ],
)
def test_content_is_there_however_it_arrives(render, script):
    pages = {
        "/": app(script),
        "/slow": Answer("Drawn", delay=0.4),
        "/echo": lambda asked: asked.body,
        "/moved": redirect("/slow"),
        "/module.js": Answer("out.textContent = await (await fetch('/slow')).text()", headers=SCRIPT),
        "/worker.js": Answer("fetch('/slow').then(r => r.text()).then(postMessage)", headers=SCRIPT),
        "/events": Answer(
            "data: Drawn\n\n",
            headers={"Content-Type": "text/event-stream", "Content-Length": 99},
            hang=True,
            cut_after=13,
        ),
    }
    with Site(pages) as site:
        rendered = render(site.url())
    assert (text(rendered), rendered.note, rendered.location) == ("Drawn", None, None)
    assert site.asked("/") == 1
    assert site.asked("/pop-up") == site.asked("/favicon.ico") == 0


def test_a_network_that_never_goes_quiet_is_not_waited_for(render, monkeypatch):
    monkeypatch.setattr(tab, "REQUEST_SECONDS", 0.5)
    script = (
        "out.innerHTML = '<a href=/a>Drawn</a>'; fetch('/poll'); setInterval(() => fetch('/tick?' + Date.now()), 20)"
    )
    with Site(lambda asked: {"/": app(script), "/poll": Answer(hang=True)}.get(asked.path, "")) as site:
        rendered = render(site.url())
    assert text(rendered) == "Drawn"
    assert "/poll" in rendered.note


def test_links_count_from_the_address_that_the_page_gave_itself(render):
    with Site({"/": app("history.replaceState(null, '', '/shop/')")}) as site:
        assert Document(render(site.url()).html, site.url()).absolute("a") == site.url("/shop/a")


def test_every_row_of_a_list_that_recycles_its_elements_is_kept_in_order(render):
    update = "[...list.children].forEach((each, i) => each.textContent = 'row ' + (first + i))"
    body = "<div id=box style='height:600px;overflow:auto'><div style='height:4000px'><div id=list></div></div></div>"
    script = f"""{ROWS} list.innerHTML = range(0, 10).map(row).join('');
        box.onscroll = () => {{
          const first = Math.min(30, Math.floor(box.scrollTop / 100));
          list.style.transform = `translateY(${{first * 100}}px)`; {update} }}"""
    with Site({"/": app(script, body)}) as site:
        assert rows(render(site.url())) == list(range(40))


def test_a_listing_is_scrolled_to_its_end(render):
    script = f"""{ROWS} let count = 10; out.innerHTML = range(0, 10).map(row).join('');
        new IntersectionObserver(async ([seen]) => {{
          if (!seen.isIntersecting || count >= 40) return;
          await fetch('/more'); out.innerHTML += range(count, 10).map(row).join(''); count += 10 }}).observe(end)"""
    with Site({"/": app(script, "<hr id=end>"), "/more": Answer(delay=0.1)}) as site:
        rendered = render(site.url())
    assert rows(rendered) == list(range(40))
    assert rendered.note is None


def test_pictures_and_media_are_listed_but_not_fetched(start):
    render = start(pictures=True).render
    body = "<video src=/b.mp4></video><p style='height:9000px'></p><img loading=lazy src=/c.png width=9 height=9>"
    with Site({"/": app("new Image().src = '/a.png'", body)}) as site:
        assert sorted(render(site.url()).loaded) == [site.url(path) for path in ("/a.png", "/b.mp4", "/c.png")]
        assert len(site.log) == 1


@pytest.mark.parametrize(
    "answer",
    [
        app("onload = () => setTimeout(() => location.replace('/next'), 100)"),
        "<meta http-equiv=refresh content='0; url=/next'>",
    ],
)
def test_where_a_page_leads_is_returned_and_not_followed(render, answer):
    with Site({"/": answer}) as site:
        assert render(site.url()).location == site.url("/next")
        assert site.asked("/next") == 0


def test_a_page_sent_as_an_attachment_is_drawn(render):
    with Site({"/": Answer(app("out.textContent = 'é'"), headers={"Content-Disposition": "attachment"})}) as site:
        assert text(render(site.url())) == "é"


def test_a_script_is_fetched_once_for_many_pages_unless_it_forbids_that(render):
    pages = {
        "/": app("", "<script src=/kept.js></script><script src=/fresh.js></script>"),
        "/kept.js": Answer("out.textContent = 'Drawn'", headers=SCRIPT),
        "/fresh.js": Answer("", headers={**SCRIPT, "Cache-Control": "no-store"}),
    }
    with Site(pages) as site:
        assert [text(render(site.url())) for _ in range(2)] == ["Drawn", "Drawn"]
    assert (site.asked("/kept.js"), site.asked("/fresh.js")) == (1, 2)


@pytest.mark.parametrize("host", ["www.site.example", "localhost"])
def test_cookies_go_in_and_their_changes_come_out(render, host):
    pages = {
        "/": Answer(
            app("document.cookie = 'script=1'; document.cookie = 'old=; max-age=0'; fetch('/api')"),
            headers={"Set-Cookie": "page=1; HttpOnly"},
        ),
        "/api": Answer(headers={"Set-Cookie": "api=1; Max-Age=999"}),
        "/plain": app("out.textContent = 'Has ' + document.cookie"),
    }
    with Site(pages) as site:
        url, jar = f"http://{host}:{site.port}/", SiteCookies()
        jar.take(url, ["kept=1", "old=1"])
        for address, values in render(url, cookies=jar.dump()).cookies.items():
            jar.take(address, values)
        sent = [set(asked.headers["cookie"].split("; ")) for asked in site.log]
        assert text(render(url + "plain")) == "Has"
    assert sent == [{"kept=1", "old=1"}, {"kept=1", "page=1", "script=1"}]
    assert set(jar.header(url).split("; ")) == {"kept=1", "page=1", "script=1", "api=1"}


def test_a_library_may_replace_the_browsers_own_classes(render):
    script = """addEventListener('scroll', () => {}); out.textContent = 'Drawn';
        window.Event = window.Map = window.Set = function () { throw Error('not the same class') }"""
    with Site({"/": app(script)}) as site:
        assert "Drawn" in text(render(site.url()))
