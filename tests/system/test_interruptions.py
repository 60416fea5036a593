import os
import random
import signal
import subprocess
import time

import psutil
import pytest
from system.running import call, command, fingerprints, only, run

pytestmark = pytest.mark.slow


def start(folder, *options):
    folder.mkdir(exist_ok=True)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Tests that run in the background would pass on that Ctrl-C is ignored.
    arguments = ["env", "--default-signal=INT", *command(*options)]
    return subprocess.Popen(arguments, cwd=folder, start_new_session=True, **quiet)


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def processes_in(folder):
    return [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(folder)]


def finished_jobs(folder):
    return sum("Finished" in log.read_text() for log in folder.glob("logs/**/*.log"))


def test_a_run_killed_twenty_times_ends_with_the_same_results(tmp_path, demo):
    chance = random.Random(0)
    kills = 0
    for attempt in range(20):
        process = start(tmp_path)
        # One kill after each of the first jobs spreads them over all methods.
        wait_until(lambda: finished_jobs(tmp_path) >= attempt or process.poll() is not None)  # noqa: B023
        time.sleep(chance.uniform(0.3, 4))
        if process.poll() is None:
            (os.killpg if attempt % 2 else os.kill)(process.pid, signal.SIGKILL)
            kills += 1
        process.wait()
        wait_until(lambda: not processes_in(tmp_path), seconds=60)
    run(tmp_path)
    assert kills >= 15
    assert fingerprints(tmp_path) == fingerprints(demo)
    assert not list(tmp_path.glob("results/**/*.partial*"))


def test_a_live_runs_lock_holds_and_ctrl_c_loses_nothing(tmp_path, demo):
    first = start(tmp_path, *only("demo_hic"))
    wait_until(lambda: finished_jobs(tmp_path) >= 1)
    os.killpg(first.pid, signal.SIGSTOP)
    try:
        assert "cannot be locked" in run(tmp_path, *only("demo_hic"), succeeds=False)
    finally:
        os.killpg(first.pid, signal.SIGCONT)
    os.killpg(first.pid, signal.SIGINT)
    assert first.wait(60) != 0
    wait_until(lambda: not processes_in(tmp_path), seconds=60)
    run(tmp_path, *only("demo_hic"))
    assert fingerprints(tmp_path) == fingerprints(demo, "demo_hic")


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_a_full_disk_is_named_and_the_next_run_finishes(tmp_path, demo):
    (tmp_path / "disk").mkdir()
    used_kb = sum(path.stat().st_size for path in (demo / "work/demo_hic").rglob("*")) // 1024
    script = f"""
        mount -t tmpfs -o size={used_kb + 300}k small disk && cd disk || exit 1
        "$@" && exit 1
        mount -o remount,size=1g . && "$@" && cp -r results ..
    """
    arguments = ["unshare", "--mount", "sh", "-c", script, "sh", *command(*only("demo_hic"))]
    assert "Free some space" in call(arguments, tmp_path)
    assert fingerprints(tmp_path) == fingerprints(demo, "demo_hic")
