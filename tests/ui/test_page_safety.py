import http.client
import json
import os
import shlex
import socket
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import pytest
from helpers import command, refusal, running
from server import Answer, Site

from .steps import button, column, expect, link

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><script>document.title = "ran"</script></svg>'


def ask(app, path, body=None, with_token=True, **headers):
    url = urlsplit(app.address)
    with closing(http.client.HTTPConnection(url.netloc)) as connection:
        target = (url.path if with_token else "/") + path
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", target, body, named)
        answer = connection.getresponse()
        return answer.status, answer.headers, answer.read()


@pytest.mark.parametrize(("path", "body"), [("", None), ("app.js", None), ("call/jobs", "{}"), ("upload?name=a", "a")])
def test_every_request_needs_the_token_and_its_own_host_and_origin(app, path, body):
    host = urlsplit(app.address).netloc
    assert ask(app, path, body, Origin=f"http://{host}")[0] == 200
    assert ask(app, path, body, with_token=False)[0] == 403
    assert ask(app, "x" * 32 + "/" + path, body, with_token=False)[0] == 403
    assert ask(app, path, body, Host=host.replace("127.0.0.1", "other.example"))[0] == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert ask(app, path, body, Origin=origin)[0] == 403
        assert ask(app, path, body, Origin=origin, Connection="Upgrade", Upgrade="websocket")[0] == 403


def test_it_listens_on_one_loopback_address_and_says_so_if_the_port_is_taken(app):
    url = urlsplit(app.address)
    assert url.hostname == "127.0.0.1"
    socket.create_server(("127.0.0.2", url.port)).close()  # which a listener on all addresses would not allow
    assert "Give another --port" in refusal(command("ui", "--no-open", "--port", url.port))


def test_the_browser_is_opened_with_an_address_that_works_once(tmp_path):
    (opener := tmp_path / "opener.py").write_text("import sys; print(sys.argv[1], flush=True)")
    environment = os.environ | {"BROWSER": shlex.join([sys.executable, str(opener), "%s"])}
    with running("ui", "--jobs", tmp_path, stdout=subprocess.PIPE, env=environment) as server:
        printed, opened = (SimpleNamespace(address=server.stdout.readline().strip()) for _ in range(2))
        status, headers, _ = ask(opened, "")
        assert (status, headers["Location"]) == (302, urlsplit(printed.address).path)
        assert (ask(opened, "")[0], ask(printed, "")[0]) == (403, 200)


@pytest.mark.parametrize(
    ("name", "body"),
    [("rows", "{}"), ("jobs", "["), ("jobs", '{"more": 1}'), ("overview", '{"job": 7}'),
     ("delete", '{"job": ".", "keep_files": false}'),
     ("advise", '{"values": 3}'), ("start", '{"values": {}}'), ("start", '{"values": {"sources": ["a b"]}}')],
)  # fmt: skip
def test_a_wrong_call_gets_one_line(app, name, body):
    status, _, answer = ask(app, f"call/{name}", body)
    assert status == 400
    assert len(json.loads(answer)["error"].splitlines()) == 1


def test_downloaded_pages_and_svg_are_never_the_apps_own(tab, app):
    app.site.pages.more |= {
        "http://yard.example/art/": '<script>document.title = "ran"</script><img src="drawing.svg">',
        "http://yard.example/art/drawing.svg": Answer(SVG, headers={"Content-Type": "image/svg+xml"}),
    }
    job = app.downloaded("art", "http://yard.example/art/", save_pages=True, browser="no")
    for name in ("drawing.svg", "index.html"):
        status, headers, _ = ask(app, "file?" + urlencode({"job": job.path, "path": f"files/{name}"}))
        assert (status, headers["Content-Type"]) == (200, "application/octet-stream")
        assert headers["Content-Disposition"].startswith("attachment")
        assert "sandbox" in headers["Content-Security-Policy"]
    for path in ("job.db", "files/../job.toml", job.path / "job.toml", "files/\0"):
        assert ask(app, "file?" + urlencode({"job": job.path, "path": path}))[0] == 404
    tab.goto(app.link(job, "pictures"))
    expect(tab.locator(".pictures img")).to_have_js_property("naturalWidth", 30)


def test_a_crawled_page_runs_nothing_asks_for_nothing_and_stays_text(tab, app):
    with Site({}) as own:
        url, title = own.url("/called"), f"<img src={own.url('/title')} onerror=alert(1)>"
        app.site.pages.more["http://yard.example/lively"] = f"""<title>{title}</title><base href="{url}">
            <link rel=stylesheet href="{url}"><link rel=preconnect href="{url}"><script src="{url}"></script>
            <meta name=description content="javascript:alert(1)">
            <style>@import "{url}"; @font-face {{ font-family: f; src: url({url}) }}
                h1 {{ color: rgb(1, 2, 3); font-family: f; background: url({url}) }}</style>
            <body onload="parent.document.title = 'ran'"><h1 onclick="parent.document.title = 'ran'">Lively</h1>
            <script>parent.document.title = 'ran'</script>
            <a href="{url}" target=_top style="background: url({url})">A link</a>
            <img src="{url}" srcset="{url} 2x"><iframe src="{url}"></iframe><video poster="{url}"></video>
            <svg><image href="{url}"/></svg><form action="{url}"><button>Send</button></form>"""
        job = app.crawled("lively", "http://yard.example/lively", depth=0, browser="no")
        tab.goto(app.link(job))
        expect(column(tab, "title")).to_have_text([title])
        button(tab, "Open row 1").click()
        expect(tab.get_by_role("dialog").get_by_role("link", name="javascript")).to_have_count(0)
        tab.keyboard.press("Escape")

        link(tab, "Fields").click()
        frame = tab.frame_locator("iframe")
        expect(frame.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        for number, selector in enumerate(("h1", "a", "button"), 1):
            frame.locator(selector).click(force=True)
            expect(tab.locator(".field")).to_have_count(number)
        expect(frame.locator("script, iframe, link, [href], [src], [onclick]")).to_have_count(0)
        assert tab.title() == "lively · netrake"
        assert own.connections == 0
