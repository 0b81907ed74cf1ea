import io
import sys
from types import SimpleNamespace

import pytest

import bayeselo
from bayeselo.cli import main


@pytest.fixture
def saved(tmp_path):
    def save(content, name="games"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    def read_content(content, **options):
        return bayeselo.read(saved(content), **{"warn": pytest.fail} | options)

    return read_content


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `bayeselo` in this process, in the folder that `saved` writes to."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
