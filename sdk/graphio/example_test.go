package graphio_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/graphodds/graphodds/sdk/graphio"
)

func ExampleReadFile() {
	file, err := graphio.ReadFile("testdata/team.graphml", graphio.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Format, file.Notes)
	if err := graphio.Write(os.Stdout, file.Graph, graphio.EdgeList); err != nil {
		log.Fatal(err)
	}
	// Output:
	// graphml [weights are from the edge attribute "calls"]
	// source,target,weight
	// Ada,Bo,2
	// Bo,Cy Li,1.5
	// Cy Li,Zoë,1200
	// Ada,Cy Li,3
}

func ExampleRead_ambiguous() {
	const flights = "from,to,seats,km\nOSL,BGO,180,324\n"
	_, err := graphio.Read(strings.NewReader(flights), graphio.Options{})
	fmt.Println(errors.Is(err, graphio.ErrAmbiguous), err)

	file, _ := graphio.Read(strings.NewReader(flights), graphio.Options{Weight: "seats"})
	fmt.Println(file.Graph.Columns.Weights)
	// Output:
	// true line 1: the columns "seats", "km" all hold numbers: pick the weight with --weight, or use --weight none
	// [180]
}
