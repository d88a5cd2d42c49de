import shutil
from importlib.resources import files

import pytest

import melodicity
from tests.web.serving import serving


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("store")


@pytest.fixture(scope="session")
def running(store, tmp_path_factory):
    """One server for all tests, with the bundled music as its collection."""
    folder = tmp_path_factory.mktemp("collection")
    shutil.copytree(files("melodicity") / "examples", folder / "music")
    list(melodicity.batch(folder / "music", folder / "index", index=True, jobs=1))
    with serving(store, "--index", folder / "index") as client:
        yield client


@pytest.fixture
def server(running, store):
    """A client of the server, which has no pieces yet."""
    for path in store.iterdir():
        path.unlink()
    return running
