import pytest

from speedref.films import framing, recorder
from speedref.matchlog.films import files, moments


@pytest.fixture
def new_database():
    """SQLite alone, since films are files whichever database has the log."""
    return lambda: ""


@pytest.fixture
def small_films(monkeypatch):
    """A film of a hundredth of the pixels, for tests of when and where it is kept."""
    for module in (framing, recorder, files, moments):
        monkeypatch.setattr(module, "FILM_SIZE", (72, 54))
