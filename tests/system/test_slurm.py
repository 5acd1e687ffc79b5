"""Starts Debian's munged, slurmctld and slurmd, on loopback and with files of their own. It needs root."""

import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from nights import Nights

CONFIG = """
ClusterName=lanediff
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes={host} Default=YES
"""


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.fixture(scope="module")
def slurm_conf():
    host = socket.gethostname().split(".")[0]
    if os.getuid() != 0 or not socket.gethostbyname(socket.gethostname()).startswith("127."):
        pytest.skip("needs root, and a host name that stands for loopback, where the daemons listen")
    with tempfile.TemporaryDirectory(prefix="slurm-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        (folder / "slurm.conf").write_text(CONFIG.format(host=host, folder=folder, ports=free_ports(2)))
        environment = {**os.environ, "SLURM_CONF": str(folder / "slurm.conf")}
        daemons = []

        def start(*words):
            daemons.append(subprocess.Popen(words, env=environment, cwd=folder))

        try:
            start("/usr/sbin/munged", "--foreground", f"--key-file={folder}/key", f"--socket={folder}/munge.socket",
                  f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
            wait_for((folder / "munge.socket").exists)
            start("/usr/sbin/slurmctld", "-D")
            start("/usr/sbin/slurmd", "-D")
            wait_for(lambda: subprocess.run(["sinfo", "-h", "-o", "%t"], env=environment, capture_output=True,
                                            text=True).stdout == "idle\n")
            yield environment["SLURM_CONF"]
        finally:
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


@pytest.fixture
def nights(tmp_path, slurm_conf):
    """Its compiler kills shard 2 as often as the folder `kills` has folders."""
    nights = Nights(tmp_path / "a team's folder")
    nights.environment["SLURM_CONF"] = slurm_conf
    for value in range(1, 7):
        nights.add_case(f"c{value}", value, expected=min(value, 5))
    (nights.folder / "llc").write_text(
        '#!/bin/sh\nif [ "$SLURM_ARRAY_TASK_ID" = 2 ]; then\n'
        '  for kill in kills/*; do rmdir "$kill" && kill -KILL $PPID && exit; done\nfi\nexec llc-22 "$@"\n')
    (nights.folder / "llc").chmod(0o755)
    nights.configure("./llc", 'targets = ["gfx900", "gfx90a"]\n[slurm]\nresubmissions = 1')
    return nights


def test_slurm_with_a_task_killed_shards_and_one_machine_agree(nights):
    (nights.folder / "kills/1").mkdir(parents=True)
    on_slurm = nights.run("--slurm")
    assert on_slurm.returncode == 1 and "runs shard 2 of 4 again" in on_slurm.stderr, on_slurm.stderr
    verdicts = nights.verdicts()
    assert [one[-1] for one in verdicts] == ["pass"] * 10 + ["wrong"] * 2

    nights.environment["LANEDIFF_CACHE"] += "-shards"
    for index in "1234":
        nights.run("--shard", f"{index}/4", "--json", index)
    assert nights.lanediff("merge", *"1234", "--nightly", "nightly.toml").returncode == 1
    assert nights.verdicts() == verdicts

    nights.environment["LANEDIFF_CACHE"] += "-local"
    assert nights.run().returncode == 1 and nights.verdicts() == verdicts


def test_a_shard_that_always_dies_is_an_error(nights):
    for index in "12":
        (nights.folder / "kills" / index).mkdir(parents=True)
    refused = nights.run("--slurm")
    assert refused.returncode == 2 and "shard 2 of 4 gave no results" in refused.stderr
    assert nights.query("SELECT * FROM nights") == []


def test_a_job_for_a_gpu_asks_for_one(nights):
    nights.configure(job='devices = ["hip"]')
    refused = nights.run("--slurm")
    assert refused.returncode == 2 and "--gres=gpu:1" in refused.stderr and "generic resource" in refused.stderr
