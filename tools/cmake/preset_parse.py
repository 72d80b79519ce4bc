"""Prints the cache variables of a CMakePresets.json as -D options. Some projects' build.sh runs this."""

import json
import sys
from pathlib import Path

path = Path(sys.argv[1]).resolve()
for name, entry in json.loads(path.read_bytes())["configurePresets"][0]["cacheVariables"].items():
    value = entry["value"] if isinstance(entry, dict) else entry
    print(f"-D{name}={value}".replace("${sourceDir}", str(path.parent)), end=" ")
