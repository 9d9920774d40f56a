"""Modules that have moved stay importable under the names that they were released with."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "added_tokens": "pipeline.added_tokens",
    "bulk": "fast.encoder",
    "course.attempts": "course.checking.attempts",
    "course.cells": "course.publishing.cells",
    "course.doctor": "course.setup.doctor",
    "course.export": "course.publishing.export",
    "course.fetch": "course.setup.fetch",
    "course.lab": "course.setup.lab",
    "course.pages": "course.publishing.pages",
    "course.result": "course.checking.result",
    "course.worksheet": "course.publishing.worksheet",
    "explain": "pipeline.explain",
    "files": "support.files",
    "formats.binary_file": "formats.reading",
    "formats.json_models": "formats.tokenizer_json.models",
    "formats.json_stages": "formats.tokenizer_json.stages",
    "formats.json_template": "formats.tokenizer_json.template",
    "formats.sentencepiece_export": "formats.sentencepiece.export",
    "formats.sentencepiece_model": "formats.sentencepiece.model",
    "formats.sentencepiece_proto": "formats.sentencepiece.proto",
    "formats.sentencepiece_stages": "formats.sentencepiece.stages",
    "learning": "training.learning",
    "limits": "support.limits",
    "models.array_trie": "fast.array_trie",
    "models.bpe_batch": "fast.bpe_batch",
    "models.bpe_long": "fast.bpe_long",
    "models.bpe_training": "fast.bpe_training",
    "models.flat": "fast.flat",
    "models.lattice_batch": "fast.lattice_batch",
    "models.merge_training": "fast.merge_training",
    "models.pair_index": "fast.pair_index",
    "models.pair_table": "fast.pair_table",
    "models.unigram_batch": "fast.unigram",
    "models.unigram_training": "fast.unigram_training",
    "models.wordpiece_training": "fast.wordpiece_training",
    "pretokenizer": "pipeline.pretokenizer",
    "progress": "support.progress",
    "recipe": "training.recipe",
    "template": "pipeline.template",
    "tensors.byte_ranges": "tensors.gpt2.byte_ranges",
    "tensors.transformer": "tensors.gpt2.transformer",
    "tensors.weights": "tensors.gpt2.weights",
    "text.align": "pipeline.align",
    "text.character_tables": "text.quirks.character_tables",
    "text.characters": "fast.characters",
    "text.charsets": "corpora.charsets",
    "text.corpora": "corpora.named",
    "text.foreign_pattern": "text.quirks.foreign_pattern",
    "text.gpt2_split": "fast.gpt2_split",
    "text.precompiled": "text.quirks.precompiled",
    "text.reading": "corpora.reading",
    "text.rows": "fast.rows",
    "text.stream": "pipeline.stream",
    "text.stretches": "pipeline.stretches",
    "text.tables": "corpora.tables",
    "views.batches": "views.pictures.batches",
    "views.characters": "views.pictures.characters",
    "views.comparison": "views.live.comparison",
    "views.encode_stepper": "views.steppers.encode",
    "views.fast_trainer": "views.steppers.fast_trainer",
    "views.history": "views.steppers.history",
    "views.lattice_stepper": "views.steppers.lattice",
    "views.match_stepper": "views.steppers.match",
    "views.merge_stepper": "views.steppers.merge",
    "views.packing": "views.steppers.packing",
    "views.pipeline": "views.live.pipeline",
    "views.playground": "views.live.playground",
    "views.pruning_stepper": "views.steppers.pruning",
    "views.real_tokenizers": "views.pictures.real_tokenizers",
    "views.rows": "views.pictures.rows",
    "views.source": "views.pictures.source",
    "views.stepper": "views.steppers.stepper",
    "views.tokens": "views.pictures.tokens",
    "views.vectors": "views.pictures.vectors",
    "views.workbench": "views.live.workbench",
}
RENAMED = {
    "corpora.named.cache_folder": "support.downloads.cache_folder",
    "steps.Vocab": "steps.Spellings",
    "trace.Word": "trace.EncodedWord",
    "training.recipe.ALGORITHMS": "training.algorithms.ALGORITHMS",
    "training.recipe.make_recipe": "training.algorithms.make_recipe",
}
NEW_NAMES = {f"minibpe.{old}": f"minibpe.{new}" for old, new in MOVED.items()}


class MovedModules:
    """Python asks this about any module that it cannot find."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in NEW_NAMES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary empty module will do, since the next step replaces it."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(NEW_NAMES[module.__name__])


def keep_old_names() -> None:
    sys.meta_path.append(MovedModules())
    for old, new in NEW_NAMES.items():
        if new in sys.modules:  # `import minibpe` alone gives minibpe.text.corpora, for instance
            sys.modules[old] = sys.modules[new]
            give_name(old, sys.modules[new])
    for old, new in RENAMED.items():
        module, _, name = new.rpartition(".")
        give_name(f"minibpe.{old}", getattr(import_module(f"minibpe.{module}"), name))


def give_name(full_name: str, value: object) -> None:
    module, _, name = full_name.rpartition(".")
    setattr(import_module(module), name, value)
