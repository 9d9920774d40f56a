"""Chat: writing out a conversation, and padding on the left."""

from random import Random

from minibpe.course.exercises import Arguments, Exercise

Messages = list[dict[str, str]]
Rows = list[list[int]]

OPEN_TURN = "<|im_start|>assistant\n"


def written_out(messages: Messages, add_generation_prompt: bool) -> str:
    turns = [f"<|im_start|>{each['role']}\n{each['content']}<|im_end|>\n" for each in messages]
    return "".join(turns) + (OPEN_TURN if add_generation_prompt else "")


def some_messages(random: Random, size: int) -> Arguments:
    roles = random.choices(["system", "user", "assistant"], k=min(size, 3))
    said = [{"role": role, "content": random.choice(["Hi", "你好", "Yes."])} for role in roles]
    return said, random.random() < 0.5


chat_text = Exercise("chat_text", written_out, some_messages)


@chat_text.mistake(
    "The assistant's turn is never opened. Look at `add_generation_prompt` after the loop."
)
def never_opened(messages: Messages, add_generation_prompt: bool) -> str:
    return written_out(messages, False)


@chat_text.mistake(
    "The assistant's turn is always opened. Open it only if `add_generation_prompt` is true."
)
def always_opened(messages: Messages, add_generation_prompt: bool) -> str:
    return written_out(messages, True)


@chat_text.mistake("A newline is missing. One follows every `<|im_end|>`, even the last.")
def newline_forgotten(messages: Messages, add_generation_prompt: bool) -> str:
    return written_out(messages, add_generation_prompt).replace("<|im_end|>\n", "<|im_end|>")


@chat_text.mistake(
    "The assistant's turn is closed before it has spoken. The model writes that `<|im_end|>`."
)
def closed_at_once(messages: Messages, add_generation_prompt: bool) -> str:
    reply = [{"role": "assistant", "content": ""}] if add_generation_prompt else []
    return written_out(messages + reply, False)


def padded_on_the_left(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    longest = max(map(len, rows))
    padded = [[pad_id] * (longest - len(row)) + row for row in rows]
    mask = [[0] * (longest - len(row)) + [1] * len(row) for row in rows]
    return padded, mask


def some_prompts(random: Random, size: int) -> Arguments:
    lengths = [random.randint(1, 4) for _ in range(random.randint(1, min(size, 3)))]
    return [random.choices(range(1, 7), k=length) for length in lengths], random.choice([2, 9])


pad_left = Exercise("pad_left", padded_on_the_left, some_prompts)


@pad_left.mistake("The padding is on the right. Every row must end with its own last token.")
def on_the_right(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    padded, mask = padded_on_the_left([row[::-1] for row in rows], pad_id)
    return [row[::-1] for row in padded], [row[::-1] for row in mask]


@pad_left.mistake("The padding is on the left, but the mask's zeros are still on the right.")
def mask_on_the_right(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    return padded_on_the_left(rows, pad_id)[0], on_the_right(rows, pad_id)[1]


@pad_left.mistake(
    "The mask hides every `pad_id`. But a real `<|im_end|>` has that ID too, and the model must "
    "see it. Make the mask from each row's length."
)
def real_ends_hidden(rows: Rows, pad_id: int) -> tuple[Rows, Rows]:
    padded, _ = padded_on_the_left(rows, pad_id)
    return padded, [[int(token != pad_id) for token in row] for row in padded]


@pad_left.mistake("The mask is missing. Return two things: `return padded, mask`.")
def no_mask(rows: Rows, pad_id: int) -> Rows:
    return padded_on_the_left(rows, pad_id)[0]
