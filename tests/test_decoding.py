import gzip
import random
import sys
import tracemalloc
import zlib

import brotli
import pytest

from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = random.Random(1).randbytes(100_000).hex().encode()


def streamed_zstd(data):
    packer = zstd.ZstdCompressor()
    return packer.compress(data) + packer.flush()


PACKERS = [
    ("gzip", gzip.compress),
    ("X-GZip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=2)),
    ("zstd", zstd.compress),
    ("zstd", streamed_zstd),
]


def problem(*args):
    with pytest.raises(FetchFailed) as raised:
        decode(*args)
    return raised.value.problem


@pytest.mark.parametrize(("coding", "pack"), [*PACKERS, ("", bytes), ("identity", bytes)])
def test_a_body_is_unpacked_up_to_the_limit_and_no_further(coding, pack):
    assert decode(pack(TEXT), coding, len(TEXT)) == TEXT
    assert decode(pack(TEXT), coding, 1000, cut=True) == TEXT[:1000]
    assert decode(pack(b""), coding, 10) == decode(b"", coding, 10) == b""
    found = problem(pack(TEXT), coding, 199_999)
    assert found.code == "too_large" and "199,999" in found.message


@pytest.mark.parametrize(("coding", "pack"), PACKERS)
def test_a_stream_that_ends_early_is_cut_off_unless_a_part_will_do(coding, pack):
    short = pack(TEXT)[:-3]
    found = problem(short, coding, 10**6)
    assert (found.code, found.retryable) == ("cut_off", True)
    assert decode(short, coding, 10**6, cut=True)[:1000] == TEXT[:1000]


@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("zstd", streamed_zstd)])
@pytest.mark.parametrize("junk", [b"", b"\0\0\0", b"\n<!-- cached -->"])
def test_members_are_joined_and_junk_after_them_is_ignored(coding, pack, junk):
    assert decode(pack(TEXT) + pack(b"") + pack(b"end") + junk, coding, 10**6) == TEXT + b"end"


def test_a_gzip_member_may_end_anywhere_around_the_edge_of_a_slice():
    for size in range(65_490, 65_540):
        assert decode(gzip.compress(TEXT[:size], 0) + gzip.compress(b"end"), "gzip", 10**6) == TEXT[:size] + b"end"


def test_a_list_of_codings_is_undone_from_the_last():
    assert decode(brotli.compress(gzip.compress(b"text")), "gzip, identity,br", 100) == b"text"
    assert problem(b"x", "gzip," * 50, 100).code == "bad_answer"


@pytest.mark.parametrize("junk", ["utf-8", "UTF8", "none", "ISO-8859-1", "binary", "text/html", " "])
def test_a_value_that_is_no_coding_means_identity(junk):
    assert decode(b"text", junk, 100) == b"text"


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd", "compress", "rot13"])
def test_a_wrong_or_unknown_coding_is_named(coding):
    found = problem(b"<!doctype html><title>Plain</title>", coding, 1000)
    assert found.code == "bad_answer" and coding in found.message


def test_a_wrong_checksum_or_endless_empty_members_are_bad_answers():
    assert problem(gzip.compress(TEXT)[:-8] + bytes(8), "gzip", 10**6).code == "bad_answer"
    assert problem(gzip.compress(b"") * 100_000, "gzip", 10**6).code == "bad_answer"


@pytest.mark.parametrize(
    ("coding", "pack", "copies"), [("gzip", gzip.compress, 500), ("zstd", zstd.compress, 500), (*PACKERS[4], 1)]
)
def test_a_bomb_is_refused_in_little_memory(coding, pack, copies):
    bomb = pack(bytes(20_000_000)) * copies
    tracemalloc.start()
    try:
        assert problem(bomb, coding, 1_000_000).code == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()
