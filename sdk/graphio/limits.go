package graphio

// The limits on a file. One that passes a limit fails with [ErrTooLarge].
const (
	// MaxEdges is the most edges in a file.
	MaxEdges = 200_000_000
	// MaxLabelBytes is the longest node label that the services accept.
	MaxLabelBytes = 16 << 10
	// MaxLineBytes is the longest row of a table, or line of a Pajek or Matrix Market file.
	MaxLineBytes = 16 << 20
	// MaxColumns is the most fields in one row.
	MaxColumns = 1 << 20
	// MaxAttributes is the most distinct attribute names on the nodes, or on the edges.
	MaxAttributes = 1000
	// MaxDepth is the deepest nesting in XML, GML, DOT and JSON.
	MaxDepth = 64
	// MaxWholeBytes is the largest DOT file or workbook, which are parsed in memory.
	MaxWholeBytes = 64 << 20

	// A compressed file may expand to FreeExpansion bytes plus MaxExpansion times its size.
	FreeExpansion = 32 << 20
	MaxExpansion  = 100

	// A file may imply, by a declared count or a product of two sets, FreeImplied
	// nodes or edges plus one for each byte that it takes on disk.
	FreeImplied = 1 << 20
)
