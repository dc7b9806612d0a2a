"""A real scheduler and worker processes, which these tests start on the loopback address."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import fastmeta
from fastmeta.corpus import passes
from fastmeta.ngrams.sorting import Sorter
from fastmeta.support import cluster as cluster_module

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(bool(os.environ.get("NUMBA_BOUNDSCHECK")), reason="runs no kernel of its own")
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def spawn(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", "scheduler.json"]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self):
        return self.spawn("worker", "--no-nanny", "--nthreads", "1", "--local-directory", ".")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    made = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        made.spawn("scheduler", "--port", "0"), made.add_worker(), made.add_worker()
        with distributed.Client(scheduler_file=made.folder / "scheduler.json", set_as_default=False) as made.client:
            made.client.wait_for_workers(2, timeout=60)
            made.address = json.loads((made.folder / "scheduler.json").read_text())["address"]
            yield made
    finally:
        for process in made.processes:
            process.kill()
            process.wait()


def leave_the_work_to_workers(monkeypatch):
    monkeypatch.delattr(passes, "tokenize_chunk")
    monkeypatch.delattr(Sorter, "sort")


def test_a_cluster_gives_the_local_result(command, texts, cluster, result, monkeypatch):
    expected = result(*command, output="local")
    leave_the_work_to_workers(monkeypatch)
    assert result(*command, "--scheduler", cluster.address) == expected and not list(Path().glob(".fastmeta*"))


def test_a_worker_s_problems_reach_the_user(texts, cluster, cli):
    (texts / "2.a.txt").write_bytes(b"Good.\n\xe9t\xe9\n")
    assert f"{texts / '2.a.txt'}, line 2" in cli("search", "the", "texts", "--scheduler", cluster.address, fails=True)
    corpus = fastmeta.Corpus(texts, skip_bad=True, scheduler=cluster.address)
    assert len(list(fastmeta.search("good", corpus))) and corpus.skipped_count == 1
    assert not list(Path().glob(".fastmeta*"))


def test_a_killed_worker_s_shards_are_made_by_another(texts, cluster, result, monkeypatch):
    command = "metaphors", "find", "texts"
    expected, victim = result(*command, output="local"), psutil.Process(cluster.processes[-1].pid)
    address = next(worker for worker, pid in cluster.client.run(os.getpid).items() if pid == victim.pid)
    leave_the_work_to_workers(monkeypatch)

    def kill_once_it_has_work():
        try:
            return any(cluster.client.processing()[address] or time.sleep(0.05) for _ in range(1000))
        finally:
            victim.kill()

    victim.suspend()
    with ThreadPoolExecutor() as pool:
        had_work = pool.submit(kill_once_it_has_work)
        assert result(*command, "--scheduler", cluster.address) == expected and had_work.result()
    cluster.add_worker()


def test_what_a_cluster_cannot_do_is_refused(texts, cli, monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        option = "--scheduler", f"127.0.0.1:{silent.getsockname()[1]}"
        assert "no Dask scheduler" in cli("search", "the", "texts", *option, fails=True)
        assert "not a pipe" in cli("search", "the", "-", *option, fails=True)
    with pytest.raises(fastmeta.FastmetaError, match="shared folder"):
        cluster_module._call(0, "absent/a.task", "", cluster_module.code_checksum())
    with pytest.raises(fastmeta.FastmetaError, match="install the same"):
        cluster_module._call(0, "absent/a.task", "", 0)
