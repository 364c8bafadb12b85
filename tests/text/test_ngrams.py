import pytest
from gensim.models.fasttext import ft_ngram_hashes
from hypothesis import given
from hypothesis import strategies as st

from wordvane.text.ngrams import ngram_buckets, ngrams


def fnv(text):
    state = 2166136261
    for byte in text.encode():
        state = (state ^ (byte if byte < 128 else byte - 256)) * 16777619 % 2**32
    return state


def per_word(words, *settings):
    ids, offsets = ngram_buckets(words, *settings)
    return [ids[offsets[i] : offsets[i + 1]].tolist() for i in range(len(words))]


@given(st.lists(st.text(max_size=9), max_size=6), st.integers(1, 5), st.integers(0, 7))
def test_buckets_are_the_hashes_of_the_ngrams_in_order(words, min_n, max_n):
    expected = [[fnv(gram) % 1009 for gram in ngrams(word, min_n, max_n)] for word in words]
    assert per_word(words, min_n, max_n, 1009) == expected


@pytest.mark.parametrize("word", ["where", "a", "naïve", "слово", "北京", "🙂x"])
@pytest.mark.parametrize("sizes", [(3, 6), (1, 2)])
def test_buckets_equal_gensims(word, sizes):
    assert per_word([word], *sizes, 2_000_000) == [ft_ngram_hashes(word, *sizes, 2_000_000)]


def test_a_long_list_gives_each_word_what_it_gets_alone():
    words = [f"w{number}" for number in range(20_000)]
    together = per_word(words, 3, 6, 10**6)
    for number in (0, 8191, 8192, 19_999):
        assert [together[number]] == per_word([words[number].encode()], 3, 6, 10**6)
