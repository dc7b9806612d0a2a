import os
import subprocess
import sys
from pathlib import Path

import pytest

from fastmeta.cli import run


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the development data")
    return folder


@pytest.fixture(autouse=True)
def receipts(tmp_path_factory, monkeypatch):
    """Keeps the receipts of outputs out of the home folder."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture(scope="session", autouse=True)
def checked_run(request, tmp_path_factory):
    """The tests again with bounds checks, if that test is among those chosen. It runs beside this run, to save time."""
    is_chosen = any("again_with_bounds_checks" in item.name for item in request.session.items)
    if not is_chosen or os.environ.get("NUMBA_BOUNDSCHECK"):
        yield None
        return
    folder = tmp_path_factory.mktemp("checked")
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(folder)}
    options = "-qx", "-p", "no:cacheprovider", "--basetemp", folder / "tmp", "-k", "not (shared or manual or browser)"
    command, log = [sys.executable, "-m", "pytest", *options, Path(__file__).parent], folder / "log"
    with log.open("w") as file, subprocess.Popen(command, env=environment, stdout=file, stderr=file) as process:
        yield process, log
        process.kill()


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder. Returns its output, or its one line of error if it `fails`."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, fails=False):
        status = run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        errors = [line for line in err.splitlines() if not line.startswith("Compiling")]
        assert bool(status) == fails, err
        assert not fails or len(errors) == 1, err
        return errors[0] if fails else out

    return invoke


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("fastmeta.corpus.chunks.CHUNK_BYTES", 700)
    monkeypatch.setattr("fastmeta.corpus.formats.CHUNK_BYTES", 700)
    monkeypatch.setattr("fastmeta.corpus.chunks.CONTEXT_WORDS", 40)
