import threading

from snakemake.scheduling.job_scheduler import JobScheduler

from demarcate.workflow.process import cancel_scheduler_timers


def test_only_the_timers_of_snakemakes_scheduler_are_cancelled():
    before = set(threading.enumerate())
    JobScheduler._schedule_reevalutation(None, 60)
    [schedulers] = set(threading.enumerate()) - before
    users = threading.Timer(60, lambda: None)
    users.start()
    try:
        cancel_scheduler_timers()
        assert schedulers.finished.is_set()
        assert not users.finished.is_set()
    finally:
        schedulers.cancel()
        users.cancel()
