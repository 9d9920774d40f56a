"""tokenizer_config.json and its neighbours, in and out."""

import json
import re
from dataclasses import asdict
from pathlib import Path

from minibpe.errors import MinibpeError, warn
from minibpe.formats.json_values import Json, read_json
from minibpe.formats.reading import as_text, blaming, read_bytes
from minibpe.formats.settings.families import family_of
from minibpe.pipeline.added_tokens import SINGLE_ROLES
from minibpe.pipeline.model_inputs import usual_input_names
from minibpe.tokenizer import Tokenizer

CONFIG, CHAT_TEMPLATE = "tokenizer_config.json", "chat_template.jinja"
NAMED_TEMPLATES = "additional_chat_templates"
SETTINGS_FILES = (
    CONFIG,
    "special_tokens_map.json",
    "added_tokens.json",
    CHAT_TEMPLATE,
    "config.json",
)


def read_settings(folder: Path) -> Json:
    def read(name: str) -> Json:
        return read_json(folder / name) if (folder / name).is_file() else {}

    config, roles = read(CONFIG), read("special_tokens_map.json")
    is_recent = "added_tokens_decoder" in config  # then it repeats what the older files say
    settings = roles | config if is_recent else config | roles
    is_repeated = is_recent and (folder / "tokenizer.json").is_file()
    if not is_repeated and (added := read("added_tokens.json")):
        settings["added_tokens"] = added
    if files := template_files(folder):
        settings["chat_template"] = {name: read_template(path) for name, path in files.items()}
    if not settings.get("tokenizer_class"):
        try:
            model = read("config.json")
            wanted = ("tokenizer_class", "model_type")
            settings |= {key: model[key] for key in wanted if key in model}
        except MinibpeError as error:  # the name is common, so it may be another program's
            warn(f"The model's settings are passed over. {error}")
    return settings


def template_files(folder: Path) -> dict[str, Path]:
    """By name. If there is any, the templates in tokenizer_config.json do not count."""
    named = {path.stem: path for path in sorted(folder.glob(f"{NAMED_TEMPLATES}/*.jinja"))}
    paths = {"default": folder / CHAT_TEMPLATE} | named
    return {name: path for name, path in paths.items() if path.is_file()}


def read_template(path: Path) -> str:
    with blaming(path):
        return as_text(read_bytes(path)).replace("\r\n", "\n")


def settings_files(tokenizer: Tokenizer, folder: Path) -> dict[str, bytes]:
    """What to write beside tokenizer.json, so that AutoTokenizer takes that as it is."""
    settings = settings_of(tokenizer, folder)
    templates = dict(tokenizer.named_chat_templates)
    if tokenizer.chat_template is not None:
        templates = {"default": tokenizer.chat_template} | templates
        settings["chat_template"] = tokenizer.chat_template
    if tokenizer.named_chat_templates:
        settings["chat_template"] = [{"name": n, "template": t} for n, t in templates.items()]
    config = json.dumps(settings, ensure_ascii=False, indent=2) + "\n"
    files = {CONFIG: config} | rewritten_templates(templates, folder)
    # Half of a surrogate pair, in a setting that we carry, goes back to its JSON escape.
    return {name: text.encode(errors="backslashreplace") for name, text in files.items()}


def rewritten_templates(templates: dict[str, str], folder: Path) -> dict[str, str]:
    """A folder that keeps its templates in files gets ours in files too."""
    old = template_files(folder)
    if not old:
        return {}
    if others := sorted(old.keys() - templates.keys()):
        raise MinibpeError(
            f"{old[others[0]]} would become this tokenizer's chat template. "
            "Move it away, or choose another folder."
        )
    files = {}
    for name, template in templates.items():
        if not re.fullmatch(r"[\w .-]+", name):
            raise MinibpeError(f"No file can hold the template {name!r:.40}. Save to a new folder.")
        files[CHAT_TEMPLATE if name == "default" else f"{NAMED_TEMPLATES}/{name}.jinja"] = template
    return files


def settings_of(tokenizer: Tokenizer, folder: Path) -> Json:
    roles = tokenizer.special_tokens
    described = {str(token.id): asdict(token) for token in tokenizer.added_tokens}
    for token in described.values():
        del token["id"]
    settings = {
        "clean_up_tokenization_spaces": False,
        "model_input_names": usual_input_names(tokenizer.template, roles),
        **tokenizer.carried.settings,
        **{f"{role}_token": roles.get(role) for role in SINGLE_ROLES},
        **tokenizer.named_tokens,
        "additional_special_tokens": roles.get("additional", []),
        "added_tokens_decoder": described,
        "padding_side": tokenizer.padding_side,
        "truncation_side": tokenizer.truncation_side,
    }
    if tokenizer.named_tokens:  # where transformers 4 looks for them
        settings["extra_special_tokens"] = tokenizer.named_tokens
    if tokenizer.model_max_length is not None:
        settings["model_max_length"] = int(tokenizer.model_max_length)
    if not keeps_its_class(settings, folder):
        settings["tokenizer_class"] = "PreTrainedTokenizerFast"
        settings.pop("auto_map", None)
    return settings


def keeps_its_class(settings: Json, folder: Path) -> bool:
    """A class that we know is spelled out in our files, and would only rebuild them its own way.

    Any other stays, unless it is in the model's own Python files and this folder lacks those.
    """
    if not settings.get("tokenizer_class") or family_of(settings):
        return False
    return "auto_map" not in settings or any(folder.glob("*.py"))
