"""--ray, on a real cluster of two nodes."""

import asyncio
import ipaddress
import os
import re
import shutil
import signal
import socket
import ssl
import sys
import tempfile
import threading
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest
import trustme
from helpers import command, crawled, downloaded, has_ended, paths, reasons, refusal, running, saved, wait_for
from server import Answer, Site, page

import netrake
from netrake.engine.cluster import crew as cluster
from netrake.engine.cluster.actor import FarVisits, machine
from netrake.engine.cluster.crew import Cluster
from netrake.engine.opening.checks import check
from netrake.engine.sending import retries
from netrake.engine.visits.crew import Crew
from netrake.engine.visits.messages import Outcome, Purpose, Take, Visit
from netrake.fetch.browser.finding import why_no_browser
from netrake.fetch.exchange import ANY_NETWORK, Request
from netrake.fetch.guard import network_of_name
from netrake.reasons import Problem
from netrake.settings import Settings

pytest.importorskip("ray")
from ray_nodes import Nodes, actors_of, family, kill

pytestmark = pytest.mark.xdist_group("ray")
PDF = Answer(b"%PDF-1.4 " + bytes(3000), headers={"Content-Type": "application/pdf"})
ELSEWHERE = f"""
__path__ = {list(netrake.__path__)!r}
import netrake.engine.cluster.actor
netrake.engine.cluster.actor.machine = lambda: "another machine"
"""
PATIENT = """
import netrake.cli, netrake.engine.cluster.crew
netrake.engine.cluster.crew.TIME_FOR_THE_REST = 100
netrake.cli.main()
"""


@pytest.fixture(scope="module")
def nodes():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:  # sockets need a short path
        # The tests count on both actors, and on a busy machine one may start long after the other.
        patch.setattr(cluster, "TIME_FOR_THE_REST", 100)
        patch.setattr("helpers.NETRAKE", [sys.executable, "-c", PATIENT])
        nodes = Nodes(folder)
        try:
            patch.setenv("RAY_AUTH_TOKEN", nodes.env["RAY_AUTH_TOKEN"])
            nodes.start_second()
            yield nodes
        finally:
            nodes.close()


@contextmanager
def installed(nodes, files):
    """Another netrake on the second node."""
    (package := nodes.shadow / "netrake").mkdir()
    for name, text in files.items():
        (package / name).write_text(text)
    try:
        yield
    finally:
        shutil.rmtree(package)


def many(count):
    names = [f"/{number}" for number in range(count)]
    return {"/": page("Home", *names), **{name: page(name, "/") for name in names}}


def journal(folder):
    return netrake.job.folder.Folder(folder).journal.read_text()


def shares(folder):
    found = re.findall(r"Z (?:Ray node \S+ \((\w+)\)|the job's own process) made (\d+) visit", journal(folder))
    return {node or "here": int(visits) for node, visits in found}


def rows(job, table):
    plain = [
        {name: value for name, value in row.items() if name not in ("fetch", "seconds")} for row in job.rows(table)
    ]
    return sorted(plain, key=lambda row: (row["url"], row.get("page")))


def listeners(processes):
    sockets = [each for process in processes if not has_ended(process.pid) for each in process.net_connections()]
    addresses = [ipaddress.ip_address(each.laddr.ip) for each in sockets if each.status == "LISTEN"]
    return {str(getattr(address, "ipv4_mapped", None) or address) for address in addresses}


def test_rows_equal_a_local_run_and_cookies_and_certificates_reach_both_nodes(nodes, tmp_path):
    issuer, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("127.0.0.1").configure_cert(tls)
    issuer.cert_pem.write_to_path(ca_file := tmp_path / "ca.pem")
    pages = many(150)
    pages["/"] = Answer(pages["/"], headers={"Set-Cookie": "id=7"})
    pages["/3"] = page("Three", "/missing", "/paper.pdf")
    settings = {"per_site": 16, "markdown": True, "ca_file": ca_file, "browser": "no"}
    with Site(pages, tls=tls) as site:
        local = crawled(tmp_path / "local", site.url(), **settings)
        site.log.clear()
        pages["/robots.txt"] = lambda _: ca_file.unlink()  # from the second request on, no node can read it
        spread = crawled(tmp_path / "ray", site.url(), ray=nodes.address, **settings)
    assert len(paths(spread)) == 151
    for table in ("pages", "links", "failed", "skipped"):
        assert rows(spread, table) == rows(local, table)
    assert {request.headers.get("cookie") for request in site.log[2:]} == {"id=7"}
    made = shares(tmp_path / "ray")
    assert made.keys() == {nodes.head_id, nodes.second_id}
    assert min(made.values()) > 0
    assert sum(made.values()) == len(site.log)
    assert listeners(family(nodes.head) + family(nodes.second)) == {"127.0.0.1"}


def test_a_download_is_written_by_the_job_and_its_pages_are_drawn_by_actors(nodes, tmp_path):
    script = "<script>document.body.innerHTML += '<a href=/drawn.pdf>drawn</a>'</script>"
    pages = {"/": page("Home", "/a", "/get", "/plain.pdf") + script, "/a": page("A")}
    pages |= {
        path: Answer(PDF.body + path.encode(), headers=PDF.headers) for path in ("/get", "/plain.pdf", "/drawn.pdf")
    }
    draws = not why_no_browser(None)
    settings = {"types": "documents", "save_pages": True, "browser": "yes" if draws else "no"}
    with Site(pages) as site:
        local = downloaded(tmp_path / "local", site.url(), **settings)
        site.log.clear()
        job = downloaded(tmp_path / "job", site.url(), ray=nodes.address, **settings)
    assert len(saved(job)) == 4 + draws
    assert saved(job) == saved(local)
    assert rows(job, "files") == rows(local, "files")
    assert (site.asked("/get"), site.asked("/plain.pdf"), site.asked("/a")) == (2, 1, 1)
    assert shares(tmp_path / "job")["here"] == 2 + draws


def test_loopback_is_that_of_the_job_and_never_that_of_another_machine(nodes, tmp_path, monkeypatch):
    # The class of "localhost" then shows only when an actor looks it up, as that of a name in a hosts file does.
    monkeypatch.setattr(cluster, "network_of_name", lambda name: 0 if name == "localhost" else network_of_name(name))
    with installed(nodes, {"__init__.py": ELSEWHERE}), Site(many(20)) as site:
        pages = [f"http://{host}:{site.port}/{number}" for host in ("localhost", site.host) for number in range(20)]
        job = crawled(tmp_path / "job", *pages, ray=nodes.address, per_site=8, browser="no")
    assert not reasons(job, "failed")
    assert shares(tmp_path / "job") == {nodes.head_id: len(site.log), nodes.second_id: 0}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"__init__.py": "raise ModuleNotFoundError('No module named netrake')"}, "cannot import netrake"),
        ({"__init__.py": "", "version.py": "VERSION = '0.0.1'"}, "has netrake 0.0.1"),
    ],
)
def test_a_node_without_this_netrake_is_named_before_any_request(nodes, tmp_path, files, words):
    with installed(nodes, files), Site(many(1)) as site:
        line = refusal(command("crawl", site.url(), "--ray", nodes.address, "-q", cwd=tmp_path), 1)
    assert f"({nodes.second_id}) {words}" in line
    assert not site.log


def test_killed_actors_a_killed_node_and_a_killed_coordinator_lose_nothing_and_keep_the_pace(nodes, tmp_path):
    pages, held, folder = many(12), threading.Event(), tmp_path / "job"
    hang = Answer(hang=True)
    pages |= {path: [hang, pages[path]] for path in ("/1", "/2", "/3")}
    pages["/9"] = [lambda _: held.set() or hang, pages["/9"]]
    flags = "--retries", 0, "--per-site", 3, "--delay", 0.1, "--browser", "no", "-o", folder
    with Site(pages) as site:
        with running("crawl", site.url(), "--ray", nodes.address, *flags) as process:
            wait_for(lambda: site.asked("/3"))
            actors = nodes.actors()
            assert len(actors) == 2
            nodes.kill_second()
            kill(actors)
            assert held.wait(60)
            wait_for(lambda: all(site.asked(path) == 2 for path in ("/1", "/2", "/3")))
            left = actors_of(nodes.head)
            assert len(left) == 1
            left += family(process)
        wait_for(lambda: all(has_ended(each.pid) for each in left))
        times = [request.time for request in site.log]
        assert command("resume", folder, "--workers", 1).returncode == 0
    job = netrake.Job(folder)
    assert paths(job) == sorted(pages)
    assert journal(folder).count(" ended on Ray node") == 2
    assert min(later - earlier for earlier, later in pairwise(times[::3])) > 0.15  # three pauses, less the jitter


def test_a_local_cluster_is_on_loopback_is_silent_and_goes_at_ctrl_c(tmp_path):
    with tempfile.TemporaryDirectory() as scratch, Site({"/": page("Home"), "/slow": Answer(hang=True)}) as site:
        arguments = "extract", site.url(), site.url("/slow"), "--ray", "local", "--workers", 1, "--delay", 0
        env = os.environ | {"TMPDIR": scratch, "HOME": str(tmp_path)}
        with running(*arguments, stdout=-1, env=env, start_new_session=True) as process:
            assert msgspec.json.decode(process.stdout.readline())["meta"]["title"] == "Home"
            processes = family(process)
            assert listeners(processes) == {"127.0.0.1"}
            assert not [each for each in processes if "dashboard.py" in " ".join(each.cmdline())]
            os.killpg(process.pid, signal.SIGINT)
            output, messages = process.communicate()
        assert (process.returncode, output) == (130, "")
        assert "ray" not in messages.lower()
        wait_for(lambda: all(has_ended(each.pid) for each in processes))
        assert not list(Path(scratch).iterdir())
        assert not (tmp_path / ".ray").exists()


def visited(home, visit, **settings):
    async def once():
        visits = FarVisits(msgspec.msgpack.encode(check(Settings(sources=[visit.request.url], **settings))), home)
        visits.give(msgspec.msgpack.encode([visit]))
        try:
            return msgspec.msgpack.decode(await visits.take(), type=list[Outcome])[0]
        finally:
            await visits.close()

    return asyncio.run(once())


def test_an_actor_on_another_machine_refuses_its_own_loopback():
    with Site(many(0)) as site:
        visit = Visit(1, Request(site.url(), ANY_NETWORK), Purpose.ROOT)
        assert visited("another machine", visit).problem.code == "refused_address"
        assert not site.log
        assert visited(machine(), visit).record


def test_an_actor_writes_neither_a_file_nor_a_saved_page(tmp_path):
    take = Take(str(tmp_path / "partial"), "", "", "", False, 0)
    with Site({"/": page("Home"), "/get": PDF}) as site:
        visits = (Visit(1, Request(site.url(path), ANY_NETWORK), Purpose.PAGE, take=take) for path in ("/", "/get"))
        home, file = (visited(machine(), visit, download=True, save_pages=True) for visit in visits)
    assert (home.page_to_save, file.ask_as_file, file.file) == (page("Home").encode(), True, None)
    assert not list(tmp_path.iterdir())


def test_a_page_that_ends_every_actor_fails_in_the_end(tmp_path, monkeypatch):
    def submit(crew, visit):
        if visit.request.url.endswith("/1"):
            crew.done(Outcome(visit.number, problem=Problem("unreadable", "lost", retryable=True), lost=True))
        else:
            Crew.submit(crew, visit)

    monkeypatch.setattr(Cluster, "is_ready", Crew.is_ready)
    monkeypatch.setattr(Cluster, "submit", submit)
    monkeypatch.setattr(retries, "random", lambda: 0)
    with Site(many(3)) as site:
        job = crawled(tmp_path, site.url(), ray="local", retries=0)
    assert (paths(job), reasons(job, "failed")) == (["/", "/0", "/2"], {"/1": "unreadable"})


def test_an_address_that_does_not_answer_is_one_line(tmp_path):
    with socket.socket() as closed, Site(many(0)) as site:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        line = refusal(command("crawl", site.url(), "--ray", address, "-q", "-o", tmp_path), 1)
        assert command("resume", tmp_path, "--ray", "no", "--delay", 0).returncode == 0
    assert f"No Ray cluster answers at {address}" in line


@pytest.mark.parametrize("address", ["", "head", "head:0", "head:70000", "ray://head:10001"])
def test_a_wrong_address_is_refused(address):
    with pytest.raises(netrake.UsageError, match="--ray takes the HOST:PORT"):
        check(Settings(sources=["http://127.0.0.1/"], ray=address))


def test_missing_ray_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(netrake.UsageError, match=r"netrake\[ray\]"):
        check(Settings(sources=["http://127.0.0.1/"], ray="local"))
