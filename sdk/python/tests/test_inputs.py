"""Every form of a graph is the same graph, and its labels come back as they were."""

from fractions import Fraction

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import graphodds

KARATE = nx.karate_club_graph()
FORMS = {
    "networkx": KARATE,
    "igraph": igraph.Graph.from_networkx(KARATE),
    "edges": nx.to_pandas_edgelist(KARATE),
    "filtered edges": nx.to_pandas_edgelist(KARATE).sample(frac=1, random_state=1),
    "nullable edges": nx.to_pandas_edgelist(KARATE).convert_dtypes(),
    "tuples": list(KARATE.edges(data="weight")),
    "edges with data": KARATE.edges(data=True),
    "numpy": nx.to_numpy_array(KARATE),
    "pandas matrix": nx.to_pandas_adjacency(KARATE),
    "scipy": nx.to_scipy_sparse_array(KARATE),
    "scipy matrix": scipy.sparse.coo_matrix(nx.to_numpy_array(KARATE)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_has_the_same_degrees_and_strengths(form):
    table = graphodds.fit(FORMS[form], "umcm").table
    assert table["node"].dtype == np.int64
    assert dict(zip(table["node"], table["degree"], strict=True)) == dict(KARATE.degree)
    assert dict(zip(table["node"], table["strength"], strict=True)) == dict(KARATE.degree(weight="weight"))


LABELS = [
    [(0, 0), (0, 1), (1, 1), (1, 0)],
    [0.5, 1.0, -2.25, 1e20],
    [2**63 - 1, 2**63 - 2, -5, 0],
    [2**70, 1, 2, 3],
    ["=1+1", " a ", "#b", 'c,"d"\te'],
    ["NA", "007", "7", "e\u0301"],
    [1, "two", 3.5, frozenset({4})],
    list(pd.date_range("2020-01-01", periods=4)),
]


@pytest.mark.parametrize("labels", LABELS, ids=str)
@pytest.mark.parametrize("as_frame", [False, True])
def test_labels_keep_their_types(labels, as_frame):
    ring = nx.cycle_graph(labels)
    fit = graphodds.fit(pd.DataFrame(list(ring.edges), columns=["source", "target"]) if as_frame else ring, "ubcm")
    assert set(fit.table["node"]) == set(labels)
    for rows in (fit.pairs(pair=(labels[0], labels[2])), fit.pairs(pairs=[(labels[0], labels[2])])):
        assert rows[["source", "target"]].to_numpy(object).tolist() == [[labels[0], labels[2]]]
    assert set(fit.pairs(row=labels[1])["target"]) == set(labels) - {labels[1]}


def test_nodes_that_are_one_as_text_are_refused():
    with pytest.raises(graphodds.InvalidArgumentError, match="1 and '1'"):
        graphodds.info(nx.Graph([(1, "1")]))


def test_isolated_nodes_and_directions_are_kept():
    graph = nx.DiGraph([("b", "a"), ("a", "c")])
    graph.add_node("alone")
    table = graphodds.fit(graph, "dbcm").table
    assert table[["node", "degree_out"]].to_numpy().tolist() == [["b", 1], ["a", 1], ["c", 0], ["alone", 0]]
    assert graphodds.info(nx.to_numpy_array(nx.cycle_graph(4, nx.DiGraph)))["directed"][0]
    assert graphodds.info([(1, 2)], nodes=[3, 4])["nodes"][0] == 4


def test_a_pivot_table_is_bipartite():
    films = ["300", "Up", "Up", "Jaws", "300", "Heat"]
    long = pd.DataFrame({"user": [1, 1, 2, 3, 3, 300], "film": films, "stars": [5, 3, 4, 1, 2, 2]})
    wide = long.pivot(index="user", columns="film", values="stars")
    for graph in (wide, long):
        rows = graphodds.pairs(graph, "bicm", bipartite=True)
        assert (set(rows["source"]), set(rows["target"])) == ({1, 2, 3, 300}, set(films))


def test_sequences_take_their_labels_from_the_index():
    degrees = pd.Series(dict(KARATE.degree), name="degree").rename_axis("node")
    table = graphodds.fit(degrees, "ubcm", sequences=True).table
    assert table["node"].tolist() == list(KARATE)
    assert table["expected_degree"].tolist() == pytest.approx(degrees.tolist())


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (pd.DataFrame({"userId": [1, 2, 3], "movieId": [2, 1, 1]}), "bipartite=True"),
        (pd.DataFrame({"source": ["a", "b", None], "target": ["b", "c", "d"]}), "row 2"),
        (pd.DataFrame({"source": [1, 2], "target": [2, 3], "weight": [1, np.nan]}), "row 1"),
        (np.ones((5, 3)), "input_format"),
        (np.full((4, 4), np.nan), "finite"),
        (np.ones((4, 4), complex), "real"),
        (nx.Graph(), "empty"),
        (7, "no graph"),
        (np.array(KARATE.edges).T, "transpose"),
        ({1: [2, 3], 2: [3, 4]}, "neighbours"),
    ],
)
def test_a_doubtful_input_is_refused_with_its_cause(graph, message):
    with pytest.raises(graphodds.InvalidArgumentError, match=message):
        graphodds.info(graph)


def test_a_server_message_ends_with_its_cause():
    with pytest.raises(graphodds.InvalidArgumentError, match=r"use ubcm$"):
        graphodds.fit(KARATE, "dbcm")


def test_views_of_networkx_are_edges_and_nodes():
    table = graphodds.info(KARATE.edges, nodes=nx.empty_graph(40).nodes)
    assert table[["nodes", "edges", "bipartite"]].to_numpy().tolist() == [[40, 78, False]]


@pytest.mark.parametrize("missing", [pd.NA, pd.NaT, np.float32("nan"), np.datetime64("NaT")], ids=repr)
def test_a_missing_attribute_is_no_category(missing):
    def homophily(blank):
        graph = nx.path_graph(6)
        nx.set_node_attributes(graph, dict(enumerate([blank, blank, "a", "b", "b", "b"])), "kind")
        return graphodds.stats(graph, "ubcm", attribute="kind", stat="homophily", samples=2)["observed"][0]

    assert homophily(missing) == pytest.approx(2 / 3)


def test_any_real_number_is_a_weight():
    graph = nx.Graph()
    graph.add_weighted_edges_from([(0, 1, Fraction(1, 2)), (1, 2, np.longdouble(2)), (2, 3, np.int8(4))])
    assert graphodds.info(graph)["total_weight"][0] == 6.5


PAIR = nx.empty_graph(34, nx.DiGraph)
PAIR.add_edge(2, 33)


@pytest.mark.parametrize(
    "pairs",
    [(2, 33), [(2, 33)], PAIR, PAIR.edges, igraph.Graph([(2, 33)]), nx.to_numpy_array(PAIR), nx.to_scipy_sparse_array(PAIR)],
    ids=lambda pairs: type(pairs).__name__,
)
def test_pairs_may_be_given_in_any_form_of_a_graph(pairs):
    rows = graphodds.links(KARATE, method="resource-allocation", pairs=pairs)
    assert rows[["source", "target"]].to_numpy().tolist() == [[2, 33]]


def test_every_form_of_features_gives_the_same_scores():
    cells = np.array([[1 + node % 3, 1 + node // 17] for node in KARATE])
    rows = pd.DataFrame([(node, f, cells[node, f]) for node in KARATE for f in (0, 1)], columns=["node", "feature", "value"])
    wide = pd.DataFrame(cells, columns=["age", "size"]).rename_axis("node")
    forms = (rows, cells, scipy.sparse.csr_array(cells), wide, wide.astype(float).rename_axis(None), None)
    scores = [tuple(graphodds.links(KARATE, method="stacked", node_features=form, top=2, max_rounds=2, seed=1)["score"]) for form in forms]
    assert set(scores[:-1]) == {scores[0]} != {scores[-1]}
    with pytest.raises(graphodds.InvalidArgumentError, match="two readings"):
        graphodds.links(KARATE, node_features=wide.rename_axis(None))


def test_flips_and_blank_rows_keep_integer_labels():
    flips = graphodds.reconstruct(KARATE, error_rate=0.2, swaps=True, max_rounds=2, seed=1)
    removed = flips[["removed_source", "removed_target"]].dropna().to_numpy().tolist()
    assert removed
    assert all(KARATE.has_edge(*pair) for pair in removed)
    rows = graphodds.train(KARATE, method="resource-allocation").links(node=[2, 99], top=1)
    assert rows["target"].tolist() == [33, pd.NA]


@pytest.mark.parametrize("values", [[2000, 2001], [0.5, 2.0], [False, True], ["1", "2"], list(pd.date_range("2020", periods=2))], ids=str)
@pytest.mark.parametrize("by", ["when", "edges"])
def test_slices_keep_their_type(values, by):
    edges = pd.DataFrame({"source": [0, 1], "target": [1, 2], by: values})
    pd.testing.assert_series_equal(graphodds.info(edges, by=by).iloc[:, -1], edges[by], check_names=False)


def test_columns_of_sequences_may_be_a_mapping():
    totals = pd.DataFrame({"node": ["a", "b", "c"], "lent, net": [1, 2, 3], "owed": [3, 2, 1]})
    roles = {"strength_out": "lent, net", "strength_in": "owed"}
    assert graphodds.fit(totals, "dwcm", sequences=True, column=roles).table["strength_out"].tolist() == [1, 2, 3]


def test_an_unnamed_index_labels_sequences_unless_a_column_does():
    degrees = pd.Series(dict(KARATE.degree), name="degree").sort_values()
    table = graphodds.fit(degrees, "ubcm", sequences=True).table
    assert dict(zip(table["node"], table["degree"], strict=True)) == dict(KARATE.degree)
    members = pd.DataFrame({"member": degrees.index + 100, "degree": degrees})
    assert graphodds.fit(members, "ubcm", sequences=True).table["node"].tolist() == members["member"].tolist()


@pytest.mark.parametrize("form", [lambda s: s, pd.Series.to_frame, lambda s: s.rename_axis("node").reset_index().iloc[::-1, ::-1]])
def test_an_attribute_may_be_indexed_by_its_nodes(form):
    clubs = pd.Series(dict(KARATE.nodes(data="club")), name="club").sort_values()
    table = graphodds.stats(KARATE.edges, "ubcm", nodes=form(clubs), attribute="club", stat="homophily", samples=2)
    assert table["observed"][0] == pytest.approx(67 / 78)


def test_pairs_of_an_oblong_matrix_and_marked_non_links():
    matrix = np.eye(4, 5) + np.eye(4, 5, 1)
    rows = graphodds.links(matrix, method="resource-allocation", pairs=np.eye(4, 5, 4))
    assert rows[["source", "target"]].to_numpy().tolist() == [["r0", "c4"]]
    assert graphodds.evaluate(KARATE, method="resource-allocation", test=[(2, 33, 1), (16, 26, 0)])["auc"][0] == 1


def test_an_empty_result_keeps_the_type_of_its_labels():
    rows = graphodds.backbone(KARATE.edges(data=True), "uwcm", alpha=1e-9)
    assert (len(rows), rows["source"].dtype) == (0, np.int64)


@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]"])
@pytest.mark.parametrize("odd", ["é", "e\u0308"])
def test_strings_read_alike_in_any_storage(dtype, odd):
    edges = pd.DataFrame({"source": ["x", "a", odd, "c,d", "y"], "target": ["y", odd, "c,d", "e", "z"]}, dtype=dtype)
    parts = pd.concat([edges.iloc[1:2], edges.iloc[2:4]])  # two chunks, neither at the start of its memory
    degrees = graphodds.fit(parts, "ubcm").table.set_index("node")["degree"]
    assert degrees.to_dict() == {"a": 1, odd: 2, "c,d": 2, "e": 1}


@pytest.mark.parametrize("kind", ["string", "large_string", "date32"])
@pytest.mark.parametrize("error", [None, NotImplementedError, ValueError])
def test_arrow_columns_that_pandas_cannot_add_to(kind, error, monkeypatch):
    def refuse(*_):
        raise error("no kernel")

    days = [["2020-01-01", "2020-01-02"], ["2020-01-02", "2020-01-03"]]
    edges = pd.DataFrame(days, columns=["source", "target"], dtype="string[pyarrow]").astype(f"{kind}[pyarrow]")
    if error:  # as pandas 2 does
        monkeypatch.setattr(pd.Series, "__add__", refuse)
    assert graphodds.fit(edges, "ubcm").table["degree"].tolist() == [1, 2, 1]
