"""Set up what is missing, in .venv, and then run marutsuke or its tests.

python run.py demo          or any other marutsuke command
python run.py test          further arguments go to pytest
python run.py --gpu serve   on Linux, the first time: install torch with CUDA
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CPU_TORCH = "https://download.pytorch.org/whl/cpu"

# A program that the tests start, and its package for apt and for Homebrew.
TEST_PROGRAMS = {
    "curl": ("curl", "curl"),
    "git": ("git", "git"),
    "chromium": ("chromium", "google-chrome"),
    "pg_ctl": ("postgresql", "postgresql"),
    "redis-server": ("redis-server", "redis"),
}


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - nothing else has checked it yet
        sys.exit("marutsuke needs Python 3.11 or later.")
    gpu = arguments[:1] == ["--gpu"]
    arguments = arguments[gpu:]
    testing = arguments[:1] == ["test"]
    install(gpu=gpu, testing=testing)
    if not testing:
        return subprocess.call([PYTHON, "-m", "marutsuke", *arguments])
    install_test_programs()
    # Three at a time, so each keeps to one thread. They start many processes, which need bytecode.
    quick = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
    return subprocess.call([PYTHON, "-m", "pytest", "-n3", *arguments[1:]], cwd=ROOT, env=quick)


def install(*, gpu: bool, testing: bool) -> None:
    """Nothing to do while the project's requirements are as they were last time."""
    stamp = VENV / ("installed-for-tests" if testing else "installed")
    requirements = (ROOT / "pyproject.toml").read_bytes() + (ROOT / "constraints.txt").read_bytes()
    if stamp.exists() and stamp.read_bytes() == requirements:
        return
    print("Installing into .venv. The first time takes a few minutes.", flush=True)
    first_time = not any(VENV.glob("installed*"))
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet"]
    if first_time and not gpu:
        torch = [*pip, "--no-deps", "--constraint", ROOT / "constraints.txt", "torch"]
        # A school's own mirror may have the CPU build. Otherwise PyTorch's index does.
        if subprocess.call(torch, stderr=subprocess.DEVNULL):
            subprocess.check_call([*torch, "--index-url", CPU_TORCH])
    subprocess.check_call([*pip, "--editable", ".[dev]" if testing else "."], cwd=ROOT)
    stamp.write_bytes(requirements)


def install_test_programs() -> None:
    elsewhere = {
        "pg_ctl": any(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")),
        "chromium": shutil.which("google-chrome")
        or Path("/Applications/Google Chrome.app").exists(),
    }
    missing = [name for name in TEST_PROGRAMS if not (shutil.which(name) or elsewhere.get(name))]
    if not missing:
        return
    for_apt, for_brew = zip(*(TEST_PROGRAMS[name] for name in missing), strict=True)
    if shutil.which("apt-get"):
        apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
        subprocess.check_call([*apt, "update"])
        subprocess.check_call([*apt, "install", "--yes", *for_apt])
    elif shutil.which("brew"):
        subprocess.check_call(["brew", "install", *for_brew])
    else:
        sys.exit(f"The tests need these programs on the PATH: {', '.join(missing)}.")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed, for the reason above. {error}")
    except KeyboardInterrupt:
        sys.exit(130)
