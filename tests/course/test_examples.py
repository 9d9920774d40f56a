import pytest
import regex

from minibpe import MinibpeError
from minibpe.corpora.named import translations
from minibpe.course import sentence_from


@pytest.mark.parametrize("language", translations())
@pytest.mark.parametrize("size", [22, 42, 200])
def test_a_sentence_is_a_short_run_of_the_texts_whole_letters(language, size):
    text = translations()[language]
    sentence = sentence_from(text, size)
    assert 0 < len(sentence.encode()) < 2 * size + 20
    assert "|".join(regex.findall(r"\X", sentence)) + "|" in "|".join(regex.findall(r"\X|$", text))


@pytest.mark.parametrize("stop", ".!?。！？।؟۔")
def test_it_knows_the_full_stops_of_other_scripts(stop):
    assert sentence_from(f"a b{stop} c d e{stop} f{stop}", 5) == "c d e"


def test_a_text_without_words_is_refused():
    with pytest.raises(MinibpeError, match="no words"):
        sentence_from(" … ")
