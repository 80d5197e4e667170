package main

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/google/go-jsonnet"
	"go.yaml.in/yaml/v3"
)

const header = "# Rendered from the snowgauge mixin. Change its sources or its _config, not this file.\n"

// renderAlerts returns the mixin's alerts as YAML for people to read too. Jsonnet's
// own std.manifestYamlDoc would quote every key and escape every template.
func renderAlerts(mixin string) ([]byte, error) {
	vm := jsonnet.MakeVM()
	vm.Importer(&jsonnet.FileImporter{JPaths: []string{"."}})
	evaluated, err := vm.EvaluateAnonymousSnippet("render", fmt.Sprintf("(import %q).prometheusAlerts", mixin))
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(evaluated), &document); err != nil {
		return nil, err
	}
	dropJSONStyle(&document)

	out := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

func dropJSONStyle(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		dropJSONStyle(child)
	}
}
