import pytest

from netrake.sources import sitemaps
from netrake.sources.sitemaps import Sitemap, looks_like_sitemap, read_sitemap

A, B = "https://example.com/a", "https://example.com/é"
URLSET = f'<urlset xmlns="urn:x"><url><loc>{A}</loc></url><url><loc>\n {B}\n</loc></url></urlset>'


def pages(text):
    return read_sitemap(text.encode(), allow_text=False).pages


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_sitemap_is_read_in_any_unicode_encoding(encoding):
    body = URLSET.encode(encoding)
    assert looks_like_sitemap(body)
    assert read_sitemap(body, allow_text=False) == Sitemap([A, B])


def test_blank_lines_comments_and_stylesheets_may_come_first():
    assert pages(f'\n\n<!-- <html> -->\n<?xml version="1.0"?><?xml-stylesheet href="s.xsl"?>{URLSET}') == [A, B]


def test_an_index_lists_sitemaps_under_any_prefix():
    body = b"<s:sitemapindex><s:sitemap><s:loc>/map?part=1</s:loc></s:sitemap></s:sitemapindex>"
    assert read_sitemap(body, allow_text=False) == Sitemap(sitemaps=["/map?part=1"])


def test_pictures_videos_comments_and_a_broken_end_are_not_pages():
    assert pages(
        f"<urlset><url><n:image><n:loc>/1.jpg</n:loc></n:image><loc>{A}</loc><video:loc>/1.mp4</video:loc></url>"
        "<!-- <url><loc>/old</loc></url> --><url><loc/></url><url><loc>https://exam"
    ) == [A]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (b"/?a=1&amp;b=&#50;&#x33;", "/?a=1&b=23"),
        (b"/?a=1&copy=2&reg;", "/?a=1&copy=2&reg;"),
        (b" <![CDATA[/?a=<1>&amp;b]]> ", "/?a=<1>&amp;b"),
        (b"/&#xD800;&#9999999;", "/&#xD800;&#9999999;"),
        (b"/caf\xe9", "/caf%E9"),
        (b"/&own;", "/&own;"),
    ],
)
def test_only_the_escapes_of_xml_itself_are_undone(written, meant):
    body = b'<!DOCTYPE urlset [<!ENTITY own "x">]><urlset><url><loc>%s</loc></url></urlset>' % written
    assert read_sitemap(body, allow_text=False).pages == [meant]


@pytest.mark.parametrize(
    "feed",
    [
        f'<rss><channel><link>/home</link><item><atom:link rel="self" href="/x"/><link>{A}</link></item>'
        f"<item><description><![CDATA[<link>/no</link>]]></description><guid>{B}</guid></item>"
        '<item><guid isPermaLink="false">https://example.com/id</guid></item></channel></rss>',
        f'<feed><link href="/home"/><entry><source><link href="/x"/></source><link href="{A}"/></entry>'
        f"<entry><link rel='edit' href='/e'/><link href='{B}' rel='alternate'/></entry></feed>",
        f"<rdf:RDF><channel><link>/home</link><items/></channel><item><link>{A}</link></item>"
        f"<item><link>{B}</link></item></rdf:RDF>",
    ],
)
def test_a_feed_gives_one_page_for_each_entry(feed):
    assert pages(feed) == [A, B]


def test_text_is_a_sitemap_only_where_one_is_expected():
    body = f"\ufeff# pages\r\n{A}\r\n\r\n  {B} \r\nthe end".encode()
    assert read_sitemap(body, allow_text=True) == Sitemap([A, B])
    assert read_sitemap(body, allow_text=False) is None


@pytest.mark.parametrize(
    "body", [b"", b"Not found", b"<!DOCTYPE html><p>\nhttps://example.com/\n<urlset>", b"<?xml?><svg/>", b"<feedback>"]
)
def test_anything_else_is_no_sitemap(body):
    assert not looks_like_sitemap(body)
    assert read_sitemap(body, allow_text=True) is None


@pytest.mark.parametrize("root", [b"<urlset>", b"<rss><item>"])
@pytest.mark.parametrize("piece", [b"<loc", b"<loc><!--", b"<link><![CDATA[", b"<link ", b"<a:", b"<loc>"])
def test_unclosed_markup_does_not_take_quadratic_time(root, piece):
    assert read_sitemap(root + piece * 100_000, allow_text=False).pages == []


def test_a_sitemap_over_the_limit_says_that_it_was_cut(monkeypatch):
    monkeypatch.setattr(sitemaps, "MOST", 1)
    assert read_sitemap(URLSET.encode(), allow_text=False) == Sitemap([A], cut=True)
