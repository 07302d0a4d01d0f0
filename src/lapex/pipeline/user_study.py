"""What the studies of a user's own problem share: choosing a folder that no other study has."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from lapex import records
from lapex.pipeline.console_mode import is_brief
from lapex.pipeline.runs import REFERENCE, SCALES
from lapex.support.errors import LapexError

FOLDERS = ("results", "figures", "report")
LONGEST_NAME, FORMAT_VERSION = 80, 1
BRIEF_NOTES = 10
LEFT_OVER = "left_over.txt"


def slug(text: str) -> str:
    """A name that is safe as a folder, in a shell and in a Snakemake pattern."""
    return re.sub(r"[^\w-]+", "_", text)[: LONGEST_NAME - 20].strip("_-") or "study"


def relative(path: str) -> str:
    return os.path.relpath(Path(path).expanduser().resolve())


class UserStudy:
    seeds: Sequence[int]

    def __init__(self, name: object, fallback: str, subject: dict[str, str], scale: str) -> None:
        """`subject` has a `source`, a `digest` of its contents, and the `question` asked of it.

        A table's also has its `sheet`, which is empty if none was named.
        """
        self.scale, self.subject = scale, subject | {"scale": scale}
        if name is None:
            self.wanted = slug(fallback)
            names = (self.wanted if n == 1 else f"{self.wanted}_{n}" for n in count(1))
            self.name = next(name for name in names if not self._holder(name))
            return
        self.name = self.wanted = str(name)
        if not re.fullmatch(rf"\w[\w-]{{0,{LONGEST_NAME}}}", self.name):
            raise LapexError(
                f"name= is a folder, so it takes up to {LONGEST_NAME} letters, digits, _ and -. "
                f"Try name={slug(self.name)}."
            )
        if holder := self._holder(self.name):
            raise LapexError(f"name={self.name} belongs to {holder}. Choose another name.")

    def _holder(self, name: str) -> str | None:
        """Describes whatever else already has the name, or returns None if the name is free."""
        if name.lower() in (REFERENCE, *SCALES):
            return "the thesis's reproduction"
        if not any(Path(folder, name).exists() for folder in FOLDERS):
            return None
        try:
            other = {"sheet": ""} | json.loads(Path("results", name, "study.json").read_bytes())
            same = {key for key, value in self.subject.items() if other[key] == value}
        except (OSError, ValueError, KeyError, TypeError):
            return "a folder that is already there"
        would_replace_real_results = self.scale == "smoke" and "scale" not in same
        has_moved = "digest" in same and not Path(other["source"]).exists()
        is_same_sheet = "sheet" not in self.subject or bool({"sheet", "digest"} & same)
        is_same_study = "question" in same and ("source" in same or has_moved) and is_same_sheet
        if is_same_study and not would_replace_real_results:
            return None
        place = other["source"] + (f", sheet {other['sheet']}" if other["sheet"] else "")
        return f"the {other['scale']}-scale study of {other['question']} in {place}"

    def claim(self) -> None:
        """Write study.json, which marks the folder as this study's."""
        text = json.dumps({"format_version": FORMAT_VERSION} | self.subject, indent=2)
        records.write_text(self.path("study.json"), text + "\n")

    def path(self, inner: str) -> str:
        return f"results/{self.name}/{inner}"

    @property
    def report(self) -> str:
        return f"report/{self.name}/index.html"

    def flag_left_over(self, current: Iterable[str]) -> list[str]:
        """List the results in the study's folders that aren't `current`, in a file beside them.

        They stay where they are, since a call with other keys may want them again.
        """
        known = {*map(Path, current), *(Path(self.path(n)) for n in ("study.json", LEFT_OVER))}
        working = [self.path(folder) for folder in ("logs", "checkpoints")]
        found = sorted(
            str(path)
            for folder in FOLDERS
            for path in Path(folder, self.name).rglob("[!.]*")
            if path.is_file() and path not in known and not any(map(path.is_relative_to, working))
        )
        Path(self.path(LEFT_OVER)).unlink(missing_ok=True)
        if found:
            heading = "These files aren't from the last call, and may be of other data or settings."
            records.write_text(self.path(LEFT_OVER), "\n".join([heading, *found, ""]))
        return found

    @staticmethod
    def listed(notes: Sequence[str]) -> list[str]:
        """Indent the notes for the console. In brief output, only the first are shown."""
        if is_brief() and len(notes) > BRIEF_NOTES + 1:
            more = f"{len(notes) - BRIEF_NOTES} more notes are in the report."
            notes = [*notes[:BRIEF_NOTES], more]
        return [f"  {note}" for note in notes]

    def introduction(self) -> list[str]:
        raise NotImplementedError

    def announcement(self) -> str:
        lines = [*self.introduction(), f"It writes results/{self.name} and {self.report}."]
        if self.name != self.wanted:
            lines[-1] += f" The name {self.wanted} belongs to {self._holder(self.wanted)}."
        if self.scale == "smoke":
            lines.append("Scale: smoke. Its numbers mean nothing.")
        return "\n".join(lines)
