from collections import Counter, defaultdict
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from wordvane import Corpus
from wordvane.errors import InputError, SettingError, WordvaneWarning

EDGES = [(0, 1, 2.0), (0, 2, 0.5), (1, 2, 1.0), (2, 3, 4.0), (3, 4, 1.5), (4, 2, 1.0), (4, 5, 3.0)]
PAIRS = [edge[:2] for edge in EDGES]


def walks(corpus):
    keys = [str(corpus.words[i]) for i in corpus.ids]
    return [keys[start:stop] for start, stop in pairwise(corpus.sentence_bounds)]


def read(tmp_path, text, name="edges.txt", **options):
    (tmp_path / name).write_bytes(text.encode())
    return Corpus.from_graph(tmp_path / name, **options)


def rows(pattern):
    return "".join(pattern.format(*edge) for edge in EDGES)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("p", "q"), [(1, 1), (0.25, 4), (4, 0.25), (0.2, 0.5), (1e3, 2e3)])
def test_steps_have_the_probabilities_that_define_node2vec(p, q, weighted, directed):
    edges = [*EDGES, (1, 1, 1.0), *([(2, 0, 3.0), (5, 4, 1.0), (2, 4, 2.0)] if directed else [])]
    weight = np.zeros((6, 6))
    for a, b, value in edges:
        weight[a, b] = value if weighted else 1
    weight = weight if directed else np.maximum(weight, weight.T)
    given = edges if weighted else [edge[:2] for edge in edges]
    corpus = Corpus.from_graph(given, directed=directed, p=p, q=q, walks=3000, walk_length=6)
    nodes = np.array(corpus.words)[corpus.ids].reshape(-1, 6)

    seen = defaultdict(lambda: np.zeros(6))
    steps = np.lib.stride_tricks.sliding_window_view(np.c_[-np.ones(len(nodes), int), nodes], 3, 1)
    for (before, node, after), count in Counter(map(tuple, steps.reshape(-1, 3).tolist())).items():
        seen[before, node][after] = count
    for (before, node), counts in seen.items():
        bias = np.where(np.arange(6) == before, 1 / p, np.where(weight[before], 1, 1 / q))
        expected = weight[node] * (1 if before < 0 else bias)
        low, high = stats.binom.interval(1 - 1e-6, counts.sum(), expected / expected.sum())
        assert ((low <= counts) & (counts <= high)).all(), (before, node)


def test_walks_depend_on_their_seed_and_not_on_the_threads():
    options = {"walks": 2000, "p": 0.5, "q": 2}  # several blocks
    one, three = (Corpus.from_graph(EDGES, threads=n, **options).ids for n in (1, 3))
    assert np.array_equal(one, three)
    assert not np.array_equal(one, Corpus.from_graph(EDGES, walk_seed=0, **options).ids)


def test_each_node_starts_as_many_walks_as_the_mean_degree_and_at_least_ten():
    assert Counter(walk[0] for walk in walks(Corpus.from_graph(PAIRS))) == dict.fromkeys(
        "012345", 10
    )
    clique = Corpus.from_graph(nx.complete_graph(15), walk_length=2)
    assert (clique.mean_degree, len(clique.ids)) == (14, 15 * 14 * 2)
    assert Corpus([["a", "b"]]).mean_degree is None


def test_a_graph_gives_the_same_walks_however_it_is_held(tmp_path):
    graph = nx.Graph()
    graph.add_weighted_edges_from(EDGES)
    frame = pd.DataFrame(EDGES, columns=["Source", "Target", "Weight"])
    frame.to_parquet(tmp_path / "edges.parquet")
    frame.to_json(tmp_path / "edges.jsonl", orient="records", lines=True)
    nx.write_edgelist(graph, tmp_path / "edges.txt")
    sources = [graph, frame, pd.DataFrame(EDGES), nx.to_scipy_sparse_array(graph), EDGES[::-1]]
    for source in [*sources, *tmp_path.iterdir()]:
        assert walks(Corpus.from_graph(source, q=2)) == walks(Corpus.from_graph(EDGES, q=2))
    assert sorted(Corpus.from_graph(frame).words) == list(range(6))


@pytest.mark.parametrize(
    "text",
    [
        rows("{}\t{}\t{}\n"),
        rows("  {}   {} {} \r\n"),
        rows("{} {}\t{}\n\n"),
        "# Nodes: 6, edges: 7\n% sym\n#\n" + rows("{} {} {}\n"),
        "\ufeffuser,friend,weight\n" + rows("{}, {}, {}\n"),
        "My graph;;\n\nFROM;TO;Count\n" + rows("{};{};{}\n").replace(".", ","),
        "weight,year,target,source\n" + rows('{2},2020,"{1}","{0}"\n'),
        "e1 e2 weight\n" + rows("{} {} {}\n"),
        rows("{0} {1} {2}\n{1} {0} {2}\n"),
    ],
)
def test_an_edge_list_reads_alike_however_it_was_saved(tmp_path, text):
    assert walks(read(tmp_path, text)) == walks(Corpus.from_graph(EDGES))


def test_keys_stay_as_they_are_written(tmp_path):
    corpus = read(tmp_path, "#tag\tNew York\nNew York\t007\n007\t#tag\n")
    assert sorted(corpus.words) == ["#tag", "007", "New York"]


def test_columns_can_be_named_and_rows_chosen(tmp_path):
    text = "kind,a,b,km\n" + rows("road,{},{},{}\n") + "rail,7,8,1\n"
    corpus = read(tmp_path, text, edge_columns="a,b,km", where="kind=road")
    assert walks(corpus) == walks(Corpus.from_graph(EDGES))
    corpus = read(tmp_path, rows("{} {} {} 1999\n"), edge_columns="1,2")
    assert walks(corpus) == walks(Corpus.from_graph(PAIRS))
    with pytest.raises(InputError, match="--edge-columns"):
        read(tmp_path, text)
    with pytest.raises(InputError, match="no column 'c'; its columns are 'a', 'b'"):
        read(tmp_path, "a,b\nann,bo\n", edge_columns="a,c")


def test_what_may_be_a_header_or_a_weight_is_not_passed_over_in_silence(tmp_path):
    with pytest.warns(WordvaneWarning, match="if it is a header"):
        read(tmp_path, "person,friend\nann,bo\nbo,cy\n")
    with pytest.warns(WordvaneWarning, match="none of 'km' for a weight"):
        read(tmp_path, "from,to,km\nann,bo,3\nbo,cy,4\n")


@pytest.mark.parametrize("weight", ["-1", "heavy", "nan", "inf", "", '"1,000"', '"1,5"'])
def test_a_bad_weight_is_an_error_with_its_line(tmp_path, weight):
    with pytest.raises(InputError, match=r"edges\.txt line 12 has the weight"):
        read(tmp_path, "# roads\nfrom,to,weight\n\n" + rows("{},{},{}\n") + f"\n7,8,{weight}\n")


def test_a_bad_weight_far_into_a_file_has_its_line(tmp_path):
    lines = ("a" * 100 + " b 1\n\n") * 30_000
    with pytest.raises(InputError, match="line 60,001 has the weight '-2'"):
        read(tmp_path, lines + "b c -2\n" + lines[:1060])


def test_a_bad_weight_in_memory_is_an_error_with_its_place():
    with pytest.raises(InputError, match=r"row 2 has the weight -1"):
        Corpus.from_graph(pd.DataFrame({"a": [1, 2], "b": [2, 3], "weight": [1, -1]}))
    with pytest.raises(InputError, match="from 'a' to 'b'"):
        Corpus.from_graph([("a", "b", "heavy")])


def test_repeats_add_their_weights_or_without_weights_count_once():
    halves = [(0, 1, 1.0), (1, 0, 1.0), *EDGES[1:]]
    assert walks(Corpus.from_graph(halves)) == walks(Corpus.from_graph(EDGES))
    assert walks(Corpus.from_graph([*PAIRS, (1, 0), (0, 1)])) == walks(Corpus.from_graph(PAIRS))


def test_nodes_with_no_edge_are_named(tmp_path):
    with pytest.warns(WordvaneWarning) as notes:
        corpus = read(tmp_path, "a,b,1\nb,c,0\nd,,\n,e,1\nb,a,1\n")
    assert sorted(corpus.words) == ["a", "b"]
    assert "Left out 3 nodes with no edge: c, d, e." in [str(note.message) for note in notes]
    with pytest.warns(WordvaneWarning, match="1 node with no edge: 2"):
        Corpus.from_graph(sparse.csr_array([[0, 1, 0], [1, 0, 0], [0, 0, 0]]))


def test_every_sink_of_a_directed_graph_is_seen_beside_a_neighbour():
    star = nx.DiGraph([("hub", leaf) for leaf in range(10_000)])
    corpus = Corpus.from_graph(star, walks=2)
    assert len(corpus.words) == 10_001
    assert corpus.counts.min() >= 2
    assert {(walk[0], len(walk)) for walk in walks(corpus)} == {("hub", 2)}


def test_an_asymmetric_matrix_is_directed_unless_told_otherwise():
    matrix = sparse.csr_array([[0, 1], [0, 0]])
    assert walks(Corpus.from_graph(matrix))[0] == ["0", "1"]
    assert len(walks(Corpus.from_graph(matrix, directed=False))[0]) == 80


@pytest.mark.parametrize("directed", [False, True])
def test_held_out_edges_are_never_walked_and_leave_the_graph_connected(tmp_path, directed):
    graph = nx.gnm_random_graph(40, 200, seed=0, directed=directed)
    Corpus.from_graph(graph, hold_out_edges=0.5, walks=100).save(tmp_path / "graph.wvc")
    corpus = Corpus(tmp_path / "graph.wvc")
    kept, held = (set(map(frozenset, np.take(corpus.words, e).tolist())) for e in corpus.edges)
    assert kept | held == set(map(frozenset, graph.edges))
    assert abs(len(kept) - len(held)) <= 1
    assert nx.is_connected(nx.Graph(map(tuple, kept)))
    assert {frozenset(map(int, step)) for w in walks(corpus) for step in pairwise(w)} == kept
    assert corpus.mean_degree == 10
    fewer = Corpus(tmp_path / "graph.wvc", max_words=20)
    pairs = np.take(fewer.words, fewer.edges.kept).tolist()
    assert set(map(frozenset, pairs)) == {pair for pair in kept if pair <= set(fewer.words)}


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.path_graph(9), {"hold_out_edges": 0.2}, "cutting it apart"),
        (nx.empty_graph(3), {}, "no edges"),
        (nx.path_graph(3), {"directed": True}, "no directions"),
        (sparse.csr_array((2, 3)), {}, "square"),
        (np.eye(2), {}, "SciPy sparse matrix"),
        ([(1, 2, 3, 4)], {}, "list of pairs"),
        (nx.path_graph(10_000), {"walks": 10**6, "walk_length": 10**5}, "4,000,000.0 GB"),
        (PAIRS, {"p": 0}, "--p must be"),
        (PAIRS, {"walk_length": 1}, "--walk-length must be"),
        (PAIRS, {"phrases": True}, "no effect on a graph"),
        (PAIRS, {"edge_columns": "a,b"}, "no effect without a table"),
        (pd.DataFrame(PAIRS), {"edge_columns": "0"}, "two or three columns"),
    ],
)
def test_what_cannot_be_walked_is_refused(graph, options, message):
    with pytest.raises((InputError, SettingError), match=message):
        Corpus.from_graph(graph, **options)


def test_the_options_of_walks_are_refused_on_text():
    with pytest.raises(SettingError, match="--q has no effect without --read-as graph"):
        Corpus([["a", "b"]], q=2)


@pytest.mark.parametrize("pattern", ["{} {}\n", "{}\t{}\n", "{} {} {}\n", "n{},n{}\n"])
def test_an_edge_list_read_as_a_corpus_names_the_option(tmp_path, pattern):
    (tmp_path / "edges.txt").write_text(rows(pattern), encoding="utf-8")
    with pytest.raises(InputError, match="--read-as graph"):
        Corpus(tmp_path / "edges.txt")
