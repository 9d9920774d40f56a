"""The one Tokenizer: added tokens → normalise → split → model → template.

GPT-2, CLIP, T5 and BERT are four configurations of it. `train` and `load` make one.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from typing import Any, overload

from minibpe.errors import MinibpeError, require_count, warn
from minibpe.models.base import Model
from minibpe.models.bpe import BPE
from minibpe.pipeline.added_tokens import AddedToken, Lookout, Roles, harmless
from minibpe.pipeline.adding import SpecialTokens, with_roles, with_tokens
from minibpe.pipeline.attributes import (
    Carried,
    RoleId,
    RoleToken,
    check_assignment,
    methods_refuse_unknown_options,
)
from minibpe.pipeline.chunks import cut_into_chunks
from minibpe.pipeline.decode_stream import stream_text
from minibpe.pipeline.encoded import Reader
from minibpe.pipeline.encoder import Encoder
from minibpe.pipeline.explain import explain_text, tokens_of
from minibpe.pipeline.located import LocatedWords
from minibpe.pipeline.model_inputs import (
    Batch,
    Texts,
    finished,
    lay_out,
    text_columns,
    usual_input_names,
)
from minibpe.pipeline.pretokenizer import (
    LONG_TEXT,
    Allowed,
    PreTokenizer,
    checked_tokens,
    refuse_table,
    require_modest_growth,
    require_str,
)
from minibpe.pipeline.shape import Shape
from minibpe.pipeline.split_texts import split_texts
from minibpe.pipeline.stream import stream_words
from minibpe.pipeline.template import Template
from minibpe.pipeline.vocabulary import Vocabulary, as_python
from minibpe.steps import Symbol
from minibpe.support import limits
from minibpe.text.decode import BYTE_TOKEN, ByteLevel, Decoder
from minibpe.text.normalize import Normalizer
from minibpe.text.split import METASPACE, Splitter
from minibpe.text.unicode import unspell_bytes
from minibpe.trace import Explanation, Token, Trace

CACHED_FROM = {
    "_pretokenizer": {"added_tokens", "normalizers", "splitters"},
    "_vocabulary": {"model", "byte_level", "added_tokens", "normalizers", "decoders"},
    "_lookout": {"added_tokens"},
    "_encoder": {"model", "byte_level"},
}


@methods_refuse_unknown_options
@dataclass(eq=False, repr=False)
class Tokenizer:
    model: Model
    byte_level: bool = False  # the model sees each word as its bytes, spelled as in "Ġworld"
    added_tokens: tuple[AddedToken, ...] = ()
    normalizers: tuple[Normalizer, ...] = ()
    splitters: tuple[Splitter, ...] = ()
    template: Template = field(default_factory=Template)
    decoders: tuple[Decoder, ...] | None = None  # None joins the tokens with spaces
    special_tokens: Roles = field(default_factory=dict)
    trace: Trace | None = None
    chat_template: str | None = None  # in Jinja, as the model's makers wrote it
    padding_side: str = "right"  # unless a call says otherwise
    truncation_side: str = "right"  # the end that is cut off
    model_max_length: int | None = None  # what truncation=True cuts to
    named_chat_templates: dict[str, str] = field(default_factory=dict)  # such as "tool_use"
    named_tokens: dict[str, str] = field(default_factory=dict)  # {"image_token": "<image>"}
    carried: Carried = field(default_factory=lambda: Carried({}, {}))

    bos_token, bos_token_id = RoleToken(), RoleId()
    eos_token, eos_token_id = RoleToken(), RoleId()
    unk_token, unk_token_id = RoleToken(), RoleId()
    sep_token, sep_token_id = RoleToken(), RoleId()
    pad_token, pad_token_id = RoleToken(), RoleId()
    cls_token, cls_token_id = RoleToken(), RoleId()
    mask_token, mask_token_id = RoleToken(), RoleId()

    def encode(
        self,
        text: str,
        *,
        add_special_tokens: bool = True,
        allowed_special: Allowed | None = None,
        max_length: int | None = None,
    ) -> list[int]:
        """Text to IDs. A special token's spelling is ordinary text unless it is allowed."""
        allowed = self._allowed(allowed_special, [text])
        ids = self._encoder.encode(text, self._pretokenizer, allowed)
        template = self.template if add_special_tokens else Template()
        return template.wrap(template.fit(ids, max_length, self.truncation_side))

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        add_special_tokens: bool = True,
        allowed_special: Allowed | None = None,
        max_length: int | None = None,
    ) -> list[list[int]]:
        """What `encode` gives for each text, and faster."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise MinibpeError("encode_batch takes a list of texts. For one text, use encode.")
        refuse_table(texts)
        texts = list(texts)
        allowed = self._allowed(allowed_special, texts)
        rows = self._encoder.encode_each(texts, self._pretokenizer, allowed)
        template = self.template if add_special_tokens else Template()
        return [template.wrap(template.fit(ids, max_length, self.truncation_side)) for ids in rows]

    def _allowed(self, given: Allowed | None, texts: Iterable[str], usual: Allowed = ()) -> Allowed:
        """The special tokens to find. Unless the caller chose, any other is worth a warning."""
        if given is not None:
            return given
        for text in texts:
            self._lookout.check(text, usual)
        return usual

    def __call__(
        self,
        text: Texts,
        text_pair: Texts | None = None,
        *,
        padding: bool | str = False,
        padding_side: str | None = None,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        stride: int = 0,
        is_split_into_words: bool = False,
        return_overflowing_tokens: bool = False,
        return_offsets_mapping: bool = False,
        return_tensors: str | None = None,
        add_special_tokens: bool = True,
        allowed_special: Allowed | None = None,
    ) -> Batch:
        """A text, a pair or a list of either, as the dict that a model of transformers takes."""
        shape = Shape(
            self, padding, truncation, max_length, padding_side, stride, return_overflowing_tokens
        )
        given, is_one = text_columns(text, text_pair, is_split_into_words)
        texts = map(" ".join, chain(*given)) if is_split_into_words else chain(*given)
        usual = harmless(self.special_tokens, self._vocabulary.added)
        reader = self._reader(self._allowed(allowed_special, texts, usual))
        read = reader.lists_of_words if is_split_into_words else reader.texts
        encoded = [read(column, return_offsets_mapping) for column in given]
        layout = self.template.layout(is_pair=len(given) == 2)
        if not add_special_tokens:
            layout = tuple((part, type_id) for part, type_id in layout if isinstance(part, str))
        columns, rows = lay_out(encoded, layout, shape, return_offsets_mapping)
        inputs = finished(columns, is_one and not return_overflowing_tokens, return_tensors)
        names = self.carried.settings.get("model_input_names")
        names = names or usual_input_names(self.template, self.special_tokens)
        return Batch(inputs, rows, unlisted={"token_type_ids", "attention_mask"} - set(names))

    def _reader(self, allowed: Allowed = ()) -> Reader:
        return Reader(self._pretokenizer, allowed, self._encoder, self.template, self._vocabulary)

    def chunk(self, text: str, max_tokens: int, *, overlap: int = 0) -> list[str]:
        """Slices of the text that each encode as `max_tokens` at most, the template's included.

        Neighbours share up to `overlap` tokens. With none, the slices join to the text.
        """
        return cut_into_chunks(require_str(text), self._reader(), max_tokens, overlap)

    def apply_chat_template(
        self,
        messages: Sequence[Any],
        *,
        add_generation_prompt: bool = False,
        continue_final_message: bool | str = False,
        tools: Sequence[Any] | None = None,
        chat_template: str | None = None,
        tokenize: bool = True,
        return_dict: bool = False,
        return_assistant_tokens_mask: bool = False,
        padding: bool | str = False,
        truncation: bool | str | None = None,
        max_length: int | None = None,
        return_tensors: str | None = None,
        **variables: Any,
    ) -> Any:
        """One conversation, or several, as IDs. A special token in a message stays text."""
        # Imported only now, since it brings Jinja along.
        from minibpe.pipeline.chat.conversation import Chat

        chat = Chat(
            self, add_generation_prompt, continue_final_message, tools, chat_template, variables
        )
        if return_assistant_tokens_mask:
            chat.require_mask_is_possible(tokenize and return_dict)
        if not tokenize:
            if padding or truncation or max_length is not None:
                warn("tokenize=False gives the whole text. Only IDs are padded or truncated.")
            return chat.texts(messages)
        shape = Shape(self, padding, truncation, max_length)
        batch = chat.batch(messages, shape, return_assistant_tokens_mask, return_tensors)
        return batch if return_dict else batch["input_ids"]

    def encode_stream(
        self, chunks: Iterable[str], *, allowed_special: Allowed | None = None
    ) -> Iterator[list[int]]:
        """The IDs of the joined chunks, without the template, a batch at a time."""
        if not isinstance(chunks, Iterable):
            raise MinibpeError("encode_stream takes pieces of text, such as an open file's lines.")
        refuse_table(chunks)

        def words_of(text: str) -> Iterable[str | int]:
            split = self._pretokenizer.pieces if len(text) >= LONG_TEXT else self._pretokenizer
            return split(text, self._allowed(allowed_special, [text]))

        words = stream_words(map(require_str, chunks), words_of)
        return map(self._encoder.encode_streamed, words)

    def tokenize(self, text: str, *, allowed_special: Allowed | None = None) -> list[str]:
        """Text to tokens, as the vocabulary spells them, without the template."""
        ids = self.encode(text, add_special_tokens=False, allowed_special=allowed_special)
        return self.convert_ids_to_tokens(ids)

    def words(self, text: str) -> list[str]:
        """The text after normalising and splitting: what the model gets, one by one."""
        return [piece for piece in self._pretokenizer(text) if isinstance(piece, str)]

    def explain(
        self,
        text: str,
        *,
        add_special_tokens: bool = True,
        allowed_special: Allowed | None = None,
        max_length: int | None = None,
    ) -> Explanation:
        """What `encode` does, with each stage's output, each token's span and each merge."""
        allowed = () if allowed_special is None else allowed_special
        return explain_text(
            LocatedWords(split_texts([text], self._pretokenizer, allowed), narrow=False),
            self.model,
            self.byte_level,
            self._vocabulary.token_of,
            self.template if add_special_tokens else Template(),
            max_length,
            self.truncation_side,
        )

    def _locate(self, text: str, pretokenizer: PreTokenizer, allowed: Allowed = ()) -> list[Token]:
        located = LocatedWords(split_texts([text], pretokenizer, allowed), narrow=True)
        return tokens_of(located, self.model, self.byte_level, self._vocabulary.token_of)

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> str:
        """IDs to text. Part of a character becomes U+FFFD; `decode_bytes` keeps it."""
        data = self.decode_bytes(ids, skip_special_tokens=skip_special_tokens)
        return data.decode(errors="replace")

    def batch_decode(
        self, rows: Iterable[Iterable[int]], *, skip_special_tokens: bool = False
    ) -> list[str]:
        """What `decode` gives for each row."""
        if not isinstance(rows, Iterable):
            raise MinibpeError("batch_decode takes a list of lists of IDs. For one, use decode.")
        return [self.decode(ids, skip_special_tokens=skip_special_tokens) for ids in rows]

    def decode_stream(
        self, ids: Iterable[int], *, skip_special_tokens: bool = False
    ) -> Iterator[str]:
        """The text in pieces, as the IDs arrive, and never half of a character."""
        if not isinstance(ids := as_python(ids), Iterable):
            raise MinibpeError("decode_stream takes IDs: a list, or a generator that yields them.")
        tokens = self._vocabulary.each_for_decoding(ids, skip_special_tokens)
        return stream_text(tokens, self._decode_tokens, self.decoders or ())

    def decode_bytes(self, ids: Iterable[int], *, skip_special_tokens: bool = False) -> bytes:
        only_unspells = self.decoders == (ByteLevel(),) and not skip_special_tokens
        if only_unspells and (data := self._vocabulary.bytes_of_many(ids)) is not None:
            return data
        return self._decode_tokens(self._vocabulary.for_decoding(ids, skip_special_tokens))

    def _decode_tokens(self, given: list[str]) -> bytes:
        tokens = given
        for decoder in self.decoders or ():
            tokens = decoder(tokens)
            if (length := sum(map(len, tokens))) > limits.MAX_GROWTH * len(given):
                require_modest_growth(sum(map(len, given)) + len(given), length, "decoders")
        return (" " if self.decoders is None else "").join(tokens).encode(errors="surrogateescape")

    def token_bytes(self, token_id: int) -> bytes:
        """The bytes that one token stands for, with marks such as ## and </w> left on."""
        token = self._vocabulary.for_decoding([token_id])[0]
        if self.byte_level:
            return unspell_bytes(token)
        if self.model.byte_fallback and BYTE_TOKEN.fullmatch(token):
            return bytes.fromhex(token[3:5])
        return token.replace(METASPACE, " ").encode()

    @overload
    def convert_tokens_to_ids(self, tokens: str) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def convert_tokens_to_ids(self, tokens: Iterable[str]) -> list[int]: ...
    def convert_tokens_to_ids(self, tokens: str | Iterable[str]) -> int | list[int]:
        """A token outside the vocabulary gets the unknown token's ID, if there is one."""
        id_of = self._vocabulary.id_of
        if not isinstance(tokens, str):
            one = self.convert_tokens_to_ids
            return [id_of[each] if each in id_of else one(each) for each in checked_tokens(tokens)]
        if tokens in id_of:
            return id_of[tokens]
        unknown = self.special_tokens.get("unk")
        return id_of[unknown if isinstance(unknown, str) else self.model.unknown(tokens)]

    @overload
    def convert_ids_to_tokens(self, ids: int) -> str: ...
    @overload
    def convert_ids_to_tokens(self, ids: Iterable[int]) -> list[str]: ...
    def convert_ids_to_tokens(self, ids: int | Iterable[int]) -> str | list[str]:
        tokens = self._vocabulary.look_up(ids, self._vocabulary.token_of)
        is_one = not isinstance(ids, Iterable) or getattr(ids, "ndim", 1) == 0
        return tokens[0] if is_one else tokens

    def get_vocab(self) -> dict[str, int]:
        """Each token, as the vocabulary spells it, and its ID."""
        return dict(self._vocabulary.id_of)

    def add_tokens(self, tokens: str | Iterable[str]) -> int:
        """Make each token be found whole wherever it occurs. Gives how many were added."""
        return self._add(checked_tokens(tokens), special=False)

    def add_special_tokens(self, tokens: SpecialTokens) -> int:
        """Add a list of special tokens, or give roles, as in {"pad_token": "<pad>"}.

        Gives how many new IDs that took.
        """
        roles, listed = with_roles(self.special_tokens, tokens)
        size = self.vocab_size
        self._add(listed, special=True)
        self.special_tokens = roles
        return self.vocab_size - size

    def _add(self, tokens: list[str], *, special: bool) -> int:
        count = len(self.added_tokens)
        self.added_tokens = with_tokens(
            self._vocabulary, tokens, byte_level=self.byte_level, special=special
        )
        return len(self.added_tokens) - count

    @property
    def vocab_size(self) -> int:
        """Base symbols, learned tokens, special tokens and added tokens."""
        return self._vocabulary.size

    @property
    def merges(self) -> list[tuple[Symbol, Symbol]]:
        """BPE's pairs in rank order: bytes for the byte alphabet, else str. Empty otherwise."""
        merges = self.model.merges if isinstance(self.model, BPE) else []
        if self.byte_level:
            return [(unspell_bytes(left), unspell_bytes(right)) for left, right in merges]
        return list(merges)

    def with_merges(self, count: int) -> "Tokenizer":
        """A copy that applies only the first `count` merges. Every token keeps its ID."""
        require_count("count", count, at_least=0)
        if not isinstance(self.model, BPE):
            raise MinibpeError("Only BPE has merges. Train this algorithm again at another size.")
        model = self.model.with_tables(self.model.vocab, self.model.merges[:count])
        model.whole_words_first = False
        trace = self.trace
        if trace:
            trace = replace(trace, merges=trace.merges[: max(count - trace.earlier_merges, 0)])
        return replace(self, model=model, trace=trace)

    def __len__(self) -> int:
        return self.vocab_size

    def __bool__(self) -> bool:
        return True  # even with no tokens, so that `tokenizer or default` keeps it

    def __repr__(self) -> str:
        over = "bytes" if self.byte_level else "characters"
        return f"<Tokenizer: {self.model.name} over {over}, {self.vocab_size:,} tokens>"

    def __getstate__(self) -> dict[str, Any]:
        """The configuration, without what is cached from it."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def __setattr__(self, name: str, value: object) -> None:
        """What was cached from a field's old value goes with it."""
        check_assignment(Tokenizer, name, value)
        if name == "chat_template":  # as in transformers, it takes the place of all the old ones
            self.named_chat_templates = dict(value) if isinstance(value, dict) else {}
            if isinstance(value, dict):
                value = self.named_chat_templates.pop("default", None)
        super().__setattr__(name, value)
        for cached, sources in CACHED_FROM.items():
            if name in sources:
                vars(self).pop(cached, None)

    @cached_property
    def _pretokenizer(self) -> PreTokenizer:
        return PreTokenizer(self.added_tokens, self.normalizers, self.splitters)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        decodes_bytes = self.byte_level and ByteLevel() in (self.decoders or ())
        return Vocabulary(self.model, self._pretokenizer, decodes_bytes)

    @cached_property
    def _lookout(self) -> Lookout:
        return Lookout(self.added_tokens)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self.model, self.byte_level)
