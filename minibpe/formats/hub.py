"""Where a named model's files are: in MINIBPE_DATA, in the hub's cache, or on the hub."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from minibpe.errors import MinibpeError, warn
from minibpe.formats.settings.files import CHAT_TEMPLATE, CONFIG, NAMED_TEMPLATES, SETTINGS_FILES
from minibpe.support.files import PathLike, as_path, data_folder, write_atomically

MODELS = {
    "gpt2": "openai-community/gpt2",
    "clip": "openai/clip-vit-base-patch32",
    "t5": "google-t5/t5-small",
    "bert": "google-bert/bert-base-uncased",
}
VOCAB_AND_MERGES = ("vocab.json", "merges.txt")
OPENAI_NAMES = ("encoder.json", "vocab.bpe")
PAIR_LAYOUTS = (VOCAB_AND_MERGES, OPENAI_NAMES)
# Each is enough for a tokenizer. The first that is there is used.
HUB_LAYOUTS = (
    ("tokenizer.json",),
    VOCAB_AND_MERGES,
    ("vocab.txt",),
    ("spiece.model",),
    ("tokenizer.model",),
    ("tekken.json",),
)
LAYOUTS = (*HUB_LAYOUTS, OPENAI_NAMES, ("bpe_simple_vocab_16e6.txt.gz",))
REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)

Layouts = Sequence[tuple[str, ...]]


def is_model_name(name: str) -> bool:
    return name in MODELS or bool(REPOSITORY.fullmatch(name))


def folder_name(name: str) -> str:
    """What the model's folder in MINIBPE_DATA is called.

    >>> folder_name("openai-community/gpt2"), folder_name("FacebookAI/xlm-roberta-base")
    ('gpt2', 'FacebookAI--xlm-roberta-base')
    """
    if not is_model_name(name):
        raise MinibpeError(f'Unknown model {name!r}. Give {", ".join(MODELS)} or "owner/name".')
    short = {repository: short for short, repository in MODELS.items()}
    return short.get(name, name).replace("/", "--")


def tokenizer_files(folder: Path, layouts: Layouts = LAYOUTS) -> list[Path]:
    """The files of the first layout that the folder holds. Empty if it holds none."""
    candidates = ([folder / name for name in layout] for layout in layouts)
    return next((paths for paths in candidates if all(map(Path.is_file, paths))), [])


def in_data_folder(name: str, layouts: Layouts) -> Path | None:
    data, repository = data_folder(), MODELS.get(name, name).replace("/", "--")
    folders = (data / folder_name(name), data / repository) if data else ()
    return next((folder for folder in folders if tokenizer_files(folder, layouts)), None)


def in_cache(name: str, layouts: Layouts, also: Sequence[str] = ()) -> Path | None:
    """The cached folder, if it has the model's best layout, and knows about the files in `also`.

    A file that the cache lacks may only never have been fetched, unless it is noted as absent.
    """
    # The client's own look-up takes longer to import than GPT-2 takes to load.
    from huggingface_hub import constants

    cached = Path(constants.HF_HUB_CACHE, f"models--{MODELS.get(name, name).replace('/', '--')}")
    try:
        commit = (cached / "refs" / "main").read_text("ascii").strip()
    except (OSError, ValueError):
        return None
    folder, listing = cached / "snapshots" / commit, listing_path(commit)
    listed = listing.read_text("utf-8").splitlines() if listing.is_file() else None

    def is_absent(file: str) -> bool:
        return file not in listed if listed else (cached / ".no_exist" / commit / file).exists()

    possible = [each for each in layouts if not any(map(is_absent, each))]
    extras = [file for file in listed if is_wanted(file, also)] if listed else also
    is_known = all((folder / file).is_file() or is_absent(file) for file in extras)
    return folder if is_known and tokenizer_files(folder, possible[:1]) else None


def listing_path(commit: str) -> Path:
    """Where we keep the names of a commit's files, so that the hub is asked for them only once."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "minibpe", f"{Path(commit).name}.txt")


def find_model(name: str, layouts: Layouts = LAYOUTS) -> Path | None:
    """The folder with the model's files, if they are on this computer. Uses no network."""
    return in_data_folder(name, layouts) or in_cache(name, layouts)


def model_folder(name: str) -> Path:
    """The folder with the model's files and settings, which are downloaded if need be."""
    folder_name(name)  # which refuses a name that is no model's
    if folder := in_data_folder(name, LAYOUTS) or in_cache(name, HUB_LAYOUTS, SETTINGS_FILES):
        return folder
    try:
        return download(name, HUB_LAYOUTS, SETTINGS_FILES)
    except MinibpeError as error:
        if not (folder := in_cache(name, HUB_LAYOUTS)):
            raise
        if not (in_cache(name, HUB_LAYOUTS, [CONFIG]) and (folder / "tokenizer.json").is_file()):
            warn(f"The cache may lack settings, such as {CONFIG}, that change the IDs. {error}")
        return folder


def vocab_and_merges(name: str = "gpt2") -> tuple[Path, Path]:
    """The paths of vocab.json and merges.txt, or of the same files under OpenAI's names."""
    folder = find_model(name, PAIR_LAYOUTS) or download(name, [VOCAB_AND_MERGES])
    vocab, merges = tokenizer_files(folder, PAIR_LAYOUTS)
    return vocab, merges


def fetch_model(name: str, data: PathLike) -> Path:
    """Copy the model's files to their place in a MINIBPE_DATA folder, and give that place."""
    target, source = as_path(data) / folder_name(name), model_folder(name)
    paths = [*(source / each for each in SETTINGS_FILES), *tokenizer_files(source)]
    if target.name == "gpt2":  # a lesson opens these
        paths += vocab_and_merges(name)
    places = {target / path.name: path for path in paths}
    for path in source.glob(f"{NAMED_TEMPLATES}/*"):
        places[target / NAMED_TEMPLATES / path.name] = path
    for place, path in places.items():
        if path.is_file() and not place.exists():
            write_atomically(place, path.read_bytes())
    return target


def download(name: str, layouts: Layouts, optional: Sequence[str] = ()) -> Path:
    """Bring the optional files, and the first layout that the model has, into the hub's cache."""
    from minibpe.formats.hub_download import download_file, explaining, list_files

    repository = MODELS.get(name, name)
    with explaining(repository, by_hand(name, [*layouts[0], *optional[:1]])):
        commit, files = list_files(repository)
        layout = next((each for each in layouts if set(each) <= set(files)), None)
        if layout is None:
            raise MinibpeError("the hub has no tokenizer file by that name. Check the name")
        extras = [file for file in files if is_wanted(file, optional)]
        paths = [download_file(repository, file) for file in (*extras, *layout)]
    with suppress(MinibpeError):  # a cache that is read-only just gets no listing
        write_atomically(listing_path(commit), "\n".join(files))
    return paths[-1].parent


def is_wanted(file: str, optional: Sequence[str]) -> bool:
    """A model's further chat templates go with its first."""
    is_named_template = file.startswith(f"{NAMED_TEMPLATES}/")
    return file in optional or (is_named_template and CHAT_TEMPLATE in optional)


def by_hand(name: str, files: Sequence[str]) -> str:
    place = (data_folder() or Path("<MINIBPE_DATA>")) / folder_name(name)
    return (
        f"put {' and '.join(files)} from https://huggingface.co/{MODELS.get(name, name)} in "
        f"{place} (the environment variable MINIBPE_DATA names its parent folder)"
    )
