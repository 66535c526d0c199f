"""Notes cross a network only to a server that has proved its name. The server here is on loopback under another."""

import os
import socket

import psycopg
import pytest
import trustme

from monitor.demo.cluster import throwaway_cluster
from monitor.errors import DatabaseError
from monitor.source.tls import tls_defaults
from tests.postgres import fresh_database, wait_until
from tests.source.clinic import opened, set_up

NAME = "db.example.org"


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith("PG")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    """A database, and the file of the authority that issued its server's certificate for NAME."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    authority, ca_file = trustme.CA(), tmp_path_factory.mktemp("tls") / "authority.pem"
    authority.cert_pem.write_to_path(ca_file)
    issued = authority.issue_cert(NAME)
    with throwaway_cluster(settings={"listen_addresses": "127.0.0.1", "port": port}) as cluster:
        for name in ("server.crt", "server.key"):
            file = cluster.folder / "data" / name
            issued.private_key_and_cert_chain_pem.write_to_path(file)
            file.chmod(0o600)
            os.chown(file, cluster.folder.stat().st_uid, -1)
        with fresh_database(cluster) as database:
            set_up(database)
            yield database, ca_file


def url_of(database, ssl="on", host=NAME):
    database.admin.execute(f"ALTER SYSTEM SET ssl = {ssl}")
    database.admin.execute("SELECT pg_reload_conf()")
    wait_until(lambda: database.admin.execute("SHOW ssl").fetchone() == (ssl,))
    return f"postgresql://{database.role}@{host}:{database.server.port}/{database.name}?hostaddr=127.0.0.1"


def is_encrypted(url):
    with opened(url) as source:
        return source.connection.pgconn.ssl_in_use


def lines_to_add(url, cause):
    with pytest.raises(DatabaseError, match=cause) as failure:
        is_encrypted(url)
    return [line.strip() for line in failure.value.fix.splitlines() if line.startswith("  ")]


def test_an_unknown_authority_is_refused_and_both_ways_on_work(remote):
    database, ca_file = remote
    url = url_of(database)
    verified, unverified = lines_to_add(url, "certificate could not be verified")
    assert is_encrypted(url + verified.replace("/path/to/authority.pem", str(ca_file)))
    assert unverified == "&sslmode=require" and is_encrypted(url + unverified)


def test_the_machine_s_authorities_are_trusted_for_the_right_name_only(remote, monkeypatch):
    database, ca_file = remote
    monkeypatch.setenv("SSL_CERT_FILE", str(ca_file))
    assert is_encrypted(url_of(database))
    assert lines_to_add(url_of(database, host="other.example.org"), "certificate could not be verified")


def test_a_server_without_tls_is_refused_unless_it_is_this_machine(remote):
    database, _ = remote
    url = url_of(database, ssl="off")
    _, unencrypted = lines_to_add(url, "offers no TLS")
    assert not is_encrypted(url + unencrypted)
    assert not is_encrypted(url_of(database, ssl="off", host="localhost"))


@pytest.mark.parametrize("named_in", ["url", "environment"])
@pytest.mark.parametrize("stated", ["", "sslmode=prefer"])
def test_a_service_file_can_name_the_host_and_state_the_mode(remote, tmp_path, monkeypatch, named_in, stated):
    options = psycopg.conninfo.conninfo_to_dict(url_of(remote[0]))
    lines = ["[clinic]", *(f"{name}={value}" for name, value in options.items()), stated]
    (tmp_path / "services").write_text("\n".join(lines) + "\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    url = "postgresql://?service=clinic"
    if named_in == "environment":
        url = "postgresql://"
        monkeypatch.setenv("PGSERVICE", "clinic")
    assert is_encrypted(url) if stated else lines_to_add(url, "certificate")
    assert "PGSSLMODE" not in os.environ


@pytest.mark.parametrize(
    ("given", "environment", "verified"),
    [
        ({}, {}, False),
        ({"host": "/run/postgresql,127.0.0.2,::1,LOCALHOST"}, {}, False),
        ({"host": f"localhost,{NAME}"}, {}, True),
        ({"host": "localhost.example.org"}, {}, True),
        ({"host": "localhost", "hostaddr": "192.0.2.1"}, {}, True),
        ({}, {"PGHOST": NAME}, True),
        ({"host": NAME}, {"PGSSLMODE": "prefer"}, False),
    ],
)
def test_which_hosts_are_verified(monkeypatch, given, environment, verified):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert (tls_defaults(given).get("sslmode") == "verify-full") == verified


def test_a_home_folder_that_cannot_be_looked_into_leaves_the_systems_authorities(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / ("x" * 300)))
    assert tls_defaults({"host": NAME}).keys() == {"sslmode", "sslrootcert"}
