"""Build the wheel, install it away from the checkout, and train from a read-only installation."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--wheel", "-o", folder], check=True)
    venv.create(folder / "env", with_pip=True)
    scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    (wheel,) = folder.glob("*.whl")
    subprocess.run([scripts / "python", *install, wheel], check=True)

    # Permissions would not stop root, but a file where the cache's folder belongs stops anyone.
    (package,) = (folder / "env").rglob("site-packages/wordvane")
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()

    def wordvane(arguments: str) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            [scripts / "wordvane", *arguments.split()],
            cwd=folder,
            env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")},
            capture_output=True,
            encoding="utf-8",
        )
        assert not done.returncode, done.stderr
        return done

    (folder / "in.txt").write_text("She ate her dog's homework in the café.", "utf-8")
    assert "Compiling" in wordvane("train skipgram in.txt -o out.wv").stderr
    assert "Compiling" not in wordvane("train skipgram in.txt -o out.wv").stderr
    assert "café" in wordvane("neighbors out.wv homework").stdout
    subprocess.run([scripts / "python", *install, f"{wheel}[plot]"], check=True)
    wordvane("report out.wv -o out.html")
    assert "homework" in (folder / "out.html").read_text("utf-8")
    print("The wheel trains from a read-only installation, and writes a report.")
