"""These tests use the package as its users do. ctest puts it on the path, as `ascsim env` would."""

from pathlib import Path

import ascsim
import pytest

pytest_plugins = ["pytester"]
SOURCE = Path(__file__).with_name("kernels.asc")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def source():
    return SOURCE


@pytest.fixture(scope="session")
def kernels():
    return ascsim.load(SOURCE)


@pytest.fixture(scope="session")
def line_of():
    lines = SOURCE.read_text().splitlines()
    return lambda mark: next(number for number, line in enumerate(lines, 1) if f"// [{mark}]" in line)
