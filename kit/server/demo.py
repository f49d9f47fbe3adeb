"""A throw-away store that holds the fictional companies of `data/demo`."""

import shutil
from pathlib import Path

from kit import settings
from kit.store import intake
from kit.store.store import Store


def demo_store(home: Path) -> Store:
    demo = settings.bundled_data() / "demo"
    store = Store(home)
    for company in sorted(path for path in (demo / "evidence").iterdir() if path.is_dir()):
        for version in sorted(company.glob("[0-9]")):
            intake.add(store, company.name, [version], replace=True)
    if (demo / "home").is_dir():
        shutil.copytree(demo / "home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    return store
