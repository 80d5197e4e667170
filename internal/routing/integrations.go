package routing

import (
	"fmt"
	"net/url"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	amconfig "github.com/prometheus/alertmanager/config"
	"go.yaml.in/yaml/v3"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/team"
)

var receiverType = reflect.TypeFor[amconfig.Receiver]()

// CheckIntegrations reports each entry that Alertmanager would refuse, or that holds a secret. The report is that of `teams`.
func CheckIntegrations(report config.Report, teams team.List) {
	for i, t := range teams {
		for j, entry := range t.Integrations {
			under := report.Under(fmt.Sprintf("[%d].integrations[%d]", i, j))
			checkIntegration(entry, func(key, format string, args ...any) {
				under(key, "team %q: %s", t.Name, fmt.Sprintf(format, args...))
			})
		}
	}
}

func checkIntegration(entry team.Integration, report config.Report) {
	isSound := true
	problem := func(key, format string, args ...any) {
		isSound = false
		report(key, format, args...)
	}
	if (entry.Receiver == "") == (len(entry.Configs.Pairs) == 0) {
		problem("", "needs either Alertmanager's settings, such as pagerduty_configs, or receiver")
	}
	kinds := integrationKinds()
	for pair := range slices.Chunk(entry.Configs.Pairs, 2) {
		key, list := pair[0].Value, pair[1]
		switch nearest, likely := config.Nearest(fmt.Sprintf("%.100s", key), append(kinds, "min_severity", "receiver")); {
		case !slices.Contains(kinds, key) && likely:
			problem(key, "unknown key; did you mean %s?", nearest)
		case !slices.Contains(kinds, key):
			problem(key, "unknown key; the keys here are min_severity, receiver, %s", strings.Join(kinds, ", "))
		case list.Kind != yaml.SequenceNode || len(list.Content) == 0:
			problem(key, `must be a list: start each item with "- "`)
		}
	}
	eachSetting(entry, func(s setting) {
		_, hasFile := fieldType(s.owner, s.key+"_file")
		switch {
		case s.isSecret() && hasFile:
			problem(s.path, "put it in a file and set %s_file, since secrets are not printed", s.key)
		case s.isSecret() || hasPassword(s.value.Value):
			problem(s.path, "holds a secret, and secrets are not printed; give it as a file if Alertmanager can take one, "+
				"or else write this receiver into your own config and name it with `receiver`")
		}
	})
	if isSound && entry.Receiver == "" {
		if err := parse(file{Route: &route{Receiver: "r"}, Receivers: []any{passedThrough{"r", configsOf(entry, filepath.Clean)}}}); err != nil {
			problem("", "Alertmanager refuses this: %s", explainRefusal(err))
		}
	}
}

func integrationKinds() (kinds []string) {
	for _, field := range reflect.VisibleFields(receiverType) {
		if key, _ := yamlKey(field); strings.HasSuffix(key, "_configs") {
			kinds = append(kinds, key)
		}
	}
	slices.Sort(kinds)
	return slices.Clip(kinds)
}

func hasPassword(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return false
	}
	_, has := address.User.Password()
	return has
}

var (
	unknownField = regexp.MustCompile(`field ([\w.-]*).* not found in type \S+`)
	// The lines are those of a text that the user never sees, and a quoted value may be a secret in the wrong place.
	unhelpful = regexp.MustCompile("yaml: unmarshal errors:\\s*|line \\d+: | `[^`]*`")
)

func explainRefusal(err error) string {
	text := unknownField.ReplaceAllString(unhelpful.ReplaceAllString(err.Error(), ""), "unknown key $1")
	first, _, _ := strings.Cut(text, "\n")
	return fmt.Sprintf("%.300s", first)
}

// configsOf returns an entry's settings as Alertmanager is to read them, with each file where locate puts it.
func configsOf(entry team.Integration, locate func(path string) string) map[string]*yaml.Node {
	entry.Configs.Pairs = cloneNodes(entry.Configs.Pairs)
	eachSetting(entry, func(s setting) {
		if s.isFile() {
			s.value.SetString(locate(entry.Configs.Path(s.value.Value)))
		}
	})
	configs := map[string]*yaml.Node{}
	for pair := range slices.Chunk(entry.Configs.Pairs, 2) {
		configs[pair[0].Value] = pair[1]
		for _, item := range pair[1].Content {
			closeIncidents(item)
		}
	}
	return configs
}

// closeIncidents turns send_resolved on unless it is given, since some integrations have it off.
func closeIncidents(item *yaml.Node) {
	const key = "send_resolved"
	for pair := range slices.Chunk(item.Content, 2) {
		if pair[0].Value == key {
			return
		}
	}
	if item.Kind == yaml.MappingNode {
		item.Content = append(item.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
	}
}

func cloneNodes(nodes []*yaml.Node) (clones []*yaml.Node) {
	for _, node := range nodes {
		clone := *node
		clone.Content = cloneNodes(node.Content)
		clones = append(clones, &clone)
	}
	return clones
}
