"""Where something was said. Privacy and several filters rest on it."""

from dataclasses import asdict, dataclass

from vault_memory.core.errors import InputError

CODING_AGENTS = {"claude-code": "Claude Code", "codex": "Codex"}  # by the platform that their turns are from


@dataclass(frozen=True)
class Place:
    """`user` and `channel` are ids with their platform, such as `telegram:42`. No `user` means the local one."""

    platform: str = ""
    profile: str = ""
    user: str = ""
    channel: str = ""
    group: bool = False
    project: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "project", self.project or "")  # callers pass None for no project
        if self.group and not self.channel:
            raise InputError("a group needs a channel id")

    @property
    def audience(self) -> str:
        """Notes with different audiences are never merged, and conversations never share a note."""
        return f"group {self.channel}" if self.group else self.user

    def frontmatter(self) -> dict[str, str | bool]:
        return asdict(self)
