import sys

import pytest

import kit
from kit import errors


def test_the_table_lists_every_class():
    classes = {name: value for name, value in vars(errors).items() if name.endswith("Error")}
    assert classes == errors.BY_NAME
    assert all(name in errors.__doc__ for name in classes)


@pytest.mark.anyio
@pytest.mark.parametrize("target", ["local", [sys.executable, "-m", "kit", "serve"]], ids=["local", "stdio"])
async def test_a_broken_manifest_is_one_class_on_every_transport(home, target):
    home.mkdir(exist_ok=True)
    (home / "sources.toml").write_text("not toml")
    async with kit.connect(target, allow_paid=True) as client:
        with pytest.raises(errors.ManifestError):
            await client.call("gather", {"ticker": "ACME"})
