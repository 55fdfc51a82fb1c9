"""Sleep as a Hermes cron job: one for the profile, removed when sleep or the provider is turned off."""

from contextlib import suppress
from pathlib import Path

import vault_memory

from .vaults import open_vault

JOB_NAME = "vault-memory sleep"
_SCRIPT_NAME = "vault-memory-sleep.py"
_SCRIPT = f'''"""Written by vault-memory. To stop it, set sleep_every_hours = 0 in vault-memory.toml."""

from cron.jobs import list_jobs, remove_job
from plugins.memory import load_memory_provider

if provider := load_memory_provider("vault-memory"):
    provider.scheduled_sleep()
else:
    for job in list_jobs(include_disabled=True):
        if job["name"] == "{JOB_NAME}":
            remove_job(job["id"])
'''


def keep_in_step(home: Path, hours: int) -> None:
    from cron import jobs
    from filelock import FileLock

    script = home / "scripts" / _SCRIPT_NAME
    script.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(script.with_suffix(".lock"), timeout=5), jobs.use_cron_store(home):
        ours = [job for job in jobs.list_jobs(include_disabled=True) if job.get("name") == JOB_NAME]
        kept = next((job for job in ours if hours and job["schedule"].get("minutes") == 60 * hours), None)
        for job in ours:
            if job is not kept:
                jobs.remove_job(job["id"])
        if not hours:
            script.unlink(missing_ok=True)
        elif not script.exists() or script.read_text() != _SCRIPT:
            script.write_text(_SCRIPT)
        if hours and not kept:
            jobs.create_job(None, f"every {hours}h", name=JOB_NAME, script=_SCRIPT_NAME, no_agent=True, deliver="local")


def run(home: Path) -> None:
    """It prints nothing, so Hermes delivers nothing. A run that finds another in progress skips."""
    from hermes_cli.config import load_config

    if (load_config().get("memory") or {}).get("provider") != "vault-memory":
        keep_in_step(home, 0)
        return
    with open_vault(home) as memory, suppress(vault_memory.BusyError):
        keep_in_step(home, memory.sleep_every_hours)
        if memory.sleep_every_hours:
            memory.sleep()
