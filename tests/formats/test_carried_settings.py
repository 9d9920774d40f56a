"""A setting is obeyed, carried through a save, or refused by name."""

import copy
import json
import pickle
import shutil
import warnings
from itertools import count
from pathlib import Path

import pytest
import tokenizers
from references import SMOL, hub_file, ours

from minibpe import MinibpeError, MinibpeWarning, load, save, train

transformers = pytest.importorskip("transformers")

TEMPLATES = {"default": "{{ image_token }}", "tool_use": "{{ tools }}"}
LONG = "one two three " * 300 + "end"


def config_of(folder):
    return json.loads((folder / "tokenizer_config.json").read_bytes())


def bert_folder(folder, **settings):
    folder.mkdir()
    for name in ("tokenizer.json", "tokenizer_config.json", "config.json"):
        shutil.copyfile(hub_file("bert", name), folder / name)
    (folder / "tokenizer_config.json").write_text(json.dumps(config_of(folder) | settings), "utf-8")
    return folder


@pytest.mark.parametrize("way", ["back", "elsewhere", "by way of an object"])
def test_a_save_keeps_every_setting(way, tmp_path):
    unread = {"processor_class": "LlavaProcessor", "our_own": {"a": [1]}}
    listed = [{"name": name, "template": text} for name, text in TEMPLATES.items()]
    read = {"truncation_side": "left", "image_token": "<image>", "chat_template": listed}
    folder = bert_folder(tmp_path / "old", **unread, **read)
    before = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer = load(before if way == "by way of an object" else folder)
    tokenizer.add_tokens(["zork"])
    target = folder if way == "back" else tmp_path / "new"
    save(tokenizer, target)

    after, again = transformers.AutoTokenizer.from_pretrained(target), load(target)
    expected = dict(before(LONG, truncation=True))
    assert len(expected["input_ids"]) == 512
    assert dict(after(LONG, truncation=True)) == again(LONG, truncation=True) == expected
    assert (after.image_token, after.chat_template) == ("<image>", TEMPLATES)
    assert after.encode("zork<image>") == again.encode("zork<image>", allowed_special="all")
    assert again.named_tokens == {"image_token": "<image>"}
    assert {"default": again.chat_template, **again.named_chat_templates} == TEMPLATES
    assert config_of(target).items() >= (unread | {"do_lower_case": True}).items()
    assert str(tmp_path) not in json.dumps(config_of(target))


def test_templates_in_files_of_their_own(tmp_path):
    theirs = transformers.AutoTokenizer.from_pretrained(bert_folder(tmp_path / "old"))
    theirs.chat_template = TEMPLATES
    theirs.save_pretrained(tmp_path)
    tokenizer = load(tmp_path)
    assert tokenizer.named_chat_templates == {"tool_use": "{{ tools }}"}
    tokenizer.chat_template = changed = {"default": "a", "tool_use": "b", "rag": "c"}
    save(tokenizer, tmp_path)
    assert transformers.AutoTokenizer.from_pretrained(tmp_path).chat_template == changed
    tokenizer.chat_template = "only this"
    with pytest.raises(MinibpeError, match=r"rag\.jinja would become"):
        save(tokenizer, tmp_path)


def test_what_a_class_has_by_default_is_kept(tmp_path):
    folder = bert_folder(tmp_path / "old", tokenizer_class="DistilBertTokenizer")
    save(load(folder), tmp_path / "new")
    for each in (load(folder), transformers.AutoTokenizer.from_pretrained(tmp_path / "new")):
        assert list(each("a")) == ["input_ids", "attention_mask"]


@pytest.mark.parametrize(
    ("named", "alphabet", "written", "side"),
    [
        ("LlamaTokenizer", "chars", {}, "left"),
        ("LlamaTokenizerFast", "chars", {}, "left"),
        ("GemmaTokenizer", "chars", {}, "left"),
        ("LlamaTokenizer", "chars", {"padding_side": "right"}, "right"),
        ("PreTrainedTokenizerFast", "bytes", {}, "right"),  # as Llama 3 has it
        ("LlamaTokenizerFast", "bytes", {}, "right"),  # and DeepSeek
    ],
)
def test_llama_and_gemma_pad_on_the_left(named, alphabet, written, side, tmp_path):
    specials = ["<unk>", "<s>", "</s>", "<pad>"]
    with warnings.catch_warnings(action="ignore"):  # it runs out of pairs
        small = train("a b ab ab", 270, alphabet=alphabet, special_tokens=specials)
    save(small, tmp_path / "tokenizer.json")
    settings = {"tokenizer_class": named, "pad_token": "<pad>", **written}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(settings), "utf-8")
    save(load(tmp_path), tmp_path / "saved")
    for folder in (tmp_path, tmp_path / "saved"):
        assert transformers.AutoTokenizer.from_pretrained(folder).padding_side == side
        mask = load(folder)(["a", "a b a b"], padding=True)["attention_mask"][0]
        assert (mask[0], mask[-1]) == ((0, 1) if side == "left" else (1, 0))


def test_a_batch_lists_only_what_the_model_takes(tmp_path):
    folder = bert_folder(tmp_path / "old", model_input_names=["input_ids", "token_type_ids"])
    batch = load(folder)("a")
    assert batch == dict(transformers.AutoTokenizer.from_pretrained(folder)("a"))
    for each in (batch, copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))):
        assert "attention_mask" not in each
        assert each.attention_mask == each["attention_mask"] == [1, 1, 1]


def test_a_class_that_we_do_not_know_stays(tmp_path):
    with pytest.warns(MinibpeWarning, match="SplinterTokenizer"):
        tokenizer = load(bert_folder(tmp_path / "old", tokenizer_class="SplinterTokenizer"))
    save(tokenizer, tmp_path / "new")
    assert config_of(tmp_path / "new")["tokenizer_class"] == "SplinterTokenizer"


def test_the_directions_of_a_tokenizer_json(tmp_path):
    theirs = tokenizers.Tokenizer.from_file(hub_file("bert", "tokenizer.json"))
    theirs.enable_padding(direction="left", pad_token="[MASK]", pad_id=103)
    theirs.enable_truncation(4, direction="left")
    with pytest.warns(MinibpeWarning, match="each call"):
        tokenizer = load(theirs)
    texts = ["a", "a b c"]
    expected = [each.ids for each in theirs.encode_batch(texts)]
    assert tokenizer(texts, padding=True, truncation=True, max_length=4)["input_ids"] == expected
    with warnings.catch_warnings(action="error"):
        save(tokenizer, tmp_path / "saved.json")
    saved = tokenizers.Tokenizer.from_file(str(tmp_path / "saved.json"))
    assert [each.ids for each in saved.encode_batch(texts)] == expected


@pytest.mark.parametrize("suffix", [".json", ".tiktoken"])
def test_a_single_file_says_what_it_leaves_out(suffix, tmp_path):
    tokenizer = train("abab", 257)
    tokenizer.chat_template, tokenizer.padding_side = "{{ messages }}", "left"
    with pytest.warns(MinibpeWarning, match="chat template and padding_side.*folder"):
        save(tokenizer, tmp_path / f"saved{suffix}")


def test_a_save_that_is_stopped_anywhere_leaves_one_whole_tokenizer(tmp_path, monkeypatch):
    old, new = (
        train("abab", 258, special_tokens=["<s>"]),
        train("cdcd", 258, special_tokens=["</s>"]),
    )
    rename, seen = Path.replace, set()
    for stop_at in count():
        folder, renames = tmp_path / str(stop_at), count()
        save(old, folder)

        def stopping(path, target, renames=renames, stop_at=stop_at):
            if next(renames) >= stop_at:
                raise KeyboardInterrupt
            return rename(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", stopping)
            try:
                save(new, folder)
                break
            except KeyboardInterrupt:
                pass
        with warnings.catch_warnings(action="ignore"):
            found = load(folder)
        assert found.get_vocab() in (old.get_vocab(), new.get_vocab())
        seen.add(found.eos_token)
        try:
            theirs = transformers.AutoTokenizer.from_pretrained(folder)
        except ValueError:
            assert "stopped" in (folder / "tokenizer_config.json").read_text("utf-8")
        else:
            assert theirs.get_vocab() in (old.get_vocab(), new.get_vocab())
        save(old, folder)
        assert {path.name for path in folder.iterdir()} == {
            "tokenizer.json",
            "tokenizer_config.json",
        }
    assert seen == {None, "</s>"}


def test_the_stored_folder_with_settings_opens():
    tokenizer = load(Path(__file__).parents[1] / "stored" / "settings-folder")
    assert tokenizer("abcdef", truncation=True)["input_ids"] == list(b"cdef")
    assert tokenizer.named_tokens == {"image_token": "<image>"}
    assert {"default": tokenizer.chat_template, **tokenizer.named_chat_templates} == TEMPLATES
    assert tokenizer.carried.settings["processor_class"] == "LlavaProcessor"


def test_assignments_are_obeyed():
    smol = copy.copy(ours(SMOL))
    assert (smol.pad_token, smol.pad_token_id, smol.cls_token_id) == ("<|im_end|>", 2, None)
    smol.pad_token = "<|endoftext|>"
    assert smol(["", "a"], padding=True)["input_ids"][0] == [0]
    smol.pad_token_id, smol.bos_token = 1, None
    assert (smol.pad_token, "bos" in smol.special_tokens) == ("<|im_start|>", False)
    assert ours(SMOL).pad_token_id == 2

    smol.truncation_side, smol.model_max_length = "left", 2
    ids = smol.encode("c d", add_special_tokens=False)
    text = "a b\nc d"
    assert smol(text, truncation=True)["input_ids"] == smol.encode(text, max_length=2) == ids
    assert smol.explain(text, max_length=2).ids == smol.encode_batch([text], max_length=2)[0] == ids


def test_assigning_a_role_keeps_the_additional_tokens_in_order():
    t5 = copy.copy(ours("t5"))
    before = t5.special_tokens["additional"]
    t5.bos_token = t5.eos_token
    assert t5.special_tokens["additional"] == before


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("pad_token", "<new>", "add_special_tokens"),
        ("pad_token", 0, "must be a token"),
        ("eos_token_id", 10**6, "No token has the ID"),
        ("truncation_side", "middle", "right, left"),
        ("model_max_length", "512", "whole number"),
        ("padding_sid", "left", "Did you mean padding_side"),
        ("add_eos_token", True, "AutoTokenizer"),
    ],
)
def test_a_wrong_assignment_is_refused(name, value, advice):
    with pytest.raises(MinibpeError, match=advice):
        setattr(copy.copy(ours("bert")), name, value)


def test_an_unknown_option_gets_the_way_across():
    bert = ours("bert")
    for call in (bert, bert.encode, bert.decode, bert.add_tokens, bert.chunk, load):
        with pytest.raises(MinibpeError, match=r"no option 'verbose'.*AutoTokenizer"):
            call("a", verbose=True)
