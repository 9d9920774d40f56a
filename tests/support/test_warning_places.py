"""A warning names the line that the user wrote, and none of minibpe's."""

import pytest

from minibpe import MinibpeWarning, save, train
from minibpe.corpora.reading import read_text


def test_a_warning_names_the_callers_file(tmp_path):
    table = tmp_path / "fruit.csv"
    table.write_text("name\napple\n", encoding="utf-8")
    with pytest.warns(MinibpeWarning) as caught:
        tokenizer = train("a corpus", 300, special_tokens=["<s>"])
        save(tokenizer, tmp_path / "ranks.tiktoken")
        read_text(table)
    assert len(caught) == 4
    assert {warning.filename for warning in caught} == {__file__}
