"""Making vaults for tests."""

import json


def put(root, path, body, **front):
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"---\n{json.dumps(front)}\n---\n{body}" if front else body, encoding="utf-8")
    return file
