import newsroom
import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from wordvane import Vectors, WordvaneError, WordvaneWarning, cluster

VECTORS, (TEXTS, LABELS) = newsroom.vectors(), newsroom.articles()


def test_documents_fall_into_their_classes_with_those_classes_words():
    found = cluster(VECTORS, TEXTS[3:-1], labels=LABELS[3:-1], typical=4)
    assert (found.purity, found.nmi, found.sizes) == (1, pytest.approx(1), [12, 11, 9])
    topics = [{word.rstrip("0123456789") for word in words} for words in found.typical_words]
    assert topics == [{"money"}, {"sport"}, {"arts"}]


def test_labels_score_the_clusters_and_do_not_move_them():
    labels = [None, "sport", "sport", *LABELS[3:]]
    found = cluster(VECTORS, TEXTS, 3, labels=labels)
    unlabelled = cluster(VECTORS, TEXTS, 3)
    assert np.array_equal(found.labels, unlabelled.labels) and unlabelled.purity is None
    assert found.purity == 33 / 35
    assert found.nmi == pytest.approx(normalized_mutual_info_score(labels[1:], found.labels[1:]))


def test_a_document_with_no_known_word_is_in_no_cluster():
    with pytest.warns(WordvaneWarning, match="in no cluster: at index 0"):
        found = cluster(VECTORS, ["zzz", *TEXTS], k=3)
    assert (found.members(-1), found.sizes) == ([0], [12, 12, 12])


def test_words_are_clustered_without_documents():
    found = cluster(VECTORS, k=2, top_words=42)
    assert found.names == newsroom.WORDS[:42]
    assert {*found.labels[2:22]} ^ {*found.labels[22:]} == {0, 1}
    assert all({*words} <= {*found.members(c)} for c, words in enumerate(found.typical_words))


def test_many_words_give_the_same_clusters_on_any_number_of_threads():
    vectors = Vectors(range(10_500), np.random.default_rng(0).normal(size=(10_500, 3)))
    one, three = (cluster(vectors, k=4, threads=threads).labels for threads in (1, 3))
    assert np.array_equal(one, three) and len(one) == 10_500


def test_a_clustering_is_a_table_and_records_its_settings():
    found = cluster(VECTORS, TEXTS[::12] * 2, names=list("abcdef"), seed=5)
    assert found.to_pandas().to_dict("list") == {"name": list("abcdef"), "cluster": [0, 1, 2] * 2}
    facts = found.to_dict()
    assert (facts["seed"], facts["settings"]["method"], facts["settings"]["k"]) == (5, "tf-idf", 3)
    assert repr(found) == "<Clustering: 6 in 3 clusters>"
    assert list(cluster(VECTORS, k=2).to_pandas()) == ["word", "cluster"]


def test_the_default_k_fits_a_few_vectors():
    assert cluster(Vectors(["a", "b", "c"], [[1, 0], [2, 0], [0, 1]])).sizes == [2, 1]
    assert cluster(Vectors(["a"], [[1, 0]])).typical_words == [["a"]]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"k": 0}, "k must be"),
        ({"documents": TEXTS[:2] * 5, "k": 3}, "only 2 distinct"),
        ({"method": "sif"}, "no effect without documents"),
        ({"documents": TEXTS, "top_words": 5}, "no effect on documents"),
        ({"documents": []}, "no documents"),
        ({"vectors": Vectors(["a"], [[0, 0]])}, "zeros"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    with pytest.raises(WordvaneError, match=cause):
        cluster(**{"vectors": VECTORS} | arguments)
