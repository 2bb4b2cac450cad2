"""Templates, picks, paging and limits, on recipes of our own."""

import json
import random
from urllib.parse import parse_qs, unquote

import pytest
from driving import SHIPPED, drive, engine_of, search
from server import Answer, redirect
from standin_parts import as_json

from netrake.errors import UsageError
from netrake.recipes.calls import Call
from netrake.recipes.planning import plan

PAGE = """<h1> Grey  Heron </h1><a class=r href="/go?to=https%3A%2F%2Fb.example%2F&n=2" data-x='{"a": [1, 2]}'>one</a>
<script>var d = {"t": "<b>x</b> \\u0026 y", "id": "21a"}; more();</script><i>aMOpcm9u</i>"""
ODD = [*"ab1 /?#&=%+{}\"'\\:@.;|\r\n\t\0é写😀", "..", "%2F", "{key:k}", "{page}", "//other.example"]


def picking(pick):
    return engine_of(f"""[steps.s]
        url = "https://a.example/"
        results = [{{ url = "$url", title = {json.dumps(pick)} }}]""")


def odd_text(chance):
    return "".join(chance.choices(ODD, k=chance.randrange(1, 9)))


@pytest.mark.parametrize(
    ("pick", "found"),
    [
        ("h1", "Grey Heron"),
        ("h1 >> make:slug", "grey-heron"),
        ("h1 >> make:lower >> regex:g(r)", "r"),
        ("//a/@href >> param:to", "https://b.example/"),
        ("xpath:count(//a)", "1"),
        ("a.r >> @data-x >> json:a >> make:joined", "12"),
        ("script >> regex:d = (.*) >> json:t >> css:body", "x & y"),
        ('script >> regex:"t": "(.*?)" >> decode:json', "<b>x</b> & y"),
        ("script >> regex:d = (.*) >> json:id >> decode:base58", str(58 * 58 + 9)),
        ("i >> decode:base64", "héron"),
        ("text:a%20b >> decode:percent", "a b"),
        ("text:<r><u>1</u></r> >> xml://u", "1"),
        ("header:X-Total", "7"),
        ("$status >> is:200 >> text:{words}: {} on page {page*2+1}", "grey heron: 200 on page 3"),
        ("$status >> is:404", ""),
        ("$words >> url:https://a.example/{}?l={lang|en}", "https://a.example/grey%20heron?l=en"),
        (["h2", "json:title", "xml://h1", "a"], "one"),
    ],
)
def test_a_pick(pick, found):
    assert search(picking(pick), answer=Answer(PAGE, headers={"X-Total": "7"})).results[0].title == found


def test_a_value_arrives_whole_and_never_leaves_its_place():
    recipe, chance = engine_of("""
        [every_step]
        url = "https://a.example/in/{words}/end"
        query = { q = "{words}", absent = "{lang}" }
        headers = { x-words = "{words}" }
        links = [{ url = "a" }]
        [steps.form]
        form = { q = "{words}" }
        [steps.json]
        json = { q = ["{words}", "{lang}"], n = "{page+1}", text = "{ id }", on = true }
    """), random.Random(1)  # fmt: skip
    for _ in range(1000):
        words = odd_text(chance)
        if words in (".", ".."):
            with pytest.raises(UsageError):
                plan(recipe, Call("ours", "form", {"words": words}), {})
            continue
        form, body = (plan(recipe, Call("ours", step, {"words": words}), {}) for step in ("form", "json"))
        path, _, query = form.url.partition("?")
        assert [unquote(piece) for piece in path.split("/")[2:]] == ["a.example", "in", words, "end"]
        assert parse_qs(query) == parse_qs(form.body.decode()) == {"q": [words]}
        assert json.loads(body.body) == {"q": [words], "n": 2, "text": "{ id }", "on": True}
        assert form.headers["x-words"].isascii() and form.headers["x-words"].isprintable()


def test_no_chain_of_stages_raises_on_any_answer():
    stages = (
        "a|*|//a/@href|xpath:1 div 0|xpath:.|xml://*|xml:/r/@a|@href|json:@|json:*|json:[0]|json:a.b[]|json:keys(@)"
        "|json:sort(@)|json:to_number(@)|json:max_by(@, &a)|json:ceil(a)|json:a[::0]|regex:.|regex:(x)?"
        "|regex:\\C|param:to"
        "|header:location|$url|decode:base64|decode:base58|decode:percent|decode:json|make:slug|make:joined|is:1"
        "|text:{}{}|url:{}|url:https://a.example/{}|guess:results|guess:next"
    ).split("|")
    bodies = [PAGE, b"\xff\xfe\0", "", "<r a='1'><a/></r>", '{"a": NaN}', '{"a": 1e999}', '["\\ud800", 1, null, [{}]]']
    bodies += ['[{"a": 1}, {"a": "x", "url": "http://["}]', "[" * 3000, "9" * 5000, '{"a": {"b": [true]}}']
    chance, found = random.Random(2), 0
    for _ in range(1000):
        recipe = picking(" >> ".join(chance.choices(stages, k=chance.randrange(1, 5))))
        for body in chance.sample(bodies, 3):
            found += any(each.title.encode() for each in search(recipe, answer=Answer(body)).results)
    assert found > 200


def test_no_shipped_step_takes_a_strange_answer_for_success():
    strange = [
        Answer(""),
        Answer("null"),
        as_json({"data": 1}),
        Answer("<p>Hello"),
        Answer(b"\x89PNG\xff"),
        Answer(status=500),
    ]
    for recipe in SHIPPED:
        for address in recipe.addresses:
            for answer in strange:
                run = drive(recipe, SHIPPED.match(address.example), answer=answer)
                assert run.problems and not run.files, (address.example, answer)


LISTING = """[steps.s]
url = "https://a.example/list"
query = { p = "{page}" }
links = [{ each = "json:items", url = "text:{}" }]
empty = "json:items == `[]`"
"""


@pytest.mark.parametrize(
    ("more", "pages", "links"),
    [
        ("next = {}", ["a", "b", "", "c"], "ab"),
        ("next = {}", ["ab", "c", "c", "d"], "abc"),
        ("next = {}\npages = 2", ["a", "b", "c"], "ab"),
        ('next = { when = "json:more" }', ["a", "", "b"], "ab"),
        ('next = { when = "json:items == `[]`" }', ["", "", "", "a"], ""),
    ],
)
def test_where_a_listing_ends(more, pages, links):
    def answer(method, host, path, query, *_):
        page = int(query[2:])
        return as_json({"items": [f"/{name}" for name in pages[page - 1]], "more": page < len(pages)})

    run = search(engine_of(LISTING + more), answer=answer)
    assert ("".join(link[-1] for link in run.links), run.problems) == (links, [])


def test_only_web_addresses_come_out_of_an_answer():
    items = ["file:///etc/passwd", "javascript:x()", "http://[", "https://me:secret@b.example/", "//b.example/a b#top"]
    assert search(engine_of(LISTING), answer=as_json({"items": items})).links == ["https://b.example/a%20b"]
    assert search(engine_of(LISTING), answer=redirect("file:///etc/passwd")).codes == ["bad_redirect"]


@pytest.mark.parametrize(("status", "method"), [(302, "GET"), (307, "POST")])
def test_a_redirect_keeps_the_body_only_when_asked_to(status, method):
    def answer(method, host, path, *_):
        return redirect("/moved", status) if path == "/list" else as_json({"items": ["x"]})

    run = search(engine_of(LISTING + 'form = { q = "{words}" }'), answer=answer)
    assert (run.plans[1].method, run.plans[1].url, run.links) == (
        method,
        "https://a.example/moved",
        ["https://a.example/x"],
    )


@pytest.mark.parametrize(
    "pick", ["json:" + " | ".join(["[@, @]"] * 40), " >> ".join(["text:{}{}{}{}aaaa", "regex:.?.?"] * 30)]
)
def test_a_pick_that_explodes_is_stopped(pick):
    assert search(picking(pick), answer=Answer('["aaaa"]')).codes == ["recipe_error"]


def test_a_step_gives_at_most_ten_thousand_things():
    for count, codes in ((10_000, []), (10_001, ["recipe_error"])):
        run = search(engine_of(LISTING), answer=as_json({"items": [f"/{n}" for n in range(count)]}))
        assert run.codes == codes
    assert "over 10,000 things" in run.problems[0].message


def test_a_site_s_words_cannot_steer_the_terminal():
    run = search(engine_of(LISTING + 'error = "json:error"'), answer=as_json({"error": "\x1b[2Jno\nway" + "!" * 999}))
    assert run.problems[0].message.isprintable() and len(run.problems[0].message) < 300
