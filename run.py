"""Set up .venv beside this file, then make the example report or run the tests."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command], cwd=ROOT):
        sys.exit(status)


def install(what: str) -> None:
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    run(PYTHON, "-m", "pip", "install", "--quiet", "--editable", what)


def install_browser() -> None:
    if any(map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])):
        return
    debian = sys.platform == "linux" and platform.freedesktop_os_release()["ID"] == "debian"
    if debian and os.geteuid() == 0:
        run("apt-get", "update", "--quiet")
        run("apt-get", "install", "--yes", "--quiet", "chromium")
    else:
        run(PYTHON, "-m", "playwright", "install", "--with-deps", "chromium")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["example", "test"])
    options, for_pytest = parser.parse_known_args()
    if options.task == "example":
        install(".")
        run(PYTHON, "-m", "moodline", "analyze", "examples/posts.csv", "-o", "study")
    else:
        install(".[dev]")
        install_browser()
        os.environ["OMP_NUM_THREADS"] = "1"  # files run side by side, a core each
        run(PYTHON, "-m", "pytest", "-nauto", "--maxprocesses=4", "--dist=loadfile", *for_pytest)
