package collector

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// Account is one Snowflake account and what to read from it.
type Account struct {
	Name string `yaml:"name"`
	snowflake.Config
	RefreshInterval time.Duration           `yaml:"refresh_interval"`
	Collectors      map[string]SourceConfig `yaml:"collectors"`
	Thresholds      ThresholdsConfig        `yaml:"thresholds"`
}

// SourceConfig overrides the account's settings for one source.
type SourceConfig struct {
	Enabled  *bool          `yaml:"enabled"`
	Interval *time.Duration `yaml:"interval"`
	Timeout  *time.Duration `yaml:"timeout"`
}

// SetDefaults implements config.Defaulter.
func (a *Account) SetDefaults() {
	a.Config.SetDefaults()
	a.RefreshInterval = time.Hour
}

// Validate implements config.Validator.
func (a *Account) Validate(report config.Report) {
	if a.Name == "" || strings.ContainsAny(a.Name, "\r\n") {
		report("name", "is required: one line, which becomes the account label")
	}
	a.Config.Validate(report)
	if a.RefreshInterval < time.Second || a.RefreshInterval > 24*time.Hour {
		report("refresh_interval", "must be between 1s and 24h")
	}

	var names []string
	for _, s := range allSources(a) {
		names = append(names, s.name)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Collectors)) {
		key, override := "collectors."+name, a.Collectors[name]
		if !slices.Contains(names, name) {
			report(key, "unknown collector; the collectors are %s", strings.Join(names, ", "))
		}
		if i := override.Interval; i != nil && a.RefreshInterval > 0 && (*i <= 0 || *i%a.RefreshInterval != 0) {
			report(key+".interval", "must be a multiple of refresh_interval, so that it wakes no warehouse of its own")
		}
		if override.Timeout != nil {
			snowflake.ValidateTimeout(report, key+".timeout", *override.Timeout)
		}
	}
}
