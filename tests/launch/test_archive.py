import io
import os
import random
import stat
import struct
import tempfile
import unicodedata
import warnings
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pitch_arena.launch.packaging import members
from pitch_arena.launch.packaging.archive import content_hash, inspect, pack, unpack
from pitch_arena.launch.packaging.members import ArchiveError, ArchiveTooLarge

BOT = {"bot.py": b"import utils\n", "utils.py": b"X = 1\n", "data/poids é.txt": b"3"}
RELEASED_HASH = "049528c2d639ce7a6c0f4659fd48a433d615f015d8fc56151fa9a18c5bdede4f"
fuzz = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def zipped(files, method=zipfile.ZIP_DEFLATED, modes=None):
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items() if isinstance(files, dict) else files:
            entry = zipfile.ZipInfo(name, (2021, 3, 4, 5, 6, 8))
            entry.external_attr = (modes or {}).get(name, 0o600) << 16
            archive.writestr(entry, content, method)
    return buffer.getvalue()


def patched(data, offset, layout, value):
    """A zip with one field changed in its last entry of the directory."""
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(changed)


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_single_file_becomes_bot_py(tmp_path):
    written(tmp_path, {"My Bot.PY": b"pass"})
    unpack(pack(tmp_path / "My Bot.PY"), tmp_path / "out")
    assert files_in(tmp_path / "out") == {"bot.py": b"pass"}


def test_read_bits_times_and_the_form_of_a_bot_do_not_change_its_hash(tmp_path):
    first, second = written(tmp_path / "a", BOT), written(tmp_path / "b", dict(reversed(BOT.items())))
    (second / "bot.py").chmod(0o600)
    os.utime(second / "utils.py", (0, 0))
    written(tmp_path, {"c.zip": zipped(BOT, zipfile.ZIP_STORED), "d.zip": pack(first)})
    assert len({content_hash(pack(tmp_path / name)) for name in ("a", "b", "c.zip", "d.zip")}) == 1
    assert content_hash(pack(written(second, {"utils.py": b"X = 2\n"}))) != content_hash(pack(first))


def test_a_bot_with_no_executable_file_has_the_hash_that_the_first_release_gave(tmp_path):
    assert content_hash(pack(written(tmp_path, BOT))) == RELEASED_HASH


def test_the_mode_of_a_single_file_does_not_change_its_hash(tmp_path):
    file = written(tmp_path, BOT) / "bot.py"
    plain = pack(file)
    file.chmod(0o755)
    assert pack(file) == plain


def test_execute_bits_are_kept_from_a_folder_or_a_zip_and_no_other_bits_are(tmp_path):
    (written(tmp_path / "a", BOT) / "utils.py").chmod(0o700)
    written(tmp_path, {"b.zip": zipped(BOT, modes={"utils.py": stat.S_IFREG | 0o6777})})
    assert pack(tmp_path / "a") == pack(tmp_path / "b.zip")
    unpack(pack(tmp_path / "a"), tmp_path / "out")
    modes = {name: stat.S_IMODE((tmp_path / "out" / name).stat().st_mode) for name in BOT}
    assert modes == {**dict.fromkeys(BOT, 0o644), "utils.py": 0o755}


def test_repositories_environments_and_caches_are_left_out(tmp_path):
    clutter = [
        ".git/HEAD",
        ".venv/x",
        "data/__pycache__/a.pyc",
        "env/pyvenv.cfg",
        "env/lib/b.py",
        ".DS_Store",
    ]
    files = BOT | dict.fromkeys(clutter, b"")
    folder = written(tmp_path, files)
    (folder / "env/python").symlink_to(folder / "bot.py")
    assert set(inspect(pack(folder)).names) == set(inspect(zipped(files)).names) == set(BOT)


def as_macos_zips():
    files = {"my bot/": b"", "__MACOSX/my bot/._bot.py": b"\0", "my bot/.DS_Store": b"\0"}
    files |= {"my bot/" + name.replace("é", "@@@"): content for name, content in BOT.items()}
    return zipped(files).replace(b"@@@", unicodedata.normalize("NFD", "é").encode())


def as_windows_zips():
    files = {"my bot\\": b""} | {
        "my bot\\" + n.replace("/", "\\").replace("é", "@"): c for n, c in BOT.items()
    }
    return zipped(files).replace(b"poids @", "poids é".encode("cp437"))


@pytest.mark.parametrize(
    "data",
    [as_macos_zips(), as_windows_zips(), zipped({"./a/a/" + name: content for name, content in BOT.items()})],
    ids=["macOS", "Windows", "enclosed twice"],
)
def test_zips_are_read_as_other_systems_make_them(data, tmp_path):
    unpack(written(tmp_path, {"bot.zip": data}) / "bot.zip", tmp_path / "out")
    assert files_in(tmp_path / "out") == BOT


def test_anyone_may_read_what_is_unpacked_whatever_the_umask(tmp_path):
    umask = os.umask(0o077)
    try:
        unpack(zipped(BOT, modes={"bot.py": 0o4000}), tmp_path)
    finally:
        os.umask(umask)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [tmp_path, *tmp_path.rglob("*")]} == {0o755, 0o644}


def test_unpacking_never_replaces_files(tmp_path):
    written(tmp_path, {"out/mine.txt": b"kept"})
    with pytest.raises(OSError, match="not empty"):
        unpack(zipped(BOT), tmp_path / "out")
    assert files_in(tmp_path) == {"out/mine.txt": b"kept"}


REFUSED = {
    "parent": (zipped(BOT | {"../x": b""}), "leads out"),
    "parent by backslash": (zipped(BOT | {"a\\..\\..\\x": b""}), "leads out"),
    "parent as a folder": (zipped(BOT | {"../x/": b""}), "leads out"),
    "parent in clutter": (zipped(BOT | {".git/../../x": b""}), "leads out"),
    "absolute": (zipped(BOT | {"/x": b""}), "absolute"),
    "drive": (zipped(BOT | {"C:\\x": b""}), "absolute"),
    "link": (zipped(BOT, modes={"utils.py": stat.S_IFLNK | 0o777}), "'utils.py' is a link"),
    "twice": (zipped([("bot.py", b"1"), ("bot.py", b"2")]), "clashes"),
    "letter case": (zipped(BOT | {"Utils.py": b""}), "'Utils.py' clashes with 'utils.py'"),
    "file and folder": (zipped(BOT | {"data": b""}), "clashes"),
    "escape sequence": (zipped(BOT | {"\x1b[2J": b""}), r"'\\x1b\[2J' is not a file name"),
    "long path": (zipped(BOT | {"x" * 300: b""}), "too long"),
    "deep path": (zipped(BOT | {"x/" * 20 + "y": b""}), "too long"),
    "encrypted": (patched(zipped(BOT), 8, "<H", 1), "password"),
    "bzip2": (zipped(BOT, zipfile.ZIP_BZIP2), "Deflate"),
    "wrong checksum": (patched(zipped(BOT), 16, "<I", 7), "damaged"),
    "bomb that claims to be small": (patched(zipped({"bot.py": bytes(10**6)}), 24, "<I", 9), "damaged"),
    "shorter than it claims": (patched(zipped(BOT), 24, "<I", 99), "cut short"),
    "cut off": (zipped(BOT)[:-30], "damaged"),
    "no zip": (b"print('hello')", "not a zip"),
    "empty": (zipped({}), "no bot.py"),
    "misnamed": (zipped({"Bot.py": b""}), r"no bot.py .*found 'Bot.py'"),
}


@pytest.mark.parametrize(("data", "reason"), REFUSED.values(), ids=REFUSED)
def test_a_bad_archive_is_refused_with_nothing_left_on_disk(data, reason, tmp_path):
    with pytest.raises(ArchiveError, match=reason) as refusal:
        unpack(data, tmp_path / "bots" / "out")
    assert not isinstance(refusal.value, ArchiveTooLarge)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: bytes(50 * 2**20 + 1), "50 MB when zipped"),
        (lambda: patched(zipped(BOT), 24, "<I", 2**31), "200 MB when unpacked"),
        (lambda: zipped(BOT | {f"{number}": b"" for number in range(998)}), "1,000 files"),
        (lambda: b"PK\x01\x02" * 60_000, "50,000 entries"),
    ],
)
def test_too_much_is_its_own_kind_of_refusal(make, reason):
    with pytest.raises(ArchiveTooLarge, match=reason):
        inspect(make())


def test_packing_stops_at_the_upload_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(members, "MAX_UPLOAD_BYTES", 2**16)
    with pytest.raises(ArchiveTooLarge):
        pack(written(tmp_path, BOT | {"weights": random.Random(1).randbytes(2**17)}))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("gone.py", "cannot read"),
        ("gone.zip", "cannot read"),
        ("notes.txt", "give a .py"),
        ("linked", "link"),
    ],
)
def test_packing_names_what_it_cannot_take(name, reason, tmp_path):
    written(tmp_path, {"notes.txt": b"", "linked/bot.py": b""})
    (tmp_path / "linked/notes").symlink_to(tmp_path / "notes.txt")
    with pytest.raises(ArchiveError, match=reason):
        pack(tmp_path / name)


def unpacks_as_inspected_or_is_refused(data):
    with tempfile.TemporaryDirectory() as scratch:
        try:
            unpack(data, Path(scratch, "a/b/c"))
        except ArchiveError as refusal:
            assert str(refusal).isprintable()
            assert not list(Path(scratch).iterdir())
        else:
            assert set(files_in(Path(scratch))) == {"a/b/c/" + name for name in inspect(data).names}


@fuzz
@given(st.dictionaries(st.integers(0, len(zipped(BOT)) - 1), st.integers(0, 255), min_size=1, max_size=6))
def test_damaged_bytes_give_only_clean_refusals(changes):
    unpacks_as_inspected_or_is_refused(bytes(changes.get(at, byte) for at, byte in enumerate(zipped(BOT))))


pieces = st.sampled_from(["/", "\\", ".", "..", " ", "a", "A", "bot.py", ".git", "C:"]) | st.text(max_size=2)


@pytest.mark.slow
@fuzz
@given(st.lists(st.lists(pieces, min_size=1, max_size=4).map("".join), max_size=3))
def test_no_name_is_written_outside_the_folder(names):
    unpacks_as_inspected_or_is_refused(zipped([(name, b"x") for name in ["bot.py", *names]]))
