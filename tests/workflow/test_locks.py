import fcntl

from midrib.jobs.locks import clear_stale_locks


def test_locks_are_cleared_only_when_no_other_run_is_alive(tmp_path):
    for state, other_is_alive in (tmp_path / "busy", True), (tmp_path / "killed", False):
        lock = state / "locks" / "0.output.lock"
        lock.parent.mkdir(parents=True)
        lock.touch()
        with (state / "alive").open("w") as other:
            if other_is_alive:
                fcntl.flock(other, fcntl.LOCK_SH)
            clear_stale_locks(state)
        assert lock.exists() == other_is_alive
