"""LibreOffice, as the spreadsheet that a teacher opens our files in."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def office(folder, *arguments):
    # One for the whole run, as making it takes longer than converting a file.
    profile = f"-env:UserInstallation={Path(os.environ['XDG_CONFIG_HOME'], 'office').as_uri()}"
    subprocess.run(
        ["soffice", "--headless", profile, *arguments], cwd=folder, check=True, capture_output=True
    )
