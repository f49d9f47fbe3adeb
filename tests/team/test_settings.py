"""What is refused before any request. Nothing here builds a bucket's client."""

import pytest

from kit.errors import InputError, NotAllowedError
from kit.store.bucket.address import Address
from tests.stores import without_aws_settings


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    without_aws_settings(monkeypatch)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "an-access-key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-secret-key")


@pytest.mark.parametrize("unset", [["AWS_SECRET_ACCESS_KEY"], ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]])
def test_without_keys_none_are_looked_for(monkeypatch, unset):
    for name in unset:
        monkeypatch.setenv(name, " ")
    with pytest.raises(NotAllowedError, match="needs keys"):
        Address.of("s3://bucket")


def test_a_url_gives_a_bucket_and_a_prefix():
    assert str(Address.of(" S3://team-a/kit/prod/ ")) == "s3://team-a/kit/prod"
    assert (Address.of("s3://team-a/").prefix, Address.of("s3://team-a").bucket) == ("", "team-a")
    assert "a-secret-key" not in repr(Address.of("s3://team-a"))


@pytest.mark.parametrize(
    "url", ["bucket/x", "s3://", "s3://bkt/../x", "s3://bkt//x", "s3://id:hunter2@bkt/x"]
)
def test_a_mistyped_url_is_refused_unquoted(url):
    with pytest.raises(InputError, match="cannot be read") as refused:
        Address.of(url)
    assert "hunter2" not in str(refused.value)


def test_plain_http_to_another_machine_needs_consent(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://storage.invalid:8333")
    with pytest.raises(NotAllowedError, match="AWS_ALLOW_HTTP"):
        Address.of("s3://bucket")
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    assert Address.of("s3://bucket").endpoint == "http://storage.invalid:8333"


def test_offline_and_the_demo_keep_off_the_bucket(command, monkeypatch):
    monkeypatch.setenv("KIT_STORE", "not a URL, so that any use of it fails")
    assert "Offline" in command("ls", "--offline").err
    assert command("ls", "ACME", "--server", "demo").status == 0
    assert "takes no --store" in command("serve", "--server", "demo", "--store", "s3://bucket").err
