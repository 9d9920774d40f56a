import random

import pytest

from minibpe.text.characters import WORTH_SAMPLING, distinct


@pytest.mark.parametrize("seed", range(5))
def test_sampling_misses_no_character(seed):
    chance = random.Random(seed)
    characters = chance.choices("果^]-\\[\n a𠮷\ud800", k=WORTH_SAMPLING)
    characters += map(chr, chance.sample(range(0x11000), 500))
    chance.shuffle(characters)
    assert distinct("".join(characters)) == set(characters)
