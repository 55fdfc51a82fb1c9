"""Checks on the vault's files. They read the files themselves, so they hold whatever state the index is in."""

import graphlib
import re
from collections import defaultdict

from vault_memory.core.errors import FileError
from vault_memory.jobs.derived import basis_of
from vault_memory.jobs.integrity import Inspection
from vault_memory.vault import links, scan
from vault_memory.vault.conversation import messages
from vault_memory.vault.document import RETIRED, Document
from vault_memory.vault.folder import Vault
from vault_memory.vault.links import Link
from vault_memory.vault.note import parse

_FILLED_IN_LATER = re.compile(r"\{\{|<%|\*$")  # by a template, or by a wildcard


class NoteChecks:
    def __init__(self, vault: Vault, inspection: Inspection) -> None:
        self._vault, self._inspection = vault, inspection
        self._notes: dict[str, Document] = {}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_alias: dict[str, list[str]] = defaultdict(list)
        self._by_time: dict[str, list[str]] = defaultdict(list)
        self._resolve = links.Resolver(self)

    def run(self, sweep: scan.Sweep) -> None:
        for path, problem in sorted(sweep.skipped.items()):
            self._inspection.found(problem.code, path, problem.message)
        for path in sorted(sweep.files):
            self._inspection.spend()
            self._read(path)
        # A link to an ignored note is not broken.
        for path in scan.sweep(self._vault.root).files:
            self._by_name[links.name_key(links.stem(path))].append(path)
        self._check_ids()
        self._check_links()
        self._check_history()

    def _read(self, path: str) -> None:
        self._inspection.audit.files += 1
        try:
            note = self._notes[path] = parse(path, self._vault.read(path))
        except FileError as error:
            self._inspection.found(error.code, path, error.cause, error.line)
            return
        for problem in note.problems:
            self._inspection.found(problem.code, path, problem.message, problem.line)
        if note.flag("pinned") and self._is_retired(note) and note.get("status") not in ("superseded", "merged"):
            self._inspection.found("pinned-archived", path, "it is pinned, but archived notes are never shown")
        for name in set(map(links.name_key, note.other_names)):
            self._by_alias[name].append(path)
        if note.is_conversation:  # by far the most text, and no later check needs it
            note.passages, note.body = [], ""
            self._by_time[links.began(path)].append(path)

    def _is_retired(self, note: Document) -> bool:
        return self._vault.is_archived(note.path) or note.get("status").lower() in RETIRED

    def _check_ids(self) -> None:
        first: dict[str, str] = {}
        for path, note in self._notes.items():
            if note.get("id") and first.setdefault(note.get("id"), path) != path:
                self._inspection.found("duplicate-id", path, f"has the same id as {first[note.get('id')]}", 2)

    def files_named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def also_called(self, name: str) -> list[str]:
        return self._by_alias.get(name, [])

    def conversations_holding(self, time: str, block: str) -> list[str]:
        begun_then = self._by_time.get(time, [])
        return [path for path in begun_then if any(said.block == block for said in messages(self._vault.read(path)))]

    def _targets(self, link: Link, source: str) -> list[str]:
        return self._resolve(link.target, link.block, source)

    def _check_links(self) -> None:
        """A plain link may name a note that is not written yet. Where names repeat, editors take the nearest."""
        missing: dict[str, list[tuple[str, Link]]] = defaultdict(list)
        for path, note in self._notes.items():
            self._inspection.spend(len(note.links))
            for link in note.links:
                targets = self._targets(link, path)
                is_plain = link.kind == "link" or note.is_theirs(link.kind)
                if len(targets) > 1 and (note.origin or not is_plain):
                    self._inspection.found(
                        "ambiguous-link", path, f"[[{link.target}]] could be {' or '.join(targets)}", link.line
                    )
                elif not (targets or is_plain or _FILLED_IN_LATER.search(link.target) or links.may_mean_a_file(link)):
                    missing[links.name_key(link.target)].append((path, link))
        for uses in sorted(missing.values(), key=lambda uses: -len(uses)):
            path, link = uses[0]
            elsewhere = f" (linked {len(uses)} times)" if len(uses) > 1 else ""
            self._inspection.found("broken-link", path, f"no note is called [[{link.target}]]{elsewhere}", link.line)

    def _linked(self, note: Document, kind: str) -> list[str]:
        return [
            path
            for link in note.links
            if link.kind == kind
            for path in self._targets(link, note.path)[:1]
            if path in self._notes
        ]

    def _check_history(self) -> None:
        supersedes = {path: older for path, note in self._notes.items() if (older := self._linked(note, "supersedes"))}
        superseded = {path for older in supersedes.values() for path in older}
        while cycle := _cycle(supersedes):
            self._inspection.found("supersede-cycle", cycle[0], "these supersede each other: " + " → ".join(cycle))
            del supersedes[cycle[0]]
            superseded -= set(cycle)  # recall hides none of them
        self._check_insights(superseded)

    def _check_insights(self, superseded: set[str]) -> None:
        for path, note in self._notes.items():
            if note.kind.is_derived and note.generated and not self._is_retired(note):
                sources = [self._notes[source] for source in set(self._linked(note, "derived_from")) - superseded]
                in_use = [
                    source for source in sources if not self._is_retired(source) or source.get("status") == "merged"
                ]
                said = (
                    ("\n\n".join(passage.text for passage in source.passages), source.flag("private"))
                    for source in in_use
                )
                if basis_of(said) != note.get("basis"):
                    self._inspection.found("stale-insight", path, "a note that it was drawn from has changed")


def _cycle(graph: dict[str, list[str]]) -> list[str]:
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []
