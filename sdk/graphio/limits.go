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
	// MaxDepth is the deepest nesting in XML, GML and DOT. In JSON it is encoding/json's, 10,000.
	MaxDepth = 64

	// These formats are parsed in memory, so their size is limited. A workbook's is that of its unzipped parts.
	MaxJSONBytes     = 1 << 30
	MaxWorkbookBytes = 512 << 20
	MaxDOTBytes      = 32 << 20
	// MaxDOTSteps is the most subgraphs and edge operators in a DOT file.
	MaxDOTSteps = 1_000_000

	// A compressed file may expand to FreeExpansion bytes plus MaxExpansion times its
	// size, not counting the zeros of a matrix.
	FreeExpansion = 4 << 20
	MaxExpansion  = 100
	// MaxDOTExpansion replaces MaxExpansion for DOT, whose syntax tree is far larger than its text.
	MaxDOTExpansion = 20

	// A file may imply, by a declared count or a product of two sets, FreeImplied
	// nodes or edges plus one for each byte that it takes on disk.
	FreeImplied = 1 << 20
)
