from pathlib import Path

import pytest

from fastmeta.cli import run


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the development data")
    return folder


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
