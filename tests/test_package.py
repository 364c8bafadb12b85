import subprocess
import sys

import wordvane


def test_every_public_name_exists():
    assert all(getattr(wordvane, name).__doc__ for name in wordvane.__all__)


def test_settings_and_help_do_not_pay_for_numba():
    script = (
        "import sys, wordvane, wordvane.cli; wordvane.SkipGram();"
        "wordvane.cli.main(['train', 'skipgram', '--help']);"
        "sys.exit(' '.join({'numba', 'scipy', 'sklearn'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
