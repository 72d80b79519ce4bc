"""The ways to get the Python package, each with the example of the manual."""

import re
import sys


def write_example(ascsim):
    page = (ascsim.root / "docs/python.md").read_text()
    ascsim.write("add.asc", re.search(r"```cpp\n(.*?)```", page, re.DOTALL)[1])
    ascsim.write("test_add.py", re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])


def test_the_package_and_its_plugin_are_found_after_ascsim_env(ascsim):
    write_example(ascsim)
    ascsim.write("readme.py", re.search(r"```python\n(.*?)```", (ascsim.root / "README.md").read_text(), re.DOTALL)[1])
    python = f"{sys.executable} -B"
    script = f'eval "$({ascsim.program} env)"; {python} readme.py && {python} -m pytest --ascsim-strict'
    assert "3 passed" in ascsim.execute("bash", "-c", script).stdout


def test_a_wheel_carries_the_simulator(ascsim):
    write_example(ascsim)
    ascsim.env |= {"XDG_DATA_HOME": str(ascsim.folder / "data"), "PYTHONDONTWRITEBYTECODE": "1"}
    ascsim.execute(sys.executable, "-m", "venv", "--system-site-packages", "my env")
    setting = f"--config-settings=build-dir={ascsim.build}"
    ascsim.execute("my env/bin/python", "-m", "pip", "wheel", "--no-index", "--no-deps", setting, ascsim.root)
    ascsim.execute("my env/bin/python", "-m", "pip", "install", "--no-index", *ascsim.folder.glob("*.whl"))
    assert "3 passed" in ascsim.execute("my env/bin/python", "-m", "pytest", "--ascsim-arch=dav-2201").stdout
    assert f"ASCEND_HOME_PATH='{ascsim.folder}/data/" in ascsim.execute("my env/bin/ascsim", "env").stdout
