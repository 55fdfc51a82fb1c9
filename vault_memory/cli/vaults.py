"""Commands about whole vaults: starting one, and those that this machine knows."""

import shlex
import shutil
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, confirm, echo

from vault_memory.cli.frame import NOTHING, DryRun, Host, Outcome, can_ask, opened, plain_command
from vault_memory.cli.printing import dim, harmless
from vault_memory.core.errors import FileError, InputError
from vault_memory.core.settings import DEFAULT_MODEL, MULTILINGUAL

PANEL = "Set up"
_FOR_OTHER_LANGUAGES = f"If you write in other languages than English, run `vault-memory init --model {MULTILINGUAL}`."
_ARCHIVED = "Another {count:,} are archived by their status or folder, and are found only with --history."
_LISTED_FOLDERS = 12


@plain_command(PANEL)
def init(
    host: Host,
    folder: Annotated[Path | None, Argument(metavar="[FOLDER]", help="As --vault.")] = None,
    ignore: Annotated[
        list[str] | None, Option(help="A folder or .gitignore pattern that is never read. Repeatable.")
    ] = None,
    model: Annotated[
        str | None, Option(help='The embedding model, such as "multilingual".', show_default=False)
    ] = None,
    dry_run: DryRun = False,
) -> Outcome:
    """Create a vault, or adopt a folder of notes, and index it."""
    host.vault = folder or host.vault
    root = host.chosen_vault(even_unadopted=True).expanduser().resolve()
    preview = _preview(root, ignore or [])
    if not host.vault and any(chain(Path().glob("*.md"), Path().glob("*/*.md"))):
        echo(host.worded("To adopt the notes in the current folder instead, run `vault-memory init .`"), err=True)
    if dry_run:
        return preview._replace(text=f"{preview.text}\nNothing was changed. Run it without --dry-run to go ahead.")
    with opened(host, create=True) as memory:
        if ignore:
            memory.configure(ignore=preview.result["ignore"])
        if model:
            memory.choose_model(model)
        indexed, status = memory.sync().indexed, memory.status()
    lines = [
        preview.text,
        f"The vault at {root} is {status.state}, with {status.counts.get('notes', 0):,} notes.",
        *([_ARCHIVED.format(count=count)] if (count := status.counts.get("archived")) else []),
        *status.reasons,
        "",
        f"To use it, run commands inside that folder, add --vault {shlex.quote(str(root))}, or set VAULT_MEMORY_VAULT:",
        "  `vault-memory search WORDS` finds notes, and `vault-memory remember TEXT` writes one.",
        "  `vault-memory connect claude-code` or `vault-memory connect codex` gives it to that assistant.",
        "  For Hermes, run `hermes memory setup` and give it that folder.",
        *([_FOR_OTHER_LANGUAGES] if status.model == DEFAULT_MODEL else []),
    ]
    return Outcome(preview.result | {"indexed": indexed, "state": status.state}, harmless("\n".join(lines)))


def _preview(root: Path, more_to_ignore: list[str]) -> Outcome:
    """What would be read and where we would write. It writes nothing itself, not even a sidecar."""
    from vault_memory.storage.settings_file import SettingsFile
    from vault_memory.storage.sidecar import is_a_vault, sidecar_of, vault_around
    from vault_memory.storage.state import State
    from vault_memory.vault import ignore, scan, writes
    from vault_memory.vault.folder import Vault

    if root.is_file():
        raise FileError(root, "is a file; a vault is a folder")
    vault, added = Vault(root, sidecar_of(root)), [_as_pattern(root, pattern) for pattern in more_to_ignore]
    ignore.check(tuple(added), "--ignore")
    patterns = list(dict.fromkeys([*SettingsFile(vault, State(vault.sidecar), {}, False).current.ignore, *added]))
    with writes.naming(root):
        present = scan.sweep(root, vault.ignoring((), False)).files if root.is_dir() else {}
    hiding = vault.ignoring(tuple(patterns), vault.has_old_ignore_syntax())
    read = [path for path in present if not hiding.hides(path)]
    folders = Counter(f"{path.partition('/')[0]}/" if "/" in path else "top level" for path in read)
    listed = [f"{name} {count:,}" for name, count in folders.most_common(_LISTED_FOLDERS)]
    lines = [f"Vault:    {root}" + ("" if root.is_dir() else " (a new folder)")]
    if not is_a_vault(root) and (outer := vault_around(root.parent, even_unadopted=False)):
        lines.append(f"          It is inside the vault {outer}, which reads these notes already")
    if read:
        lines.append(f"Reads:    {len(read):,} notes: {', '.join(listed)}{', …' * (len(folders) > len(listed))}")
    if patterns:
        lines.append(f"Ignores:  {len(present) - len(read):,} notes, by {', '.join(patterns)}")
    for pattern in added:
        if not any(map(ignore.Ignore((pattern,)).hides, present)):
            lines.append(f"          {pattern} matches no note")
    lines.append(f"Writes:   {root / vault.home}" + (" only; your notes stay as they are" if vault.home else ""))
    lines.append(f"Index:    {vault.sidecar}")
    result = {"vault": str(root), "notes": len(read), "ignored": len(present) - len(read), "ignore": patterns}
    return Outcome(result | {"folders": dict(folders), "writes_in": str(root / vault.home)}, harmless("\n".join(lines)))


def _as_pattern(root: Path, given: str) -> str:
    """A shell completes a folder's whole path, which as a pattern would hide nothing."""
    path = Path(given).expanduser().resolve()
    is_whole = (Path(given).expanduser().is_absolute() or not (root / given).exists()) and path.exists()
    return f"/{path.relative_to(root).as_posix()}" if is_whole and root in path.parents else given


@plain_command(PANEL)
def vaults(
    host: Host,
    remove: Annotated[
        str | None, Option(help="Delete the sidecar of this vault, or with this name. No note is touched.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Remove without asking.")] = False,
) -> Outcome:
    """List the vaults that this machine has a sidecar for, or remove one's sidecar."""
    from vault_memory.storage.sidecar import sidecars

    known = sidecars()
    if remove is not None:
        return _remove(known, remove, yes)
    found = [
        {
            "vault": vault,
            "is_there": bool(vault) and Path(vault).is_dir(),
            "sidecar": str(sidecar),
            "bytes": sum(file.stat().st_size for file in sidecar.iterdir()),
        }
        for sidecar, vault in known.items()
    ]
    lines = [
        harmless(f"{one['vault'] or 'A vault last opened by an earlier release'}")
        + (" (not there now)" if one["vault"] and not one["is_there"] else "")
        + dim(f"\n  {one['sidecar']}  {int(str(one['bytes'])) / 1e6:,.1f} MB")
        for one in found
    ]
    return Outcome(found, "\n".join(lines) or "This machine has no sidecar.", 0 if found else NOTHING)


def _remove(known: dict[Path, str], name: str, yes: bool) -> Outcome:
    from vault_memory.core.concurrency import Guards
    from vault_memory.storage.sidecar import exclusive, sidecar_of
    from vault_memory.vault.writes import naming

    path = Path(name).expanduser().resolve()
    sidecar = next((one for one in known if name == one.name or one.resolve() == path or one == sidecar_of(path)), None)
    if not sidecar:
        raise InputError(f"this machine has no sidecar for {name}; `vault-memory vaults` lists them")
    what = harmless(f"the index, undo history and usage counts of {known[sidecar] or sidecar.name}")
    if not yes and can_ask() and not confirm(f"Delete {what}?", err=True):
        return Outcome({"removed": None}, "Nothing was removed.", NOTHING)
    with exclusive(sidecar, Guards.JOB, 0):
        pass  # refuses while a job runs. Windows cannot delete a lock that is held
    with naming(sidecar):
        shutil.rmtree(sidecar)
    return Outcome({"removed": str(sidecar)}, f"Removed {what}. Its notes are untouched.")
