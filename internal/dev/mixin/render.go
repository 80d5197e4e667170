package main

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/go-jsonnet"
	"go.yaml.in/yaml/v3"
)

const header = "# Rendered from the snowgauge mixin. Change its sources or its _config, not this file.\n"

// outputs is Jsonnet for the files to write, given the mixin's path.
const outputs = `
local mixin = import %q;
{
  'alerts.yml': mixin.prometheusAlerts,
  'prometheusrule.yml': {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'PrometheusRule',
    metadata: { name: 'snowgauge', labels: { 'app.kubernetes.io/name': 'snowgauge' } },
    spec: mixin.prometheusAlerts,
  },
} + {
  ['dashboards/' + name]: mixin.grafanaDashboards[name]
  for name in std.objectFields(mixin.grafanaDashboards)
}`

// render returns the content of each file by its path in the output folder.
func render(mixin string) (map[string]string, error) {
	vm := jsonnet.MakeVM()
	vm.Importer(&jsonnet.FileImporter{JPaths: []string{"."}})
	files, err := vm.EvaluateAnonymousSnippetMulti("render", fmt.Sprintf(outputs, mixin))
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		if filepath.Ext(name) == ".yml" {
			if files[name], err = toYAML(content); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// toYAML returns YAML for people to read too. Jsonnet's own std.manifestYamlDoc
// would quote every key and escape every template.
func toYAML(evaluated string) (string, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(evaluated), &document); err != nil {
		return "", err
	}
	dropJSONStyle(&document)

	out := bytes.NewBufferString(header)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&document), encoder.Close()); err != nil {
		return "", err
	}
	return out.String(), nil
}

func dropJSONStyle(node *yaml.Node) {
	node.Style = 0
	for _, child := range node.Content {
		dropJSONStyle(child)
	}
}
