// Package graphio reads and writes graph files.
//
// [Read] detects the format: edge lists and matrices as delimited text or xlsx,
// adjacency lists, Matrix Market, GraphML, GML, GEXF, Pajek, DOT and node-link JSON, any of them
// compressed with gzip. Text is UTF-8, or UTF-16 with a byte-order mark.
//
// A reader reports the edges as they are written, and what the file declares.
// The services decide what repeats, self-loops and mirrored edges mean. Where a
// file has two readings, Read fails with [ErrAmbiguous] and names the option
// that settles it.
//
// [Write] and [GraphMLWriter] write graphs for other tools, and [ToGonum] and
// [FromGonum] convert to and from gonum.org/v1/gonum/graph.
package graphio
