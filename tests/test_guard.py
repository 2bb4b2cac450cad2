import pytest

from netrake.fetch.exchange import Network
from netrake.fetch.guard import network_of, network_of_name

ADDRESSES = {
    0: "8.8.8.8 172.32.0.1 2606:4700::1 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1",
    Network.LOOPBACK: "127.0.0.1 127.9.9.9 0.0.0.0 :: ::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::",
    Network.PRIVATE: "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 198.18.0.1 0.1.2.3 224.0.0.1 255.255.255.255 "
    "fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:c0a8:101::",
    Network.LINK_LOCAL: "169.254.1.1 fe80::1 fe80::1%eth0 ::ffff:169.254.1.1 64:ff9b::a9fe:101",
}
NAMES = {
    0: "example.com example.com. localhost.example.com local.example milan.example 10.0.0.1.example.com",
    Network.LOOPBACK: "localhost LOCALHOST. app.localhost 127.1 0x7f000001 2130706433",
    Network.PRIVATE: "intranet intranet. printer.local db.internal nas.lan tv.home.arpa",
}


@pytest.mark.parametrize("network", ADDRESSES)
def test_an_address_is_classed_by_where_it_leads(network):
    for ip in ADDRESSES[network].split():
        assert network_of(ip) == network_of_name(ip) == network_of_name(f"[{ip}]") == network, ip


@pytest.mark.parametrize("network", NAMES)
def test_a_name_is_classed_without_a_look_up(network):
    for name in NAMES[network].split():
        assert network_of_name(name) == network, name
