package webhook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prometheus/alertmanager/template"
)

// sentAlert is Alertmanager's, with the fields that Grafana Alerting adds.
type sentAlert struct {
	template.Alert
	SilenceURL, DashboardURL, PanelURL, ImageURL string
	ValueString                                  string
	Values                                       json.RawMessage
}

// alert has Grafana's fields as annotations, and lacks those in which Grafana keeps the same for itself.
func (s sentAlert) alert() template.Alert {
	a := s.Alert
	maps.DeleteFunc(a.Annotations, func(name, _ string) bool {
		return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
	})
	for _, field := range [...]template.Pair{
		{Name: "silence_url", Value: s.SilenceURL}, {Name: "dashboard_url", Value: s.DashboardURL},
		{Name: "panel_url", Value: s.PanelURL}, {Name: "image_url", Value: s.ImageURL},
		{Name: "values", Value: cmp.Or(listValues(s.Values), s.ValueString)},
	} {
		if field.Value == "" {
			continue
		}
		if a.Annotations == nil {
			a.Annotations = template.KV{}
		}
		for a.Annotations[field.Name] != "" { // the rule's own stays
			field.Name = "grafana_" + field.Name
		}
		a.Annotations[field.Name] = field.Value
	}
	return a
}

// listValues writes the results of a rule's queries as "A=1, B=2".
func listValues(object json.RawMessage) string {
	var values map[string]json.Number
	if object == nil || json.Unmarshal(object, &values) != nil {
		return ""
	}
	var items []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		items = append(items, fmt.Sprint(name, "=", values[name]))
	}
	return strings.Join(items, ", ")
}
