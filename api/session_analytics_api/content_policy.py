"""What a browser may run and load for one of the Studio's files."""

import hashlib
import re
from base64 import b64encode
from pathlib import Path

_OWN_FILES_ONLY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_INLINE_SCRIPT = re.compile(rb"<script>(.*?)</script>", re.DOTALL)


def content_policy(file: Path) -> str:
    """Next starts a page with an inline script. That one is allowed by its hash, and no other."""
    scripts = _INLINE_SCRIPT.findall(file.read_bytes()) if file.suffix == ".html" else []
    hashes = (f"'sha256-{b64encode(hashlib.sha256(script).digest()).decode()}'" for script in scripts)
    return " ".join((f"{_OWN_FILES_ONLY}; script-src 'self'", *hashes))
