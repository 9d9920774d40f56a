"""Write a site over its earlier self. A record in the folder says which files are ours."""

import base64
import json
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from minibpe.course.publishing.pages import page_kind, require_replaceable
from minibpe.errors import MinibpeError, warn
from minibpe.support.files import cannot_write, write_atomically

RECORD = "assets/site.json"


@dataclass(frozen=True)
class Record:
    source: str | None  # the name of the lecturer's folder or notebook; None for the course
    files: dict[str, str]  # each file that we wrote, and its SHA-256
    pending: dict[str, str]  # the same for those that an unfinished export set out to write


def write_site(
    site: Path, files: dict[str, bytes], source: str | None, notebooks: set[Path], replace: bool
) -> None:
    """Everything is checked first, so that a refusal leaves the folder as it was.

    The `notebooks` that the site is made from may lie inside it. They stay the lecturer's.
    """
    try:
        earlier = read_record(site, source, files) or record_of_first_release(site, source, files)
        recorded = earlier.files.keys() | earlier.pending.keys()
        known = {name for name in recorded if (site / name).resolve() not in notebooks}
        untouched = still_as_written(site, known, earlier)
        wanted = what_to_write(site, files, untouched, notebooks)
        if known and earlier.source != source and not replace:
            object_to_other_source(site, earlier.source, source)

        # Wherever this is stopped, the record knows both the old files and the new.
        write_record(site, Record(source, untouched, pending=wanted))
        remove_stale(site, known - files.keys(), untouched)
        for name in wanted:
            write_atomically(site / name, files[name])
        write_record(site, Record(source, wanted, pending={}))
    except OSError as error:
        raise cannot_write(site, error) from error


def still_as_written(site: Path, names: set[str], record: Record) -> dict[str, str]:
    """The checksums of those files that nobody has changed since we wrote them."""
    untouched = {}
    for name in names:
        found = checksum(site, name)
        if found in (record.files.get(name), record.pending.get(name)):
            untouched[name] = found
    return untouched


def what_to_write(
    site: Path, files: dict[str, bytes], untouched: Collection[str], notebooks: set[Path]
) -> dict[str, str]:
    """The new files' checksums. It is an error if something of the lecturer's is in the way."""
    wanted = {}
    for name, content in files.items():
        new = sha256(content).hexdigest()
        differs = checksum(site, name) != new
        if (site / name).resolve() not in notebooks:
            if differs and name not in untouched:
                require_replaceable(site / name, "site")
            wanted[name] = new
        elif differs:
            problem = f"{site / name} lies where the students' version of it must go."
            raise MinibpeError(f"{problem} Export to another folder.")
    return wanted


def remove_stale(site: Path, stale: set[str], untouched: Collection[str]) -> None:
    for name in sorted(stale):
        if name in untouched:
            (site / name).unlink()
            for folder in Path(name).parents[:-1]:
                if not any((site / folder).iterdir()):
                    (site / folder).rmdir()
        elif checksum(site, name):
            warn(f"{site / name} is no longer part of the site. It was changed, so it is kept.")


def object_to_other_source(site: Path, earlier: str | None, source: str | None) -> None:
    if source is None:
        raise MinibpeError(
            f"{site} was made from {earlier}. Name that with --source to bring it up to date, "
            "or give --replace to put the course's own lessons in its place."
        )
    warn(f"{site} was made from {earlier or 'the course'}, and now holds {source} instead.")


def write_record(site: Path, record: Record) -> None:
    write_atomically(site / RECORD, json.dumps(asdict(record), indent=1))


def read_record(site: Path, source: str | None, wanted: Collection[str]) -> Record | None:
    if not (site / RECORD).is_file():
        return None
    try:
        saved = json.loads((site / RECORD).read_bytes())
        record = Record(saved["source"], dict(saved["files"]), dict(saved.get("pending", {})))
    except (ValueError, TypeError, KeyError) as error:
        raise MinibpeError(
            f"{site / RECORD} is damaged, or minibpe did not make it. Choose another place."
        ) from error
    if "pending" not in saved and record.source == source:
        # Such a record was written last, and lacks what an interrupted export had left behind.
        for name in set(wanted) - record.files.keys():
            if is_left_by_an_export(site / name):
                record.files[name] = checksum(site, name)
    return record


def is_left_by_an_export(path: Path) -> bool:
    """An asset is ours. So is a notebook that is just as its download script holds it."""
    script = path.parent.parent / "assets" / f"{path.name}.js"
    if path.is_file() and script.is_file():
        return b',%s"' % base64.b64encode(path.read_bytes()) in script.read_bytes()
    return path.is_file() and path.parent.name == "assets"


def record_of_first_release(site: Path, source: str | None, wanted: Collection[str]) -> Record:
    """The first release kept no record, but its index lists every page that it wrote.

    Lessons that the course does not have show that it was made from a lecturer's own notebooks.
    """
    index = site / "index.html"
    if not index.is_file() or page_kind(index) != "site":
        return Record(source, {}, {})
    links = re.findall(r'<a href="([^"/]+\.html)"', index.read_text("utf-8", errors="replace"))
    found = [name for name in map(unquote, links) if checksum(site, name)]
    pages = [name for name in found if page_kind(site / name) == "site"]
    if source is None and not set(pages) <= set(wanted):
        source = "your own notebooks"
    return Record(source, {name: checksum(site, name) for name in pages}, {})


def checksum(site: Path, name: str) -> str:
    """Empty if the site holds no such file."""
    path = site / name
    inside = path.is_file() and path.resolve().is_relative_to(site.resolve())
    return sha256(path.read_bytes()).hexdigest() if inside else ""
