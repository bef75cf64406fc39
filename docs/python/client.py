"""Fits a UBCM to a tab-separated edge list, and prints each node's hidden variable.

    python client.py EDGES.tsv [ADDRESS]

It sends GRAPHODDS_TOKEN if that is set, and uses TLS if GRAPHODDS_CA_CERT is.
"""
import os
import sys

import grpc

from graphodds.ensemble.v1 import fit_pb2, model_pb2, service_pb2_grpc
from graphodds.graph.v1 import graph_pb2


def connect(address):
    token, ca_file = os.environ.get("GRAPHODDS_TOKEN"), os.environ.get("GRAPHODDS_CA_CERT")
    if ca_file:
        with open(ca_file, "rb") as ca:
            credentials = grpc.ssl_channel_credentials(ca.read())
        channel = grpc.secure_channel(address, credentials)
    elif token:
        # These credentials refuse any address off this machine.
        channel = grpc.secure_channel(address, grpc.local_channel_credentials())
    else:
        channel = grpc.insecure_channel(address)
    return channel, [("authorization", f"Bearer {token}")] if token else []


def fit(stub, edges, metadata):
    graph = graph_pb2.Graph(edges=[graph_pb2.Edge(source=a, target=b) for a, b in edges])
    nodes, x, summary = [], [], None
    for response in stub.Fit(fit_pb2.FitRequest(graph=graph, model=model_pb2.MODEL_UBCM), metadata=metadata):
        if response.HasField("chunk"):
            nodes += response.chunk.fit.nodes
            x += [value for column in response.chunk.hidden if column.name == "x" for value in column.values]
        elif response.HasField("summary"):
            summary = response.summary
    return dict(zip(nodes, x)), summary


def main(path, address="127.0.0.1:50051"):
    with open(path, encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t")[:2] for line in file if line.strip() and not line.startswith("#")]
    edges = rows[1:] if rows[:1] == [["source", "target"]] else rows
    channel, metadata = connect(address)
    try:
        x, summary = fit(service_pb2_grpc.EnsembleServiceStub(channel), edges, metadata)
    except grpc.RpcError as error:
        sys.exit(f"{error.details()}: {error.code().name}")
    for node, value in x.items():
        print(node, value, sep="\t")
    print("error", summary.ensemble.quality.error, file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
