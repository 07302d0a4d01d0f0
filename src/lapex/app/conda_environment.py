"""The environment that Snakemake builds for the jobs, if it is called with `--sdm conda`.

Snakemake builds it again when the text of its two files changes. So they are written for each
call, and hold the lock's digest and the place where lapex is installed.
"""

import hashlib
import shlex
from pathlib import Path

import lapex
from lapex import records

FOLDER = Path(".snakemake/environment")
PATH = FOLDER / "lapex.yaml"
DEPLOYMENT = """\
#!/usr/bin/env bash
# The lock's digest is {digest}.
set -euo pipefail
python -m pip install --requirement {lock}
packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
printf '%s\\n' {source} >"$packages/lapex.pth"
"""


def write(checkout: Path) -> None:
    lock = checkout.absolute() / "workflow/envs/lock.txt"
    texts = {
        "lapex.yaml": lock.with_name("lapex.yaml").read_text(encoding="utf-8"),
        "lapex.post-deploy.sh": DEPLOYMENT.format(
            digest=hashlib.sha256(lock.read_bytes()).hexdigest(),
            lock=shlex.quote(str(lock)),
            source=shlex.quote(str(Path(lapex.__file__).parents[1])),
        ),
    }
    for name, text in texts.items():
        records.write_text(FOLDER / name, text)
