import json

import networkx as nx


def test_a_model_is_scored_on_the_edges_that_it_held_out(run, tmp_path):
    edges, walks, model = (tmp_path / name for name in ("edges.txt", "walks.wvc", "nodes.wv"))
    nx.write_edgelist(nx.caveman_graph(6, 8), edges)
    run("encode", edges, "--read-as", "graph", "--hold-out-edges", 0.125, "--q", 2, "-o", walks)
    run("train", "skipgram", walks, "--epochs", 2, "-o", model)
    for graph in (edges, walks):
        result = json.loads(run("evaluate", model, graph, "--links", "--json").out)
        assert (result["score"], result["total"]) == (1, 21)
    assert "Adamic-Adar" in run("evaluate", model, edges, "--links", "-o", tmp_path / "t.csv").out

    run("train", "skipgram", edges, "--read-as", "graph", "--epochs", 1, "-o", model)
    assert "saw every edge" in run("evaluate", model, edges, "--links").err
