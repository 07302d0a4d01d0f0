"""What a job writes in its log, so that it can be told afterwards how the job ended.

A job that the system kills can't say so. Its log just stops, after the last note of its memory.
"""

import logging
import re
import threading
import time
from pathlib import Path

import psutil

STARTED, FINISHED, FAILED, INTERRUPTED = "Started.", "Finished.", "Failed:", "Interrupted."
CRASHED = "Fatal Python error"
"""What `faulthandler` writes when compiled code crashes."""
MEMORY_NOTE = re.compile(r"Memory: ([\d.]+) GB")
SAMPLING_SECONDS, NOTED_GROWTH = 0.25, 1.1


def note_memory_as_it_grows(log: logging.Logger) -> None:
    def watch() -> None:
        process, noted = psutil.Process(), 0.0
        while True:
            held = process.memory_info().rss / 1e9
            if held > NOTED_GROWTH * noted:
                log.debug("Memory: %.2f GB", held)
                noted = held
            time.sleep(SAMPLING_SECONDS)

    threading.Thread(target=watch, daemon=True).start()


def unexplained_end(path: Path) -> str | None:
    """Say what became of a job that is no longer running, unless it has said so itself."""
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    if STARTED not in text or any(end in text for end in (FINISHED, FAILED, INTERRUPTED)):
        return None
    if CRASHED in text:
        return f"crashed in compiled code. Its log, {path}, says where."
    held = max(map(float, MEMORY_NOTE.findall(text)), default=0)
    return (
        f"was killed when it held {held:.1f} GB of memory or more (log: {path}). If memory ran "
        "out, lower --cores, or on a cluster raise its mem_mb. The same command carries on."
    )
