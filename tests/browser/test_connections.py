"""The guard, on everything that a page can connect with.

Every server is on loopback. To the guard, site.example is a public site, because it is reached through a proxy.
"""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
from base64 import b64encode
from hashlib import sha1
from pathlib import Path
from unittest.mock import patch

import pytest
import trustme
from apps import SCRIPT, app, text
from server import Answer, Site, redirect

from netrake.fetch.exchange import ANY_NETWORK, FetchFailed, Network

WAYS = """
    fetch(AT + 'fetch', {mode: 'no-cors'}); fetch('/moved', {mode: 'no-cors'});
    const request = new XMLHttpRequest(); request.open('POST', AT + 'xhr'); request.send('a');
    new EventSource(AT + 'events'); new WebSocket(AT.replace('http', 'ws') + 'socket');
    new Worker('/worker.js'); new SharedWorker('/worker.js');
    navigator.sendBeacon(AT + 'beacon'); new Image().src = AT + 'picture';
    document.body.insertAdjacentHTML('beforeend', `<link rel=stylesheet href=${AT}style><link rel=prefetch href=${AT}a>
        <link rel=preconnect href=${AT}><iframe src=${AT}frame></iframe><object data=${AT}object></object>
        <iframe sandbox=allow-scripts srcdoc="<script src=${AT}boxed><\\/script>"></iframe>`);
    document.head.append(Object.assign(document.createElement('script'), {src: AT + 'script'}));
    setTimeout(() => out.textContent = 'Drawn', 300);
"""
WORKER = "fetch(AT + 'worker', {mode: 'no-cors'}); new WebSocket(AT.replace('http', 'ws') + 'worker-socket')"


@pytest.fixture(scope="module")
def proxy():
    with Site({}) as site:
        yield site


@pytest.fixture(scope="module")
def behind_proxy(start, proxy):
    variables = {"http_proxy": proxy.url(), "no_proxy": "127.0.0.1,localhost,other.example"}
    proxied = patch.dict(os.environ, variables)  # for these calls only
    return proxied(proxied(start)(pictures=True).render)


def reaching_for(target):
    at = f"const AT = '{target}';"
    return {
        "http://site.example/": app(at + WAYS),
        "http://site.example/moved": redirect(target + "redirect"),
        "http://site.example/worker.js": Answer(at + WORKER, headers=SCRIPT),
    }


def test_where_loopback_is_open_a_page_reaches_it(behind_proxy, proxy):
    with Site({}) as local:
        proxy.pages = reaching_for(local.url())
        behind_proxy("http://site.example/", Network.LOOPBACK)
    ways = {"/fetch", "/redirect", "/xhr", "/events", "/socket", "/worker", "/style", "/script"}
    assert ways <= {asked.path for asked in local.log}


@pytest.mark.parametrize("host", ["other.example", "127.0.0.1"])
def test_a_public_page_makes_no_connection_to_loopback(behind_proxy, proxy, host):
    with Site({}) as local:
        proxy.pages = reaching_for(f"http://{host}:{local.port}/")
        rendered = behind_proxy("http://site.example/", ANY_NETWORK)
    assert "Drawn" in text(rendered)
    assert "did not load" in rendered.note
    assert local.connections == 0
    assert {asked.path for asked in proxy.log} <= set(proxy.pages)  # and Chromium asked for nothing of its own


def test_webrtc_sends_nothing(render):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        script = f"""const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{port}'}}]}});
            peer.createDataChannel('a'); peer.setLocalDescription(); setTimeout(() => out.textContent = 'Drawn', 400)"""
        with Site({"/": app(script)}) as site:
            assert text(render(site.url())) == "Drawn"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.recv(1)


def test_a_page_can_be_drawn_from_a_websocket(render):
    def greet(asked):
        key = asked.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        head = b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: %b\r\n\r\n"
        return Answer(raw=head % b64encode(sha1(key.encode()).digest()) + b"\x81\x05Drawn")

    script = "new WebSocket(`ws://${location.host}/socket`).onmessage = e => out.textContent = e.data"
    with Site({"/": app(script), "/socket": greet}) as site:
        assert text(render(f"http://site.example:{site.port}/")) == "Drawn"


def test_what_the_caller_forbids_is_not_asked_for(render):
    script = "fetch('/yes'); fetch('/no'); fetch('/moved'); new WebSocket(`ws://${location.host}/no`)"
    with Site({"/": app(script), "/moved": redirect("/no")}) as site:
        render(site.url(), may_load=lambda url: not url.endswith("/no"))
    assert sorted(asked.path for asked in site.log) == ["/", "/moved", "/yes"]


def test_the_users_headers_go_to_their_own_origin_only(render):
    with Site({}) as other, Site({"/moved": redirect(f"http://other.example:{other.port}/")}) as site:
        site.pages["/"] = app("fetch('/moved', {mode: 'no-cors'})")
        render(f"http://site.example:{site.port}/", headers={"X-Key": "secret", "Cookie": "id=secret"})
    assert [(asked.headers["x-key"], asked.headers["cookie"]) for asked in site.log] == [("secret", "id=secret")] * 2
    assert other.log[0].headers["user-agent"] == "netrake/test"
    assert "secret" not in repr(other.log)


def test_an_issuer_that_the_user_names_is_trusted_for_all_of_a_page(start, render, tmp_path):
    issuer, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("site.example").configure_cert(tls)
    issuer.cert_pem.write_to_path(tmp_path / "ca.pem")
    pages = {
        "/": app("fetch('/text').then(r => r.text()).then(t => out.textContent = t)"),
        "/text": Answer("Drawn", headers={"Set-Cookie": "__Host-id=1; Secure; Path=/"}),
    }
    with Site(pages, tls=tls) as site:
        url = f"https://site.example:{site.port}/"
        rendered = start(ca_file=str(tmp_path / "ca.pem")).render(url)
        with pytest.raises(FetchFailed) as failed:
            render(url)
    assert (text(rendered), failed.value.problem.code) == ("Drawn", "certificate")
    assert rendered.cookies == {"https://site.example/": ["__Host-id=1; Path=/; Secure"]}


def test_chromium_connects_to_nothing_and_probes_no_route(needs, tmp_path):
    alone = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]  # a network of loopback only
    traced = [*alone, "strace", "-f", "--seccomp-bpf", "-e", "trace=connect", "-o", tmp_path / "calls"]
    if not shutil.which("unshare") or subprocess.run([*traced, "true"], capture_output=True).returncode:
        pytest.skip("it takes strace and a network namespace")
    script = """import netrake, server
with server.Site({"/": "<link rel=preconnect href=http://127.0.0.2:9><script>document.title = 'Drawn'</script>"}) as s:
    print(s.port, next(iter(netrake.extract_many([s.url()], browser="yes", delay=0))).to_dict()["meta"]["title"])"""
    done = subprocess.run([*traced, sys.executable, "-c", script], cwd=Path(__file__).parents[1], capture_output=True)
    port, title = done.stdout.decode().split()
    assert (set(re.findall(r"port=htons\((\d+)\)", (tmp_path / "calls").read_text())), title) == ({port}, "Drawn")
