package graphio

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
)

// nodeLink reads the node-link JSON of networkx and d3, or a bare array of edges.
type nodeLink struct {
	*network
	data    []byte
	decoder *json.Decoder
	// line is the line of the byte at offset.
	line, offset int
	// nodes counts the nodes. anonymous holds the names of those without an id.
	nodes     int
	anonymous [][]byte
	// textEnds is set if an edge gives an end as a string.
	textEnds, hasEdges bool
}

func parseJSON(s *source, n *network) error {
	data, err := readWhole(s.text, maxJSONBytes, "a JSON file")
	if err != nil {
		return err
	}
	if !json.Valid(data) {
		err := json.Unmarshal(data, new(any))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return invalid(lineOf(data, int(syntax.Offset)-1), "the JSON is not well formed: %v", syntax)
		}
		return err
	}
	j := &nodeLink{network: n, data: data, decoder: json.NewDecoder(bytes.NewReader(data)), line: 1}
	n.implicit = true
	if bytes.TrimSpace(data)[0] == '[' {
		return j.array("edges", j.readEdge)
	}
	if err := j.readObject(); err != nil {
		return err
	}
	if !j.hasEdges {
		return invalid(0, `this JSON is not a node-link graph: it has no array "links" or "edges"`)
	}
	return j.nameAnonymous()
}

// here returns the line of the next value.
func (j *nodeLink) here() int {
	offset := len(j.data) - len(bytes.TrimLeft(j.data[j.decoder.InputOffset():], ",: \t\r\n"))
	j.line += bytes.Count(j.data[j.offset:offset], []byte{'\n'})
	j.offset = offset
	return j.line
}

func (j *nodeLink) readObject() error {
	if token, _ := j.decoder.Token(); token != json.Delim('{') {
		return nil
	}
	for j.decoder.More() {
		key, err := j.decoder.Token()
		if err != nil {
			return err
		}
		switch key {
		case "nodes":
			err = j.array("nodes", j.readNode)
		case "links", "edges":
			j.hasEdges = true
			err = j.array("edges", j.readEdge)
		case "directed":
			line, directed := j.here(), false
			if j.decoder.Decode(&directed) != nil {
				return invalid(line, `"directed" must be true or false`)
			}
			j.kind = kindOf(directed)
		default:
			err = j.decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// members is a JSON object. An element that is no object has its value under "id".
type members map[string]json.RawMessage

// text returns a string without its quotes, nil for null, and any other value as written.
func (m members) text(key string) []byte {
	raw := m[key]
	switch {
	case string(raw) == "null":
		return nil
	case len(raw) == 0 || raw[0] != '"':
		return raw
	case bytes.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	var text string
	_ = json.Unmarshal(raw, &text) // the whole document is valid
	return []byte(text)
}

func (m members) isString(key string) bool { return bytes.HasPrefix(m[key], []byte(`"`)) }

func (j *nodeLink) array(what string, read func(members, int) error) error {
	line := j.here()
	if token, _ := j.decoder.Token(); token != json.Delim('[') {
		return invalid(line, "the %s must be an array", what)
	}
	element := members{}
	for j.decoder.More() {
		clear(element)
		line := j.here()
		var err error
		if j.data[j.offset] == '{' {
			err = j.decoder.Decode(&element)
		} else {
			var id json.RawMessage
			err = j.decoder.Decode(&id)
			element["id"] = id
		}
		if err == nil {
			err = read(element, line)
		}
		if err != nil {
			return err
		}
	}
	_, err := j.decoder.Token()
	return err
}

func (j *nodeLink) readNode(m members, line int) error {
	node := uint32(j.nodes)
	j.nodes++
	j.implicit = false
	if m["id"] == nil && len(j.ids.labels) == 0 {
		j.anonymous = append(j.anonymous, m.text("name"))
	} else if len(j.anonymous) > 0 {
		return invalid(line, "this node has an id, but the ones before it have none")
	} else if _, err := j.addNode(m.text("id"), line); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(m)) {
		if key == "id" {
			continue
		}
		if err := j.setNode(node, key, m.text(key), line); err != nil {
			return err
		}
	}
	return nil
}

func (j *nodeLink) readEdge(m members, line int) error {
	from, to := "source", "target"
	if m[from] == nil {
		from, to = "from", "to"
	}
	j.textEnds = j.textEnds || m.isString(from)
	edge, err := j.addEdge(m.text(from), m.text(to), line)
	if err != nil {
		return err
	}
	for key := range m {
		if key == from || key == to {
			continue
		}
		a, err := j.edgeAttribute(key, line)
		if err != nil {
			return err
		}
		a.textual = m.isString(key) && (a.textual || len(a.values) == 0)
		a.set(edge, m.text(key), line) // null is a weight that is missing
	}
	return nil
}

// nameAnonymous gives nodes without ids the ones that the edges use: their names, or their positions.
func (j *nodeLink) nameAnonymous() error {
	for position, name := range j.anonymous {
		if !j.textEnds {
			name = strconv.AppendInt(nil, int64(position), 10)
		}
		if _, err := j.addNode(name, 0); err != nil {
			return err
		}
	}
	return nil
}
