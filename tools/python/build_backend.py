"""Builds the wheel for pip. It has no requirements of its own, so it works without an index."""

from __future__ import annotations

import base64
import hashlib
import os
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def _install(prefix: Path, build: str | None) -> None:
    if build is None:
        build = str(prefix.with_name("build"))
        subprocess.run(["cmake", "-S", ROOT, "-B", build, "-DASCSIM_TESTS=OFF"], check=True)
        subprocess.run(["cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0)))], check=True)
    subprocess.run(["cmake", "--install", build, "--strip", "--prefix", prefix], check=True)


def _files(prefix: Path) -> dict[str, bytes]:
    site = prefix / "lib/ascsim/python/site-packages"
    files = {str(path.relative_to(site)): path.read_bytes() for path in sorted(site.glob("ascsim*/*"))}
    archive = prefix.with_name("simulator.tar")
    with tarfile.open(archive, "w") as tar:
        tar.add(prefix, ".")
    contents = archive.read_bytes()
    return files | {f"ascsim/simulator-{hashlib.sha256(contents).hexdigest()[:12]}.tar": contents}


def _record(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: str | None = None
) -> str:
    """The setting `build-dir` names a finished build to package, in place of a new one."""
    with tempfile.TemporaryDirectory() as scratch:
        _install(Path(scratch, "prefix"), (config_settings or {}).get("build-dir"))
        files = _files(Path(scratch, "prefix"))
    info = next(name for name in files if name.endswith("/METADATA")).removesuffix("/METADATA")
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: ascsim\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/RECORD"] = ("".join(_record(*each) for each in files.items()) + f"{info}/RECORD,,\n").encode()
    name = f"{info.removesuffix('.dist-info')}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for member, contents in files.items():
            wheel.writestr(member, contents)
    return name


def build_sdist(sdist_directory: str, config_settings: dict[str, str] | None = None) -> str:
    raise NotImplementedError("ascsim has no source distribution; pip installs it from a checkout or a git URL")
