"""Examples taken from the reader's own text."""

import regex

from minibpe.errors import MinibpeError

# From a letter up to a full stop of any script, such as . 。 । or ؟
SENTENCE = regex.compile(r"\w\P{Sentence_Terminal}*")


def sentence_from(text: str, size: int = 42) -> str:
    """The sentence of this text whose length is nearest to `size` bytes.

    Of one that is over twice as long, as in Thai, which has no full stop, it takes the beginning.

    >>> sentence_from("Rain. I took an umbrella! Then I walked to the market.", 20)
    'I took an umbrella'
    >>> sentence_from("ket. It rained all day, and so I stayed at home with the cat.", 20)
    'It rained all day, and'
    """
    sentences = SENTENCE.findall(" ".join(text.split()))
    if not sentences:
        raise MinibpeError("This text has no words. Give at least a sentence.")
    # A held-out text may begin with the last letters of a sentence.
    sentences = [each for each in sentences if len(each.encode()) >= size / 2] or sentences
    nearest: str = min(sentences, key=lambda sentence: abs(len(sentence.encode()) - size))
    if len(nearest.encode()) > 2 * size:
        nearest = beginning_of(nearest, size)
    return nearest.strip()


def beginning_of(sentence: str, size: int) -> str:
    """It ends at a space if one is near, and never between a letter and its marks."""
    beginning = ""
    for letter in regex.findall(r"\X", sentence):
        length = len(beginning.encode())
        if length >= 2 * size or (length >= size and letter == " "):
            break
        beginning += letter
    return beginning
